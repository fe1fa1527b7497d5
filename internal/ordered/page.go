package ordered

import "cmp"

// PageSize is the most items that a page holds. With 8-byte keys and 4-byte
// values, a page then fills one of the allocator's size classes. It is a
// multiple of four.
const PageSize = 124

// A PageID names a page until [Owner.Moved] says otherwise.
type PageID uint32

type page[K cmp.Ordered, V comparable] struct {
	prev, next *page[K, V] // first, so that the collector scans no further
	id         PageID
	len        int
	values     [PageSize]V // zero from len on
	keys       [PageSize]K
}

func (p *page[K, V]) end() Pos[K, V] {
	if p == nil {
		return Pos[K, V]{}
	}
	return Pos[K, V]{p, p.len}
}

// surrounds reports whether key belongs inside p, whatever its tie.
func (p *page[K, V]) surrounds(key K) bool { return p.keys[0] < key && key < p.keys[p.len-1] }

func (p *page[K, V]) indexOf(v V) int {
	for i := 0; i <= PageSize-4; i += 4 { // unrolled: this loop is a third of a rank
		switch four := p.values[i : i+4]; v {
		case four[0]:
			return i
		case four[1]:
			return i + 1
		case four[2]:
			return i + 2
		case four[3]:
			return i + 3
		}
	}
	panic("ordered: the item is not on its page")
}

// open makes room for n items at index i.
func (p *page[K, V]) open(i, n int) {
	copy(p.keys[i+n:], p.keys[i:p.len])
	copy(p.values[i+n:], p.values[i:p.len])
	p.len += n
}

// cut removes n items at index i.
func (p *page[K, V]) cut(i, n int) {
	copy(p.keys[i:], p.keys[i+n:p.len])
	copy(p.values[i:], p.values[i+n:p.len])
	clear(p.values[p.len-n : p.len])
	p.len -= n
}

func (p *page[K, V]) insert(i int, key K, v V) {
	p.open(i, 1)
	p.keys[i], p.values[i] = key, v
}

// replace is insert at index i and then cut of the item that was at index old. It
// moves only the items between the two.
func (p *page[K, V]) replace(old, i int, key K, v V) {
	to, from, n := i+1, i, old-i
	if i > old {
		i--
		to, from, n = old, old+1, i-old
	}
	copy(p.keys[to:], p.keys[from:from+n])
	copy(p.values[to:], p.values[from:from+n])
	p.keys[i], p.values[i] = key, v
}

// stride is the number of 8-byte keys in a cache line.
const stride = 8

// countBelow returns the number of sorted keys that are less than key. Unlike
// a binary search, it has no load that waits for another and no branch on a
// key, so a cold page costs one cache miss.
func countBelow[K cmp.Ordered](keys []K, key K) int {
	n := 0
	for i := stride - 1; i < len(keys); i += stride {
		n += oneIf(keys[i] < key)
	}
	n *= stride
	for _, k := range keys[n:min(n+stride-1, len(keys))] {
		n += oneIf(k < key)
	}
	return n
}

// countUpTo is countBelow with the keys that equal key.
func countUpTo[K cmp.Ordered](keys []K, key K) int {
	n := 0
	for i := stride - 1; i < len(keys); i += stride {
		n += oneIf(keys[i] <= key)
	}
	n *= stride
	for _, k := range keys[n:min(n+stride-1, len(keys))] {
		n += oneIf(k <= key)
	}
	return n
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
