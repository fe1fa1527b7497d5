package geokey

import (
	"cmp"
	"slices"
)

// A sorter orders hits by distance, in about linear time.
type sorter struct {
	order []ref
	ends  []int // of each bucket in order
}

type ref struct {
	key   float64
	index int // of a hit
}

// sort sets s.order to the first count of hits, nearest or farthest first.
//
// Points spread over an area are spread evenly by the square of their distance.
// So it deals them into as many buckets as there are hits, and sorts only within
// those, and only as far as count.
func (s *sorter) sort(hits []hit, descending bool, count int) {
	n := len(hits)
	if n == 0 {
		return
	}
	lo, hi := hits[0].Distance, hits[0].Distance
	for i := range hits {
		lo, hi = min(lo, hits[i].Distance), max(hi, hits[i].Distance)
	}
	sign, scale := 1.0, float64(n-1)/float64(hi*hi-lo*lo+1e-9)
	if descending {
		sign, scale, lo = -1, -scale, hi
	}
	bucket := func(h *hit) int { return min(max(int(float64(h.Distance*h.Distance-lo*lo)*scale), 0), n-1) }

	s.order, s.ends = slices.Grow(s.order[:0], n)[:n], slices.Grow(s.ends[:0], n)[:n]
	clear(s.ends)
	for i := range hits {
		s.ends[bucket(&hits[i])]++
	}
	start := 0
	for b, size := range s.ends {
		s.ends[b], start = start, start+size
	}
	for i := range hits {
		end := &s.ends[bucket(&hits[i])]
		s.order[*end] = ref{sign * float64(hits[i].Distance), i}
		*end++
	}

	count, start = min(count, n), 0
	for _, end := range s.ends {
		if end-start > 1 {
			slices.SortFunc(s.order[start:end], func(a, b ref) int { return cmp.Compare(a.key, b.key) })
		}
		if start = end; start >= count {
			break
		}
	}
	s.order = s.order[:count]
}
