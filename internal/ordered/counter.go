package ordered

import "cmp"

const fanout = 32

// A counter is a tree whose leaves are the pages, in order, and whose branches
// know each child's first key and how many items lie under it. It is entered at
// a leaf, or from the root by rank or by key. All leaves are at the same depth.
type counter[K cmp.Ordered] struct {
	root   child[K]
	leaves []link[K] // by page id
	total  uint32
}

// A child is a branch or, if that is nil, a page.
type child[K cmp.Ordered] struct {
	branch *branch[K]
	page   PageID
}

// A link is a child's place in its parent. The root's is zero.
type link[K cmp.Ordered] struct {
	parent *branch[K]
	slot   int
}

type branch[K cmp.Ordered] struct {
	link[K]
	len int
	// starts[i] items lie under the children before i, for i up to len. Running
	// totals cost a write a short loop, and save a rank a mispredicted one.
	starts [fanout + 1]uint32
	// keys[i] is the first key under child i. That of the first page of all is
	// not kept up, since no search needs it.
	keys     [fanout]K
	children [fanout]child[K]
}

// add changes the count of a page by delta.
func (c *counter[K]) add(id PageID, delta int) {
	c.total += uint32(delta)
	for at := c.leaves[id]; at.parent != nil; at = at.parent.link {
		later := at.parent.starts[at.slot+1 : at.parent.len+1]
		for i := range later {
			later[i] += uint32(delta)
		}
	}
}

// before returns the number of items on the pages before this one.
func (c *counter[K]) before(id PageID) int {
	var n uint32
	for at := c.leaves[id]; at.parent != nil; at = at.parent.link {
		n += at.parent.starts[at.slot]
	}
	return int(n)
}

// find returns the page and index of the item with a rank that exists.
func (c *counter[K]) find(rank int) (id PageID, index int) {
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

// seek returns the last page whose first key is less than key, or else the first
// page, and reports whether the page after that starts with key.
func (c *counter[K]) seek(key K) (id PageID, tied bool) {
	at := c.root
	for b := at.branch; b != nil; b = at.branch {
		later := b.keys[1:b.len]
		slot := countBelow(later, key)
		if slot < len(later) {
			tied = later[slot] == key
		}
		at = b.children[slot]
	}
	return at.page, tied
}

// seekPast returns the last page whose first key is at most key, or else the first.
func (c *counter[K]) seekPast(key K) PageID {
	at := c.root
	for b := at.branch; b != nil; b = at.branch {
		at = b.children[countUpTo(b.keys[1:b.len], key)]
	}
	return at.page
}

// setKey changes the first key under a child.
func (at link[K]) setKey(key K) {
	for ; at.parent != nil; at = at.parent.link {
		if at.parent.keys[at.slot] = key; at.slot > 0 {
			return
		}
	}
}

// insertAfter puts next beside prev, and credits it with count of prev's items.
// The caller sets its key.
func (c *counter[K]) insertAfter(prev, next child[K], count uint32) {
	at := c.linkOf(prev) // follows prev as it moves
	if left := at.parent; left == nil {
		var unused K
		c.root = child[K]{branch: new(branch[K])}
		c.push(c.root.branch, prev, unused, c.total)
	} else if left.len == fanout {
		right := new(branch[K])
		c.moveTail(right, left, fanout/2)
		c.insertAfter(child[K]{branch: left}, child[K]{branch: right}, right.starts[right.len])
		right.setKey(right.keys[0])
	}
	b, slot := at.parent, at.slot+1
	copy(b.starts[slot+1:], b.starts[slot:b.len+1])
	copy(b.keys[slot+1:], b.keys[slot:b.len])
	b.starts[slot] -= count
	for i := b.len; i > slot; i-- {
		c.put(b, i, b.children[i-1])
	}
	c.put(b, slot, next)
	b.len++
}

// remove takes out a child, and credits the one before with any items it had.
func (c *counter[K]) remove(gone child[K]) {
	at := *c.linkOf(gone)
	b := at.parent
	copy(b.starts[at.slot:], b.starts[at.slot+1:b.len+1])
	copy(b.keys[at.slot:], b.keys[at.slot+1:b.len])
	for i := at.slot + 1; i < b.len; i++ {
		c.put(b, i-1, b.children[i])
	}
	b.len--
	b.children[b.len] = child[K]{}
	if at.slot == 0 && b.len > 0 {
		b.setKey(b.keys[0])
	}

	switch parent := b.parent; {
	case parent == nil:
		for c.root.branch != nil && c.root.branch.len == 1 {
			c.root = c.root.branch.children[0]
			*c.linkOf(c.root) = link[K]{}
		}
	case b.len == 0:
		c.remove(child[K]{branch: b})
	case b.slot > 0 && c.merge(parent, b.slot-1):
	case b.slot+1 < parent.len:
		c.merge(parent, b.slot)
	}
}

// merge joins the branch at slot and the next, if that leaves room to spare.
func (c *counter[K]) merge(parent *branch[K], slot int) bool {
	left, right := parent.children[slot].branch, parent.children[slot+1].branch
	if left.len+right.len > fanout*3/4 {
		return false
	}
	c.moveTail(left, right, 0)
	c.remove(child[K]{branch: right})
	return true
}

// rename gives a page an id that is free.
func (c *counter[K]) rename(from, to PageID) {
	at := c.leaves[from]
	c.leaves[to] = at
	if at.parent == nil {
		c.root.page = to
	} else {
		at.parent.children[at.slot].page = to
	}
}

// moveTail appends the children of from, starting at slot, to those of to.
func (c *counter[K]) moveTail(to, from *branch[K], slot int) {
	for i := slot; i < from.len; i++ {
		c.push(to, from.children[i], from.keys[i], from.starts[i+1]-from.starts[i])
	}
	clear(from.children[slot:])
	from.len = slot
}

func (c *counter[K]) push(b *branch[K], ch child[K], key K, count uint32) {
	c.put(b, b.len, ch)
	b.keys[b.len], b.starts[b.len+1] = key, b.starts[b.len]+count
	b.len++
}

func (c *counter[K]) put(b *branch[K], slot int, ch child[K]) {
	b.children[slot] = ch
	*c.linkOf(ch) = link[K]{b, slot}
}

func (c *counter[K]) linkOf(ch child[K]) *link[K] {
	if ch.branch != nil {
		return &ch.branch.link
	}
	return &c.leaves[ch.page]
}
