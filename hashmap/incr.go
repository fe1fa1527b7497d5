package hashmap

import "github.com/cinnabar/cinnabar/internal/number"

// Errors of [IncrBy].
var (
	// ErrOverflow means that an integer sum does not fit its type.
	ErrOverflow = number.ErrOverflow
	// ErrNaN means that a floating-point sum is not a number.
	ErrNaN = number.ErrNaN
)

// Number is any integer or floating-point type.
type Number = number.Real

// IncrBy adds delta to key's value, which starts at zero, and returns the sum.
// An integer that would wrap around gives [ErrOverflow]. A float may become
// infinite, but one that would be NaN gives [ErrNaN]. On an error the map is
// unchanged.
//
// Cost: O(1). Redis: HINCRBY, HINCRBYFLOAT.
func IncrBy[K comparable, V Number](m *Map[K, V], key K, delta V) (V, error) {
	if number.IsNaN(delta) { // the only way to fail on a new key
		return 0, ErrNaN
	}
	id, _ := m.entries.Put(key)
	e := m.entries.At(id)
	sum, err := number.Add(e.Value, delta)
	if err == nil {
		e.Value = sum
	}
	return sum, err
}
