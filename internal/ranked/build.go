package ranked

import "slices"

// fewMax is the most members that a Builder finds by a linear search.
const fewMax = 32

// A Builder gathers members in any order and sorts them once. The zero value is empty.
type Builder[M Member, S Score] struct {
	few  []Pair[M, S]
	many *Set[M, S] // with nothing in its order; nil while there are few
}

// Len returns the number of members.
func (b *Builder[M, S]) Len() int {
	if b.many != nil {
		return b.many.Len()
	}
	return len(b.few)
}

// Set gives member a score, which is not NaN.
func (b *Builder[M, S]) Set(member M, score S) {
	id, _ := b.put(member)
	*b.score(id) = score
}

// put returns member's id, first adding it with a score of 0 if it is absent.
func (b *Builder[M, S]) put(member M) (id int, added bool) {
	if b.many == nil {
		for id := range b.few {
			if b.few[id].Member == member {
				return id, false
			}
		}
		if len(b.few) < fewMax {
			b.few = append(b.few, Pair[M, S]{Member: member})
			return len(b.few) - 1, true
		}
		b.spill()
	}
	return b.many.enroll(member)
}

func (b *Builder[M, S]) spill() {
	few := b.few
	b.few, b.many = nil, New[M, S]()
	for _, p := range few {
		b.Set(p.Member, p.Score)
	}
}

func (b *Builder[M, S]) score(id int) *S {
	if b.many == nil {
		return &b.few[id].Score
	}
	return &b.many.places.At(id).score
}

// Pairs ends the work and returns the members in order.
func (b *Builder[M, S]) Pairs() []Pair[M, S] {
	pairs := b.few
	if b.many != nil {
		pairs = make([]Pair[M, S], b.Len())
		for id := range pairs {
			pairs[id] = b.many.Pair(id)
		}
	}
	slices.SortFunc(pairs, Pair[M, S].Compare)
	return pairs
}

// Build ends the work and returns the members as a Set.
func (b *Builder[M, S]) Build() *Set[M, S] {
	if b.many == nil {
		b.spill()
	}
	type item struct {
		Pair[M, S]
		id int
	}
	items := make([]item, b.Len())
	for id := range items {
		items[id] = item{b.many.Pair(id), id}
	}
	slices.SortFunc(items, func(a, b item) int { return a.Compare(b.Pair) })
	for _, it := range items {
		b.many.place(it.id, it.Score)
	}
	return b.many
}
