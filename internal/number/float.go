package number

import (
	"math"
	"strconv"
	"strings"
)

// ParseFloat parses a score as Redis does. It refuses NaN, and numbers too large
// or too small for a float64.
func ParseFloat(text string) (float64, bool) {
	if n, ok := ParseInt(text); ok {
		return float64(n), true
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && f != 0 && !math.IsNaN(f) && !strings.Contains(text, "_") {
		return f, true
	}
	long, err := parseLong(text)
	if err != nil {
		return 0, false
	}
	f, _ := long.Float64()
	return f, !math.IsInf(f, 0) && (f != 0 || long.Sign() == 0)
}
