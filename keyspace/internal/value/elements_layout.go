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
	elementsSize = 32
	tableSize    = 208
)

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
		return e.large.Values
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
	var c packed.Cursor
	c.Seek(e.page, i, 0)
	return c.String()
}

func (e *elements) deadlineAt(i int) int64 {
	if e.large != nil {
		return e.large.Deadline(i)
	}
	return e.page.Deadline(i)
}

// earliest returns the position of the first deadline, of which there must be one.
func (e *elements) earliest() int {
	if e.large != nil {
		return e.large.Earliest()
	}
	return e.page.Earliest()
}

// intAt returns the text of a hash's field if that is an integer.
func (e *elements) intAt(i int) (n int64, ok bool) {
	if e.large != nil {
		_, c := e.large.Peek(i)
		return c.N, c.IsInt
	}
	var c packed.Cursor
	c.Seek(e.page, i, 1)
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
		if n, ok := number.ParseInt(name); ok && !paired {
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

// setContent replaces the text of a hash's field, and returns its position.
func (e *elements) setContent(i int, name string, c content) int {
	if n := len(c.Text); e.large == nil && (e.hasRoom(n, n) || e.hasRoom(n, n-e.page.TextSize(i, i+1))) {
		e.page.Set(i, 1, itemOf(c))
		return i
	}
	if e.large == nil {
		e.unpack(true)
		i = e.find(name)
	}
	if i = e.large.SetValue(i, c); isSmall(e.large) {
		e.repack()
		return e.find(name)
	}
	return i
}

// setDeadlineAt changes the deadline at position i. The element may move.
func (e *elements) setDeadlineAt(i int, deadline int64) {
	if deadline != Never && e.page.IsInts() { // which have no room for one
		if name := e.nameAt(i); e.Len() > maxPackedMembers {
			e.unpack(false)
			i = e.find(name)
		}
		e.spellInts()
	}
	if e.large != nil {
		e.large.SetDeadline(i, deadline)
	} else {
		e.page.SetDeadline(i, deadline)
	}
}

// tidy ends a primitive that may have wasted room in a table.
func (e *elements) tidy() {
	if e.large != nil {
		e.large.Tidy()
	}
}

func (e *elements) removeAt(i int) {
	switch last := e.Len() - 1; {
	case e.large != nil:
		e.large.Remove(i)
		if e.large.Tidy(); last <= maxPacked/2 && (isSmall(e.large) || last%packingStep == 0 && e.wouldPack()) {
			e.repack()
		}
	case e.page.IsInts():
		e.ints().Delete(i)
	default:
		e.page.Delete(i, i+1)
	}
}

func isSmall(t *table.Texts) bool {
	return t.Len() <= maxRows(t.Values)/2 && t.MemoryUsage() <= smallTable
}

// wouldPack reports whether a table's elements would fit a packed layout with room to spare.
func (e *elements) wouldPack() bool {
	first, _ := e.Deadlines()
	short, ints := e.Len() <= maxRows(e.paired())/2, !e.paired() && first == Never
	e.Each(NamesAndTexts|briefly, func(_ int, name, text string) {
		short, ints = short && max(len(name), len(text)) <= maxShort, ints && contentOf(name).IsInt
	})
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
	e.page = e.page.Tight()
}

// unpack moves the elements to a table.
func (e *elements) unpack(paired bool) {
	large := &table.Texts{Shape: table.Shape{Values: paired}}
	large.Reserve(e.Len()+1, len(e.page))
	e.copyTo(&elements{large: large}, paired)
	*e = elements{large: large}
}

// repack moves the elements to the tightest layout that they fit.
func (e *elements) repack() {
	var fresh elements
	if e.Len() <= maxPacked {
		if e.copyTo(&fresh, e.paired()); fresh.large == nil {
			*e = fresh
		}
	}
}

func (e *elements) copyTo(other *elements, paired bool) {
	e.Each(NamesAndTexts|briefly, func(i int, name, text string) {
		at, _ := other.insert(name, contentOf(text), paired)
		other.setDeadlineAt(at, e.deadlineAt(i))
	})
}
