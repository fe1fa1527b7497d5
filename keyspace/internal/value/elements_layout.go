package value

import (
	"strconv"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/table"
)

// A layout is how elements are held, from the tightest up.
type layout uint8

const (
	intsLayout layout = iota // a set of integers with no deadlines, or anything empty
	pageLayout
	tableLayout
)

const (
	// Fields and integers are packed while there are at most maxPacked, and other
	// members at most maxPackedMembers, as in Redis. A name or text of more than
	// maxShort bytes limits the page to maxLongPage.
	maxPacked        = 512
	maxPackedMembers = 128
	maxShort         = 64
	maxLongPage      = 4 << 10

	// A table is packed again at half those numbers, which it checks at every
	// packingStep. If an element is long, it must also have shrunk to smallTable bytes.
	packingStep = 64
	smallTable  = 3 << 10

	// The size classes of the structs.
	elementsSize      = 48
	largeElementsSize = 192
)

type largeElements struct {
	table.Texts
	paired bool // whether it is a hash's
}

func (e *elements) layout() layout {
	switch {
	case e.large != nil:
		return tableLayout
	case len(e.page) == 0 || e.page.IsInts():
		return intsLayout
	}
	return pageLayout
}

func (e *elements) ints() *packed.Ints { return (*packed.Ints)(&e.page) }

// paired reports whether elements that are not empty have texts.
func (e *elements) paired() bool {
	if e.large != nil {
		return e.large.paired
	}
	return len(e.page) > 0 && e.page.Width() == 2
}

// Len returns the number of elements.
func (e *elements) Len() int {
	if e.large != nil {
		return e.large.Len()
	}
	return e.page.Len()
}

// Contains reports whether an element exists.
func (e *elements) Contains(name string) bool { return e.find(name) >= 0 }

// find returns name's position, or -1.
func (e *elements) find(name string) int {
	switch e.layout() {
	case tableLayout:
		return e.large.Find(name)
	case pageLayout:
		return e.page.Find(name)
	}
	if n, ok := number.ParseInt(name); ok {
		if i, found := e.ints().Search(n); found {
			return i
		}
	}
	return -1
}

func (e *elements) nameAt(i int) string {
	switch e.layout() {
	case tableLayout:
		return e.large.Name(i)
	case intsLayout:
		return strconv.FormatInt(e.ints().At(i), 10)
	}
	c := e.page.Seek(i, 0)
	return c.String()
}

func (e *elements) textAt(i int) string {
	switch {
	case !e.paired():
		return ""
	case e.large != nil:
		return spell(e.large.Value(i))
	}
	c := e.page.Seek(i, 1)
	return c.String()
}

// intAt returns the text of a hash's field if that is an integer.
func (e *elements) intAt(i int) (n int64, ok bool) {
	if e.large != nil {
		c := e.large.Value(i)
		return c.N, c.IsInt
	}
	c := e.page.Seek(i, 1)
	return c.Int()
}

func itemOf(c content) packed.Item {
	if c.IsInt {
		return packed.Int(c.N)
	}
	return packed.Text(c.Text)
}

// insert adds an element unless it is there, and returns its position.
func (e *elements) insert(name string, c content, paired bool) (i int, added bool) {
	switch e.layout() {
	case tableLayout:
		return e.large.Add(name, c)
	case pageLayout:
		if i = e.page.Find(name); i >= 0 {
			return i, false
		}
	case intsLayout:
		if n, ok := number.ParseInt(name); ok && !paired && !e.timed.any() {
			i, found := e.ints().Search(n)
			if found {
				return i, false
			} else if e.Len() < maxPacked {
				e.ints().Insert(i, n)
				return i, true
			}
		}
	}
	if i = e.Len(); i >= maxRows(paired) || !e.hasRoom(max(len(name), len(c.Text)), len(name)+len(c.Text)) {
		e.unpack(paired)
		return e.large.Add(name, c)
	}
	if paired {
		e.page.InsertKeyed(i, packed.Text(name), itemOf(c))
	} else {
		e.spellInts()
		e.page.InsertKeyed(i, packed.Text(name))
	}
	return i, true
}

func maxRows(paired bool) int {
	if paired {
		return maxPacked
	}
	return maxPackedMembers
}

// hasRoom reports whether the page may grow by some bytes, to take an item of the given length.
func (e *elements) hasRoom(length, growth int) bool {
	return len(e.page)+growth <= maxLongPage || length <= maxShort && !e.page.HasLong()
}

// setContent replaces the text of a hash's field. No position changes.
func (e *elements) setContent(i int, c content) {
	if n := len(c.Text); e.large == nil && (e.hasRoom(n, n) || e.hasRoom(n, n-e.page.TextSize(i, i+1))) {
		e.page.Set(i, 1, itemOf(c))
		return
	}
	if e.large == nil {
		e.unpack(true)
	}
	if e.large.SetValue(i, c); e.large.isSmall() {
		e.repack()
	}
}

// setDeadlineAt changes the deadline at position i. No position changes.
func (e *elements) setDeadlineAt(i int, deadline int64) {
	if deadline != Never && !e.timed.any() && e.large == nil {
		// Integers leave their sorted layout, where an insertion would shift the deadlines.
		if e.Len() > maxRows(e.paired()) {
			e.unpack(false)
		}
		e.spellInts()
		e.page = e.page.Clone() // it may be a roomy scratch one, and is about to be boxed
	}
	e.timed.set(i, deadline)
}

func (e *elements) removeAt(i int) {
	last := e.Len() - 1
	switch e.layout() {
	case intsLayout:
		e.ints().Delete(i)
	case pageLayout:
		if e.timed.any() && i < last { // as in a table, so that only one deadline moves
			e.page.Move(last, i)
			e.page.Delete(i+1, i+2)
		} else {
			e.page.Delete(i, i+1)
		}
	case tableLayout:
		e.large.RemoveAt(i)
	}
	e.timed.fill(i, last)
	if l := e.large; l != nil && last <= maxPacked/2 && (l.isSmall() || last%packingStep == 0 && e.wouldPack()) {
		e.repack()
	}
}

func (l *largeElements) isSmall() bool {
	return l.Len() <= maxRows(l.paired)/2 && l.MemoryUsage() <= smallTable
}

// wouldPack reports whether a table's elements would fit a packed layout with room to spare.
func (e *elements) wouldPack() bool {
	l := e.large
	short, ints := l.Len() <= maxRows(l.paired)/2, !l.paired && !e.timed.any()
	for id := 0; id < l.Len() && (short || ints); id++ {
		name := l.Name(id)
		short = short && max(len(name), len(l.Value(id).Text)) <= maxShort
		ints = ints && contentOf(name).IsInt
	}
	return short || ints
}

// spellInts turns sorted integers into the rows of a page, in the same order.
func (e *elements) spellInts() {
	if !e.page.IsInts() {
		return
	}
	members := (&Set{*e}).Members()
	e.page = e.page[:0]
	e.page.AppendKeys(members)
}

// unpack moves the elements to a table, in the same order.
func (e *elements) unpack(paired bool) {
	large := &largeElements{paired: paired}
	large.Reserve(e.Len() + 1)
	e.each(0, e.Len(), NamesAndTexts, func(_ int, name, text string) { large.Add(name, contentOf(text)) })
	e.page, e.large = nil, large
}

// repack moves the elements to the tightest layout that they fit. Only integers
// with no deadlines change their order.
func (e *elements) repack() {
	if e.Len() > maxPacked {
		return
	}
	fresh, paired := elements{timed: e.timed}, e.paired()
	e.each(0, e.Len(), NamesAndTexts, func(_ int, name, text string) { fresh.insert(name, contentOf(text), paired) })
	if fresh.large == nil {
		*e = fresh
	}
}
