package main

import (
	"math"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/geo"
)

// An effect says what a call does to its collection, which settles how often
// it can run before the collection is restored.
type effect uint8

const (
	reads    effect = 0
	writes   effect = 1 << iota // changes a few elements
	linear                      // costs as much as the collection is large
	destroys                    // leaves nothing that a second call could use

	rewrites = writes | linear
	empties  = writes | linear | destroys
)

// A shape says what the i'th element of a collection is.
type shape struct {
	member func(i int) string
	score  func(i int) float64
	value  func(i int) string // of a field, or in a list
}

var plainShape = shape{key, score, value}

// A call holds arguments for any method, made before the clock starts.
type call struct {
	copy     int    // of the collection that a write goes to
	key, dst string // a key that exists, and one that does not at first
	counter  string // a key or field that holds an integer
	member   string // in the collection, and value is its value
	value    string
	another  string // in the collection too
	fresh    string // not in the collection
	index    int    // in the first half, so that it outlasts some removals
	score    float64
	newScore float64
	point    geo.Point
}

// place returns the i'th of n points, as dense for any n: a circle of
// searchRadius holds about ten.
func place(i, n int) geo.Point {
	side := 0.01 * math.Sqrt(float64(n))
	return geo.Point{Lng: side * score(2*i) / scoreLimit, Lat: side * score(2*i+1) / scoreLimit}
}

const searchRadius = 2 * geo.Kilometer

// A plan deals out calls on a collection of n elements. Writes go to copies of
// it, and touch at most a tenth of each before all are restored, so that
// every call finds about n elements.
type plan struct {
	b *bench
	shape
	n      int
	order  []int
	used   int // writes to each copy since it was restored
	serial int
}

const wearLimit = 10

func (b *bench) newPlan(s shape, n int) *plan {
	return &plan{b: b, shape: s, n: n, order: b.rand.Perm(n), used: n}
}

// ops returns the number of calls in a round.
func (p *plan) ops(e effect) int {
	most := max(2000/p.b.shrink, 20)
	if e&linear != 0 {
		return min(most, max(1, 10*most/p.n))
	}
	return most
}

func (p *plan) copies() int {
	return min(p.ops(writes), ceilDiv(p.ops(writes)*wearLimit, p.n))
}

// draw returns a round of calls, after calling restore if the copies are worn.
func (p *plan) draw(e effect, restore func()) []call {
	ops, copies := p.ops(e), p.copies()
	if e&writes == 0 {
		return generate(ops, func(int) call { return p.call(p.b.rand.IntN(p.n)) })
	}
	perCopy := ceilDiv(ops, copies)
	if p.used+perCopy > max(p.n/wearLimit, 1) {
		restore()
		p.used = 0
	}
	calls := generate(ops, func(j int) call {
		c := p.call(p.order[(p.used+j/copies+j%copies)%p.n])
		c.copy = j % copies
		return c
	})
	if p.used += perCopy; e&destroys != 0 {
		p.used = p.n
	}
	return calls
}

func (p *plan) call(i int) call {
	p.serial++
	return call{
		member: p.member(i), value: p.value(i), another: p.member(p.b.rand.IntN(p.n)), fresh: p.member(2*p.n + i),
		index: i / 2, score: p.score(i), newScore: p.score(2*p.n + p.serial), point: place(p.b.rand.IntN(p.n), p.n),
	}
}

// overCalls is [each] without copying the calls.
func overCalls(work func(*call) int) loop[call] {
	return func(calls []call) (sum int) {
		for i := range calls {
			sum += work(&calls[i])
		}
		return sum
	}
}

// asIfParsed times work. A server has just parsed a command's arguments when
// it starts its clock, so ours are read too, a few calls ahead, while the clock stands.
func asIfParsed(work loop[call]) timedLoop[call] {
	const ahead = 100
	return func(calls []call) (elapsed time.Duration, sum int) {
		for batch := range slices.Chunk(calls, ahead) {
			sum += readCalls(batch)
			start := time.Now()
			sum += work(batch)
			elapsed += time.Since(start)
		}
		return elapsed, sum
	}
}

// readCalls touches every cache line of the calls' strings.
func readCalls(calls []call) (sum int) {
	for _, c := range calls {
		for _, s := range [...]string{c.key, c.dst, c.counter, c.member, c.value, c.another, c.fresh} {
			for ; len(s) > 0; s = s[:max(len(s)-64, 0)] {
				sum += read(s) + int(s[0])
			}
		}
	}
	return sum
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
