// Package numsort sorts by numbers, with few comparisons.
package numsort

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

// A Key stands for the element at an index.
type Key struct {
	Number uint64
	Index  int
}

// Float returns a Number that sorts as f does, which is not NaN.
func Float(f float64) uint64 {
	pattern := math.Float64bits(f + 0) // -0 is 0
	return pattern ^ (uint64(int64(pattern)>>63) | 1<<63)
}

// Room lends the keys of a sort, which take more memory than most results.
type Room struct{ keys []Key }

var rooms = sync.Pool{New: func() any { return new(Room) }}

// Borrow returns a Room and its n keys, for the caller to fill.
func Borrow(n int) (*Room, []Key) {
	r := rooms.Get().(*Room)
	r.keys = slices.Grow(r.keys[:0], 2*n)[:n]
	return r, r.keys
}

// Return ends the use of r and its keys.
func (r *Room) Return() { rooms.Put(r) }

// Sort puts in their places the keys with the ranks from from up to to. tie compares
// the elements at two indexes, whose numbers are equal.
func (r *Room) Sort(from, to int, tie func(i, j int) int) {
	sortKeys(r.keys, r.keys[len(r.keys):cap(r.keys)], from, to, tie)
}

// sortKeys deals the keys into buckets that divide the range of their numbers evenly, and
// then sorts only the buckets that have wanted ranks. Each level settles at least four bits.
func sortKeys(keys, spare []Key, from, to int, tie func(i, j int) int) {
	const fewKeys, mostBuckets = 16, 256
	if len(keys) <= fewKeys {
		sortFew(keys, tie)
		return
	}
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, key := range keys {
		low, high = min(low, key.Number), max(high, key.Number)
	}
	if low == high {
		slices.SortFunc(keys, func(a, b Key) int { return tie(a.Index, b.Index) })
		return
	}
	shift := uint(max(bits.Len64(high-low)-bits.Len(uint(min(len(keys), mostBuckets-1))), 0))
	var counts [mostBuckets]int
	for _, key := range keys {
		counts[byte((key.Number-low)>>shift)]++
	}
	next, start := counts[:(high-low)>>shift+1], 0
	for b, count := range next {
		next[b], start = start, start+count
	}
	for _, key := range spare[:copy(spare, keys)] {
		b := (key.Number - low) >> shift
		keys[next[b]] = key
		next[b]++
	}
	start = 0
	for _, end := range next {
		if end > start+1 && end > from && start < to {
			sortKeys(keys[start:end], spare, from-start, to-start, tie)
		}
		start = end
	}
}

func sortFew(keys []Key, tie func(i, j int) int) {
	for i := 1; i < len(keys); i++ {
		key, at := keys[i], i
		for ; at > 0; at-- {
			before := keys[at-1]
			if before.Number < key.Number || before.Number == key.Number && tie(before.Index, key.Index) <= 0 {
				break
			}
			keys[at] = before
		}
		keys[at] = key
	}
}
