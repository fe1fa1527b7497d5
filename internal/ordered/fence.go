package ordered

import (
	"cmp"
	"strings"

	"github.com/google/btree"
)

const (
	fenceDegree = 32
	// Up to linearMax pages, following their links is quicker than the B-tree,
	// which is dropped again at linearAgain.
	linearMax   = 20
	linearAgain = 10
)

// A fence is the lower bound of a page. Without a page it is a search's pivot.
type fence[K cmp.Ordered, V comparable, T cmp.Ordered] struct {
	key  K
	tie  T
	page *page[K, V]
}

func (s *Seq[K, V, T]) buildFences() {
	less := func(a, b fence[K, V, T]) bool {
		if a.key != b.key {
			return a.key < b.key
		}
		return a.tie < b.tie
	}
	// A free list would only hold memory: nodes come and go too rarely.
	s.fences = btree.NewWithFreeListG(fenceDegree, less, btree.NewFreeListG[fence[K, V, T]](0))
	for p := s.first; p != nil; p = p.next {
		s.addFence(p)
	}
}

// pageOf returns the last page that starts at or before key and tie, or else the
// first.
func (s *Seq[K, V, T]) pageOf(key K, tie T) *page[K, V] {
	id, tied := s.counts.seek(key)
	p := s.pages[id]
	switch {
	case !tied:
	case s.fences != nil:
		s.fences.DescendLessOrEqual(fence[K, V, T]{key: key, tie: tie}, func(f fence[K, V, T]) bool {
			p = f.page
			return false
		})
	default:
		for p != s.last && p.next.keys[0] == key && s.owner.Tie(p.next.values[0]) <= tie {
			p = p.next
		}
	}
	return p
}

func (s *Seq[K, V, T]) fenceOf(p *page[K, V]) fence[K, V, T] {
	return fence[K, V, T]{key: p.keys[0], tie: s.owner.Tie(p.values[0]), page: p}
}

// addFence follows a change to the first item of p.
func (s *Seq[K, V, T]) addFence(p *page[K, V]) {
	if p == s.first {
		return
	}
	s.counts.leaves[p.id].setKey(p.keys[0])
	if s.fences != nil {
		f := s.fenceOf(p)
		if text, ok := any(&f.tie).(*string); ok { // the owner's may be part of a large array
			*text = strings.Clone(*text)
		}
		s.fences.ReplaceOrInsert(f)
	}
}

// removeFence precedes a change to the first item of p.
func (s *Seq[K, V, T]) removeFence(p *page[K, V]) {
	if s.fences != nil && p != s.first {
		s.fences.Delete(s.fenceOf(p))
	}
}
