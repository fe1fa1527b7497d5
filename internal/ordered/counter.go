package ordered

const fanout = 32

// A counter is a tree whose leaves are the pages, in order, and whose branches
// know how many items lie under each child. It has no keys: it is entered at a
// leaf, or from the root by rank. All leaves are at the same depth.
type counter struct {
	root   child
	leaves []link // by page id
	total  uint32
}

// A child is a branch or, if that is nil, a page.
type child struct {
	branch *branch
	page   PageID
}

// A link is a child's place in its parent. The root's is zero.
type link struct {
	parent *branch
	slot   int
}

type branch struct {
	link
	len int
	// starts[i] items lie under the children before i, for i up to len. Running
	// totals cost a write a short loop, and save a rank a mispredicted one.
	starts   [fanout + 1]uint32
	children [fanout]child
}

// add changes the count of a page by delta.
func (c *counter) add(id PageID, delta int) {
	c.total += uint32(delta)
	for at := c.leaves[id]; at.parent != nil; at = at.parent.link {
		later := at.parent.starts[at.slot+1 : at.parent.len+1]
		for i := range later {
			later[i] += uint32(delta)
		}
	}
}

// before returns the number of items on the pages before this one.
func (c *counter) before(id PageID) int {
	var n uint32
	for at := c.leaves[id]; at.parent != nil; at = at.parent.link {
		n += at.parent.starts[at.slot]
	}
	return int(n)
}

// find returns the page and index of the item with a rank that exists.
func (c *counter) find(rank int) (id PageID, index int) {
	at, left := c.root, uint32(rank)
	for b := at.branch; b != nil; b = at.branch {
		slot := 0
		for b.starts[slot+1] <= left {
			slot++
		}
		at, left = b.children[slot], left-b.starts[slot]
	}
	return at.page, int(left)
}

// insertAfter puts next beside prev, and credits it with count of prev's items.
func (c *counter) insertAfter(prev, next child, count uint32) {
	at := c.linkOf(prev) // follows prev as it moves
	if left := at.parent; left == nil {
		c.root = child{branch: new(branch)}
		c.push(c.root.branch, prev, c.total)
	} else if left.len == fanout {
		right := new(branch)
		c.moveTail(right, left, fanout/2)
		c.insertAfter(child{branch: left}, child{branch: right}, right.starts[right.len])
	}
	b, slot := at.parent, at.slot+1
	copy(b.starts[slot+1:], b.starts[slot:b.len+1])
	b.starts[slot] -= count
	for i := b.len; i > slot; i-- {
		c.put(b, i, b.children[i-1])
	}
	c.put(b, slot, next)
	b.len++
}

// remove takes out a child, and credits the one before with any items it had.
func (c *counter) remove(gone child) {
	at := *c.linkOf(gone)
	b := at.parent
	copy(b.starts[at.slot:], b.starts[at.slot+1:b.len+1])
	for i := at.slot + 1; i < b.len; i++ {
		c.put(b, i-1, b.children[i])
	}
	b.len--
	b.children[b.len] = child{}

	switch parent := b.parent; {
	case parent == nil:
		for c.root.branch != nil && c.root.branch.len == 1 {
			c.root = c.root.branch.children[0]
			*c.linkOf(c.root) = link{}
		}
	case b.len == 0:
		c.remove(child{branch: b})
	case b.slot > 0 && c.merge(parent, b.slot-1):
	case b.slot+1 < parent.len:
		c.merge(parent, b.slot)
	}
}

// merge joins the branch at slot and the next, if that leaves room to spare.
func (c *counter) merge(parent *branch, slot int) bool {
	left, right := parent.children[slot].branch, parent.children[slot+1].branch
	if left.len+right.len > fanout*3/4 {
		return false
	}
	c.moveTail(left, right, 0)
	c.remove(child{branch: right})
	return true
}

// rename gives a page an id that is free.
func (c *counter) rename(from, to PageID) {
	at := c.leaves[from]
	c.leaves[to] = at
	if at.parent == nil {
		c.root.page = to
	} else {
		at.parent.children[at.slot].page = to
	}
}

// moveTail appends the children of from, starting at slot, to those of to.
func (c *counter) moveTail(to, from *branch, slot int) {
	for i := slot; i < from.len; i++ {
		c.push(to, from.children[i], from.starts[i+1]-from.starts[i])
	}
	clear(from.children[slot:])
	from.len = slot
}

func (c *counter) push(b *branch, ch child, count uint32) {
	c.put(b, b.len, ch)
	b.starts[b.len+1] = b.starts[b.len] + count
	b.len++
}

func (c *counter) put(b *branch, slot int, ch child) {
	b.children[slot] = ch
	*c.linkOf(ch) = link{b, slot}
}

func (c *counter) linkOf(ch child) *link {
	if ch.branch != nil {
		return &ch.branch.link
	}
	return &c.leaves[ch.page]
}
