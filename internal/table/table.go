// Package table is the hash table behind every keyed collection.
//
// Entries lie densely in an [Array], at ids 0 to Len-1, which makes a uniform
// random pick one array access and a walk sequential. An [Index] of about ten
// bytes an entry finds them by hash. Both grow and shrink in small steps.
package table

import (
	"hash/maphash"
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
	seed maphash.Seed
}

// Len returns the number of entries.
func (t *Table[K, V]) Len() int { return t.entries.n }

// At returns the entry with the given id. The pointer holds until the next write.
func (t *Table[K, V]) At(id int) *Entry[K, V] { return t.entries.At(id) }

func (t *Table[K, V]) hash(key K) uint64 { return maphash.Comparable(t.index.seed, key) }

func (t *Table[K, V]) hashOf(id int) uint64 {
	if id >= t.Len() || t.index == nil { // a scan's visitor has removed entries
		return 0
	}
	return t.hash(t.At(id).Key)
}

// Find returns key's id, or -1.
func (t *Table[K, V]) Find(key K) int {
	id, _ := t.find(key)
	return id
}

func (t *Table[K, V]) find(key K) (id int, hash uint64) {
	if t.index == nil {
		for id := range t.Len() {
			if t.At(id).Key == key {
				return id, 0
			}
		}
		return -1, 0
	}
	hash = t.hash(key)
	for id := range t.index.Candidates(hash) {
		if t.At(id).Key == key {
			return id, hash
		}
	}
	return -1, hash
}

// FindEach sets ids[i] to Find(keys[i]). It works in stages, so that the cache
// misses of neighbouring keys overlap.
func (t *Table[K, V]) FindEach(keys []K, ids []int) {
	var hashes [32]uint64
	for len(keys) > 0 && t.index != nil {
		batch := keys[:min(len(keys), len(hashes))]
		for i, key := range batch {
			hashes[i] = t.hash(key)
		}
		for i := range batch {
			ids[i] = -1
			for id := range t.index.Candidates(hashes[i]) {
				ids[i] = id
				break
			}
		}
		for i, key := range batch {
			if ids[i] >= 0 && t.At(ids[i]).Key != key {
				ids[i] = t.Find(key)
			}
		}
		keys, ids = keys[len(batch):], ids[len(batch):]
	}
	for i, key := range keys {
		ids[i] = t.Find(key)
	}
}

// Put returns key's id, first adding it with a zero value if it is absent.
func (t *Table[K, V]) Put(key K) (id int, added bool) {
	id, hash := t.find(key)
	if id >= 0 {
		return id, false
	}
	id = t.Len()
	t.entries.Append().Key = key
	if t.index != nil && !number.IsNaN(key) {
		t.index.Insert(hash, id, t.hashOf)
	} else if t.index == nil && id == linearMax {
		t.buildIndex()
	}
	return id, true
}

func (t *Table[K, V]) buildIndex() {
	t.index = &seededIndex{seed: maphash.MakeSeed()}
	t.index.directory = []*segment{newSegment(2*t.Len(), 0)}
	for id := range t.Len() {
		if !number.IsNaN(t.At(id).Key) {
			t.index.Insert(t.hashOf(id), id, t.hashOf)
		}
	}
}

// Remove removes key and reports whether it was there.
func (t *Table[K, V]) Remove(key K) bool {
	id, hash := t.find(key)
	if id >= 0 {
		t.remove(id, hash)
	}
	return id >= 0
}

// RemoveAt removes the entry with the given id. The last entry takes that id.
func (t *Table[K, V]) RemoveAt(id int) { t.remove(id, t.hashOf(id)) }

func (t *Table[K, V]) remove(id int, hash uint64) {
	lastID := t.Len() - 1
	hole, last := t.At(id), t.At(lastID)
	if lastID <= linearAgain {
		t.index = nil
	}
	if t.index != nil {
		if !number.IsNaN(hole.Key) {
			t.index.Remove(hash, id, t.hashOf)
		}
		if id != lastID && !number.IsNaN(last.Key) {
			t.index.Renumber(t.hash(last.Key), lastID, id)
		}
	}
	*hole = *last
	t.entries.Pop()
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
// that stays in the table throughout. visit should not write.
//
// A cursor is a hash position and a mark of the seed that gives it meaning. A
// table with no index, or another seed, visits everything and ends the scan.
func (t *Table[K, V]) Scan(cursor uint64, count int, visit func(id int)) (next uint64) {
	if index := t.index; index != nil {
		mark := maphash.Comparable(index.seed, 0) >> 33
		if cursor == 0 || cursor>>32 == mark {
			position := index.Scan(uint32(cursor), count, t.hashOf, func(id int) {
				if id < t.Len() {
					visit(id)
				}
			})
			if position == 0 {
				return 0
			}
			return mark<<32 | uint64(position)
		}
	}
	for id := range t.All() {
		visit(id)
	}
	return 0
}
