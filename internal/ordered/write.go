package ordered

import "slices"

const (
	// A page with fewer than minFill items takes some or all of a neighbor's.
	minFill = PageSize * 3 / 8
	// A page with at most roomy items can take some from a full neighbor, which
	// keeps pages fuller than splitting alone. A merged page is roomy too.
	roomy = PageSize * 13 / 16
	// A split at either end of the sequence starts the end page with only seedFill
	// items, so that ordered input fills its pages. With none, adding and removing
	// one item could make and drop a page each time.
	seedFill = 6
)

// Insert adds an item, whose key and tie no other item may share, and returns
// its page. Inserting in ascending order takes no search.
func (s *Seq[K, V, T]) Insert(key K, v V) PageID {
	if s.last == nil {
		s.addPage(nil)
	}
	pos := s.End()
	if !s.sortsLast(key, v) {
		tie := s.owner.Tie(v)
		p := s.pageOf(key, tie)
		pos = Pos[K, V]{p, s.searchPage(p, key, tie)}
	}
	return s.insertAt(pos, key, v)
}

func (s *Seq[K, V, T]) insertAt(pos Pos[K, V], key K, v V) PageID {
	if pos.page.len == PageSize {
		pos = s.makeRoom(pos)
	}
	pos.page.insert(pos.index, key, v)
	s.counts.add(pos.page.id, 1)
	return pos.page.id
}

func (s *Seq[K, V, T]) sortsLast(key K, v V) bool {
	p := s.last
	if p.len == 0 {
		return true
	}
	top := p.keys[p.len-1]
	return key > top || key == top && s.owner.Tie(v) > s.owner.Tie(p.values[p.len-1])
}

// Delete removes the n items after pos, which must all be on its page. The
// owner must know their ties until it returns.
func (s *Seq[K, V, T]) Delete(pos Pos[K, V], n int) {
	p := pos.page
	if pos.index == 0 {
		s.removeFence(p)
	}
	p.cut(pos.index, n)
	s.counts.add(p.id, -n)
	if p.len == 0 {
		s.dropPage(p)
		return
	}
	if pos.index == 0 {
		s.addFence(p)
	}
	// The end pages may run dry, so that a queue never moves items between pages.
	if p.len < minFill && p != s.first && p != s.last {
		s.refill(p)
	}
}

// makeRoom moves items off the full page of pos, and returns where pos is then.
// That is never the start of a fenced page, so an insertion changes no fence.
func (s *Seq[K, V, T]) makeRoom(pos Pos[K, V]) Pos[K, V] {
	left, index := pos.page, pos.index
	switch {
	case left == s.last && index == PageSize:
		s.split(left, PageSize-seedFill)
	case left == s.first && index == 0:
		s.split(left, seedFill)
	case left.prev != nil && left.prev.len <= roomy:
		left = left.prev
		index += left.len
		s.even(left)
	case left.next != nil && left.next.len <= roomy:
		s.even(left)
	default:
		s.split(left, PageSize/2)
	}
	if index > left.len {
		return Pos[K, V]{left.next, index - left.len}
	}
	return Pos[K, V]{left, index}
}

// refill brings an inner page back to minFill.
func (s *Seq[K, V, T]) refill(p *page[K, V]) {
	left := p
	if p.prev.len < p.next.len {
		left = p.prev
	}
	right := left.next
	if left.len+right.len > roomy {
		s.even(left)
		return
	}
	s.removeFence(right)
	s.shift(left, left.len+right.len)
	s.dropPage(right)
}

// split moves all but keep of the items of p to a new page.
func (s *Seq[K, V, T]) split(p *page[K, V], keep int) {
	s.addPage(p)
	s.shift(p, keep)
	s.addFence(p.next)
	if s.fences == nil && len(s.pages) > linearMax {
		s.buildFences()
	}
}

// even shares the items of p and the next page equally.
func (s *Seq[K, V, T]) even(p *page[K, V]) {
	s.removeFence(p.next)
	s.shift(p, (p.len+p.next.len)/2)
	s.addFence(p.next)
}

// shift moves items between p and the next page until p has want of them.
func (s *Seq[K, V, T]) shift(p *page[K, V], want int) {
	if want > p.len {
		s.transfer(p.end(), Pos[K, V]{p.next, 0}, want-p.len)
	} else {
		s.transfer(Pos[K, V]{p.next, 0}, Pos[K, V]{p, want}, p.len-want)
	}
}

func (s *Seq[K, V, T]) transfer(to, from Pos[K, V], n int) {
	to.page.open(to.index, n)
	toKeys, toValues := to.After()
	keys, values := from.After()
	copy(toKeys, keys[:n])
	copy(toValues, values[:n])
	from.page.cut(from.index, n)
	s.counts.add(to.page.id, n)
	s.counts.add(from.page.id, -n)
	s.owner.Moved(toValues[:n], to.page.id)
}

// addPage puts an empty page after prev, which is nil for the only page.
func (s *Seq[K, V, T]) addPage(prev *page[K, V]) {
	p := &page[K, V]{id: PageID(len(s.pages))}
	s.pages = append(s.pages, p)
	s.counts.leaves = append(s.counts.leaves, link[K]{})
	s.linkAfter(prev, p)
}

func (s *Seq[K, V, T]) linkAfter(prev, p *page[K, V]) {
	if prev == nil {
		s.first, s.last = p, p
		s.counts.root = child[K]{page: p.id}
		return
	}
	next := prev.next
	s.join(prev, p)
	s.join(p, next)
	s.counts.insertAfter(child[K]{page: prev.id}, child[K]{page: p.id}, 0)
}

// join makes two pages neighbors. A nil page stands for an end of the sequence.
func (s *Seq[K, V, T]) join(left, right *page[K, V]) {
	if left == nil {
		s.first = right
	} else {
		left.next = right
	}
	if right == nil {
		s.last = left
	} else {
		right.prev = left
	}
}

// dropPage removes an empty page, whose fence is gone.
func (s *Seq[K, V, T]) dropPage(p *page[K, V]) {
	if len(s.pages) == 1 {
		s.Init(s.owner)
		return
	}
	if p == s.first {
		s.removeFence(p.next)
	}
	s.join(p.prev, p.next)
	s.counts.remove(child[K]{page: p.id})

	// The highest id takes the free one, so that the arrays by id can shrink.
	if top := s.pages[len(s.pages)-1]; top != p {
		s.counts.rename(top.id, p.id)
		top.id, s.pages[p.id] = p.id, top
		s.owner.Moved(top.values[:top.len], top.id)
	}
	s.pages, s.counts.leaves = dropLast(s.pages), dropLast(s.counts.leaves)
	if len(s.pages) == linearAgain {
		s.fences = nil
	}
}

func dropLast[E any](s []E) []E {
	s = slices.Delete(s, len(s)-1, len(s))
	if len(s) < cap(s)/4 {
		return slices.Clone(s)
	}
	return s
}
