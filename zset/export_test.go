package zset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cinnabar/cinnabar/internal/ranked"
)

const (
	SmallMax    = smallMax
	SmallAgain  = smallAgain
	UncachedLen = ranked.UncachedLen
)

// Check returns an error if an invariant of s is broken.
func (s *Set[M, S]) Check() error {
	if s.large == nil {
		spare := s.small[len(s.small):cap(s.small)]
		switch {
		case len(s.small) > smallMax:
			return fmt.Errorf("the small form has %d members", len(s.small))
		case !slices.IsSortedFunc(s.small, pair[M, S].Compare):
			return errors.New("the small form is out of order")
		case slices.ContainsFunc(spare, func(p pair[M, S]) bool { return p != pair[M, S]{} }):
			return errors.New("the small form keeps a removed member")
		}
		return nil
	}
	if s.small != nil || s.Len() <= smallAgain {
		return fmt.Errorf("%d members in the large form, and %d in the small", s.Len(), len(s.small))
	}
	return s.large.Check()
}
