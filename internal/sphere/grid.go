package sphere

import "math/bits"

// A Cell is a square of a grid, 2^Height leaves on a side, whose 4^Height leaves
// have consecutive keys.
type Cell struct {
	First uint64 // the lowest key
	I, J  uint32 // the lowest column and row
	Form         // apart, because only a struct of up to four fields stays in registers
}

// A Form is a cell's size, and the way that the curve runs through it.
type Form struct {
	Height      uint8
	Orientation uint8 // an index into Grid.Curve
}

// Last returns the highest key in c.
func (c Cell) Last() uint64 { return c.First + 1<<(2*c.Height) - 1 }

// A Step is the curve's visit to one quarter of a cell.
type Step struct {
	Quarter     uint8 // twice its column, plus its row
	Orientation uint8 // of the curve in the quarter
}

// A Grid lays quadtrees over the sphere, and orders their leaves along a curve.
type Grid struct {
	curve     [4][4]Step // by orientation and position
	positions [4][4]Step // the inverse: by orientation and quarter, with a position in place of Quarter
	disc      func(Cell) (center Point, radius float64)
}

// NewGrid returns a grid, given the curve's steps through a cell of each
// orientation, and a function for a circle that holds every point filed under a cell.
func NewGrid(curve [4][4]Step, disc func(Cell) (center Point, radius float64)) *Grid {
	g := &Grid{curve: curve, disc: disc}
	for orientation, steps := range curve {
		for position, step := range steps {
			g.positions[orientation][step.Quarter] = Step{uint8(position), step.Orientation}
		}
	}
	return g
}

// A Rect is a range of a grid's columns and rows, ends included.
type Rect struct{ MinI, MaxI, MinJ, MaxJ uint32 }

// A Patch is a cell, and the part of it where a region's points can be.
type Patch struct {
	Cell
	part Rect
}

// Cover appends to patches, in order, a few descendants of root that cover r,
// which must lie within root. None is higher than maxHeight.
func (g *Grid) Cover(patches []Patch, root Cell, r Rect, maxHeight uint8) []Patch {
	// Cells of this height cover r with at most two a side.
	height := bits.Len32(max(r.MaxI-r.MinI, r.MaxJ-r.MinJ))
	return g.cover(patches, root, r, min(uint8(height), maxHeight))
}

func (g *Grid) cover(patches []Patch, c Cell, r Rect, height uint8) []Patch {
	c = g.descend(c, r.MinI, r.MinJ, uint8(bits.Len32((r.MinI^r.MaxI)|(r.MinJ^r.MaxJ))))
	if c.Height <= height {
		return append(patches, Patch{c, r})
	}
	for position := range 4 {
		child := g.child(c, position)
		if part, ok := r.within(child); ok {
			patches = g.cover(patches, child, part, height)
		}
	}
	return patches
}

// within returns the part of r that is in c, if there is any.
func (r Rect) within(c Cell) (part Rect, ok bool) {
	last := uint32(1)<<(c.Height&31) - 1
	part = Rect{max(r.MinI, c.I), min(r.MaxI, c.I+last), max(r.MinJ, c.J), min(r.MaxJ, c.J+last)}
	return part, part.MinI <= part.MaxI && part.MinJ <= part.MaxJ
}

// loose reports whether a third or more of the cell is outside the part.
func (p *Patch) loose() bool {
	area := uint64(p.part.MaxI-p.part.MinI+1) * uint64(p.part.MaxJ-p.part.MinJ+1)
	return 3*area <= 2<<(2*p.Height)
}

// descend returns the cell of a given height under c that holds column i, row j.
func (g *Grid) descend(c Cell, i, j uint32, height uint8) Cell {
	var path uint64
	for h := c.Height; h > height; {
		h = (h - 1) & 31
		step := g.positions[c.Orientation&3][i>>h&1<<1|j>>h&1]
		path, c.Orientation = path<<2|uint64(step.Quarter), step.Orientation
	}
	height &= 31
	return Cell{c.First + path<<(2*height), i >> height << height, j >> height << height, Form{height, c.Orientation}}
}

// child returns the quarter of c, which is not a leaf, at a position from 0 to 3.
func (g *Grid) child(c Cell, position int) Cell {
	h, step := (c.Height-1)&31, g.curve[c.Orientation&3][position&3]
	return Cell{c.First + uint64(position)<<(2*h), c.I + uint32(step.Quarter>>1)<<h, c.J + uint32(step.Quarter&1)<<h, Form{h, step.Orientation}}
}
