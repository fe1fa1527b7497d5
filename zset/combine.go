package zset

import (
	"iter"
	"reflect"

	"github.com/cinnabar/cinnabar/internal/ranked"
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
	return built(ranked.Union(opts.weighting(), operands[M, S](sets)))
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
	return built(ranked.Inter(opts.weighting(), operands[M, S](sets)))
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
	return ranked.InterCount(limit, operands[M, S](sets))
}

// Diff returns the members of the first set that are in none of the others,
// with their scores.
//
// Cost: O(N + k log k) for N members in all. Redis: ZDIFF.
func Diff[M Member, S Score, Z Source[M, S]](sets ...Z) *Set[M, S] {
	return build(ranked.Diff(operands[M, S](sets)))
}

func operands[M Member, S Score, Z Source[M, S]](sets []Z) []ranked.Operand[M, S] {
	ins := make([]ranked.Operand[M, S], len(sets))
	for i, source := range sets {
		in := &ins[i]
		in.Source = source
		if v := reflect.ValueOf(source); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
			in.Source = new(Set[M, S])
		}
		if s, ok := in.Source.(*Set[M, S]); ok {
			in.Set = s.large
		}
	}
	return ins
}

func built[M Member, S Score](pairs []pair[M, S], err error) (*Set[M, S], error) {
	if err != nil {
		return nil, err
	}
	return build(pairs), nil
}
