package ranked

import (
	"cmp"
	"slices"

	"github.com/cinnabar/cinnabar/internal/numsort"
	"github.com/cinnabar/cinnabar/internal/table"
)

// A Builder gathers members in any order, and keeps the last score of each. The zero value is empty.
type Builder[M Member, S Score] struct{ scores table.Table[M, S] }

// Set gives member a score, which is not NaN.
func (b *Builder[M, S]) Set(member M, score S) {
	id, _ := b.scores.Put(member)
	b.scores.At(id).Value = score
}

// Pairs returns the members in order.
func (b *Builder[M, S]) Pairs() []Pair[M, S] {
	pairs := make([]Pair[M, S], b.scores.Len())
	for id := range pairs {
		e := b.scores.At(id)
		pairs[id] = Pair[M, S]{e.Key, e.Value}
	}
	return Sorted(pairs)
}

// Sorted returns pairs that all differ in order, and with little room to spare.
func Sorted[M Member, S Score](pairs []Pair[M, S]) []Pair[M, S] {
	room, keys := numsort.Borrow(len(pairs))
	defer room.Return()
	inOrder := len(pairs) >= cap(pairs)/2
	for i, p := range pairs {
		keys[i], inOrder = numsort.Key{Number: sortable(p.Score), Index: i}, inOrder && (i == 0 || pairs[i-1].Before(p))
	}
	if inOrder {
		clear(pairs[len(pairs):cap(pairs)])
		return pairs
	}
	room.Sort(0, len(pairs), func(i, j int) int { return cmp.Compare(pairs[i].Member, pairs[j].Member) })
	result := make([]Pair[M, S], len(pairs))
	for i, key := range keys {
		result[i] = pairs[key.Index]
	}
	return result
}

func sortable[S Score](score S) uint64 {
	var zero S
	switch {
	case isFloat[S]():
		return numsort.Float(float64(score))
	case zero-1 < 0:
		return uint64(score) ^ 1<<63
	}
	return uint64(score)
}

// Build returns a Set of pairs that are in order.
func Build[M Member, S Score](pairs []Pair[M, S]) *Set[M, S] {
	s := New[M, S]()
	s.members.reserve(pairs)
	var members [table.BatchLen]M
	var ids [table.BatchLen]uint32
	for batch := range slices.Chunk(pairs, table.BatchLen) {
		for i := range batch {
			members[i] = batch[i].Member
		}
		s.members.addNew(members[:len(batch)], ids[:])
		for i := range batch {
			s.place(int(ids[i]), batch[i].Score)
		}
	}
	return s
}
