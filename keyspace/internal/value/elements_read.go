package value

import (
	"math/rand/v2"
	"slices"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/sample"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Parts says what a reader needs of each element. It may be given "" for the rest.
type Parts uint8

// The parts.
const (
	Names Parts = 1 << iota
	Texts
	briefly // it keeps no text past the next write

	NamesAndTexts = Names | Texts
)

// A Visitor is given an element and its position.
type Visitor = func(i int, name, text string)

// at returns the element at position i. What must be copied goes in block.
func (e *elements) at(i int, parts Parts, block *packed.Block) (name, text string) {
	switch e.layout() {
	case intsLayout:
		return block.Int(e.ints().At(i)), ""
	case pageLayout:
		var c packed.Cursor
		c.Seek(e.page, i, 0)
		return readRow(&c, e.paired(), parts, block)
	}
	if parts&Texts == 0 {
		return e.large.Name(i), ""
	}
	name, c := e.large.Peek(i)
	if c.IsInt {
		return name, block.Int(c.N)
	} else if parts&briefly == 0 {
		e.large.Lend(i)
	}
	return name, c.Text
}

// readRow returns the element at c, and moves on to the next.
func readRow(c *packed.Cursor, paired bool, parts Parts, block *packed.Block) (name, text string) {
	if parts&Names != 0 {
		name = c.Read(block)
	} else {
		c.Next()
	}
	if paired && parts&Texts != 0 {
		text = c.Read(block)
	} else if paired {
		c.Next()
	}
	return name, text
}

// textSize is a bound on the bytes of some parts of a page's rows.
func (e *elements) textSize(from, to int, parts Parts) int {
	if parts &= NamesAndTexts; e.paired() && parts != NamesAndTexts {
		return e.page.ColumnSize(from, to, int(parts/Texts))
	}
	return e.page.TextSize(from, to)
}

// prepare makes block likely to have room for what is copied of n elements.
func (e *elements) prepare(block *packed.Block, n int, parts Parts) {
	const usualNumber = 8
	switch n = min(n, maxPacked); {
	case e.layout() == pageLayout:
		block.Expect(n * e.textSize(0, 1, parts))
	case e.layout() == intsLayout && e.Len() > 0:
		block.Grow(n * e.ints().TextSize())
	default:
		block.Expect(n * usualNumber)
	}
}

// Each visits every element.
func (e *elements) Each(parts Parts, visit Visitor) {
	var block packed.Block
	n := e.Len()
	switch e.layout() {
	case intsLayout:
		e.prepare(&block, n, parts)
		for i, member := range e.ints().All {
			visit(i, block.Int(member), "")
		}
	case pageLayout:
		block.Grow(e.textSize(0, n, parts))
		var c packed.Cursor
		c.Seek(e.page, 0, 0)
		paired := e.paired()
		for i := range n {
			name, text := readRow(&c, paired, parts, &block)
			visit(i, name, text)
		}
	case tableLayout:
		e.prepare(&block, n, parts)
		var buffer [table.BatchLen]uint32
		for cursor := 1; cursor != 0; {
			var ids []uint32
			ids, cursor = e.large.Read(cursor, buffer[:])
			e.visitAll(ids, parts, &block, visit)
		}
	}
}

func (e *elements) visitAll(positions []uint32, parts Parts, block *packed.Block, visit Visitor) {
	for _, i := range positions {
		name, text := e.at(int(i), parts, block)
		visit(int(i), name, text)
	}
}

// visitScattered visits the elements at some positions, with overlapping cache misses.
func (e *elements) visitScattered(positions []uint32, parts Parts, visit Visitor) {
	var block packed.Block
	e.prepare(&block, len(positions), parts)
	for batch := range slices.Chunk(positions, 2*table.BatchLen) {
		if e.large != nil {
			e.large.Expect(batch)
		}
		e.visitAll(batch, parts, &block, visit)
	}
}

// Scan is [table.Table.Scan], and first tells expect how many it will visit. Packed
// elements all come at once, and end the scan.
func (e *elements) Scan(cursor uint64, count int, parts Parts, expect func(n int), visit Visitor) (next uint64) {
	if e.large == nil {
		expect(e.Len())
		e.Each(parts, visit)
		return 0
	}
	var buffer [2 * table.BatchLen]uint32
	ids, next := e.large.Scan(buffer[:0], cursor, count)
	expect(len(ids))
	e.visitScattered(ids, parts, visit)
	return next
}

// random returns the position of any element, of which there must be one.
func (e *elements) random() int {
	if e.large != nil {
		return e.large.Random()
	}
	return rand.IntN(e.Len())
}

// Sample visits up to count different elements at random, or -count with repeats.
func (e *elements) Sample(count int, parts Parts, visit Visitor) {
	var buffer [16]uint32
	drawn := buffer[:0]
	switch {
	case count < 0 && e.Len() > 0:
		for drawn = slices.Grow(drawn, -count); len(drawn) < -count; {
			drawn = append(drawn, uint32(e.random()))
		}
	case e.large != nil:
		drawn = e.large.Sample(drawn, count)
	default:
		sample.Distinct(e.Len(), count, func(i int) bool {
			drawn = append(drawn, uint32(i))
			return true
		})
	}
	e.visitScattered(drawn, parts, visit)
}

// findBatch sets positions[i] to find(names[i]), with overlapping cache misses.
func (e *elements) findBatch(names []string, positions []int) {
	if e.large != nil {
		e.large.FindEach(names, positions)
		return
	}
	for i, name := range names {
		positions[i] = e.find(name)
	}
}

// FindEach visits the positions of those of names that exist, by their index.
func (e *elements) FindEach(names []string, visit func(index, i int)) {
	var positions [16]int
	for index := range names {
		if index%len(positions) == 0 {
			e.findBatch(names[index:min(index+len(positions), len(names))], positions[:])
		}
		if i := positions[index%len(positions)]; i >= 0 {
			visit(index, i)
		}
	}
}
