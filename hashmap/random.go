package hashmap

import (
	"iter"
	"math/rand/v2"
)

// Random returns an entry, each with the same chance. It reports false if the
// map is empty.
//
// Cost: O(1). Redis: HRANDFIELD.
func (m *Map[K, V]) Random() (key K, value V, ok bool) {
	if m.Len() == 0 {
		return key, value, false
	}
	return m.At(rand.IntN(m.Len()))
}

// Sample yields n different entries in random order, or all of them if there
// are fewer. The loop body may change or remove the entry that it is given. If
// it removes others, the sample may repeat one or fall short.
//
// Cost: O(n). Redis: HRANDFIELD with a positive count.
func (m *Map[K, V]) Sample(n int) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		m.entries.Sample(n, func(id int) bool {
			e := m.entries.At(id)
			return yield(e.Key, e.Value)
		})
	}
}

// SampleWithRepeats yields n entries, each drawn by itself, or none if the map
// is empty. It stops early only if the loop body empties the map.
//
// Cost: O(1) for each entry yielded. Redis: HRANDFIELD with a negative count.
func (m *Map[K, V]) SampleWithRepeats(n int) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for range n {
			if key, value, ok := m.Random(); !ok || !yield(key, value) {
				return
			}
		}
	}
}
