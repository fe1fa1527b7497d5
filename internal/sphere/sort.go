package sphere

import (
	"cmp"
	"slices"
)

// Sort cuts s.Hits down to the nearest or farthest count, in that order.
//
// Points spread over an area are spread evenly by the square of their distance.
// So it deals them into as many buckets as there are hits, and sorts only within
// those, and only as far as count.
func (s *Search) Sort(descending bool, count int) {
	hits, n := s.Hits, len(s.Hits)
	if n < 2 {
		return
	}
	lo, hi := hits[0].Distance, hits[0].Distance
	for i := range hits {
		if d := hits[i].Distance; d < lo {
			lo = d
		} else if d > hi {
			hi = d
		}
	}
	sign, scale := 1.0, float64(n-1)/(hi*hi-lo*lo+1e-9)
	if descending {
		sign, scale, lo = -1, -scale, hi
	}
	bucket := func(h *Hit) int { return min(max(int((h.Distance*h.Distance-lo*lo)*scale), 0), n-1) }

	s.spare, s.bucketEnds = slices.Grow(s.spare[:0], n)[:n], slices.Grow(s.bucketEnds[:0], n)[:n]
	clear(s.bucketEnds)
	for i := range hits {
		s.bucketEnds[bucket(&hits[i])]++
	}
	start := 0
	for b, size := range s.bucketEnds {
		s.bucketEnds[b], start = start, start+size
	}
	for i := range hits {
		end := &s.bucketEnds[bucket(&hits[i])]
		s.spare[*end] = hits[i]
		*end++
	}

	count, start = min(count, n), 0
	for _, end := range s.bucketEnds {
		if end-start > 1 {
			slices.SortFunc(s.spare[start:end], func(a, b Hit) int {
				return cmp.Compare(sign*a.Distance, sign*b.Distance)
			})
		}
		if start = end; start >= count {
			break
		}
	}
	s.Hits, s.spare = s.spare[:count], hits
}
