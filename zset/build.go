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
	entries table.Table[M, placed[S]]
}

func (b *builder[M, S]) set(member M, score S) {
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
		pairs := make(small[M, S], n)
		for id := range pairs {
			pairs[:id+1].place(id, b.pair(id))
		}
		return &Set[M, S]{small: pairs}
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
	return &Set[M, S]{large: l}
}
