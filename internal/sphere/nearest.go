package sphere

// Crowd is the most spots that the owner of a [Nearest] should offer from one
// cell, unless it is a leaf.
const Crowd = 24

// A Spot is a position where there are members.
type Spot struct {
	Key      uint64
	Point    Point
	Distance float64
}

// A Nearest finds the spots of a region in order of distance, opening only the
// cells that could hold the next one. It deals in spots rather than members so
// that any number of members in one place cost no more than one.
type Nearest struct {
	Region

	grid  *Grid
	cells heap[queuedCell]
	spots heap[queuedSpot]
	open  queuedCell
}

type queuedCell struct {
	Cell
	inside bool
}

type queuedSpot struct {
	key   uint64
	point Point
}

// Start begins a search of n.Region, given cells that cover it.
func (n *Nearest) Start(grid *Grid, cover []Cell) {
	n.grid = grid
	n.cells.reset()
	n.spots.reset()
	n.open.inside = false
	for _, c := range cover {
		n.enqueue(c)
	}
}

// Next returns the nearest spot that it has not returned yet. To learn what a
// cell holds it calls read, which must either Offer each of the cell's spots or,
// if they are more than a Crowd, Split it.
func (n *Nearest) Next(read func(Cell)) (Spot, bool) {
	for n.cells.len() > 0 && (n.spots.len() == 0 || n.cells.least() < n.spots.least()) {
		n.open, _ = n.cells.pop()
		read(n.open.Cell)
	}
	if n.spots.len() == 0 {
		return Spot{}, false
	}
	s, distance := n.spots.pop()
	return Spot{s.key, s.point, distance}, true
}

// Offer reports a spot of the cell being read.
func (n *Nearest) Offer(key uint64, p Point) {
	if !n.MayContain(p) {
		return
	}
	if distance, ok := n.measure(p, n.open.inside); ok {
		n.spots.push(queuedSpot{key, p}, distance)
	}
}

// Split gives up on the cell being read, which is not a leaf, and has no key
// below first.
func (n *Nearest) Split(first uint64) {
	for _, c := range n.grid.children(n.open.Cell) {
		if c.Last() >= first {
			n.enqueue(c)
		}
	}
}

func (n *Nearest) enqueue(c Cell) {
	if o, nearest := n.relate(n.grid.Disc(c)); o != none {
		n.cells.push(queuedCell{c, o == whole}, nearest)
	}
}
