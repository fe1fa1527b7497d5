package table

import (
	"encoding/binary"
	"math/bits"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// A Value is what a name in [Texts] has: the integer N if IsInt, or else Text.
type Value struct {
	Text  string
	N     int64
	IsInt bool
}

// maxIntSize is the greatest code of an integer.
const maxIntSize = 8

// code returns the length of v's bytes, and the number that precedes them.
func (v *Value) code() (length int, code uint64) {
	if v.IsInt {
		length = bits.Len64(uint64(v.N^v.N>>63))/8 + 1
		return length, uint64(length)
	}
	return len(v.Text), uint64(len(v.Text)) + maxIntSize + 1
}

func (v *Value) size() int {
	length, code := v.code()
	return uvarintSize(code) + length
}

func uvarintSize(x uint64) int { return (bits.Len64(x|1) + 6) / 7 }

func (v *Value) write(room []byte) {
	length, code := v.code()
	if room = room[binary.PutUvarint(room, code):]; !v.IsInt {
		copy(room, v.Text)
		return
	}
	for i, n := length-1, v.N; i >= 0; i, n = i-1, n>>8 {
		room[i] = byte(n)
	}
}

// A record is an entry of [Texts], and the bytes after it:
//
//	1 byte   the flags, and the name's length plus 1, up to longName
//	notes    the owner's
//	varint   the name's length, if it is long
//	name     never written again
//	varint   the value's code, if the table has values
//	value
//	4 bytes  the ticket of its deadline, with hasTicket
type record []byte

const (
	isFreed   = arena.Filler
	hasTicket = 1 << 6
	longName  = hasTicket - 1
	ticketLen = 4
)

// A Shape says what a [Texts] keeps with each name.
type Shape struct {
	Values bool
	Notes  uint8 // bytes that only the owner reads and writes
}

func (s Shape) nameSize(name string) int {
	if len(name)+1 < longName {
		return 1 + int(s.Notes) + len(name)
	}
	return 1 + int(s.Notes) + uvarintSize(uint64(len(name))) + len(name)
}

// writeName starts a record with no ticket, and returns the rest of it.
func (s Shape) writeName(r record, name string) record {
	head := byte(min(len(name)+1, longName))
	if r[0], r = head, r[1+int(s.Notes):]; head == longName {
		r = r[binary.PutUvarint(r, uint64(len(name))):]
	}
	return r[copy(r, name):]
}

func (s Shape) nameBounds(r record) (from, to int) {
	from = 1 + int(s.Notes)
	if n := int(r[0] & longName); n < longName {
		return from, from + n - 1
	}
	return r.longNameBounds(from)
}

func (r record) longNameBounds(at int) (from, to int) {
	length, n := binary.Uvarint(r[at:])
	return at + n, at + n + int(length)
}

func (s Shape) name(r record) string {
	from, to := s.nameBounds(r)
	return arena.Text(r[from:to])
}

// shortName is name, unless that is long. It is small enough to inline.
func (s Shape) shortName(r record) (name string, ok bool) {
	n := int(r[0] & longName)
	return arena.Text(r[1+int(s.Notes):][:n-1]), n < longName
}

// valueBounds reads the code at an offset.
func (r record) valueBounds(at int) (from, to int, isInt bool) {
	code, n := uint64(r[at]), 1
	if code >= 0x80 {
		code, n = binary.Uvarint(r[at:])
	}
	if code <= maxIntSize {
		return at + n, at + n + int(code), true
	}
	return at + n, at + n + int(code-maxIntSize-1), false
}

func (r record) valueAt(at int) Value {
	from, to, isInt := r.valueBounds(at)
	if !isInt {
		return Value{Text: arena.Text(r[from:to])}
	}
	n := int64(int8(r[from]))
	for _, b := range r[from+1 : to] {
		n = n<<8 | int64(b)
	}
	return Value{N: n, IsInt: true}
}

// ticketAt returns where r has its ticket, or would have.
func (s Shape) ticketAt(r record) int {
	_, end := s.nameBounds(r)
	if s.Values {
		_, end, _ = r.valueBounds(end)
	}
	return end
}

func (r record) ticketLen() int { return int(r[0]&hasTicket) / hasTicket * ticketLen }

func (s Shape) size(r record) int { return s.ticketAt(r) + r.ticketLen() }
