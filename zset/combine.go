package zset

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/cinnabar/cinnabar/internal/table"
)

// A Source is an input to [Union], [Inter] and [Diff]. A *[Set] is one. A nil
// Source counts as empty, and a score of NaN as 0.
type Source[M Member, S Score] interface {
	Len() int
	Score(member M) (score S, ok bool)
	All() iter.Seq2[M, S] // each member once, in any order
}

// Union returns the members that are in any of the sets, each with the sum of
// its scores. An integer sum that does not fit is [ErrOverflow], and opposite
// infinities add up to 0. Like Redis, it adds the smallest set's score first.
//
// Cost: O(N + k log k) for N members in all. Redis: ZUNION.
func Union[M Member, S Score, Z Source[M, S]](sets ...Z) (*Set[M, S], error) {
	return UnionWith[M](CombineOptions[S]{}, sets...)
}

// UnionWith is [Union] with weights and a choice of aggregate.
//
// Cost: as Union. Redis: ZUNION with WEIGHTS or AGGREGATE.
func UnionWith[M Member, S Score, Z Source[M, S]](opts CombineOptions[S], sets ...Z) (*Set[M, S], error) {
	if err := opts.validate(len(sets)); err != nil {
		return nil, err
	}
	return union(&opts, smallestFirst(operands[M](opts.Weights, sets)))
}

func union[M Member, S Score](opts *CombineOptions[S], ins []operand[M, S]) (_ *Set[M, S], err error) {
	// Copying the largest set's table is far quicker than filling one. Its scores
	// must still be folded in last, so its entries start out unscored.
	var b builder[M, S]
	var copied operand[M, S]
	if last := len(ins) - 1; last >= 0 && ins[last].set != nil && ins[last].set.large != nil {
		copied, ins = ins[last], ins[:last]
		b.entries.CopyFrom(&copied.set.large.entries)
	}
	scored := make([]bool, b.entries.Len())

	for _, in := range ins {
		for member, score := range in.each {
			id, first := b.entries.Put(member)
			if id < len(scored) {
				first, scored[id] = !scored[id], true
			}
			total := b.score(id)
			if *total, err = opts.fold(*total, score, in.weight, first); err != nil {
				return nil, err
			}
		}
	}
	for id := range scored {
		total := b.score(id)
		if *total, err = opts.fold(*total, copied.set.pairIn(id).score, copied.weight, !scored[id]); err != nil {
			return nil, err
		}
	}
	return b.build(), nil
}

// Inter returns the members that are in all of the sets, with scores as in
// [Union]. The intersection of no sets is empty.
//
// Cost: O(m·len(sets) + k log k) for m members in the smallest. Redis: ZINTER.
func Inter[M Member, S Score, Z Source[M, S]](sets ...Z) (*Set[M, S], error) {
	return InterWith[M](CombineOptions[S]{}, sets...)
}

// InterWith is [Inter] with weights and a choice of aggregate.
//
// Cost: as Inter. Redis: ZINTER with WEIGHTS or AGGREGATE.
func InterWith[M Member, S Score, Z Source[M, S]](opts CombineOptions[S], sets ...Z) (*Set[M, S], error) {
	if err := opts.validate(len(sets)); err != nil {
		return nil, err
	}
	var b builder[M, S]
	ins := smallestFirst(operands[M](opts.Weights, sets))
	for member, scores := range shared(ins) {
		var total S
		for i, score := range scores {
			var err error
			if total, err = opts.fold(total, score, ins[i].weight, i == 0); err != nil {
				return nil, err
			}
		}
		b.set(member, total)
	}
	return b.build(), nil
}

// InterCount returns the number of members that are in all of the sets.
//
// Cost: O(m·len(sets)) for m members in the smallest. Redis: ZINTERCARD.
func InterCount[M Member, S Score, Z Source[M, S]](sets ...Z) int {
	return InterCountUpTo[M, S](0, sets...)
}

// InterCountUpTo is [InterCount], but stops counting at limit if that is positive.
//
// Cost: as InterCount. Redis: ZINTERCARD with LIMIT.
func InterCountUpTo[M Member, S Score, Z Source[M, S]](limit int, sets ...Z) int {
	n := 0
	for range shared(smallestFirst(operands[M, S](nil, sets))) {
		if n++; n == limit {
			break
		}
	}
	return n
}

// Diff returns the members of the first set that are in none of the others,
// with their scores.
//
// Cost: O(N + k log k) for N members in all. Redis: ZDIFF.
func Diff[M Member, S Score, Z Source[M, S]](sets ...Z) *Set[M, S] {
	var b builder[M, S]
	ins := operands[M, S](nil, sets)
	if len(ins) == 0 {
		return b.build()
	}
	// Each filter costs a pass over the first set, so the small ones share a pass.
	var filters []Source[M, S]
	var few table.Table[M, struct{}]
	for _, in := range ins[1:] {
		if len(ins) == 2 || in.Len() >= ins[0].Len()/4 {
			filters = append(filters, in.Source)
			continue
		}
		for member := range in.each {
			few.Put(member)
		}
	}
members:
	for member, score := range ins[0].each {
		for _, filter := range filters {
			if _, ok := filter.Score(member); ok {
				continue members
			}
		}
		if few.Find(member) < 0 {
			b.set(member, zeroIfNaN(score))
		}
	}
	return b.build()
}

type operand[M Member, S Score] struct {
	Source[M, S]
	set    *Set[M, S] // the Source, if it is a Set
	weight S
}

// each yields the members in the order that is quickest to read.
func (in *operand[M, S]) each(yield func(M, S) bool) {
	if in.set == nil {
		in.All()(yield)
		return
	}
	for slot := range in.set.Len() {
		if p := in.set.pairIn(slot); !yield(p.member, p.score) {
			return
		}
	}
}

func operands[M Member, S Score, Z Source[M, S]](weights []S, sets []Z) []operand[M, S] {
	ins := make([]operand[M, S], len(sets))
	for i, source := range sets {
		in := &ins[i]
		in.Source, in.weight = source, 1
		if v := reflect.ValueOf(source); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
			in.Source = new(Set[M, S])
		}
		in.set, _ = in.Source.(*Set[M, S])
		if len(weights) > 0 {
			in.weight = weights[i]
		}
	}
	return ins
}

func smallestFirst[M Member, S Score](ins []operand[M, S]) []operand[M, S] {
	slices.SortStableFunc(ins, func(a, b operand[M, S]) int { return cmp.Compare(a.Len(), b.Len()) })
	return ins
}

// shared yields each member that is in every operand, with its score in each.
// It reuses the slice.
func shared[M Member, S Score](ins []operand[M, S]) iter.Seq2[M, []S] {
	return func(yield func(M, []S) bool) {
		if len(ins) == 0 {
			return
		}
		scores := make([]S, len(ins))
		for member, score := range ins[0].each {
			scores[0] = score
			ok := true
			for i := 1; ok && i < len(ins); i++ {
				scores[i], ok = ins[i].Score(member)
			}
			if ok && !yield(member, scores) {
				return
			}
		}
	}
}
