package ordered

// More pages than this do not fit in a processor's nearer caches.
const uncachedPages = 1000

// Move replaces the item at pos with one of the given key and value, and
// returns its page. A short move takes no search from the top.
func (s *Seq[K, V, T]) Move(pos Pos[K, V], key K, v V) PageID {
	p := pos.page
	if pos.index == 0 || !p.surrounds(key) {
		s.Delete(pos, 1)
		return s.Insert(key, v)
	}
	p.cut(pos.index, 1)
	p.insert(s.searchPage(p, key, s.owner.Tie(v)), key, v)
	return p.id
}

// Rekey is [Seq.Move] from [Seq.Locate], keeping the value. In a long sequence
// it requests both pages early, and waits for each while it works on the other.
func (s *Seq[K, V, T]) Rekey(id PageID, v V, key K) PageID {
	if len(s.pages) <= uncachedPages {
		return s.Move(s.Locate(id, v), key, v)
	}
	from := s.pages[id]
	s.prefetch(from, id)
	if from.surrounds(key) || key >= s.last.keys[0] { // may need no search
		return s.Move(s.Locate(id, v), key, v)
	}
	tie := s.owner.Tie(v)
	to := s.pageOf(fence[K, V, T]{key: key, tie: tie})
	s.prefetch(to, to.id)
	pos := s.Locate(id, v)
	if pos.index == 0 || from.len <= minFill { // the deletion moves a fence
		return s.Move(pos, key, v)
	}
	s.Delete(pos, 1)
	return s.insertAt(Pos[K, V]{to, s.searchPage(to, key, tie)}, key, v)
}

// prefetch brings a page and its counts into the cache. Inlined, its loads
// would be dropped.
//
//go:noinline
func (s *Seq[K, V, T]) prefetch(p *page[K, V], id PageID) (sum int) {
	var key K
	var v V
	for i := 0; i+2*stride <= PageSize; i += 2 * stride {
		sum += oneIf(p.values[i] == v) + oneIf(p.keys[i] < key) + oneIf(p.keys[i+stride] < key)
	}
	return sum + s.counts.before(id)
}
