package hashmap

import (
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/nocopy"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Map associates keys with values, in no particular order. The zero value is
// an empty map. A Map must not be copied; use [Map.Clone].
type Map[K comparable, V any] struct {
	_ nocopy.Marker
	contents[K, V]
}

// contents has the marshalers, whose receivers must be values, or a Map in a
// map or an interface would encode as nothing. The marker forbids that on Map.
type contents[K comparable, V any] struct{ entries table.Table[K, V] }

// An instance here lets importers inline the table's helpers into theirs.
var _ Map[string, string]

// Len returns the number of entries.
//
// Cost: O(1). Redis: HLEN.
func (m *Map[K, V]) Len() int { return m.entries.Len() }

// Get returns key's value. It reports false if key is absent.
//
// Cost: O(1). Redis: HGET.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if e := m.entries.Lookup(key).Entry; e != nil {
		return e.Value, true
	}
	return value, false
}

// Contains reports whether key is present.
//
// Cost: O(1). Redis: HEXISTS.
func (m *Map[K, V]) Contains(key K) bool { return m.entries.Lookup(key).Entry != nil }

// Set gives key the value, and reports whether key is new.
//
// Cost: O(1). Redis: HSET.
func (m *Map[K, V]) Set(key K, value V) (added bool) {
	id, added := m.entries.Put(key)
	m.entries.At(id).Value = value
	return added
}

// SetIfAbsent is [Map.Set], except that a key that is present keeps its value.
//
// Cost: O(1). Redis: HSETNX.
func (m *Map[K, V]) SetIfAbsent(key K, value V) (added bool) {
	id, added := m.entries.Put(key)
	if added {
		m.entries.At(id).Value = value
	}
	return added
}

// Replace changes the value of a key that is present, and returns the old one.
// It reports false, and adds nothing, if key is absent.
//
// Cost: O(1).
func (m *Map[K, V]) Replace(key K, value V) (old V, ok bool) {
	e := m.entries.Lookup(key).Entry
	if e != nil {
		old, e.Value = e.Value, value
	}
	return old, e != nil
}

// Remove removes key and reports whether it was present.
//
// Cost: O(1). Redis: HDEL.
func (m *Map[K, V]) Remove(key K) bool { return m.entries.Remove(key) }

// At returns entry i, from 0 to Len()-1, in an arbitrary order that holds until
// the next write. It reports false if i is out of range.
//
// Cost: O(1).
func (m *Map[K, V]) At(i int) (key K, value V, ok bool) {
	if i < 0 || i >= m.Len() {
		return key, value, false
	}
	e := m.entries.At(i)
	return e.Key, e.Value, true
}

// Clear removes every entry and releases the map's memory.
//
// Cost: O(1). Redis: DEL.
func (m *Map[K, V]) Clear() { m.entries.Clear() }

// Clone returns a shallow copy of m.
//
// Cost: O(n) for n entries. Redis: COPY.
func (m *Map[K, V]) Clone() *Map[K, V] {
	clone := new(Map[K, V])
	clone.entries.CopyFrom(&m.entries)
	return clone
}

// MemoryUsage estimates the heap bytes that m holds, itself included, but not
// what its keys and values point to, such as the bytes of strings.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (m *Map[K, V]) MemoryUsage() int { return int(unsafe.Sizeof(*m)) + m.entries.MemoryUsage() }
