package packed

import (
	"encoding/binary"

	"github.com/cinnabar/cinnabar/internal/table"
)

// A keyed page has a column of deadlines while any of its rows has one.
const (
	deadlineLen = 6
	noDeadline  = 1<<(8*deadlineLen) - 1

	// MaxDeadline is the latest that a row can have.
	MaxDeadline = noDeadline - 1
)

// Timed reports whether any row has a deadline.
func (p Page) Timed() bool { return len(p) > 0 && p[len(p)-3]&timedFlag != 0 }

// deadlines returns where that column starts, in a page that is Timed.
func (p Page) deadlines() int { return len(p) - trailerLen - p.stemLen() - p.Len()*deadlineLen }

// deadlineAt may read past the column, since the trailer follows.
func (p Page) deadlineAt(offset int) int64 {
	return int64(binary.LittleEndian.Uint64(p[offset:]) & noDeadline)
}

func widen(deadline int64) int64 {
	if deadline == noDeadline {
		return table.Never
	}
	return deadline
}

// Deadline returns that of a row, which may be [table.Never].
func (p Page) Deadline(row int) int64 {
	if !p.Timed() {
		return table.Never
	}
	return widen(p.deadlineAt(p.deadlines() + row*deadlineLen))
}

// Deadlines returns the earliest deadline, and the one after which no row is left.
func (p Page) Deadlines() (first, last int64) {
	if !p.Timed() {
		return table.Never, table.Never
	}
	first = noDeadline
	for at, end := p.deadlines(), len(p)-trailerLen-p.stemLen(); at < end; at += deadlineLen {
		deadline := p.deadlineAt(at)
		first, last = min(first, deadline), max(last, deadline)
	}
	return widen(first), widen(last)
}

// Earliest returns the row with the first deadline, of which there must be one.
func (p Page) Earliest() (row int) {
	for first, _ := p.Deadlines(); p.Deadline(row) != first; {
		row++
	}
	return row
}

// SetDeadline changes that of a row, to a positive one or to [table.Never].
func (p *Page) SetDeadline(row int, deadline int64) {
	if !p.Timed() {
		if deadline == table.Never {
			return
		}
		p.openDeadlines(len(*p)-trailerLen-p.stemLen(), p.Len())
		(*p)[len(*p)-3] |= timedFlag
	}
	if putLow((*p)[p.deadlines()+row*deadlineLen:][:deadlineLen], uint64(min(deadline, noDeadline))); deadline == table.Never {
		p.dropIdleDeadlines()
	}
}

// openDeadlines inserts some rows' lack of a deadline at an offset.
func (p *Page) openDeadlines(at, rows int) {
	room := Splice(p, at, 0, rows*deadlineLen)
	for i := range room {
		room[i] = 0xff
	}
}

// dropIdleDeadlines removes the column if no row has a deadline.
func (p *Page) dropIdleDeadlines() {
	from, size := p.deadlines(), p.Len()*deadlineLen
	for at := from; at < from+size; at += deadlineLen {
		if p.deadlineAt(at) != noDeadline {
			return
		}
	}
	Splice(p, from, size, 0)
	(*p)[len(*p)-3] &^= timedFlag
	Trim(p)
}
