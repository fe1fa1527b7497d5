package main

import (
	"encoding"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"sync"
)

// A method is one method or function of a standalone package. It has no peer:
// its rows show how its cost grows. run returns a sum of what it read.
type method[C any] struct {
	name   string
	effect effect
	run    func(x *subject[C], c *call) int
}

// A subject is what a method works on.
type subject[C any] struct {
	it           *C
	spare        *C // for a write to move elements to; the fields below are for reads
	other        *C // shares half of its elements
	twin         *C // shares all of them
	json, binary []byte
}

// collection is what every standalone type has.
type collection[C any] interface {
	*C
	Clone() *C
	Clear()
	MemoryUsage() int
	json.Marshaler
	json.Unmarshaler
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A structure is a standalone type and its methods.
type structure struct {
	methods []string
	rows    func(*bench, size)
}

// structureOf adds the methods that all types share to own. build returns a
// collection of the n elements that start at from.
func structureOf[C any, P collection[C]](name string, build func(b *bench, from, n int) *C, own []method[C]) structure {
	methods := slices.Concat(own, []method[C]{
		{"MemoryUsage", reads, func(x *subject[C], _ *call) int { return P(x.it).MemoryUsage() }},
		{"Clone", linear, func(x *subject[C], _ *call) int { return count(P(x.it).Clone() != nil) }},
		{"MarshalJSON", linear, func(x *subject[C], _ *call) int { return len(must(P(x.it).MarshalJSON())) }},
		{"UnmarshalJSON", linear, func(x *subject[C], _ *call) int { check(P(new(C)).UnmarshalJSON(x.json)); return 0 }},
		{"MarshalBinary", linear, func(x *subject[C], _ *call) int { return len(must(P(x.it).MarshalBinary())) }},
		{"UnmarshalBinary", linear, func(x *subject[C], _ *call) int { check(P(new(C)).UnmarshalBinary(x.binary)); return 0 }},
		{"Clear", empties, func(x *subject[C], _ *call) int { P(x.it).Clear(); return 0 }},
	})
	rows := func(b *bench, s size) {
		n := b.n(s)
		var p *plan
		var source subject[C]
		var copies []subject[C]
		load := sync.OnceFunc(func() {
			p, source.it, source.other = b.newPlan(plainShape, n), build(b, 0, n), build(b, n/2, n)
			source.twin, source.json, source.binary = build(b, 0, n), must(P(source.it).MarshalJSON()), must(P(source.it).MarshalBinary())
		})
		restore := func() {
			copies = generate(p.copies(), func(int) subject[C] { return subject[C]{it: P(source.it).Clone(), spare: new(C)} })
		}
		for _, m := range methods {
			b.row(fmt.Sprintf("method %s %v: %s", name, s, m.name), func() result {
				load()
				work := func(c *call) int { return m.run(&source, c) }
				if m.effect&writes != 0 {
					work = func(c *call) int { return m.run(&copies[c.copy], c) }
				}
				return newRace(b, func() []call { return p.draw(m.effect, restore) }, overCalls(work)).hurried().run()
			})
		}
	}
	return structure{generate(len(methods), func(i int) string { return methods[i].name }), rows}
}

// building makes a build function for [structureOf] that adds one element at a time.
func building[C any](add func(c *C, i int)) func(*bench, int, int) *C {
	return func(_ *bench, from, n int) *C { return fill(new(C), n, func(c *C, i int) { add(c, from+i) }) }
}

const unlimited = -1

// walk reads up to limit elements.
func walk(seq iter.Seq[string], limit int) (sum int) {
	for s := range seq {
		sum += read(s)
		if limit--; limit == 0 {
			break
		}
	}
	return sum
}

// walk2 reads up to limit keys.
func walk2[V any](seq iter.Seq2[string, V], limit int) (sum int) {
	for s := range seq {
		sum += read(s)
		if limit--; limit == 0 {
			break
		}
	}
	return sum
}

func length[T any](seq iter.Seq[T]) (n int) {
	for range seq {
		n++
	}
	return n
}

func total[N int | uint32](seq iter.Seq[N]) (sum int) {
	for n := range seq {
		sum += int(n)
	}
	return sum
}

func readKey[V any](key string, _ V, _ bool) int { return read(key) }

func readNumber[N ~int | ~int64 | ~uint32 | ~float64](n N, _ bool) int { return int(n) }
