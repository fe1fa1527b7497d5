package value

import (
	"cmp"
	"iter"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/ranked"
	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/zset"
)

// Len returns the number of members.
func (z *ZSet) Len() int {
	if z.large != nil {
		return z.large.Len()
	}
	return z.page.Len()
}

// Large returns the large form, for reading only, or nil if z has the other.
func (z *ZSet) Large() *LargeZSet { return z.large }

// find returns member's position, or -1.
func (z *ZSet) find(member string) (at int) {
	if z.large != nil {
		return z.large.Find(member)
	}
	return z.page.Find(member)
}

func (z *ZSet) positionOf(rank int) (at int) {
	if z.large != nil {
		rank, _ = z.large.At(rank)
	}
	return rank
}

func (z *ZSet) memberAt(at int) string {
	if z.large != nil {
		return z.large.Member(at)
	}
	var c packed.Cursor
	c.Seek(z.page, at, 0)
	return c.String()
}

func (z *ZSet) scoreAt(at int) float64 {
	if z.large != nil {
		return z.large.Score(at)
	}
	var c packed.Cursor
	c.Seek(z.page, at, 1)
	return c.Float()
}

// Score is [zset.Set.Score].
func (z *ZSet) Score(member string) (score float64, ok bool) {
	if z.large != nil {
		if id := z.large.Find(member); id >= 0 {
			return z.large.Score(id), true
		}
	} else if c := new(packed.Cursor); c.Find(z.page, member) >= 0 {
		c.Next()
		return c.Float(), true
	}
	return 0, false
}

// Deadline returns member's deadline, which may be [Never], or false if it is missing.
func (z *ZSet) Deadline(member string) (deadline int64, ok bool) {
	at, deadline := z.Find(member)
	return deadline, at >= 0
}

// Find returns member's position and deadline, or a negative position.
func (z *ZSet) Find(member string) (at int, deadline int64) {
	if at = z.find(member); at < 0 {
		return at, Never
	}
	return at, z.deadlineAt(at)
}

// FindEach visits the scores of those of members that exist, by their index.
func (z *ZSet) FindEach(members []string, visit func(index int, score float64)) {
	var ids [16]int
	for i, member := range members {
		if z.large == nil {
			if score, ok := z.Score(member); ok {
				visit(i, score)
			}
			continue
		}
		if i%len(ids) == 0 {
			z.large.FindEach(members[i:min(i+len(ids), len(members))], ids[:])
		}
		if id := ids[i%len(ids)]; id >= 0 {
			visit(i, z.large.Score(id))
		}
	}
}

// Rank is [zset.Set.Rank].
func (z *ZSet) Rank(member string) (rank int, ok bool) {
	switch at := z.find(member); {
	case at < 0:
		return 0, false
	case z.large != nil:
		return z.large.Rank(at), true
	default:
		return at, true
	}
}

// RevRank is [zset.Set.RevRank].
func (z *ZSet) RevRank(member string) (rank int, ok bool) {
	if rank, ok = z.Rank(member); !ok {
		return 0, false
	}
	return z.Len() - 1 - rank, true
}

// ScoreAt returns the score of the member with a rank that exists.
func (z *ZSet) ScoreAt(rank int) float64 { return z.scoreAt(z.positionOf(rank)) }

// RanksByScore is [zset.Set.RanksByScore].
func (z *ZSet) RanksByScore(in zset.Interval[float64]) (from, to int) {
	bounds := span.Interval[float64](in)
	if z.large != nil {
		return z.large.RanksByScore(&bounds)
	}
	var rows scoredRows
	rows.cursor.Seek(z.page, 0, 0)
	return bounds.Bisect(z.page.Len(), func(rank int, bound float64) int { return cmp.Compare(rows.score(rank), bound) })
}

// RanksByMember is [zset.Set.RanksByMember].
func (z *ZSet) RanksByMember(in zset.Interval[string]) (from, to int) {
	bounds := span.Interval[string](in)
	if z.large != nil {
		return z.large.RanksByMember(&bounds)
	}
	var rows scoredRows
	rows.cursor.Seek(z.page, 0, 0)
	return bounds.Bisect(z.page.Len(), rows.compareMember)
}

// All yields the members in order. The loop must not write.
func (z *ZSet) All() iter.Seq2[string, float64] { return z.Ranks(0, z.Len()) }

// Ranks is All from rank from up to rank to.
func (z *ZSet) Ranks(from, to int) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		z.each(from, to, func(_ int, member string, score float64) bool { return yield(member, score) })
	}
}

// Pairs is Ranks as a slice.
func (z *ZSet) Pairs(from, to int) []Pair {
	pairs := make([]Pair, 0, to-from)
	z.each(from, to, func(_ int, member string, score float64) bool {
		pairs = append(pairs, Pair{Member: member, Score: score})
		return true
	})
	return pairs
}

// each is Ranks with positions.
func (z *ZSet) each(from, to int, yield func(at int, member string, score float64) bool) {
	if z.large != nil {
		z.large.Ranks(from, to, yield)
		return
	}
	var block packed.Block
	block.Grow(z.page.ColumnSize(from, to, 0))
	var c packed.Cursor
	c.Seek(z.page, from, 0)
	for ; from < to; from++ {
		if member := c.Read(&block); !yield(from, member, c.Float()) {
			return
		}
		c.Next()
	}
}

// Scan is [elements.Scan].
func (z *ZSet) Scan(cursor uint64, count int, expect func(n int), visit func(member string, score float64)) (next uint64) {
	return z.scan(cursor, count, expect, func(_ int, member string, score float64) { visit(member, score) })
}

func (z *ZSet) scan(cursor uint64, count int, expect func(n int), visit func(at int, member string, score float64)) (next uint64) {
	if l := z.large; l != nil {
		return l.Scan(cursor, count, expect, func(id int) { visit(id, l.Member(id), l.Score(id)) })
	}
	expect(z.Len())
	z.each(0, z.Len(), func(at int, member string, score float64) bool {
		visit(at, member, score)
		return true
	})
	return 0
}

// Operand returns z as an input to the algebra of sorted sets.
func (z *ZSet) Operand() ranked.Operand[string, float64] {
	return ranked.Operand[string, float64]{Source: z, Set: z.large}
}

// scoredRows reads a sorted set's page for a bisection, whose steps grow shorter,
// so it moves one cursor rather than seek from an end each time.
type scoredRows struct {
	cursor packed.Cursor
	item   int
}

func (r *scoredRows) moveTo(item int) *packed.Cursor {
	r.cursor.Skip(item - r.item)
	r.item = item
	return &r.cursor
}

func (r *scoredRows) score(rank int) float64 { return r.moveTo(2*rank + 1).Float() }

func (r *scoredRows) compareMember(rank int, member string) int {
	return r.moveTo(2 * rank).Compare(member)
}

// A Picker reads members in any order, with about one allocation for their text.
type Picker struct {
	z     *ZSet
	block packed.Block
}

// Picker returns a Picker for about count members of a set that is not empty.
func (z *ZSet) Picker(count int) Picker {
	p := Picker{z: z}
	if z.large == nil {
		p.block.Expect(count * z.page.ColumnSize(0, 1, 0))
	}
	return p
}

// PickRank is Pick for a rank.
func (p *Picker) PickRank(rank int) (member string, score float64) {
	return p.Pick(p.z.positionOf(rank))
}

// Pick returns the member at a position.
func (p *Picker) Pick(at int) (member string, score float64) {
	if p.z.large != nil {
		return p.z.large.Member(at), p.z.large.Score(at)
	}
	var c packed.Cursor
	c.Seek(p.z.page, at, 0)
	member = c.Read(&p.block)
	return member, c.Float()
}

// AppendScores appends the scores of a set that has no large form, in order.
func (z *ZSet) AppendScores(scores []float64) []float64 {
	var c packed.Cursor
	c.Seek(z.page, 0, 0)
	for range z.page.Len() {
		c.Next()
		scores = append(scores, c.Float())
		c.Next()
	}
	return scores
}
