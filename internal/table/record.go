package table

import (
	"encoding/binary"
	"math/bits"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// A Value is what a name in [Texts] has: the integer N if IsInt, or else Text.
// The zero Value takes no room.
type Value struct {
	Text  string
	N     int64
	IsInt bool
	// Borrowed says that Text is in a cell, which the next write may change.
	Borrowed bool
}

// A cell is a value that is overwritten in place. One of up to maxIntSize bytes is
// an integer. A longer one is a byte with the length of a text, and then that text.
// Only a text that replaces another gets a cell, so that what is written once can be
// read without a copy, and what is written often leaves no waste.
const (
	maxIntSize  = 8
	maxCellText = 255
)

func (v Value) size() int {
	switch {
	case v.IsInt:
		return bits.Len64(uint64(v.N^v.N>>63))/8 + 1
	case v.Borrowed:
		return 1 + max(len(v.Text), maxIntSize)
	}
	return len(v.Text)
}

// fits reports whether v can take over a cell, and leave little of it unused.
func (v Value) fits(cell []byte) bool {
	if len(cell) <= maxIntSize {
		return v.IsInt && v.size() <= len(cell)
	}
	return v.Borrowed && v.size() <= len(cell) && v.size() >= len(cell)-len(cell)/4
}

func (v Value) fill(cell []byte) {
	if !v.IsInt {
		cell[0] = byte(copy(cell[1:], v.Text))
		return
	}
	for i, n := len(cell)-1, v.N; i >= 0; i, n = i-1, n>>8 {
		cell[i] = byte(n)
	}
}

// A record is a name, and then a value unless that is zero. Each is a part: a
// varint of its length and one flag, and then its bytes. The name's flag says that
// a value follows, and the value's that it is a cell. Nothing else is ever written again.
type record []byte

// part returns the part at the start of r, and where it ends.
func (r record) part() (data []byte, flag bool, end int) {
	head, n := uint64(r[0]), 1
	if head >= 0x80 {
		head, n = binary.Uvarint(r)
	}
	end = n + int(head>>1)
	return r[n:end], head&1 != 0, end
}

func partSize(length int) int { return (bits.Len(uint(length)<<1|1)+6)/7 + length }

// startPart writes a part's varint, and returns the rest of r.
func (r record) startPart(length int, flag bool) record {
	head := uint64(length) << 1
	if flag {
		head++
	}
	return r[binary.PutUvarint(r, head):]
}

func (r record) name() string {
	if head := int(r[0]); head < 0x80 {
		return arena.Text(r[1 : 1+head>>1])
	}
	name, _, _ := r.part()
	return arena.Text(name)
}

// valuePart returns the value's bytes, and where the record ends.
func (r record) valuePart() (data []byte, isCell bool, end int) {
	_, hasValue, start := r.part()
	if hasValue {
		data, isCell, end = r[start:].part()
	}
	return data, isCell, start + end
}

func (r record) size() int {
	_, _, end := r.valuePart()
	return end
}

func (r record) value() Value {
	data, isCell, _ := r.valuePart()
	if !isCell {
		return Value{Text: arena.Text(data)}
	} else if len(data) > maxIntSize {
		return Value{Text: arena.Text(data[1:][:data[0]]), Borrowed: true}
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return Value{N: n, IsInt: true}
}

func recordSize(name string, v Value) int {
	if size := v.size(); size > 0 {
		return partSize(len(name)) + partSize(size)
	}
	return partSize(len(name))
}

// write fills r, which has the recordSize of name and v.
func (r record) write(name string, v Value) {
	size := v.size()
	r = r.startPart(len(name), size > 0)
	if r = r[copy(r, name):]; size == 0 {
		return
	}
	isCell := v.IsInt || v.Borrowed
	if r = r.startPart(size, isCell); isCell {
		v.fill(r)
	} else {
		copy(r, v.Text)
	}
}
