package table

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func (n *deadlineNode) bytesBelow() int {
	if n.children == nil {
		return 8 * cap(n.own)
	}
	bytes := childrenSize
	for _, child := range n.children {
		if child != nil {
			bytes += nodeSize + child.bytesBelow()
		}
	}
	return bytes
}

func TestDeadlinesMatchSlice(t *testing.T) {
	for seed, size := range []int{3, 3, 40, 40, 100, 1100, 1100} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		var d Deadlines
		model := slices.Repeat([]int64{Never}, size)
		for range 1500 {
			i, to, last := r.IntN(size), r.IntN(size), size-1
			switch r.IntN(8) {
			case 0:
				d.Fill(i, last)
				model[i], model[last] = model[last], Never
			case 1:
				old := d
				d = d.Clone()
				old.Set(i, 1)
			default:
				if model[i] = 1 + r.Int64N(50); seed%2 == 0 && r.IntN(2) == 0 {
					model[i] = Never
				}
				d.Set(i, model[i])
			}
			first, latest := d.Bounds(size)
			if first != slices.Min(model) || latest != slices.Max(model) || d.At(to%size) != model[to%size] || (d.tree != nil) != (first != Never) {
				t.Fatalf("bounds %d and %d, and %d at %d; want %v", first, latest, d.At(to%size), to%size, model)
			}
			if d.tree != nil && (model[d.Earliest()] != first || d.tree.bytes != d.tree.root.bytesBelow()) {
				t.Fatalf("the earliest is at %d of %v; %d bytes counted as %d", d.Earliest(), model, d.tree.root.bytesBelow(), d.tree.bytes)
			}
		}
	}
}
