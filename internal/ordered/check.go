package ordered

import (
	"errors"
	"fmt"
)

// Check returns an error if an invariant of s is broken. It serves the tests of
// this package and of its owners.
func (s *Seq[K, V, T]) Check() error {
	var prev *page[K, V]
	items, pages := 0, 0
	for p := s.first; p != nil; prev, p = p, p.next {
		if err := s.checkPage(p, prev, items); err != nil {
			return fmt.Errorf("page %d of %d: %w", pages, len(s.pages), err)
		}
		items += p.len
		pages++
	}
	switch {
	case prev != s.last || pages != len(s.pages) || pages != len(s.counts.leaves):
		return fmt.Errorf("%d pages are linked, and %d have ids", pages, len(s.pages))
	case items != s.Len():
		return fmt.Errorf("the pages hold %d items, and Len is %d", items, s.Len())
	case s.fences == nil && pages > linearMax:
		return fmt.Errorf("%d pages have no fences", pages)
	case s.fences != nil && (pages <= linearAgain || s.fences.Len() != pages-1):
		return fmt.Errorf("%d pages have %d fences", pages, s.fences.Len())
	}
	return nil
}

func (s *Seq[K, V, T]) checkPage(p, prev *page[K, V], rank int) error {
	switch {
	case p.prev != prev || s.pages[p.id] != p:
		return errors.New("wrong link or id")
	case p.len == 0 || p.len < minFill && p != s.first && p != s.last:
		return fmt.Errorf("only %d items", p.len)
	case s.Rank(Pos[K, V]{p, 0}) != rank || s.At(rank+p.len-1) != Pos[K, V]{p, p.len - 1}:
		return errors.New("wrong count")
	}
	if prev != nil {
		for at := s.counts.leaves[p.id]; at.parent != nil; at = at.parent.link {
			if at.parent.keys[at.slot] != p.keys[0] {
				return errors.New("wrong first key")
			} else if at.slot > 0 {
				break
			}
		}
	}
	if s.fences != nil && prev != nil {
		if f, _ := s.fences.Get(s.fenceOf(p)); f.page != p {
			return errors.New("no fence")
		}
	}
	last := prev.end()
	for i := range p.len {
		if keys, values := last.Before(); len(keys) > 0 {
			key, v := keys[len(keys)-1], values[len(keys)-1]
			if key > p.keys[i] || key == p.keys[i] && s.owner.Tie(v) >= s.owner.Tie(p.values[i]) {
				return fmt.Errorf("item %d is out of order", i)
			}
		}
		last = Pos[K, V]{p, i + 1}
	}
	return nil
}
