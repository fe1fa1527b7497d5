package table

import (
	"slices"
	"unsafe"
)

// chunkLen is a little short of a power of two, so that a chunk, its padding and
// the allocator's header together fill a size class.
const chunkLen = 253

// newChunk returns a chunk that starts with a copy of elements. Its padding adds
// to the allocator's 8-byte header, so that no element of 16 or 32 bytes
// straddles two cache lines.
func newChunk[T any](elements []T) *[chunkLen]T {
	padded := new(struct {
		_     [24]byte
		chunk [chunkLen]T
	})
	copy(padded.chunk[:], elements)
	return &padded.chunk
}

// Array is a slice that grows and shrinks a chunk at a time, so that no append
// copies more than a chunk of elements. The zero value is empty.
type Array[T any] struct {
	// The elements are in small until they outgrow one chunk, and then in
	// chunks, which may end in a spare one. The other of the two is nil, and
	// every slot from n up is zero.
	small  []T
	chunks []*[chunkLen]T
	n      int
}

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.n }

// MemoryUsage estimates the heap bytes that a holds, leaving out a itself.
func (a *Array[T]) MemoryUsage() int {
	var element T
	return (len(a.small)+(chunkLen+3)*len(a.chunks))*int(unsafe.Sizeof(element)) + 8*cap(a.chunks)
}

// At returns element i. The pointer holds until the next Append or Pop.
func (a *Array[T]) At(i int) *T {
	if uint(i) < uint(len(a.small)) {
		return &a.small[i]
	}
	// The compiler's own test for nil would read the chunk's start, a second cache miss.
	if chunk := a.chunks[uint32(i)/chunkLen]; chunk != nil {
		return &chunk[uint32(i)%chunkLen]
	}
	return nil
}

// Append adds a zero element and returns it.
func (a *Array[T]) Append() *T {
	if a.n == len(a.small)+len(a.chunks)*chunkLen {
		a.grow()
	}
	a.n++
	return a.At(a.n - 1)
}

func (a *Array[T]) grow() {
	switch {
	case a.chunks != nil:
		a.chunks = append(a.chunks, newChunk[T](nil))
	case a.n == chunkLen:
		a.small, a.chunks = nil, []*[chunkLen]T{newChunk(a.small), newChunk[T](nil)}
	default:
		a.resizeSmall(min(max(2*a.n, 2), chunkLen))
	}
}

func (a *Array[T]) resizeSmall(size int) {
	resized := make([]T, size)
	copy(resized, a.small)
	a.small = resized
}

// Pop removes the last element.
func (a *Array[T]) Pop() {
	var zero T
	*a.At(a.n - 1) = zero
	a.dropZeroed()
}

// dropZeroed removes the last element, which is already zero.
func (a *Array[T]) dropZeroed() {
	a.n--
	if a.n <= len(a.small)/4 || a.n <= len(a.chunks)*chunkLen-chunkLen*3/2 {
		a.shrink()
	}
}

func (a *Array[T]) shrink() {
	switch last := len(a.chunks) - 1; {
	case last == 1:
		a.small, a.chunks = a.chunks[0][:], nil
	case last > 1:
		a.chunks[last] = nil
		a.chunks = a.chunks[:last]
		if last <= cap(a.chunks)/4 {
			a.chunks = slices.Clone(a.chunks)
		}
	case len(a.small) > 4:
		a.resizeSmall(len(a.small) / 2)
	}
}

// Clone returns a shallow copy.
func (a *Array[T]) Clone() Array[T] {
	clone := Array[T]{small: slices.Clone(a.small), chunks: slices.Clone(a.chunks), n: a.n}
	for i, chunk := range clone.chunks {
		clone.chunks[i] = newChunk(chunk[:])
	}
	return clone
}
