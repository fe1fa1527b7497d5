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
	return sphere.Compile[geo.Circle, geo.Box, geo.Polygon](r, shape, maxLat)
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
