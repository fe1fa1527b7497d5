package sphere

import (
	"math"
	"slices"
)

// patience is how many points a scan may reject in a cell before it is cheaper
// to split the cell, and polygonCost how many of those one test of a polygon's
// edges is worth.
const (
	patience    = 128
	polygonCost = 16
)

// A Scan finds every point of a region. It hands out ranges of keys in ascending
// order, and its owner reads them:
//
//	for s.Next() {
//		for each point with a key from s.First to s.Last {
//			if !s.Visit(key) { break }
//			if distance, ok := s.Test(key, point); ok { ... }
//		}
//	}
type Scan struct {
	Region
	First, Last uint64

	grid    *Grid
	todo    []task // the next is last
	current task
	credit  int    // how many more points the current cell may waste
	hitKey  uint64 // of the latest hit
}

type task struct {
	Cell
	from   uint64 // the keys below this have been read
	inside bool   // the cell lies wholly in the region
}

// Start begins a scan of s.Region, given cells in ascending order that cover it.
func (s *Scan) Start(grid *Grid, cover []Cell) {
	s.grid, s.todo, s.hitKey = grid, s.todo[:0], math.MaxUint64
	for _, c := range slices.Backward(cover) {
		s.todo = append(s.todo, task{Cell: c, from: c.First})
	}
}

// Next moves to the next range, and reports whether there is one.
func (s *Scan) Next() bool {
	n := len(s.todo) - 1
	if n < 0 {
		return false
	}
	s.current, s.todo = s.todo[n], s.todo[:n]
	s.First, s.Last, s.credit = s.current.from, s.current.Last(), patience
	if s.current.inside || s.current.Height == 0 {
		s.credit = math.MaxInt
	}
	return true
}

// Visit announces a point. If it returns false, the owner must leave the range:
// what remains of it, this point included, comes again in smaller pieces.
func (s *Scan) Visit(key uint64) bool {
	s.credit--
	return s.credit >= 0 || !s.split(key)
}

func (s *Scan) split(from uint64) bool {
	if from == s.hitKey {
		return false // reading this key again would repeat a hit
	}
	quarters := s.grid.children(s.current.Cell)
	for _, c := range slices.Backward(quarters[:]) {
		if c.Last() < from {
			break
		}
		if o, _ := s.relate(s.grid.Disc(c)); o != none {
			s.todo = append(s.todo, task{c, max(from, c.First), o == whole})
		}
	}
	return true
}

// Test returns the distance of the point just visited from the center, and
// whether the region holds it. Points that fail MayContain need no test.
func (s *Scan) Test(key uint64, p Point) (distance float64, ok bool) {
	distance, ok = s.measure(p, s.current.inside)
	if ok {
		s.hitKey = key
		s.credit++
	}
	if s.kind == polygon && !s.current.inside {
		s.credit -= polygonCost
	}
	return distance, ok
}
