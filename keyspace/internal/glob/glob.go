// Package glob matches Redis's key patterns.
package glob

// Match reports whether name matches pattern, byte by byte: * is any run of
// bytes, ? any one, [a-c] and [^a-c] a class, and \ takes the next byte as it
// is. No pattern is malformed. It takes O(len(pattern) × len(name)) at worst.
func Match(pattern, name string) bool {
	// Only the latest star is ever retried: whatever an earlier one could
	// swallow, it can too.
	afterStar, swallowed := -1, 0
	for p, n := 0, 0; p < len(pattern) || n < len(name); {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			if p == len(pattern) {
				return true
			}
			afterStar, swallowed = p, n
			continue
		}
		if p < len(pattern) && n < len(name) {
			if width, ok := matchByte(pattern[p:], name[n]); ok {
				p, n = p+width, n+1
				continue
			}
		}
		if afterStar < 0 || swallowed == len(name) {
			return false
		}
		swallowed++
		p, n = afterStar, swallowed
	}
	return true
}

// matchByte tests b against the element that starts pattern.
func matchByte(pattern string, b byte) (width int, ok bool) {
	switch {
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '[':
		return matchClass(pattern, b)
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	}
	return 1, pattern[0] == b
}

// matchClass tests b against a class, which the pattern's end may close.
func matchClass(pattern string, b byte) (width int, ok bool) {
	i := 1
	negated := i < len(pattern) && pattern[i] == '^'
	if negated {
		i++
	}
	for ; i < len(pattern) && pattern[i] != ']'; i++ {
		low, high := pattern[i], pattern[i]
		if low == '\\' && i+1 < len(pattern) {
			i++
			low, high = pattern[i], pattern[i]
		} else if i+2 < len(pattern) && pattern[i+1] == '-' {
			i += 2
			low, high = min(low, pattern[i]), max(low, pattern[i])
		}
		ok = ok || low <= b && b <= high
	}
	return min(i+1, len(pattern)), ok != negated
}
