package geokey

import (
	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

type cursor = sphere.Cursor[float64, uint32]

// A source reads a sorted set a page at a time, as scores and members' positions.
// A search rejects most members by score alone, and so never fetches them.
type source struct {
	large *value.LargeZSet
	flat  cursor // over a copy of the scores of a set that has no large form
}

func (s *source) open(z *value.ZSet) {
	if s.large = z.Large(); s.large != nil {
		return
	}
	s.flat.Keys = z.AppendScores(s.flat.Keys[:0])
	for len(s.flat.Values) < z.Len() {
		s.flat.Values = append(s.flat.Values, uint32(len(s.flat.Values)))
	}
	s.flat.Values = s.flat.Values[:z.Len()]
}

// close lets go of the set.
func (s *source) close() { s.large = nil }

// seek is a [sphere.Seek], for a set in the large form.
func (s *source) seek(score float64) (at cursor) {
	at.MoveTo(s.large.Order.Seek(score))
	return at
}

// expected is how many hits are fetched together.
const expected = 64

// expect starts to fetch the members and scores of hits.
func (s *source) expect(hits []sphere.Hit) {
	if s.large == nil {
		return
	}
	var ids [expected]uint32
	for i := range hits {
		ids[i] = uint32(hits[i].ID)
	}
	s.large.Expect(ids[:len(hits)])
}
