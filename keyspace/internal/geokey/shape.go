package geokey

import (
	"fmt"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere"
)

// Validate returns the error that [Search] would return for shape.
func Validate(shape geo.Shape) error {
	var r sphere.Region
	return compile(&r, shape)
}

// Inlined into another package, compile would lose the proof that shape does not escape.
//
//go:noinline
func compile(r *sphere.Region, shape geo.Shape) error {
	return sphere.Compile[geo.Circle, geo.Box, geo.Polygon, geo.Region](r, shape, maxLat)
}

// A ScoreRange is the scores with From <= score < To.
type ScoreRange struct{ From, To float64 }

// Ranges returns, in order, a few dozen ranges that hold every member that is in
// shape, and not many more.
func Ranges(shape geo.Shape) (ranges []ScoreRange, err error) {
	s := search{Search: sphere.Search{Grid: grid}}
	if err := compile(&s.Region, shape); err != nil {
		return nil, err
	}
	s.prepare()
	s.Refine(48)
	for _, cell := range s.Cover {
		from, to := sphere.Ceiling[float64](cell.First), sphere.Ceiling[float64](cell.Last()+1)
		if last := len(ranges) - 1; last >= 0 && ranges[last].To == from {
			ranges[last].To = to
		} else {
			ranges = append(ranges, ScoreRange{from, to})
		}
	}
	return ranges, nil
}

// Recenter returns a circle or a box moved to center. Any other shape is a
// [geo.ErrInvalidShape].
func Recenter(shape geo.Shape, center geo.Point) (geo.Shape, error) {
	if c, ok := sphere.As[geo.Circle](shape); ok {
		c.Center = center
		return c, nil
	}
	if b, ok := sphere.As[geo.Box](shape); ok {
		b.Center = center
		return b, nil
	}
	return nil, fmt.Errorf("%w: only a Circle or a Box can be centered on a member", geo.ErrInvalidShape)
}
