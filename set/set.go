package set

import (
	"iter"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/algebra"
	"github.com/cinnabar/cinnabar/internal/nocopy"
)

// Set holds distinct values in no particular order. The zero value is an empty
// set. A Set must not be copied; use [Set.Clone].
type Set[T comparable] struct {
	_ nocopy.Marker
	contents[T]
}

// contents has the marshalers, whose receivers must be values, or a Set in a
// map or an interface would encode as nothing. The marker forbids that on Set.
type contents[T comparable] struct{ members algebra.Table[T] }

// An instance here lets importers inline the table's helpers into theirs.
var _ Set[string]

// Of returns a set of the given values.
//
// Cost: O(1) for each value.
func Of[T comparable](vs ...T) *Set[T] {
	s := new(Set[T])
	for _, v := range vs {
		s.Add(v)
	}
	return s
}

// Collect returns a set of the values that seq yields. A nil seq yields none.
//
// Cost: O(1) for each value.
func Collect[T comparable](seq iter.Seq[T]) *Set[T] {
	s := new(Set[T])
	if seq != nil {
		for v := range seq {
			s.Add(v)
		}
	}
	return s
}

// Len returns the number of members.
//
// Cost: O(1). Redis: SCARD.
func (s *Set[T]) Len() int { return s.members.Len() }

// Add adds v and reports whether it is new. If it is not, the set keeps the
// value that it has, and no reference to v.
//
// Cost: O(1). Redis: SADD.
func (s *Set[T]) Add(v T) bool { return s.members.Add(v) }

// Remove removes v and reports whether it was a member.
//
// Cost: O(1). Redis: SREM.
func (s *Set[T]) Remove(v T) bool { return s.members.Remove(v) }

// Contains reports whether v is a member.
//
// Cost: O(1). Redis: SISMEMBER.
func (s *Set[T]) Contains(v T) bool { return s.members.Contains(v) }

// Move moves v from src to dst, and reports whether src had it. It reports
// false, and changes nothing, if either set is nil.
//
// Cost: O(1). Redis: SMOVE.
func Move[T comparable](src, dst *Set[T], v T) bool {
	if src == nil || dst == nil {
		return false
	}
	id := src.members.Find(v)
	if id >= 0 && src != dst {
		dst.Add(src.members.At(id))
		src.members.RemoveAt(id)
	}
	return id >= 0
}

// At returns member i, from 0 to Len()-1, in an arbitrary order that holds
// until the next write. It reports false if i is out of range.
//
// Cost: O(1).
func (s *Set[T]) At(i int) (v T, ok bool) {
	if i < 0 || i >= s.Len() {
		return v, false
	}
	return s.members.At(i), true
}

// All yields the members in no particular order. The loop body may change the
// set: every member that stays is yielded, and one that is added may not be.
// Removing a member that is yet to be yielded may repeat another.
//
// Cost: O(1) for each member. Redis: SMEMBERS.
func (s *Set[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := s.Len() - 1; i >= 0; i = min(i, s.Len()) - 1 { // downwards, since a removal moves the last
			if !yield(s.members.At(i)) {
				return
			}
		}
	}
}

// Scan visits about count members and returns the cursor to go on from. A scan
// starts at cursor 0 and is over when it gets 0 back. However the set changes
// between calls, the scan visits every member that stays throughout, some
// perhaps twice. visit may remove the member that it is given; if it removes
// others, members may be missed.
//
// Cost: O(count). Redis: SSCAN.
func (s *Set[T]) Scan(cursor uint64, count int, visit func(T)) (next uint64) {
	if visit == nil {
		return 0
	}
	return s.members.Scan(cursor, count, func(id int) { visit(s.members.At(id)) })
}

// Clear removes every member and releases the set's memory.
//
// Cost: O(1). Redis: DEL.
func (s *Set[T]) Clear() { s.contents = contents[T]{} }

// Clone returns a shallow copy of s.
//
// Cost: O(n) for n members. Redis: COPY.
func (s *Set[T]) Clone() *Set[T] {
	clone := new(Set[T])
	clone.members.CopyFrom(&s.members.Keys)
	return clone
}

// MemoryUsage estimates the heap bytes that s holds, itself included, but not
// what its members point to, unless they are strings that it has copied.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (s *Set[T]) MemoryUsage() int { return int(unsafe.Sizeof(*s)) + s.members.MemoryUsage() }
