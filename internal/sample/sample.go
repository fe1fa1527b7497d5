// Package sample draws uniform random positions from a collection.
//
// Its functions take a callback, and return no iterator. Generic code that ranges over one lets
// its arguments escape only in packages that cannot inline it, and the linker keeps any one
// package's copy. In Go 1.26 that corrupts the stacks of the other packages' callers.
package sample

import (
	"math/rand/v2"
	"slices"
)

// Distinct yields min(count, n) different positions below n in random order,
// in time and memory proportional to that number.
func Distinct(n, count int, yield func(int) bool) {
	if count = min(count, n); count > n/8 {
		shuffle(n, count, yield)
	} else {
		Redraw(count, func() int { return rand.IntN(n) }, yield)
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

// Redraw yields the first count different results of draw. It suits a count so small that few draws repeat.
func Redraw(count int, draw func() int, yield func(int) bool) {
	var buffer [16]int
	few, many := buffer[:0], map[int]bool(nil)
	if count > len(buffer) {
		many = make(map[int]bool, count)
	}
	for len(few)+len(many) < count {
		switch i := draw(); {
		case many[i] || slices.Contains(few, i):
			continue
		case !yield(i):
			return
		case many != nil:
			many[i] = true
		default:
			few = append(few, i)
		}
	}
}

// WithRepeats yields count independent positions below n, or none if n is 0.
func WithRepeats(n, count int, yield func(int) bool) {
	for i := 0; n > 0 && i < count; i++ {
		if !yield(rand.IntN(n)) {
			return
		}
	}
}
