package sphere

// A heap gives back values in order of distance. The values stay where they were
// put, and only small references to them move.
type heap[T any] struct {
	values []T
	refs   []ref // a binary heap
}

type ref struct {
	distance float64
	index    int
}

func (h *heap[T]) reset()         { h.values, h.refs = h.values[:0], h.refs[:0] }
func (h *heap[T]) len() int       { return len(h.refs) }
func (h *heap[T]) least() float64 { return h.refs[0].distance }

func (h *heap[T]) push(v T, distance float64) {
	r := ref{distance, len(h.values)}
	h.values, h.refs = append(h.values, v), append(h.refs, r)
	rise(h.refs, len(h.refs)-1, r)
}

func (h *heap[T]) pop() (v T, distance float64) {
	n := len(h.refs) - 1
	top, last := h.refs[0], h.refs[n]
	// The last ref nearly always belongs at the bottom, so sink the hole all the
	// way without looking at it.
	hole := 0
	for child := 1; child < n; child = 2*hole + 1 {
		right := 0
		if h.refs[child+1].distance < h.refs[child].distance {
			right = 1
		}
		h.refs[hole], hole = h.refs[child+right], child+right
	}
	rise(h.refs, hole, last)
	h.refs = h.refs[:n]
	return h.values[top.index], top.distance
}

// rise puts r in the hole, or as far above it as r belongs.
func rise(refs []ref, hole int, r ref) {
	for hole > 0 && r.distance < refs[(hole-1)/2].distance {
		refs[hole] = refs[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	refs[hole] = r
}
