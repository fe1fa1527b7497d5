package ordered

import "cmp"

// A Pos is a place on a page: before one of its items, or after the last. The
// position of an item is the one just before it, on its own page. A scan takes
// a page at a time:
//
//	for pos := s.Seek(key); pos.Valid(); pos = pos.NextPage() {
//		keys, values := pos.After() // may be empty
//		...
//	}
type Pos[K cmp.Ordered, V comparable] struct {
	page  *page[K, V]
	index int
}

// Valid reports whether p is on a page. It is not in an empty Seq, or after
// stepping off either end.
func (p Pos[K, V]) Valid() bool { return p.page != nil }

// Page returns the id of the page of p, which must be valid.
func (p Pos[K, V]) Page() PageID { return p.page.id }

// Item returns the item at p, which must be the position of one. The caller may
// change the value in any way that keeps its tie.
func (p Pos[K, V]) Item() (K, *V) { return p.page.keys[p.index], &p.page.values[p.index] }

// After returns the items from p to the end of its page, without copying them.
func (p Pos[K, V]) After() (keys []K, values []V) {
	if p.page == nil {
		return nil, nil
	}
	return p.page.keys[p.index:p.page.len], p.page.values[p.index:p.page.len]
}

// Before returns the items from the start of the page to p, without copying them.
func (p Pos[K, V]) Before() (keys []K, values []V) {
	if p.page == nil {
		return nil, nil
	}
	return p.page.keys[:p.index], p.page.values[:p.index]
}

// NextPage returns the start of the page after that of p, which must be valid.
func (p Pos[K, V]) NextPage() Pos[K, V] { return Pos[K, V]{page: p.page.next} }

// PrevPage returns the end of the page before that of p, which must be valid.
func (p Pos[K, V]) PrevPage() Pos[K, V] { return p.page.prev.end() }

// TakeNext returns up to n items that follow p, all from one page, and the
// position after them. For a positive n, it returns none only if none follow.
func (p Pos[K, V]) TakeNext(n int) (keys []K, values []V, next Pos[K, V]) {
	if p.page != nil && p.index == p.page.len {
		p = p.NextPage()
	}
	keys, values = p.After()
	n = min(n, len(keys))
	return keys[:n], values[:n], Pos[K, V]{p.page, p.index + n}
}

// TakePrev is [Pos.TakeNext] for the items before p. They are in ascending order.
func (p Pos[K, V]) TakePrev(n int) (keys []K, values []V, prev Pos[K, V]) {
	if p.page != nil && p.index == 0 {
		p = p.PrevPage()
	}
	keys, values = p.Before()
	from := max(len(keys)-n, 0)
	return keys[from:], values[from:], Pos[K, V]{p.page, from}
}
