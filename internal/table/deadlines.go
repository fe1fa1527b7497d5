package table

import (
	"math"
	"slices"
	"unsafe"
)

// Never is the deadline of what does not expire.
const Never = math.MaxInt64

// A leaf has the deadlines of up to fanout positions, and a branch up to fanout nodes.
const (
	fanoutBits = 5
	fanout     = 1 << fanoutBits
)

// Deadlines holds deadlines by position, so that no name is kept twice.
// The zero value has none.
//
// It is a radix tree in which each node knows the earliest and latest deadline
// below it. A node with no deadline below it does not exist.
type Deadlines struct{ tree *deadlineTree }

type deadlineTree struct {
	root  deadlineNode
	shift int // of a position, to choose among the root's children; 0 if the root is a leaf
	count int // of deadlines
	bytes int // below the root
}

type deadlineNode struct {
	first, last int64
	own         []int64 // of a leaf; Never is among them, and those past its end are Never
	children    *[fanout]*deadlineNode
}

const (
	nodeSize     = int(unsafe.Sizeof(deadlineNode{}))
	childrenSize = int(unsafe.Sizeof([fanout]*deadlineNode{}))
)

var noDeadlines = deadlineNode{first: Never, last: -Never}

// MemoryUsage returns the heap bytes that d holds.
func (d Deadlines) MemoryUsage() int {
	if d.tree == nil {
		return 0
	}
	return 80 + d.tree.bytes
}

// Bounds returns the earliest deadline among n elements, and the one after which none is left.
func (d Deadlines) Bounds(n int) (first, last int64) {
	switch {
	case d.tree == nil:
		return Never, Never
	case d.tree.count < n:
		return d.tree.root.first, Never
	}
	return d.tree.root.first, d.tree.root.last
}

// At returns the deadline at a position.
func (d Deadlines) At(i int) int64 {
	if d.tree == nil || i>>d.tree.shift >= fanout {
		return Never
	}
	node := &d.tree.root
	for shift := d.tree.shift; shift > 0 && node != nil; shift -= fanoutBits {
		node = node.children[i>>shift%fanout]
	}
	if node == nil || i%fanout >= len(node.own) {
		return Never
	}
	return node.own[i%fanout]
}

// Earliest returns the position of the first deadline, of which there must be one.
func (d Deadlines) Earliest() (i int) {
	node, first := &d.tree.root, d.tree.root.first
	for node.children != nil {
		child := slices.IndexFunc(node.children[:], func(c *deadlineNode) bool { return c != nil && c.first == first })
		node, i = node.children[child], (i+child)*fanout
	}
	return i + slices.Index(node.own, first)
}

// Set changes the deadline at a position.
func (d *Deadlines) Set(i int, deadline int64) {
	old := d.At(i)
	if old == deadline {
		return
	}
	if d.tree == nil {
		d.tree = &deadlineTree{root: noDeadlines}
	}
	t := d.tree
	for ; i>>t.shift >= fanout; t.shift += fanoutBits {
		children := new([fanout]*deadlineNode)
		if t.bytes += childrenSize; t.count > 0 {
			children[0] = new(t.root)
			t.bytes += nodeSize
		} else if t.root.children != nil {
			t.bytes -= childrenSize
		}
		t.root.own, t.root.children = nil, children
	}
	t.write(&t.root, t.shift, i, old, deadline)
	if old == Never {
		t.count++
	} else if deadline == Never {
		if t.count--; t.count == 0 {
			d.tree = nil
		}
	}
}

// write replaces old with deadline below node, and reports whether its bounds may have changed.
func (t *deadlineTree) write(node *deadlineNode, shift, i int, old, deadline int64) (changed bool) {
	if shift == 0 {
		t.bytes -= 8 * cap(node.own)
		if i%fanout >= cap(node.own) {
			node.own = append(slices.Grow([]int64(nil), min(i%fanout*3/2+1, fanout)), node.own...)
		}
		for len(node.own) <= i%fanout {
			node.own = append(node.own, Never)
		}
		node.own[i%fanout] = deadline
		t.bytes += 8 * cap(node.own)
	} else if !t.writeChild(&node.children[i>>shift%fanout], shift-fanoutBits, i, old, deadline) {
		return false
	}
	first, last := node.first, node.last
	if old == first && deadline > old || old == last && (deadline < old || deadline == Never) {
		node.measure()
	} else if deadline != Never {
		node.first, node.last = min(first, deadline), max(last, deadline)
	}
	return node.first != first || node.last != last
}

// writeChild is write for a node that may come or go.
func (t *deadlineTree) writeChild(child **deadlineNode, shift, i int, old, deadline int64) (changed bool) {
	if *child == nil {
		if *child = new(noDeadlines); shift > 0 {
			(*child).children = new([fanout]*deadlineNode)
		}
		t.bytes += (*child).size()
	}
	if changed = t.write(*child, shift, i, old, deadline); (*child).first == Never {
		t.bytes -= (*child).size()
		*child = nil
	}
	return changed
}

func (n *deadlineNode) size() int {
	if n.children != nil {
		return nodeSize + childrenSize
	}
	return nodeSize + 8*cap(n.own)
}

func (n *deadlineNode) measure() {
	first, last := noDeadlines.first, noDeadlines.last
	for _, deadline := range n.own {
		if deadline != Never {
			first, last = min(first, deadline), max(last, deadline)
		}
	}
	if n.children != nil {
		for _, child := range n.children {
			if child != nil {
				first, last = min(first, child.first), max(last, child.last)
			}
		}
	}
	n.first, n.last = first, last
}

// Fill follows a table in which the last entry has taken the id of a removed one.
func (d *Deadlines) Fill(id, last int) {
	if d.tree != nil {
		d.Set(id, d.At(last))
		d.Set(last, Never)
	}
}

// Clone returns a copy that shares nothing with d.
func (d Deadlines) Clone() Deadlines {
	if d.tree == nil {
		return d
	}
	tree := *d.tree
	tree.root.detach()
	return Deadlines{&tree}
}

// detach gives n its own copy of all that is below it.
func (n *deadlineNode) detach() {
	if n.children == nil {
		n.own = append(make([]int64, 0, cap(n.own)), n.own...)
		return
	}
	n.children = new(*n.children)
	for i, child := range n.children {
		if child != nil {
			n.children[i] = new(*child)
			n.children[i].detach()
		}
	}
}
