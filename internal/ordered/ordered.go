// Package ordered is a sorted sequence with ranks.
//
// Items sit in sorted pages, linked both ways. Two small trees stand over the
// pages:
//
//   - A counting tree turns a page into a rank and back, and finds the page for
//     a key. It compares keys alone, with no call and no branch on them.
//   - A B-tree of fences finds the page for a key and tie when pages start with
//     that very key. A fence is a copy of the key and tie of a page's first
//     item. The first page needs none, and a few pages need no B-tree.
//
// Each page has an id. An owner that remembers it for each item can rank, move
// and delete the item without a search from the top.
//
// Reads never write. A write invalidates every [Pos].
package ordered

import (
	"cmp"
	"unsafe"

	"github.com/google/btree"
)

// An Owner keeps the part of the items that their values only refer to.
type Owner[V any, T cmp.Ordered] interface {
	// Tie returns what orders v among items of the same key. No two items may
	// have the same key and tie, and an item's tie must not change.
	Tie(v V) T
	// ExpectTies may start to fetch the ties of every stride'th of values.
	ExpectTies(values []V, stride int)
	// Moved reports the new page of items that a write has displaced. It must
	// not use the Seq or keep the slice.
	Moved(values []V, to PageID)
}

// A Seq holds items, each a key and a value, in order of key and then tie.
// Keys are never NaN. The zero Seq reads as empty, and needs [Seq.Init] before
// a write.
type Seq[K cmp.Ordered, V comparable, T cmp.Ordered] struct {
	// Between calls, as Check asserts:
	//   - pages[id].id == id;
	//   - no page is empty, and all but the first and last hold at least minFill;
	//   - fences has one fence for each page but the first, or is nil if they are few;
	//   - counts has the pages in order, each with its length and first key.
	owner       Owner[V, T]
	pages       []*page[K, V]
	first, last *page[K, V]
	fences      *btree.BTreeG[fence[K, V, T]]
	counts      counter[K]
}

// Init empties s and sets its owner.
func (s *Seq[K, V, T]) Init(owner Owner[V, T]) { *s = Seq[K, V, T]{owner: owner} }

// Len returns the number of items.
func (s *Seq[K, V, T]) Len() int { return int(s.counts.total) }

// MemoryUsage estimates the heap bytes that s holds.
func (s *Seq[K, V, T]) MemoryUsage() int {
	const branchBytes, treeBytesPerPage = 1024, 144
	return min(len(s.pages)/2, 1)*branchBytes + len(s.pages)*(int(unsafe.Sizeof(page[K, V]{}))+treeBytesPerPage)
}

// CopyFrom replaces the items of s with those of src, under the same page ids.
// The owner of s must already know their ties.
func (s *Seq[K, V, T]) CopyFrom(src *Seq[K, V, T]) {
	s.Init(s.owner)
	s.pages = make([]*page[K, V], len(src.pages))
	s.counts.leaves = make([]link[K], len(src.pages))
	for from := src.first; from != nil; from = from.next {
		p := new(page[K, V])
		p.id, p.len, p.keys, p.values = from.id, from.len, from.keys, from.values
		s.pages[p.id] = p
		s.linkAfter(s.last, p)
		s.counts.add(p.id, p.len)
		s.counts.leaves[p.id].setKey(p.keys[0])
	}
	if src.fences != nil {
		s.buildFences()
	}
}

// Seek returns the position before the first item whose key is at least key.
func (s *Seq[K, V, T]) Seek(key K) Pos[K, V] {
	if s.first == nil {
		return Pos[K, V]{}
	}
	id, _ := s.counts.seek(key)
	p := s.pages[id]
	s.expectKeys(p)
	return Pos[K, V]{p, countBelow(p.keys[:p.len], key)}
}

// SeekPast returns the position after the last item whose key is at most key.
func (s *Seq[K, V, T]) SeekPast(key K) Pos[K, V] {
	if s.first == nil {
		return Pos[K, V]{}
	}
	p := s.pages[s.counts.seekPast(key)]
	s.expectKeys(p)
	return Pos[K, V]{p, countUpTo(p.keys[:p.len], key)}
}

// Find returns the position of the item with this key and tie, and true, or
// else the position that such an item would take.
func (s *Seq[K, V, T]) Find(key K, tie T) (pos Pos[K, V], found bool) {
	if s.first == nil {
		return pos, false
	}
	p := s.pageOf(key, tie)
	s.expectKeys(p)
	pos = Pos[K, V]{p, s.searchPage(p, key, tie)}
	keys, values := pos.After()
	return pos, len(keys) > 0 && keys[0] == key && s.owner.Tie(values[0]) == tie
}

// Locate returns the position of the item with value v, which must be on the
// given page.
func (s *Seq[K, V, T]) Locate(id PageID, v V) Pos[K, V] {
	p := s.pages[id]
	return Pos[K, V]{p, p.indexOf(v)}
}

// RankOf is the rank of [Seq.Locate]. It counts before it scans the page, so
// that their cache misses overlap.
func (s *Seq[K, V, T]) RankOf(id PageID, v V) int {
	before := s.counts.before(id)
	return before + s.pages[id].indexOf(v)
}

// Start returns the position before all items.
func (s *Seq[K, V, T]) Start() Pos[K, V] { return Pos[K, V]{page: s.first} }

// End returns the position after all items.
func (s *Seq[K, V, T]) End() Pos[K, V] { return s.last.end() }

// At returns the position of the item with the given rank, which must not be
// negative, or [Seq.End] if there is none.
func (s *Seq[K, V, T]) At(rank int) Pos[K, V] {
	if rank >= s.Len() {
		return s.End()
	}
	id, index := s.counts.find(rank)
	return Pos[K, V]{s.pages[id], index}
}

// Rank returns the number of items before pos, which is all of them if pos is
// not valid.
func (s *Seq[K, V, T]) Rank(pos Pos[K, V]) int {
	if pos.page == nil {
		return s.Len()
	}
	return s.counts.before(pos.page.id) + pos.index
}

// searchPage returns the number of items on p that sort before key and tie.
func (s *Seq[K, V, T]) searchPage(p *page[K, V], key K, tie T) int {
	keys := p.keys[:p.len]
	i := countBelow(keys, key)
	if i == len(keys) || keys[i] != key {
		return i
	}
	return i + s.searchTies(p.values[i:i+countUpTo(keys[i:], key)], tie)
}

// searchTies returns the number of values whose tie is less than tie.
func (s *Seq[K, V, T]) searchTies(values []V, tie T) int {
	const stride = 11 // about the square root of PageSize
	if !s.Cold() || len(values) < 4 {
		return s.bisectTies(values, 1, tie)
	}
	// Two rounds of cache misses, where a plain bisection would wait for seven.
	s.owner.ExpectTies(values, stride)
	from := stride * s.bisectTies(values, stride, tie)
	values = values[from:min(from+stride-1, len(values))]
	s.owner.ExpectTies(values, 1)
	return from + s.bisectTies(values, 1, tie)
}

// bisectTies is searchTies among every stride'th of values.
func (s *Seq[K, V, T]) bisectTies(values []V, stride int, tie T) int {
	lo, hi := 0, len(values)/stride
	for lo < hi {
		if mid := (lo + hi) / 2; s.owner.Tie(values[(mid+1)*stride-1]) < tie {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}
