package value

import (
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
	NamesAndTexts = Names | Texts
)

// at returns the element at position i. What must be copied goes in block.
func (e *elements) at(i int, parts Parts, block *packed.Block) (name, text string) {
	switch e.layout() {
	case intsLayout:
		return block.Int(e.ints().At(i)), ""
	case pageLayout:
		c := e.page.Seek(i, 0)
		return readRow(&c, e.paired(), parts, block)
	}
	if parts&Texts == 0 {
		return e.large.Name(i), ""
	}
	c := e.large.Value(i)
	if c.IsInt {
		c.Text = block.Int(c.N)
	} else if c.Borrowed {
		c.Text = block.Copy(c.Text)
	}
	return e.large.Name(i), c.Text
}

// readRow returns the element at c, and moves on to the next.
func readRow(c *packed.Cursor, paired bool, parts Parts, block *packed.Block) (name, text string) {
	if parts&Names != 0 {
		name = c.Text(block)
	}
	if c.Next(); paired {
		if parts&Texts != 0 {
			text = c.Text(block)
		}
		c.Next()
	}
	return name, text
}

// blockFor returns a block that is likely to have room for what is copied of n elements.
func (e *elements) blockFor(n int, parts Parts) (block packed.Block) {
	const usualText = 16
	switch {
	case e.layout() == pageLayout:
		block.Grow(min(n, maxPacked) * e.page.TextSize(0, 1))
	case e.layout() == intsLayout && e.Len() > 0:
		block.Grow(min(n, maxPacked) * e.ints().TextSize())
	case parts&Texts != 0:
		block.Expect(min(n, maxPacked) * usualText)
	}
	return block
}

// each visits the elements at the positions from from up to to.
func (e *elements) each(from, to int, parts Parts, visit func(i int, name, text string)) {
	if e.layout() != pageLayout {
		block := e.blockFor(to-from, parts)
		for i := from; i < to; i++ {
			name, text := e.at(i, parts, &block)
			visit(i, name, text)
		}
		return
	}
	var block packed.Block
	block.Grow(e.page.TextSize(from, to))
	c, paired := e.page.Seek(from, 0), e.paired()
	for i := from; i < to; i++ {
		name, text := readRow(&c, paired, parts, &block)
		visit(i, name, text)
	}
}

// Each visits every element, with its position.
func (e *elements) Each(parts Parts, visit func(i int, name, text string)) {
	e.each(0, e.Len(), parts, visit)
}

// Scan is [table.Table.Scan]. Packed elements all come at once, and end the scan.
func (e *elements) Scan(cursor uint64, count int, parts Parts, visit func(i int, name, text string)) (next uint64) {
	if e.large == nil {
		e.Each(parts, visit)
		return 0
	}
	block := e.blockFor(count, parts)
	return e.large.Scan(cursor, count, func(i int) {
		name, text := e.at(i, parts, &block)
		visit(i, name, text)
	})
}

// ScanLen returns room enough for most steps of a scan.
func (e *elements) ScanLen(count int) int {
	if e.large == nil {
		return e.Len()
	}
	return min(count, e.Len()) + 6
}

// Sample visits up to count different elements at random, or -count with repeats.
func (e *elements) Sample(count int, parts Parts, visit func(name, text string)) {
	var buffer [table.BatchLen]uint32
	batch, block := buffer[:0], e.blockFor(max(min(count, e.Len()), -count), parts)
	flush := func() {
		if e.large != nil {
			e.large.Expect(batch)
		}
		for _, i := range batch {
			visit(e.at(int(i), parts, &block))
		}
		batch = batch[:0]
	}
	take := func(i int) bool {
		if batch = append(batch, uint32(i)); len(batch) == len(buffer) {
			flush()
		}
		return true
	}
	sample.Distinct(e.Len(), count)(take)
	sample.WithRepeats(e.Len(), -count)(take)
	flush()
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

// FindEach visits those of names that exist, by their index, with their text if that is among parts.
func (e *elements) FindEach(names []string, parts Parts, visit func(index int, text string)) {
	var positions [table.BatchLen]int
	var block packed.Block
	if parts&Texts != 0 {
		block = e.blockFor(len(names), parts)
	}
	for index := range names {
		if index%len(positions) == 0 {
			e.findBatch(names[index:min(index+len(positions), len(names))], positions[:])
		}
		switch i := positions[index%len(positions)]; {
		case i < 0:
		case parts&Texts == 0:
			visit(index, "")
		default:
			_, text := e.at(i, Texts, &block)
			visit(index, text)
		}
	}
}
