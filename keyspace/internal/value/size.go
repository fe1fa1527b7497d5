package value

import "math/bits"

// TextSize estimates the heap bytes behind a string of n bytes, which the
// allocator rounds up to a size class.
func TextSize(n int) int {
	step := max(16, min(1<<bits.Len(uint(n))/16, 8192))
	return (n + step - 1) &^ (step - 1)
}

// slotsSize estimates the bytes of a container with n slots of the given size,
// which doubles up to step slots and then grows by about that many.
func slotsSize(n, slot, step int) int {
	if n > step {
		return (n + step/2) * slot
	}
	return 1 << bits.Len(uint(max(n, 1)-1)) * slot
}

// tableSize is slotsSize for a hash table, with its index.
func tableSize(n, entry int) int {
	size := slotsSize(n, entry, 256)
	if n > 8 {
		size += 128 + 10*n
	}
	return size
}
