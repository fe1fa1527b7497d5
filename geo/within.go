package geo

import (
	"sync"

	"github.com/cinnabar/cinnabar/internal/sphere"
)

// Within returns the members in shape, in no particular order. A shape that is
// not valid gives an [ErrInvalidShape].
//
// Cost: O(log n + k) for n members, k of them in or next to the shape.
// Redis: GEOSEARCH.
func (g *Index[M]) Within(shape Shape) ([]Hit[M], error) {
	s := scans.Get().(*scan)
	defer scans.Put(s)
	if err := compile(&s.Region, shape); err != nil {
		return nil, err
	}
	s.run(&g.curve)
	if len(s.found) == 0 {
		return nil, nil
	}
	hits := make([]Hit[M], len(s.found))
	for i := range hits {
		hit, f := &hits[i], &s.found[i]
		hit.Member, hit.Point, hit.Distance = g.members.At(int(f.id)).Key, Point(f.point), Distance(f.distance)
	}
	return hits, nil
}

// A scan gathers hits in reused memory, so that the result is allocated once.
type scan struct {
	sphere.Scan
	cover []sphere.Cell
	found []found
}

type found struct {
	point    sphere.Point
	distance float64
	id       uint32
}

var scans = sync.Pool{New: func() any { return new(scan) }}

func (s *scan) run(c *curve) {
	s.found = s.found[:0]
	s.cover = cover(s.cover[:0], &s.Region)
	var at cursor
	for s.Start(hilbert, s.cover); !s.Done(); {
		c.advance(&at, s.From)
		for s.read(&at) {
			at.skip(len(at.keys))
		}
		if len(at.keys) == 0 {
			return
		}
	}
}

// read visits the items at the cursor, and reports whether to go on to the next page.
func (s *scan) read(at *cursor) bool {
	items := at.items[:len(at.keys)]
	for i, key := range at.keys {
		if !s.Visit(key) {
			at.skip(i)
			return false
		}
		if it := &items[i]; s.MayContain(it.point) {
			if distance, ok := s.Test(it.point); ok {
				s.found = append(s.found, found{it.point, distance, it.id})
			}
		}
	}
	return len(items) > 0
}
