package geokey

import (
	"math"
	"sync"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Query holds the options of GEOSEARCH.
type Query struct {
	Sorted, Descending bool // Descending implies Sorted

	// Count, if positive, limits the result to the nearest or farthest members.
	// With Any it is the first that are found, sorted only if the query says so.
	Count int
	Any   bool
}

type hit = struct {
	Member   string
	Point    geo.Point
	Distance geo.Distance
	Score    float64
}

// Search returns the members of z that lie in shape, or a [geo.ErrInvalidShape].
// It only reads z, and takes nil as empty.
func Search[H ~hit](z *value.ZSet, shape geo.Shape, q Query) ([]H, error) {
	s := searches.Get().(*search)
	defer s.release()
	if err := compile(&s.Region, shape); err != nil || z == nil {
		return nil, err
	}
	s.open(z)
	s.run(q)
	hits := s.Hits
	if len(hits) == 0 {
		return nil, nil
	}
	result, members := make([]H, len(hits)), z.Picker(len(hits))
	for i := range hits {
		if i%expected == 0 {
			s.expect(hits[i:min(i+expected, len(hits))])
		}
		h := &hits[i]
		member, score := members.Pick(int(h.ID))
		result[i] = H{member, geo.Point(h.Point), geo.Distance(h.Distance), score}
	}
	return result, nil
}

// A search works in reused memory, so that only its result is allocated.
type search struct {
	sphere.Search
	source
	sieve sieve
}

var searches = sync.Pool{New: func() any { return &search{Search: sphere.Search{Grid: grid}} }}

func (s *search) release() {
	s.close()
	searches.Put(s)
}

// run sets s.Hits to what q asks for.
func (s *search) run(q Query) {
	count, enough := math.MaxInt, math.MaxInt
	if q.Count > 0 {
		count = q.Count
	}
	if q.Any {
		enough = count
	}
	ranked := q.Count > 0 && !q.Any

	switch {
	case s.large == nil:
		s.sieve = sieveOf(bound(&s.Region))
		sphere.Read(&s.Search, s.flat, math.MaxInt, s.gather)
	case ranked && !q.Descending && count < s.large.Len()/4:
		s.findNearest(count)
		return
	default:
		s.prepare()
		sphere.Scan(&s.Search, enough, s.seek, s.gather)
	}
	s.Hits = s.Hits[:min(enough, len(s.Hits))]
	if ranked || q.Sorted || q.Descending {
		s.Sort(q.Descending, count)
	}
}

func (s *search) prepare() {
	rect := bound(&s.Region)
	s.sieve, s.Cover = sieveOf(rect), cover(s.Cover[:0], rect)
}

// gather is a [sphere.Gather]. It decodes only the scores that pass the sieve.
func (s *search) gather(scores []float64, ids []uint32, slots []sphere.Hit) (n int) {
	sieve := s.sieve
	for i, score := range scores {
		slots[n].ID = uint(i)
		n += sieve.admits(score)
	}
	for i := range slots[:n] {
		slot := &slots[i]
		slot.Point, slot.ID = pointAt(deinterleave(uint64(int64(scores[slot.ID])))), uint(ids[slot.ID])
	}
	return n
}

// findNearest sets s.Hits to the nearest count members, in order.
func (s *search) findNearest(count int) {
	center := interleave(leafNear(s.Center.Lng, maxLng), leafNear(s.Center.Lat, maxLat))
	s.sieve = sieveOf(bound(&s.Region))
	if _, ok := sphere.ScanClosest(&s.Search, count, &s.large.Order, float64(center), s.prepare, s.gather); ok {
		s.Hits = s.Hits[:min(count, len(s.Hits))]
		return
	}
	s.prepare()
	s.Hits = s.Hits[:0]
	sphere.Walk(&s.Search, s.seek, s.takeSpot, func(spot sphere.Spot, distance float64) bool {
		end := sphere.Ceiling[float64](spot.Key + 1)
		for at := s.seek(float64(spot.Key)); len(s.Hits) < count && !at.Done() && at.Keys[0] < end; at.Skip(1) {
			s.Hits = append(s.Hits, sphere.Hit{Point: spot.Point, Distance: distance, ID: uint(at.Values[0])})
		}
		return len(s.Hits) < count
	})
}

// takeSpot is a [sphere.Take].
func (s *search) takeSpot(at cursor) (sphere.Spot, bool, cursor) {
	score := at.Keys[0]
	key := uint64(int64(score))
	end := sphere.Ceiling[float64](key + 1)
	if at.Skip(1); !at.Done() && at.Keys[0] < end {
		at = s.seek(end)
	}
	return sphere.Spot{Key: key, Point: pointAt(deinterleave(key))}, s.sieve.admits(score) == 1, at
}
