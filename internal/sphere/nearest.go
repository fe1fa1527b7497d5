package sphere

// Crowd is the most members that a cell can have before a [Nearest] does better
// to split it than to measure them all.
const Crowd = 24

// A Spot is a position where there are members.
type Spot struct {
	Key   uint64
	Point Point
	Only  int // the owner's number for the spot's only member, or Several
}

// Several marks a [Spot] with more than one member.
const Several = -1

// A Nearest finds the spots of a region in order of distance, opening only the
// cells that could hold the next one. It deals in spots rather than members so
// that any number of members in one place cost no more than one.
type Nearest struct {
	Region

	grid  *Grid
	cells heap[queuedCell]
	spots heap[Spot]
	open  queuedCell
}

type queuedCell struct {
	Cell
	inside bool
}

// Start begins a search of n.Region, given cells that cover it.
func (n *Nearest) Start(grid *Grid, cover []Cell) {
	n.grid = grid
	n.cells.reset()
	n.spots.reset()
	for _, c := range cover {
		n.enqueue(c)
	}
}

// Next returns the nearest spot that it has not returned yet. To learn what a
// cell holds it calls read, which must either Offer each of the cell's spots or,
// if it has more than a Crowd and is not a leaf, Split it.
func (n *Nearest) Next(read func(Cell)) (spot Spot, distance float64, ok bool) {
	for n.cells.len() > 0 && (n.spots.len() == 0 || n.cells.least() < n.spots.least()) {
		n.open, _ = n.cells.pop()
		read(n.open.Cell)
	}
	if n.spots.len() == 0 {
		return Spot{}, 0, false
	}
	spot, distance = n.spots.pop()
	return spot, distance, true
}

// Offer reports a spot of the cell being read.
func (n *Nearest) Offer(s Spot) {
	if !n.MayContain(s.Point) {
		return
	}
	if distance, ok := n.measure(s.Point, n.open.inside); ok {
		n.spots.push(s, distance)
	}
}

// Split gives up on the cell being read, which is not a leaf, and has no key
// below first.
func (n *Nearest) Split(first uint64) {
	for position := range 4 {
		if c := n.grid.child(n.open.Cell, position); c.Last() >= first {
			n.enqueue(c)
		}
	}
}

func (n *Nearest) enqueue(c Cell) {
	if o, nearest := n.relate(n.grid.disc(c)); o != none {
		n.cells.push(queuedCell{c, o == whole}, nearest)
	}
}
