package geokey

import (
	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/internal/zpages"
	"github.com/cinnabar/cinnabar/zset"
)

type cursor = sphere.Cursor[float64, uint32]

// A source reads a sorted set a page at a time, as scores and members' ids.
type source struct {
	pages   *zpages.Order
	members zpages.Members
	flat    flatCopy // of a set that has no pages
}

// A flatCopy is one page, on which a member's id is its rank.
type flatCopy struct {
	scores  []float64
	ids     []uint32
	members []string
}

func (f *flatCopy) Pair(id uint32) (string, float64) { return f.members[id], f.scores[id] }

func (*flatCopy) Expect(uint32) {}

func (s *source) open(z *zset.Set[string, float64]) {
	if s.pages, s.members = zpages.Of(z); s.pages != nil {
		return
	}
	f := &s.flat
	for member, score := range z.All() {
		f.scores, f.ids, f.members = append(f.scores, score), append(f.ids, uint32(len(f.ids))), append(f.members, member)
	}
	s.members = f
}

// close lets go of the set and its members.
func (s *source) close() {
	f := &s.flat
	clear(f.members)
	s.pages, s.members, f.scores, f.ids, f.members = nil, nil, f.scores[:0], f.ids[:0], f.members[:0]
}

// seek is a [sphere.Seek], for a set that has pages.
func (s *source) seek(score float64) (at cursor) {
	at.MoveTo(s.pages.Seek(score))
	return at
}
