package sphere

import "math"

// patience is how many points a scan may reject in a cell before it is cheaper
// to split the cell, and polygonCost how many of those one test of a polygon's
// edges is worth.
const (
	patience    = 128
	polygonCost = 16
)

// A Scan finds every point of a region. Its owner reads points in order of key,
// and jumps ahead when the scan says so:
//
//	for s.Start(grid, cover); !s.Done(); {
//		for each point from the key s.From on, returning if they run out {
//			if !s.Visit(key) { break }
//			if distance, ok := s.Test(point); ok { ... }
//		}
//	}
type Scan struct {
	Region
	From uint64

	grid   *Grid
	todo   []task // the current one is last
	last   uint64 // the current cell's last key
	inside bool   // as in the current task
	credit int    // how many more points the current cell may waste
}

type task struct {
	Cell
	inside bool // the cell lies wholly in the region
}

// Start begins a scan of s.Region, given cells in ascending order that cover it.
func (s *Scan) Start(grid *Grid, cover []Cell) {
	s.grid, s.todo = grid, s.todo[:0]
	for i := len(cover) - 1; i >= 0; i-- {
		s.todo = append(s.todo, task{Cell: cover[i]})
	}
	s.reach(0)
}

// Done reports whether the scan has ended.
func (s *Scan) Done() bool { return len(s.todo) == 0 }

// Visit announces the next point. If it returns false, the scan wants nothing
// more before s.From.
func (s *Scan) Visit(key uint64) bool {
	s.credit--
	return key <= s.last && s.credit >= 0 || s.leave(key)
}

// leave is Visit for a point past the current cell, or past its credit.
func (s *Scan) leave(key uint64) bool {
	if key <= s.last {
		s.split(key)
	}
	return s.reach(key)
}

// split replaces the current cell with the quarters that matter from key on.
func (s *Scan) split(key uint64) {
	parent := s.todo[len(s.todo)-1].Cell
	s.todo = s.todo[:len(s.todo)-1]
	for position := 3; position >= 0; position-- {
		c := s.grid.child(parent, position)
		if c.Last() < key {
			break
		}
		if o, _ := s.relate(s.grid.disc(c)); o != none {
			s.todo = append(s.todo, task{c, o == whole})
		}
	}
}

// reach drops the cells before key, and reports whether the next one holds it.
func (s *Scan) reach(key uint64) bool {
	for ; len(s.todo) > 0; s.todo = s.todo[:len(s.todo)-1] {
		t := &s.todo[len(s.todo)-1]
		if last := t.Last(); last >= key {
			s.From, s.last, s.inside, s.credit = t.First, last, t.inside, patience
			if t.inside || t.Height == 0 {
				s.credit = math.MaxInt
			}
			return t.First <= key
		}
	}
	return false
}

// Test returns the distance of the point just visited from the center, and
// whether the region holds it. Points that fail MayContain need no test.
func (s *Scan) Test(p Point) (distance float64, ok bool) {
	distance, ok = s.measure(p, s.inside)
	if ok {
		s.credit++ // undoes Visit
	}
	if s.kind == polygon && !s.inside {
		s.credit -= polygonCost
	}
	return distance, ok
}
