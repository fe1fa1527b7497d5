package value

import (
	"slices"
	"unsafe"
)

// A leaf has the deadlines of up to fanout positions, and a branch up to fanout nodes.
const (
	fanoutBits = 5
	fanout     = 1 << fanoutBits
)

// deadlines holds the deadlines of a collection's fields or members, by their
// positions, so that no name is kept twice. The zero value has none.
//
// It is a radix tree in which each node knows the earliest and latest deadline
// below it. A node with no deadline below it does not exist.
type deadlines struct{ tree *deadlineTree }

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

func (d deadlines) any() bool { return d.tree != nil }

// size returns the heap bytes that d holds.
func (d deadlines) size() int {
	if d.tree == nil {
		return 0
	}
	return 80 + d.tree.bytes
}

// bounds is [Value.Deadlines] for a collection of n elements.
func (d deadlines) bounds(n int) (first, last int64) {
	switch {
	case d.tree == nil:
		return Never, Never
	case d.tree.count < n:
		return d.tree.root.first, Never
	}
	return d.tree.root.first, d.tree.root.last
}

// at returns the deadline at a position.
func (d deadlines) at(i int) int64 {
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

// earliest returns the position of the first deadline, of which there must be one.
func (d deadlines) earliest() (i int) {
	node, first := &d.tree.root, d.tree.root.first
	for node.children != nil {
		child := slices.IndexFunc(node.children[:], func(c *deadlineNode) bool { return c != nil && c.first == first })
		node, i = node.children[child], (i+child)*fanout
	}
	return i + slices.Index(node.own, first)
}

// set changes the deadline at a position.
func (d *deadlines) set(i int, deadline int64) {
	old := d.at(i)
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

// write replaces old with deadline below node.
func (t *deadlineTree) write(node *deadlineNode, shift, i int, old, deadline int64) {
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
	} else {
		t.writeChild(&node.children[i>>shift%fanout], shift-fanoutBits, i, old, deadline)
	}
	if old == node.first && deadline > old || old == node.last && (deadline < old || deadline == Never) {
		node.measure()
	} else if deadline != Never {
		node.first, node.last = min(node.first, deadline), max(node.last, deadline)
	}
}

// writeChild is write for a node that may come or go.
func (t *deadlineTree) writeChild(child **deadlineNode, shift, i int, old, deadline int64) {
	if *child == nil {
		if *child = new(noDeadlines); shift > 0 {
			(*child).children = new([fanout]*deadlineNode)
		}
		t.bytes += (*child).size()
	}
	if t.write(*child, shift, i, old, deadline); (*child).first == Never {
		t.bytes -= (*child).size()
		*child = nil
	}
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

// fill follows a table in which the last entry has taken the id of a removed one.
func (d *deadlines) fill(id, last int) {
	if d.tree != nil {
		d.set(id, d.at(last))
		d.set(last, Never)
	}
}

// move follows a page whose row from has become its row to.
func (d *deadlines) move(from, to int) {
	if d.tree == nil {
		return
	}
	moved, step := d.at(from), 1
	if to < from {
		step = -1
	}
	for i := from; i != to; i += step {
		d.set(i, d.at(i+step))
	}
	d.set(to, moved)
}

// cut follows a page of n rows that has lost those from from up to to.
func (d *deadlines) cut(from, to, n int) {
	for i := from; i < n && d.tree != nil; i++ {
		d.set(i, d.at(i+to-from))
	}
}

func (d deadlines) clone() deadlines {
	if d.tree == nil {
		return d
	}
	tree := *d.tree
	tree.root.detach()
	return deadlines{&tree}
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

// DeadlineOf returns the deadline of a field or member, or false if it is missing.
func DeadlineOf(s Stored, name string) (deadline int64, ok bool) {
	switch s.Form {
	case HashForm:
		return HashOf(s).Deadline(name)
	case ZSetForm:
		z := ZSetOf(s)
		return z.Deadline(name)
	default:
		return SetOf(s).Deadline(name)
	}
}
