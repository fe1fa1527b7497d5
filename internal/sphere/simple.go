package sphere

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/golang/geo/s2"
	"github.com/google/btree"
)

// The sweep turns a half-plane around sweepAxis, starting at sweepStart. Any two
// points would do, since s2.RobustSign breaks every tie consistently, but ties
// are slow and these line up with nothing that people draw.
var (
	sweepAxis  = s2.PointFromCoords(0.0123456789, -0.0314159265, 1)
	sweepStart = s2.PointFromCoords(-1, 0.0271828182, 0.0141421356)
)

var errCrosses = errors.New("the polygon crosses itself")

// An edge runs in the direction of the sweep, between two vertices by index.
type edge struct{ from, to int }

// A sweep looks for two edges of a ring that cross, by the method of Shamos and
// Hoey: keep the edges that cut the half-plane in order of distance from the
// axis, and test only those that become neighbors.
type sweep struct {
	vertices []s2.Point
	cut      *btree.BTreeG[edge]
}

// checkSimple returns an error if the ring through vertices crosses itself or
// passes a vertex twice. It takes O(n log n) time whatever the ring's shape.
func checkSimple(vertices []s2.Point) error {
	s := &sweep{vertices: vertices}
	s.cut = btree.NewG(8, s.less)
	order := s.order()
	for i, v := range order[1:] {
		if vertices[v] == vertices[order[i]] {
			return fmt.Errorf("the polygon touches itself at %s", describe(vertices[v]))
		}
	}
	// A second turn follows the edges that the first one leaves unfinished.
	for turn := range 2 {
		for _, v := range order {
			if turn > 0 && s.cut.Len() == 0 {
				break
			}
			if err := s.pass(v); err != nil {
				return err
			}
		}
	}
	return nil
}

// precedes reports whether the sweep gets from a to b in under half a turn.
func precedes(a, b s2.Point) bool { return s2.RobustSign(sweepAxis, a, b) == s2.CounterClockwise }

// order returns the indexes of the vertices as the sweep meets them.
func (s *sweep) order() []int {
	order, half := make([]int, len(s.vertices)), make([]int8, len(s.vertices))
	for i, v := range s.vertices {
		order[i] = i
		if precedes(v, sweepStart) {
			half[i] = 1
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		if half[a] != half[b] {
			return cmp.Compare(half[a], half[b])
		}
		return int(s2.RobustSign(sweepAxis, s.vertices[b], s.vertices[a]))
	})
	return order
}

// less orders two edges that both cut the half-plane, by where the later starts.
func (s *sweep) less(e, f edge) bool {
	v := s.vertices
	switch {
	case e.from == f.from:
		return s2.RobustSign(v[e.from], v[e.to], v[f.to]) == s2.CounterClockwise
	case precedes(v[e.from], v[f.from]):
		return s2.RobustSign(v[e.from], v[e.to], v[f.from]) == s2.CounterClockwise
	}
	return s2.RobustSign(v[f.from], v[f.to], v[e.from]) == s2.Clockwise
}

// pass moves the sweep over vertex v: it drops the edges that end there, then
// takes up those that start there.
func (s *sweep) pass(v int) error {
	n := len(s.vertices)
	ends := [2]int{(v + n - 1) % n, (v + 1) % n}
	for _, w := range ends {
		if !precedes(s.vertices[w], s.vertices[v]) {
			continue
		}
		if e, ok := s.cut.Delete(edge{w, v}); ok {
			if err := s.checkApart(s.neighbors(e)); err != nil {
				return err
			}
		}
	}
	for _, w := range ends {
		if !precedes(s.vertices[v], s.vertices[w]) {
			continue
		}
		e := edge{v, w}
		below, above := s.neighbors(e)
		if err := cmp.Or(s.checkApart(below, e), s.checkApart(e, above)); err != nil {
			return err
		}
		s.cut.ReplaceOrInsert(e)
	}
	return nil
}

// neighbors returns the edges either side of e, which is not in the cut. The
// zero edge stands for none.
func (s *sweep) neighbors(e edge) (below, above edge) {
	s.cut.DescendLessOrEqual(e, func(f edge) bool { below = f; return false })
	s.cut.AscendGreaterOrEqual(e, func(f edge) bool { above = f; return false })
	return below, above
}

func (s *sweep) checkApart(e, f edge) error {
	v := s.vertices
	if e == (edge{}) || f == (edge{}) || !crosses(v[e.from], v[e.to], v[f.from], v[f.to]) {
		return nil
	}
	return fmt.Errorf("%w at %s", errCrosses, describe(s2.Intersection(v[e.from], v[e.to], v[f.from], v[f.to])))
}
