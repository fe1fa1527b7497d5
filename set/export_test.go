package set

import "fmt"

// Check reports a member that is not found where it lies. The table's own
// invariants are checked in its package.
func (s *Set[T]) Check() error {
	for id := range s.Len() {
		if v := s.members.At(id); s.members.Find(v) != id {
			return fmt.Errorf("%v lies at %d, but is found at %d", v, id, s.members.Find(v))
		}
	}
	return nil
}
