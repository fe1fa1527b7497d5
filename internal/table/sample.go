package table

import "github.com/cinnabar/cinnabar/internal/sample"

// Sample yields the ids of n different entries, or of all if there are fewer,
// in random order. yield may remove the entry that it is given.
func (t *Table[K, V]) Sample(n int, yield func(id int) bool) {
	sample.Collection[K]{Len: t.Len, Key: func(id int) K { return t.At(id).Key }, Find: t.Find}.Distinct(n, yield)
}
