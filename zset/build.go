package zset

import (
	"iter"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// Collect returns a set of the members and scores of seq. A repeated member
// keeps its last score, and a score of NaN is [ErrNaN].
//
// Cost: O(n log n), or O(n) if seq is in order.
func Collect[M Member, S Score](seq iter.Seq2[M, S]) (*Set[M, S], error) {
	var b ranked.Builder[M, S]
	if seq == nil {
		return new(Set[M, S]), nil
	}
	for member, score := range seq {
		if number.IsNaN(score) {
			return nil, ErrNaN
		}
		b.Set(member, score)
	}
	return build(b.Pairs()), nil
}

// build returns a set of pairs that are in order, which it takes over.
func build[M Member, S Score](pairs []pair[M, S]) *Set[M, S] {
	if len(pairs) <= smallMax {
		return &Set[M, S]{contents: contents[M, S]{small: small[M, S](pairs).detached()}}
	}
	return &Set[M, S]{contents: contents[M, S]{large: ranked.Build(pairs)}}
}
