// Package number holds the arithmetic and the number formats that Redis's
// commands share.
package number

import "errors"

// The public packages export these under their own names.
var (
	ErrOverflow   = errors.New("increment or decrement would overflow")
	ErrNaN        = errors.New("not a number (NaN)")
	ErrNotInteger = errors.New("value is not an integer or out of range")
	ErrNotFloat   = errors.New("value is not a valid float")
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is any integer or floating-point type.
type Real interface {
	Integer | ~float32 | ~float64
}

// Add returns a+b, or an error if integers wrap around or floats give NaN.
func Add[N Real](a, b N) (N, error) {
	sum := a + b
	if IsNaN(sum) {
		return 0, ErrNaN
	}
	if b > 0 && sum < a || b < 0 && sum > a {
		return 0, ErrOverflow
	}
	return sum, nil
}

// IsNaN reports whether v differs from itself.
func IsNaN[T comparable](v T) bool { return v != v } //nolint:gocritic // only NaN does
