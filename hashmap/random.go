package hashmap

import (
	"iter"
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/internal/sample"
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
// are fewer. If the loop body removes entries, the sample may repeat one or end
// early.
//
// Cost: O(n). Redis: HRANDFIELD with a positive count.
func (m *Map[K, V]) Sample(n int) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { m.yieldAt(sample.Distinct(m.Len(), n), yield) }
}

// SampleWithRepeats yields n entries, each drawn by itself, or none if the map
// is empty. If the loop body removes entries, the sample may end early.
//
// Cost: O(1) for each entry yielded. Redis: HRANDFIELD with a negative count.
func (m *Map[K, V]) SampleWithRepeats(n int) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { m.yieldAt(sample.WithRepeats(m.Len(), n), yield) }
}

func (m *Map[K, V]) yieldAt(positions iter.Seq[int], yield func(K, V) bool) {
	for i := range positions {
		if key, value, ok := m.At(i); !ok || !yield(key, value) {
			return
		}
	}
}
