package sphere

import (
	"cmp"

	"github.com/cinnabar/cinnabar/internal/ordered"
)

// ScanClosest is a shortcut to the nearest n members of a region, which costs a
// third as much as a [Walk]. The neighbors of the center's key are mostly near
// the center too, so the nth nearest of them bounds a small scan.
//
// It sets s.Hits to every member of the region within a distance, nearest first:
// at least n, unless they are all that it holds. It reports false if the bound
// turns out to hold too many more. prepare must set s.Cover for s.Region.
func ScanClosest[K Key, V comparable, T cmp.Ordered](s *Search, n int, pages *ordered.Seq[K, V, T], center K, prepare func(), gather Gather[K, V]) (within float64, ok bool) {
	seek := func(key K) (at Cursor[K, V]) {
		at.MoveTo(pages.Seek(key))
		return at
	}
	var neighbors Cursor[K, V]
	neighbors.MoveTo(pages.At(max(pages.Rank(pages.Seek(center))-n, 0)))
	Read(s, neighbors, 2*n, gather)

	whole := s.Region
	if len(s.Hits) >= n {
		s.Sort(false, n)
		s.narrow(s.Hits[n-1].Distance)
	}
	prepare()
	tooMany := 8*n + 128
	Scan(s, tooMany, seek, gather)
	if ok = len(s.Hits) < tooMany; ok {
		s.Sort(false, tooMany)
	}
	within, s.Region = s.radius, whole
	return within, ok
}

// narrow cuts the region down to its points within a distance of the center.
func (r *Region) narrow(radius float64) {
	halfLng, halfLat := r.HalfLng, r.HalfLat
	r.radius = radius
	r.boundByCircle(r.Center, radius)
	r.HalfLng, r.HalfLat = min(r.HalfLng, halfLng), min(r.HalfLat, halfLat)
}
