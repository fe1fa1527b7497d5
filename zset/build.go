package zset

import (
	"cmp"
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

// score returns where member's score is kept, until the next call.
func (b *builder[M, S]) score(member M) (score *S, added bool) {
	id, added := b.entries.Put(member)
	return &b.entries.At(id).Value.score, added
}

func (b *builder[M, S]) set(member M, score S) {
	kept, _ := b.score(member)
	*kept = score
}

// build returns the set, which takes over the builder's memory.
func (b *builder[M, S]) build() *Set[M, S] {
	n := b.entries.Len()
	if n <= smallMax {
		pairs := make(small[M, S], n)
		for id := range pairs {
			e := b.entries.At(id)
			pairs[:id+1].place(id, pair[M, S]{e.Key, e.Value.score})
		}
		return &Set[M, S]{small: pairs}
	}

	l := newLarge[M, S]()
	l.entries = b.entries
	items := make([]item[S], n)
	for id := range items {
		items[id] = item[S]{l.entries.At(id).Value.score, uint32(id)}
	}
	slices.SortFunc(items, func(a, b item[S]) int {
		switch {
		case a.score < b.score:
			return -1
		case a.score > b.score:
			return 1
		}
		return cmp.Compare(l.Tie(a.id), l.Tie(b.id))
	})
	for _, it := range items {
		l.place(int(it.id), it.score)
	}
	return &Set[M, S]{large: l}
}

type item[S Score] struct {
	score S
	id    uint32
}
