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

// weight is embedded by the values that change size. What they hold depends on
// their past as well as their contents, so they remember what they were last
// charged: then undo restores it exactly, and removing never raises it.
type weight struct{ size int }

// Size implements [Value].
func (w *weight) Size() int { return w.size }

func (w *weight) undo(c *change) { w.size = int(c.n) }

func (w *weight) charge(j *Journal, size int) (growth int) {
	if growth = size - w.size; growth != 0 {
		j.record(change{target: w, n: int64(w.size)})
		w.size = size
	}
	return growth
}

// Weigh brings v's size up to date, but to no more than limit, and returns how
// much it has grown.
func Weigh(j *Journal, v Value, limit int) (growth int) {
	switch v := v.(type) {
	case *Hash:
		return v.charge(j, min(v.measure(), limit))
	case *List:
		return v.charge(j, min(v.measure(), limit))
	case *Set:
		return v.charge(j, min(v.measure(), limit))
	case *ZSet:
		return v.charge(j, min(v.measure(), limit))
	case *Bits:
		return v.charge(j, min(v.measure(), limit))
	}
	return 0
}
