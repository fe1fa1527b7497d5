package zset

import (
	"iter"
	"slices"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Collect returns a set of the members and scores of seq. A repeated member
// keeps its last score, and a score of NaN is [ErrNaN].
//
// Cost: O(n log n), or O(n) if seq is in order.
func Collect[M Member, S Score](seq iter.Seq2[M, S]) (*Set[M, S], error) {
	var b builder[M, S]
	if seq == nil {
		return b.build(), nil
	}
	for member, score := range seq {
		if number.IsNaN(score) {
			return nil, ErrNaN
		}
		b.set(member, score)
	}
	return b.build(), nil
}

// A builder gathers members in any order and sorts them once.
type builder[M Member, S Score] struct {
	few     small[M, S] // not yet sorted; nil once they are in entries
	entries table.Table[M, placed[S]]
}

func (b *builder[M, S]) set(member M, score S) {
	if b.entries.Len() == 0 {
		if slot := b.few.find(member); slot >= 0 {
			b.few[slot].score = score
			return
		}
		if len(b.few) < smallMax {
			b.few = append(b.few, pair[M, S]{member, score})
			return
		}
		for _, p := range b.few {
			b.put(p.member, p.score)
		}
		b.few = nil
	}
	b.put(member, score)
}

func (b *builder[M, S]) put(member M, score S) {
	id, _ := b.entries.Put(member)
	*b.score(id) = score
}

func (b *builder[M, S]) score(id int) *S { return &b.entries.At(id).Value.score }

func (b *builder[M, S]) pair(id int) pair[M, S] {
	e := b.entries.At(id)
	return pair[M, S]{e.Key, e.Value.score}
}

// build returns the set, which takes over the builder's memory.
func (b *builder[M, S]) build() *Set[M, S] {
	n := b.entries.Len()
	if n <= smallMax {
		pairs := slices.Grow(b.few, n)
		for id := range n {
			pairs = append(pairs, b.pair(id))
		}
		for i, p := range pairs {
			pairs[:i+1].place(i, p)
		}
		return &Set[M, S]{contents: contents[M, S]{small: pairs}}
	}

	l := newLarge[M, S]()
	l.entries = b.entries
	type item struct {
		pair[M, S]
		id int
	}
	items := make([]item, n)
	for id := range items {
		items[id] = item{b.pair(id), id}
	}
	slices.SortFunc(items, func(a, b item) int { return a.compare(b.pair) })
	for _, it := range items {
		l.place(it.id, it.score)
	}
	return &Set[M, S]{contents: contents[M, S]{large: l}}
}
