package sample

import "github.com/cinnabar/cinnabar/internal/number"

// Few is the size up to which a [Collection] may move its elements as it likes.
const Few = 32

// A Collection has distinct keys at the positions from 0 to Len()-1. While it
// has more than [Few], a key moves only from the last position, into the place
// of one that is removed.
type Collection[K comparable] struct {
	Len  func() int
	Key  func(position int) K
	Find func(key K) (position int) // negative if key is absent
}

// Distinct yields the current positions of count different keys, or of all if
// there are fewer, in random order. yield may change or remove the key that it
// is given, and the draw is still the same.
func (c Collection[K]) Distinct(count int, yield func(position int) bool) {
	type pick struct {
		position int
		key      K
	}
	var buffer [Few]pick
	var moved moves
	late := buffer[:0] // drawn from a few, which only their keys can follow
	Distinct(c.Len(), count, func(drawn int) bool {
		position, size := moved.follow(drawn), c.Len()
		if position >= size {
			return true
		}
		key := c.Key(position)
		switch {
		case size <= Few:
			late = append(late, pick{position, key})
		case !yield(position):
			late = nil
			return false
		case !c.holds(position, key):
			moved.note(size-1, position)
		}
		return true
	})
	for _, p := range late {
		if !c.holds(p.position, p.key) {
			p.position = c.Find(p.key)
		}
		if p.position >= 0 && !yield(p.position) {
			return
		}
	}
}

func (c Collection[K]) holds(position int, key K) bool {
	if position >= c.Len() {
		return false
	}
	held := c.Key(position)
	return held == key || number.IsNaN(held) && number.IsNaN(key)
}

// moves pairs the first and the present positions of the keys that have moved.
type moves struct{ present, first map[int]int }

func (m *moves) follow(first int) (present int) {
	if present, ok := m.present[first]; ok {
		return present
	}
	return first
}

func (m *moves) note(from, to int) {
	if m.present == nil {
		m.present, m.first = map[int]int{}, map[int]int{}
	}
	first, ok := m.first[from]
	if !ok {
		first = from
	}
	if from != to {
		m.present[first], m.first[to] = to, first
	}
	m.first[from] = -1 // whatever comes there next was not in the draw
}
