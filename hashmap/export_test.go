package hashmap

import "fmt"

// Check reports a key that does not lead to its own entry. The table's own
// invariants are checked in its package.
func (m *Map[K, V]) Check() error {
	for id := range m.entries.All() {
		want := m.entries.At(id)
		if got := m.entries.Lookup(want.Key).Entry; got != want {
			return fmt.Errorf("the key of %v leads to %v", want, got)
		}
	}
	return nil
}
