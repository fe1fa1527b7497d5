// Package sample draws uniform random positions from a collection.
package sample

import (
	"iter"
	"math/rand/v2"
)

// Distinct yields min(count, n) different positions below n in random order,
// in time and memory proportional to that number.
func Distinct(n, count int) iter.Seq[int] {
	count = min(count, n)
	return func(yield func(int) bool) {
		if count > n/8 {
			shuffle(n, count, yield)
		} else {
			redraw(n, count, yield)
		}
	}
}

func shuffle(n, count int, yield func(int) bool) {
	var small [64]uint32
	left := small[:min(n, len(small))]
	if n > len(small) {
		left = make([]uint32, n)
	}
	for i := range left {
		left[i] = uint32(i)
	}
	for range count {
		i, last := rand.IntN(len(left)), len(left)-1
		if !yield(int(left[i])) {
			return
		}
		left[i], left = left[last], left[:last]
	}
}

// redraw suits a count so small that few draws repeat.
func redraw(n, count int, yield func(int) bool) {
	drawn := make(map[int]struct{}, max(count, 0))
	for len(drawn) < count {
		before, i := len(drawn), rand.IntN(n)
		drawn[i] = struct{}{}
		if len(drawn) > before && !yield(i) {
			return
		}
	}
}

// WithRepeats yields count independent positions below n, or none if n is 0.
func WithRepeats(n, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; n > 0 && i < count; i++ {
			if !yield(rand.IntN(n)) {
				return
			}
		}
	}
}
