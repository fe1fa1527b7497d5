package hashmap

import "iter"

// All yields the entries in no particular order. The loop body may change the
// map: every entry that stays is yielded, and one that is added may not be.
// Removing an entry that is yet to be yielded may repeat another.
//
// Cost: O(1) for each entry. Redis: HGETALL.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for id := range m.entries.All() {
			if e := m.entries.At(id); !yield(e.Key, e.Value) {
				return
			}
		}
	}
}

// Keys yields the keys of [Map.All], in the same order.
//
// Cost: O(1) for each entry. Redis: HKEYS.
func (m *Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		m.All()(func(key K, _ V) bool { return yield(key) })
	}
}

// Values yields the values of [Map.All], in the same order.
//
// Cost: O(1) for each entry. Redis: HVALS.
func (m *Map[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		m.All()(func(_ K, value V) bool { return yield(value) })
	}
}

// Scan visits about count entries and returns the cursor to go on from. A scan
// starts at cursor 0 and is over when it gets 0 back. However the map changes
// between calls, the scan visits every entry that stays throughout, some
// perhaps twice. visit may change or remove the entry that it is given; if it
// removes others, entries may be missed.
//
// Cost: O(count). Redis: HSCAN.
func (m *Map[K, V]) Scan(cursor uint64, count int, visit func(K, V)) (next uint64) {
	if visit == nil {
		return 0
	}
	return m.entries.Scan(cursor, count, func(id int) {
		e := m.entries.At(id)
		visit(e.Key, e.Value)
	})
}
