package ranked

import "fmt"

// Check returns an error if an invariant of s is broken. It serves the tests of its owners.
func (s *Set[M, S]) Check() error {
	if n := s.members.texts.Len() + s.members.others.Len(); n != s.Len() {
		return fmt.Errorf("%d members, and %d in order", n, s.Len())
	}
	for rank := range s.Len() {
		id, _ := s.At(rank)
		if score, _ := s.locate(id).Item(); score != s.Score(id) || s.Find(s.Member(id)) != id {
			return fmt.Errorf("id %d is %v, which is found at %d, and its page has the score %v", id, s.Pair(id), s.Find(s.Member(id)), score)
		}
	}
	return s.Order.Check()
}
