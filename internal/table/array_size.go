package table

import "unsafe"

// MemoryUsage estimates the heap bytes that a holds, leaving out a itself.
func (a *Array[T]) MemoryUsage() int {
	var element T
	return (len(a.small)+(chunkLen+3)*len(a.chunks))*int(unsafe.Sizeof(element)) + 8*cap(a.chunks)
}
