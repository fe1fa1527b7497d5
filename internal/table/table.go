// Package table is the hash table behind every keyed collection.
//
// Entries lie densely in an [Array], at ids 0 to Len-1, which makes a uniform
// random pick one array access and a walk sequential. An [Index] of about ten
// bytes an entry finds them by hash. Both grow and shrink in small steps.
package table

import (
	"iter"

	"github.com/cinnabar/cinnabar/internal/number"
)

// A table gains its index above linearMax entries and drops it at linearAgain.
const (
	linearMax   = 8
	linearAgain = 3
)

// Entry is a key and its value. Only Value may be changed.
type Entry[K comparable, V any] struct {
	Value V // first, because a trailing empty struct would be padded
	Key   K
}

// Table maps keys to values. The zero value is empty. As in Go's map, a key
// that differs from itself (NaN) can be added but never found; the index
// leaves it out.
type Table[K comparable, V any] struct {
	entries Array[Entry[K, V]]
	index   *seededIndex // nil while a linear search is as quick
}

type seededIndex struct {
	Index
	seed Seed
}

// Len returns the number of entries.
func (t *Table[K, V]) Len() int { return t.entries.n }

// At returns the entry with the given id. The pointer holds until the next write.
func (t *Table[K, V]) At(id int) *Entry[K, V] { return t.entries.At(id) }

func (t *Table[K, V]) hashAt(id int) uint64 {
	if id >= t.Len() || t.index == nil { // a scan's visitor has removed entries
		return 0
	}
	return hashKey(&t.index.seed, t.entries.At(id).Key)
}

// Find returns key's id, or -1.
func (t *Table[K, V]) Find(key K) int { return t.Lookup(key).id }

// Match is the result of a look-up.
type Match[K comparable, V any] struct {
	Entry *Entry[K, V] // nil if the key is absent
	id    int          // -1 if the key is absent
	hash  uint64       // set if the table has an index
}

// Lookup finds key's entry, which holds until the next write.
func (t *Table[K, V]) Lookup(key K) Match[K, V] {
	x := t.index
	if x == nil {
		return t.search(key)
	}
	text, _ := any(&key).(*string)
	if text == nil || !fillsWords(*text) {
		return t.probe(key, hashKey(&x.seed, key))
	}
	// A short string is nearly always its first candidate. Trying that with no
	// call and no loop lets the processor overlap the misses of several look-ups.
	want := *text
	w := words{load64(want), load64(want[len(want)-8:])}
	hash := x.seed.mix(w, len(want))
	if id := x.Home(hash).Likeliest(hash); id >= 0 {
		e := t.entries.At(id)
		if held := *any(&e.Key).(*string); len(held) == len(want) && load64(held) == w.head && load64(held[len(want)-8:]) == w.tail {
			return Match[K, V]{e, id, hash}
		}
	}
	return t.probe(key, hash)
}

func (t *Table[K, V]) search(key K) Match[K, V] {
	entries := t.entries.small[:t.entries.n]
	for id := range entries {
		if entries[id].Key == key {
			return Match[K, V]{&entries[id], id, 0}
		}
	}
	return Match[K, V]{nil, -1, 0}
}

// probe repeats [Index.Candidates] because this code is compiled in the user's
// package, where a loop over that may not be inlined and then allocates.
func (t *Table[K, V]) probe(key K, hash uint64) Match[K, V] {
	s := t.index.segment(hash)
	for at, step := s.home(hash), uint(1); ; at, step = s.next(at, step) {
		g := &s.groups[at]
		for m := matching(g.control, hash); m != 0; m = m.rest() {
			id := int(g.ids[m.first()])
			if e := t.entries.At(id); e.Key == key {
				return Match[K, V]{e, id, hash}
			}
		}
		if s.endsAt(g, step) {
			return Match[K, V]{nil, -1, hash}
		}
	}
}

// Put returns key's id, first adding it with a zero value if it is absent.
func (t *Table[K, V]) Put(key K) (id int, added bool) {
	m := t.Lookup(key)
	if m.Entry != nil {
		return m.id, false
	}
	id = t.Len()
	t.entries.Append().Key = key
	if t.index != nil && !number.IsNaN(key) {
		t.index.Insert(m.hash, id, t.hashOf)
	} else if t.index == nil && id == linearMax {
		t.buildIndex(t.Len(), NewSeed())
	}
	return id, true
}

// Remove removes key and reports whether it was there.
func (t *Table[K, V]) Remove(key K) bool {
	m := t.Lookup(key)
	if m.Entry != nil {
		t.remove(m.Entry, m.id, m.hash)
	}
	return m.Entry != nil
}

// RemoveAt removes the entry with the given id. The last entry takes that id.
func (t *Table[K, V]) RemoveAt(id int) { t.remove(t.At(id), id, t.hashAt(id)) }

func (t *Table[K, V]) remove(hole *Entry[K, V], id int, hash uint64) {
	lastID := t.entries.n - 1
	last := t.entries.At(lastID)
	if lastID <= linearAgain {
		t.index = nil
	}
	if x := t.index; x != nil {
		allIndexed := int(x.n) == t.entries.n // spares comparing each key with itself
		if allIndexed || !number.IsNaN(hole.Key) {
			x.Remove(hash, id, t.hashOf)
		}
		if id != lastID && (allIndexed || !number.IsNaN(last.Key)) {
			x.Renumber(hashKey(&x.seed, last.Key), lastID, id)
		}
	}
	*hole = *last
	*last = Entry[K, V]{}
	t.entries.dropZeroed()
}

// MemoryUsage estimates the heap bytes that t holds, leaving out t itself and
// whatever its keys and values point to.
func (t *Table[K, V]) MemoryUsage() int {
	bytes := t.entries.MemoryUsage()
	if t.index != nil {
		bytes += 112 + t.index.MemoryUsage()
	}
	return bytes
}

// Clear removes every entry and frees the table's memory.
func (t *Table[K, V]) Clear() { *t = Table[K, V]{} }

// CopyFrom makes t a shallow copy of src, with the same ids.
func (t *Table[K, V]) CopyFrom(src *Table[K, V]) {
	clone := Table[K, V]{entries: src.entries.Clone()}
	if src.index != nil {
		clone.index = &seededIndex{Index: src.index.Clone(), seed: src.index.seed}
	}
	*t = clone
}

// All yields the ids, highest first. The loop body may write: an entry that
// stays is never missed, though removing any but the current one may repeat one.
func (t *Table[K, V]) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for id := t.Len() - 1; id >= 0; id = min(id, t.Len()) - 1 {
			if !yield(id) {
				return
			}
		}
	}
}

// Scan visits about count entries and returns the cursor to go on from, which
// is below 1<<63. A scan starts and ends at cursor 0, and visits every entry
// that stays in the table throughout. visit may remove the entry it is given.
//
// A cursor is a hash position and a mark of the seed that gives it meaning. A
// table with no index, or another seed, visits everything and ends the scan.
func (t *Table[K, V]) Scan(cursor uint64, count int, visit func(id int)) (next uint64) {
	if t.index != nil {
		var buffer [2 * BatchLen]uint32
		if ids, next, ok := t.index.scan(buffer[:0], cursor, count, t.hashOf); ok {
			if t.Len() > cachedLen {
				t.Expect(ids)
			}
			if visitDescending(ids, t.Len, visit); next == 0 {
				t.visitUnindexed(visit)
			}
			return next
		}
	}
	for id := range t.All() {
		visit(id)
	}
	return 0
}

// visitUnindexed visits the NaN keys, which have no position.
func (t *Table[K, V]) visitUnindexed(visit func(id int)) {
	if t.index != nil && int(t.index.n) == t.Len() {
		return
	}
	for id := range t.All() {
		if number.IsNaN(t.At(id).Key) {
			visit(id)
		}
	}
}
