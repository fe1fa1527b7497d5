package zset

import (
	"errors"
	"fmt"
	"slices"
)

const (
	SmallMax    = smallMax
	SmallAgain  = smallAgain
	UncachedLen = uncachedLen
)

// Check returns an error if an invariant of s is broken.
func (s *Set[M, S]) Check() error {
	if s.large == nil {
		spare := s.small[len(s.small):cap(s.small)]
		switch {
		case len(s.small) > smallMax:
			return fmt.Errorf("the small form has %d members", len(s.small))
		case !slices.IsSortedFunc(s.small, pair[M, S].compare):
			return errors.New("the small form is out of order")
		case slices.ContainsFunc(spare, func(p pair[M, S]) bool { return p != pair[M, S]{} }):
			return errors.New("the small form keeps a removed member")
		}
		return nil
	}
	if n := s.Len(); s.small != nil || n <= smallAgain || n != s.large.order.Len() {
		return fmt.Errorf("%d entries, %d in order and %d in the small form", n, s.large.order.Len(), len(s.small))
	}
	for id := range s.Len() {
		if score, _ := s.large.locate(id).Item(); score != s.pairIn(id).score {
			return fmt.Errorf("entry %d is %v, and its page has the score %v", id, s.pairIn(id), score)
		}
	}
	return s.large.order.Check()
}
