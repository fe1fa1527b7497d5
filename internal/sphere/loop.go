package sphere

import (
	"errors"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"
)

// simpleLoop returns a loop that does not cross itself and is as good as the ring
// through vertices, or the error of [checkSimple].
//
// Where a ring only touches itself, at a vertex on another edge or along part of
// an edge, rounding decides whether it crosses. So one that seems to gets another
// chance, drawn apart by less than matters, first to one side and then the other.
func simpleLoop(vertices []s2.Point) (*s2.Loop, error) {
	err := checkSimple(vertices)
	if err == nil {
		return s2.LoopFromPoints(vertices), nil
	}
	if errors.Is(err, errCrosses) {
		for _, shift := range [...]float64{edgeWidth, -edgeWidth} {
			if apart := drawApart(vertices, shift); checkSimple(apart) == nil {
				return s2.LoopFromPoints(apart), nil
			}
		}
	}
	return nil, err
}

// drawApart returns a ring with its corners cut off, which frees a vertex from an
// edge that it is on, and its edges shifted to their left, which parts two that
// overlap.
func drawApart(vertices []s2.Point, shift float64) []s2.Point {
	const cut = 1e4 * edgeWidth // about 6 mm
	apart := make([]s2.Point, 0, 2*len(vertices))
	for i, from := range vertices {
		to := vertices[(i+1)%len(vertices)]
		normal := from.PointCross(to).Normalize()
		left, along := normal.Mul(shift), min(cut, from.Sub(to.Vector).Norm()/8)
		apart = append(apart,
			s2.Point{Vector: from.Add(left).Add(normal.Cross(from.Vector).Mul(along))},
			s2.Point{Vector: to.Add(left).Sub(normal.Cross(to.Vector).Mul(along))})
	}
	return apart
}

// momentOf returns the integral of position over the area to the left of a ring.
func momentOf(vertices []s2.Point, perimeter float64) r3.Vector {
	// S2's exact formula takes the direction from the tilt of the ring, which
	// rounding swamps if the ring is narrow. Flat triangles have no such trouble,
	// and err only by the cube of their size.
	origin := vertices[0].Vector
	var flat r3.Vector
	var size float64
	for i, v := range vertices[2:] {
		a, b := vertices[i+1].Sub(origin), v.Sub(origin)
		area := a.Cross(b).Dot(origin) / 2
		flat = flat.Add(origin.Add(a.Add(b).Mul(1.0 / 3)).Mul(area))
		size = max(size, a.Norm(), b.Norm())
	}
	const rounding = 1e-16
	if size < 0.1 && size*size*size/10*flat.Norm() < rounding*perimeter {
		return flat
	}
	return s2.LoopFromPoints(vertices).Centroid().Vector
}
