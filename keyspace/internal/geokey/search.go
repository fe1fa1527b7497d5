package geokey

import (
	"math"
	"sync"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/zset"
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
func Search[H ~hit](z *zset.Set[string, float64], shape geo.Shape, q Query) ([]H, error) {
	s := searches.Get().(*search)
	defer s.release()
	if err := s.run(z, shape, q); err != nil || len(s.hits) == 0 {
		return nil, err
	}
	if len(s.order) == 0 {
		result := make([]H, len(s.hits))
		for i := range result {
			result[i] = H(s.hits[i])
		}
		return result, nil
	}
	result := make([]H, len(s.order))
	for i, r := range s.order {
		result[i] = H(s.hits[r.index])
	}
	return result, nil
}

// A search works in reused memory, so that the result is allocated once.
type search struct {
	scan    sphere.Scan
	nearest sphere.Nearest
	cover   []sphere.Cell
	offered []pair // to nearest

	hits []hit
	sorter
}

type pair struct {
	member string
	score  float64
}

var searches = sync.Pool{New: func() any { return new(search) }}

// release returns s to the pool, holding on to no member.
func (s *search) release() {
	clear(s.hits)
	clear(s.offered)
	s.hits, s.offered, s.order = s.hits[:0], s.offered[:0], s.order[:0]
	searches.Put(s)
}

// run leaves the result in s.hits, to be taken in s.order if there is one.
func (s *search) run(z *zset.Set[string, float64], shape geo.Shape, q Query) error {
	if err := compile(&s.scan.Region, shape); err != nil || z == nil {
		return err
	}
	count, stop := math.MaxInt, math.MaxInt
	if q.Count > 0 {
		count = q.Count
	}
	if q.Any {
		stop = count
	}
	ranked := count != stop

	if z.Len() <= sphere.Crowd {
		s.cover = append(s.cover[:0], root) // too few to be worth narrowing down
	} else {
		s.cover = cover(s.cover[:0], &s.scan.Region)
		if ranked && !q.Descending && count < z.Len() {
			s.findNearest(z, count)
			return nil
		}
	}
	s.findAll(z, stop)
	if ranked || q.Sorted || q.Descending {
		s.sort(s.hits, q.Descending, count)
	}
	return nil
}

// findAll gathers hits in score order, until it has stop of them.
func (s *search) findAll(z *zset.Set[string, float64], stop int) {
	scan := &s.scan
jump:
	for scan.Start(grid, s.cover); !scan.Done(); {
		for member, score := range z.RangeByScore(scoresOf(scan.From, root.Last()), 0) {
			key := uint64(int64(score))
			if !scan.Visit(key) {
				continue jump
			}
			p, ok := locate(key)
			if !ok || !scan.MayContain(p) {
				continue
			}
			if distance, ok := scan.Test(p); ok {
				if s.hits = append(s.hits, hit{member, geo.Point(p), geo.Distance(distance), score}); len(s.hits) == stop {
					return
				}
			}
		}
		return
	}
}

// findNearest gathers up to count hits, nearest first.
func (s *search) findNearest(z *zset.Set[string, float64], count int) {
	s.nearest.Region = s.scan.Region
	s.nearest.Start(grid, s.cover)
	for len(s.hits) < count {
		spot, distance, ok := s.nearest.Next(func(c sphere.Cell) { s.read(z, c) })
		if !ok {
			return
		}
		add := func(member string, score float64) (more bool) {
			s.hits = append(s.hits, hit{member, geo.Point(spot.Point), geo.Distance(distance), score})
			return len(s.hits) < count
		}
		if spot.Only == sphere.Several {
			z.RangeByScore(scoresOf(spot.Key, spot.Key), 0)(add)
		} else {
			add(s.offered[spot.Only].member, s.offered[spot.Only].score)
		}
	}
}

// read offers the spots in a cell, or splits it.
func (s *search) read(z *zset.Set[string, float64], c sphere.Cell) {
	var buffer [sphere.Crowd + 1]pair
	pairs := buffer[:0]
	for member, score := range z.RangeByScore(scoresOf(c.First, c.Last()), 0) {
		if pairs = append(pairs, pair{member, score}); len(pairs) == len(buffer) {
			break
		}
	}
	if len(pairs) > sphere.Crowd && c.Height > 0 {
		s.nearest.Split(keyOf(pairs[0].score))
		return
	}
	for len(pairs) > 0 {
		key, n := keyOf(pairs[0].score), 1
		for n < len(pairs) && keyOf(pairs[n].score) == key {
			n++
		}
		if p, ok := locate(key); ok {
			spot := sphere.Spot{Key: key, Point: p, Only: sphere.Several}
			if n == 1 {
				spot.Only, s.offered = len(s.offered), append(s.offered, pairs[0])
			}
			s.nearest.Offer(spot)
		}
		pairs = pairs[n:]
	}
}
