package table

import "slices"

// chunkLen is one short of a power of two, so that a chunk and the allocator's
// header together fill a size class.
const chunkLen = 255

// Array is a slice that grows and shrinks a chunk at a time, so that no append
// copies more than a chunk of elements. The zero value is empty.
type Array[T any] struct {
	// Elements from chunkLen up are in rest, which may end in one spare chunk.
	// Every slot from n up is zero.
	first []T
	rest  []*[chunkLen]T
	n     int
}

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.n }

// At returns element i. The pointer holds until the next Append or Pop.
func (a *Array[T]) At(i int) *T {
	if uint(i) < uint(len(a.first)) {
		return &a.first[i]
	}
	return &a.rest[uint(i)/chunkLen-1][uint(i)%chunkLen]
}

// Append adds a zero element and returns it.
func (a *Array[T]) Append() *T {
	if a.n == len(a.first)+len(a.rest)*chunkLen {
		a.grow()
	}
	a.n++
	return a.At(a.n - 1)
}

func (a *Array[T]) grow() {
	if a.n < chunkLen {
		a.resizeFirst(min(max(2*a.n, 2), chunkLen))
	} else {
		a.rest = append(a.rest, new([chunkLen]T))
	}
}

func (a *Array[T]) resizeFirst(size int) {
	resized := make([]T, size)
	copy(resized, a.first)
	a.first = resized
}

// Pop removes the last element.
func (a *Array[T]) Pop() {
	var zero T
	a.n--
	*a.At(a.n) = zero
	if a.n <= len(a.first)/4 || a.n <= len(a.rest)*chunkLen-chunkLen/2 {
		a.shrink()
	}
}

func (a *Array[T]) shrink() {
	switch last := len(a.rest) - 1; {
	case last >= 0:
		a.rest[last] = nil
		a.rest = a.rest[:last]
		if last <= cap(a.rest)/4 {
			a.rest = append([]*[chunkLen]T(nil), a.rest...)
		}
	case len(a.first) > 4:
		a.resizeFirst(len(a.first) / 2)
	}
}

// Clone returns a shallow copy.
func (a *Array[T]) Clone() Array[T] {
	clone := Array[T]{first: slices.Clone(a.first), rest: slices.Clone(a.rest), n: a.n}
	for i, chunk := range clone.rest {
		clone.rest[i] = (*[chunkLen]T)(slices.Clone(chunk[:]))
	}
	return clone
}
