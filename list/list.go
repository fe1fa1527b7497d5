package list

import (
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/nocopy"
	"github.com/cinnabar/cinnabar/internal/span"
)

// List is a sequence that grows and shrinks at both ends. The zero value is an
// empty list. A List must not be copied; use [List.Clone].
type List[T any] struct {
	_ nocopy.Marker
	contents[T]
}

// contents has the marshalers, whose receivers must be values, or a List in a
// map or an interface would encode as nothing. The marker forbids that on List.
type contents[T any] struct {
	// Element i is at position head+i of blocks, or if that is nil, at
	// ring[(head+i)&(len(ring)-1)]. Between calls, as Check in export_test.go
	// asserts:
	//   - len(ring) is zero or a power of two, so that the mask wraps;
	//   - ring is nil while blocks is not, so that the ring's fast paths need
	//     not test the form;
	//   - all but the n live slots are zero, so that removed values can be freed.
	ring    []T
	blocks  *blocks[T]
	head, n int
}

// Len returns the number of elements.
//
// Cost: O(1). Redis: LLEN.
func (l *List[T]) Len() int { return l.n }

// resolve turns an index that may count from the end into one from the front,
// and reports whether an element has it.
func (l *List[T]) resolve(i int) (int, bool) {
	if i < 0 {
		i += l.n
	}
	return i, uint(i) < uint(l.n)
}

// At returns the element at index i, which counts from the end when negative.
// It reports false if i is out of range.
//
// Cost: O(1). Redis: LINDEX.
func (l *List[T]) At(i int) (v T, ok bool) {
	// This spells out resolve and slot, to stay small enough to inline.
	if i < 0 {
		i += l.n
	}
	if uint(i) >= uint(l.n) {
		return v, false
	}
	if i += l.head; l.blocks != nil {
		return l.blocks.row[i>>blockShift][i&blockMask], true
	}
	return l.ring[i&(len(l.ring)-1)], true
}

// Set replaces the element at index i, which counts from the end when
// negative. It reports false if i is out of range.
//
// Cost: O(1). Redis: LSET.
func (l *List[T]) Set(i int, v T) bool {
	i, ok := l.resolve(i)
	if ok {
		*l.slot(i) = v
	}
	return ok
}

// Insert puts vs, in order, before the element at index i, which counts from
// the end when negative. An index of Len() appends. Insert reports false if i
// is out of range.
//
// Cost: O(len(vs) + the distance to the nearer end). Redis: LINSERT, after [Index].
func (l *List[T]) Insert(i int, vs ...T) bool {
	i, ok := l.resolve(i)
	if !ok && i != l.n {
		return false
	}
	if after := l.n - i; i < after {
		l.extend(len(vs), 0)
		l.slide(0, len(vs), i)
	} else {
		l.extend(0, len(vs))
		l.slide(i+len(vs), i, after)
	}
	l.write(i, vs)
	return true
}

// RemoveAt removes and returns the element at index i, which counts from the
// end when negative. It reports false if i is out of range.
//
// Cost: O(the distance to the nearer end).
func (l *List[T]) RemoveAt(i int) (v T, ok bool) {
	if i, ok = l.resolve(i); ok {
		v = *l.slot(i)
		l.cut(i, i+1)
	}
	return v, ok
}

// cut removes the elements from..to-1, closing the gap from the shorter side.
func (l *List[T]) cut(from, to int) {
	if gap, after := to-from, l.n-to; from < after {
		l.slide(gap, 0, from)
		l.drop(gap, 0)
	} else {
		l.slide(from, to, after)
		l.drop(0, gap)
	}
}

// Trim keeps only the elements start..stop. An empty range empties the list.
//
// Cost: O(k) for k elements removed. Redis: LTRIM.
func (l *List[T]) Trim(start, stop int) {
	from, to := span.Clamp(start, stop, l.n)
	l.drop(from, l.n-to)
}

// Clear removes every element and releases the list's memory.
//
// Cost: O(1). Redis: DEL.
func (l *List[T]) Clear() { *l = List[T]{} }

// Clone returns a shallow copy of l.
//
// Cost: O(n) for n elements. Redis: COPY.
func (l *List[T]) Clone() *List[T] {
	clone := new(List[T])
	clone.extend(0, l.n)
	clone.writeAll(0, l)
	return clone
}

// MemoryUsage estimates the heap bytes that l holds, itself included, but not
// what its elements point to, such as the bytes of strings.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (l *List[T]) MemoryUsage() int {
	var element T
	bytes, slots := int(unsafe.Sizeof(*l)), len(l.ring)
	if b := l.blocks; b != nil {
		bytes += 8 * cap(b.row)
		slots = (blocksFor(l.head+l.n) - l.head>>blockShift) * blockLen
		if b.spare != nil {
			slots += blockLen
		}
	}
	return bytes + slots*int(unsafe.Sizeof(element))
}
