package sphere

import "math/bits"

// A Cell is a square of a grid, 2^Height leaves on a side, whose 4^Height leaves
// have consecutive keys.
type Cell struct {
	First       uint64 // the lowest key
	I, J        uint32 // the lowest column and row
	Height      uint8
	Orientation uint8 // of the curve in the cell, as an index into Grid.Curve
}

// Last returns the highest key in c.
func (c Cell) Last() uint64 { return c.First + 1<<(2*c.Height) - 1 }

// A Step is the curve's visit to one quarter of a cell.
type Step struct {
	Position    uint8 // 0 for the quarter visited first, up to 3
	Orientation uint8 // of the curve in the quarter
}

// A Grid lays quadtrees over the sphere, and orders their leaves along a curve.
type Grid struct {
	// Curve has a step for each orientation and quarter. A quarter's number is
	// twice its column plus its row.
	Curve [4][4]Step

	// MaxHeight limits the cells that Cover returns.
	MaxHeight uint8

	// Disc returns a circle that holds every point filed under c.
	Disc func(c Cell) (center Point, radius float64)
}

// A Rect is a range of a grid's columns and rows, ends included.
type Rect struct{ MinI, MaxI, MinJ, MaxJ uint32 }

// Cover appends to cells, in order, a few descendants of root that cover r,
// which must lie within root.
func (g *Grid) Cover(cells []Cell, root Cell, r Rect) []Cell {
	// Cells of this height cover r with at most three a side.
	height := max(bits.Len32(max(r.MaxI-r.MinI, r.MaxJ-r.MinJ))-1, 0)
	return g.cover(cells, root, r, min(uint8(height), g.MaxHeight))
}

func (g *Grid) cover(cells []Cell, c Cell, r Rect, height uint8) []Cell {
	c = g.descend(c, r.MinI, r.MinJ, uint8(bits.Len32((r.MinI^r.MaxI)|(r.MinJ^r.MaxJ))))
	if c.Height <= height {
		return append(cells, c)
	}
	last := uint32(1)<<(c.Height-1) - 1
	for _, child := range g.children(c) {
		part := Rect{max(r.MinI, child.I), min(r.MaxI, child.I+last), max(r.MinJ, child.J), min(r.MaxJ, child.J+last)}
		if part.MinI <= part.MaxI && part.MinJ <= part.MaxJ {
			cells = g.cover(cells, child, part, height)
		}
	}
	return cells
}

// descend returns the cell of a given height under c that holds column i, row j.
func (g *Grid) descend(c Cell, i, j uint32, height uint8) Cell {
	for h := c.Height; h > height; {
		h = (h - 1) & 31
		step := g.Curve[c.Orientation&3][i>>h&1<<1|j>>h&1]
		c.First += uint64(step.Position) << (2 * h)
		c.Orientation = step.Orientation
	}
	return Cell{c.First, i >> height << height, j >> height << height, height, c.Orientation}
}

// children returns the quarters of c, which is not a leaf, in order.
func (g *Grid) children(c Cell) (quarters [4]Cell) {
	h := (c.Height - 1) & 31
	for q, step := range g.Curve[c.Orientation&3] {
		first := c.First + uint64(step.Position)<<(2*h)
		quarters[step.Position&3] = Cell{first, c.I + uint32(q>>1)<<h, c.J + uint32(q&1)<<h, h, step.Orientation}
	}
	return quarters
}
