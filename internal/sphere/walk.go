package sphere

// crowd is the most members that a cell can have before a walk does better to
// split it than to measure them all.
const crowd = 32

// A Spot is a position where there are members. A walk deals in spots so that
// any number of members in one place cost no more than one.
type Spot struct {
	Key   uint64
	Point Point
}

// A Take returns the spot at a cursor, and a cursor past it. It may
// report false for a spot that is not in the region.
type Take[K Key, V comparable] func(at Cursor[K, V]) (spot Spot, ok bool, next Cursor[K, V])

// Walk yields the spots in the region, nearest first, and reads only the cells
// that could hold the next one. It keeps no cursor across a yield.
func Walk[K Key, V comparable](s *Search, seek Seek[K, V], take Take[K, V], yield func(spot Spot, distance float64) bool) {
	s.cells, s.cellQueue, s.spots, s.spotQueue = s.cells[:0], s.cellQueue[:0], s.spots[:0], s.spotQueue[:0]
	for _, p := range s.Cover {
		s.enqueue(p)
	}
	for len(s.cellQueue) > 0 || len(s.spotQueue) > 0 {
		if s.spotQueue.least() <= s.cellQueue.least() {
			if next := s.spotQueue.pop(); !yield(s.spots[next.index], next.distance) {
				return
			}
			continue
		}
		t := s.cells[s.cellQueue.pop().index]
		at, end := seek(Ceiling[K](t.First)), Ceiling[K](t.Last()+1)
		if t.Height > 0 && at.exceeds(crowd, end) {
			s.enqueueQuarters(t.Patch, uint64(int64(at.Keys[0])))
			continue
		}
		hits := s.spare[:0]
		for !at.Done() && at.Keys[0] < end {
			spot, ok, next := take(at)
			if at = next; ok {
				hits = append(hits, Hit{Point: spot.Point, ID: uint(len(s.spots))})
				s.spots = append(s.spots, spot)
			}
		}
		for _, hit := range hits[:s.sift(hits, t.inside)] {
			s.spotQueue.push(ticket{hit.Distance, int(hit.ID)})
		}
		s.spare = hits
	}
}

// enqueueQuarters queues the quarters of p, which has no key below first.
func (s *Search) enqueueQuarters(p Patch, first uint64) {
	for position := range 4 {
		quarter := s.Grid.child(p.Cell, position)
		if part, ok := p.part.within(quarter); ok && quarter.Last() >= first {
			s.enqueue(Patch{quarter, part})
		}
	}
}

func (s *Search) enqueue(p Patch) {
	if o, nearest := s.relate(s.Grid.disc(p.Cell)); o != none {
		s.cellQueue.push(ticket{nearest, len(s.cells)})
		s.cells = append(s.cells, task{p, o == whole})
	}
}
