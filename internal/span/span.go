// Package span resolves Redis's index ranges.
package span

// Clamp turns the range start..stop over n elements, which is inclusive and
// counts from the end when negative, into a half-open one with
// 0 <= from <= to <= n.
func Clamp[I int | int64](start, stop, n I) (from, to I) {
	if start < 0 {
		start = max(start+n, 0)
	}
	if stop < 0 {
		stop += n
	}
	stop = min(stop, n-1)
	if start > stop {
		return 0, 0
	}
	return start, stop + 1
}

// Around returns the half-open range of the indexes below n that are within
// reach of i.
func Around(i, reach, n int) (from, to int) { return i - min(reach, i), i + 1 + min(reach, n-1-i) }

// Matches resolves the RANK and MAXLEN of LPOS over n elements: which to search,
// how many matches to skip, and whether to start from the last.
func Matches(rank, maxLen, n int) (from, to, skip int, backward bool) {
	if to = n; maxLen > 0 {
		to = min(maxLen, n)
	}
	if rank < 0 {
		return n - to, n, -(rank + 1), true
	}
	return 0, to, max(rank, 1) - 1, false
}
