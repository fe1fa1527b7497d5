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
	c := z.page.Seek(at, 0)
	return c.String()
}

func (z *ZSet) scoreAt(at int) float64 {
	if z.large != nil {
		return z.large.Score(at)
	}
	c := z.page.Seek(at, 1)
	return c.Float()
}

// Score is [zset.Set.Score].
func (z *ZSet) Score(member string) (score float64, ok bool) {
	if z.large != nil {
		if id := z.large.Find(member); id >= 0 {
			return z.large.Score(id), true
		}
	} else if row, c := z.page.Lookup(member); row >= 0 {
		c.Next()
		return c.Float(), true
	}
	return 0, false
}

// Deadline returns member's deadline, which may be [Never], or false if it is missing.
func (z *ZSet) Deadline(member string) (deadline int64, ok bool) {
	if at := z.find(member); at >= 0 {
		return z.deadlines.at(at), true
	}
	return Never, false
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
	rows := z.rows()
	return bounds.Bisect(z.page.Len(), func(rank int, bound float64) int { return cmp.Compare(rows.score(rank), bound) })
}

// RanksByMember is [zset.Set.RanksByMember].
func (z *ZSet) RanksByMember(in zset.Interval[string]) (from, to int) {
	bounds := span.Interval[string](in)
	if z.large != nil {
		return z.large.RanksByMember(&bounds)
	}
	rows := z.rows()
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

// each is Ranks with positions.
func (z *ZSet) each(from, to int, yield func(at int, member string, score float64) bool) {
	if z.large != nil {
		z.large.Ranks(from, to, yield)
		return
	}
	var block packed.Block
	block.Grow(z.page.TextSize(from, to))
	c := z.page.Seek(from, 0)
	for ; from < to; from++ {
		member := c.Text(&block)
		if c.Next(); !yield(from, member, c.Float()) {
			return
		}
		c.Next()
	}
}

// Scan is [zset.Set.Scan]. visit must not write.
func (z *ZSet) Scan(cursor uint64, count int, visit func(member string, score float64)) (next uint64) {
	return z.scan(cursor, count, func(_ int, member string, score float64) { visit(member, score) })
}

func (z *ZSet) scan(cursor uint64, count int, visit func(at int, member string, score float64)) (next uint64) {
	if l := z.large; l != nil {
		return l.Scan(cursor, count, func(id int) { visit(id, l.Member(id), l.Score(id)) })
	}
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

func (z *ZSet) rows() scoredRows { return scoredRows{cursor: z.page.Seek(0, 0)} }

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
	z     ZSet
	block packed.Block
}

// Picker returns a Picker for about count members of a set that is not empty.
func (z *ZSet) Picker(count int) Picker {
	p := Picker{z: *z}
	if z.large == nil {
		p.block.Grow(count * (2 * len(z.page) / z.page.Len())) // a page about halves most text
	}
	return p
}

// Pick returns the member at a position, which is any number below the set's length.
func (p *Picker) Pick(at int) (member string, score float64) {
	if p.z.large != nil {
		return p.z.large.Member(at), p.z.large.Score(at)
	}
	c := p.z.page.Seek(at, 0)
	member = c.Text(&p.block)
	c.Next()
	return member, c.Float()
}

// AppendScores appends the scores of a set that has no large form, in order.
func (z *ZSet) AppendScores(scores []float64) []float64 {
	c := z.page.Seek(0, 0)
	for range z.page.Len() {
		c.Next()
		scores = append(scores, c.Float())
		c.Next()
	}
	return scores
}
