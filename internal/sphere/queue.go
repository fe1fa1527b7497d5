package sphere

import "math"

// A queue is a binary heap of tickets, least distance first. Unlike one built on
// container/heap, it allocates nothing for a ticket.
type queue []ticket

type ticket struct {
	distance float64
	index    int
}

// least returns the distance of the next ticket, or infinity if there is none.
func (q queue) least() float64 {
	if len(q) == 0 {
		return math.Inf(1)
	}
	return q[0].distance
}

func (q *queue) push(t ticket) {
	*q = append(*q, t)
	q.rise(len(*q)-1, t)
}

func (q *queue) pop() ticket {
	h, n := *q, len(*q)-1
	top, last := h[0], h[n]
	// The last ticket nearly always belongs at the bottom, so sink the hole all
	// the way without looking at it.
	hole := 0
	for child := 1; child < n; child = 2*hole + 1 {
		child += OneIf(h[child+1].distance < h[child].distance)
		h[hole], hole = h[child], child
	}
	h.rise(hole, last)
	*q = h[:n]
	return top
}

// rise puts t in the hole, or as far above it as t belongs.
func (q queue) rise(hole int, t ticket) {
	for hole > 0 && t.distance < q[(hole-1)/2].distance {
		q[hole] = q[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	q[hole] = t
}
