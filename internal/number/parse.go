package number

import "math"

// ParseInt parses an integer written the one way that formatting it would, so
// that "+1", "01" and "-0" all fail.
func ParseInt(text string) (int64, bool) {
	digits, limit := text, uint64(math.MaxInt64)
	if len(text) > 1 && text[0] == '-' {
		digits, limit = text[1:], limit+1
	}
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' {
		return 0, text == "0"
	}
	var n uint64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	if n > limit {
		return 0, false
	}
	if len(digits) < len(text) {
		n = -n
	}
	return int64(n), true
}
