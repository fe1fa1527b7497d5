package sphere

import "github.com/cinnabar/cinnabar/internal/ordered"

// Key is a type that an owner stores keys in. A float stands for its whole part.
type Key interface{ uint64 | float64 }

// Ceiling returns the least K that is not below key. Keys are below 2^63, and
// those stored in floats at most 2^54.
func Ceiling[K Key](key uint64) K {
	k := K(int64(key))
	if uint64(int64(k)) < key {
		return K(int64(key + 1))
	}
	return k
}

// A Cursor is a position among sorted items, good until the next write. It holds
// the rest of its page, which is empty only at the very end.
type Cursor[K Key, V comparable] struct {
	Keys   []K
	Values []V
	page   ordered.Pos[K, V] // not valid if there is just the one page
}

// MoveTo puts the cursor at pos.
func (at *Cursor[K, V]) MoveTo(pos ordered.Pos[K, V]) {
	at.page = pos
	at.Keys, at.Values = pos.After()
	at.Skip(0)
}

// Done reports whether the cursor is past the last item.
func (at *Cursor[K, V]) Done() bool { return len(at.Keys) == 0 }

// Skip steps over n items of the page.
func (at *Cursor[K, V]) Skip(n int) {
	at.Keys, at.Values = at.Keys[n:], at.Values[n:]
	if len(at.Keys) == 0 && at.page.Valid() {
		at.page = at.page.NextPage()
		at.Keys, at.Values = at.page.After()
	}
}

// below returns how many items on the rest of the page have keys below end.
func (at *Cursor[K, V]) below(end K) int {
	n := len(at.Keys)
	if n == 0 || at.Keys[n-1] < end {
		return n
	}
	for n = 0; at.Keys[n] < end; {
		n++
	}
	return n
}

// exceeds reports whether more than n items from the cursor on have keys below end.
func (at Cursor[K, V]) exceeds(n int, end K) bool {
	for !at.Done() && len(at.Keys) <= n {
		n -= len(at.Keys)
		at.Skip(len(at.Keys))
	}
	return !at.Done() && at.Keys[n] < end
}
