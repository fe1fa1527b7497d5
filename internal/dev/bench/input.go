package main

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

// A size is a number of elements as a row names it, before any shrinking.
type size int

const (
	ten        size = 10
	hundred    size = 100
	thousand   size = 1000
	million    size = 1_000_000
	tenMillion size = 10_000_000
)

func (s size) String() string {
	switch {
	case s >= million:
		return strconv.Itoa(int(s/million)) + "M"
	case s >= thousand:
		return strconv.Itoa(int(s/thousand)) + "k"
	}
	return strconv.Itoa(int(s))
}

// n returns the number to use for s. Shrinking leaves room for a range of 100.
func (b *bench) n(s size) int {
	return max(int(s)/b.shrink, min(int(s), 200))
}

const (
	ttl        = time.Hour
	scoreLimit = 1_000_000_000
)

// key returns a new copy of the i'th 14-byte key or member.
func key(i int) string { return numbered("user:000000000", i) }

// value returns a new copy of the i'th 16-byte value.
func value(i int) string { return numbered("value:0000000000", i) }

// integerID returns the i'th of a set of numeric ids.
func integerID(i int) string { return strconv.FormatUint(uint64(scatter(i)), 10) }

// scatter spreads numbers over 32 bits, and keeps them distinct.
func scatter(i int) uint32 { return uint32(i) * 2654435761 }

// numbered writes i over the zeros that end template.
func numbered(template string, i int) string {
	s := []byte(template)
	for at := len(s) - 1; i > 0; at, i = at-1, i/10 {
		s[at] = byte('0' + i%10)
	}
	return string(s)
}

// score returns the i'th member's first score, a whole number that looks random.
func score(i int) float64 {
	x := uint64(i+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return float64((x ^ x>>32) % scoreLimit)
}

// A probe is the input of a write.
type probe struct {
	key, value string
	score      float64
}

func generate[T any](n int, element func(i int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = element(i)
	}
	return s
}

// picks draws a round of ops inputs, each made from a random number below n.
func picks[T any](b *bench, ops size, n int, input func(i int) T) func() []T {
	return func() []T {
		return generate(b.n(ops), func(int) T { return input(b.rand.IntN(n)) })
	}
}

// shuffled draws the inputs made from every number below n, in random order.
func shuffled[T any](b *bench, n int, input func(i int) T) func() []T {
	return func() []T {
		order := b.rand.Perm(n)
		return generate(n, func(i int) T { return input(order[i]) })
	}
}

// zipf returns a source of numbers below n, whose popularity follows Zipf's law.
func (b *bench) zipf(n int) func() int {
	ranks, order := rand.NewZipf(b.rand, 1.01, 1, uint64(n-1)), b.rand.Perm(n)
	return func() int { return order[ranks.Uint64()] }
}

// repeats draws a round of ops inputs for work that needs none.
func repeats(ops int) func() []struct{} {
	return func() []struct{} { return make([]struct{}, ops) }
}

// each makes a loop of work that is long enough to hide the cost of a call.
func each[T any](work func(T) int) loop[T] {
	return func(inputs []T) (sum int) {
		for _, in := range inputs {
			sum += work(in)
		}
		return sum
	}
}

func index(i int) int { return i }

// probe returns new contents for the i'th key or member.
func (b *bench) probe(i int) probe {
	return probe{key(i), value(b.rand.IntN(scoreLimit)), float64(b.rand.IntN(scoreLimit))}
}

// filled returns a lazy fixture: a zero T that add has been called on n times.
func filled[T any](n int, add func(t *T, i int)) func() *T {
	return sync.OnceValue(func() *T { return fill(new(T), n, add) })
}

func fill[T any](t T, n int, add func(t T, i int)) T {
	for i := range n {
		add(t, i)
	}
	return t
}
