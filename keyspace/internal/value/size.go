package value

import "math/bits"

// TextSize estimates the heap bytes behind a string of n bytes, which the
// allocator rounds up to a size class.
func TextSize(n int) int {
	if n <= 256 {
		return (n + 15) &^ 15
	}
	step := min(1<<bits.Len(uint(n))/16, 8192)
	return (n + step - 1) &^ (step - 1)
}
