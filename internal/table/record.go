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
}

func (v Value) size() int {
	if v.IsInt {
		return bits.Len64(uint64(v.N^v.N>>63))/8 + 1
	}
	return len(v.Text)
}

// A record is a name, and then a value unless that is zero. Each is a part: a
// varint of its length and one flag, and then its bytes. The name's flag says that
// a value follows, and the value's that it is an integer. Only an integer's bytes
// are ever written again.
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
func (r record) valuePart() (data []byte, isInt bool, end int) {
	_, hasValue, start := r.part()
	if hasValue {
		data, isInt, end = r[start:].part()
	}
	return data, isInt, start + end
}

func (r record) size() int {
	_, _, end := r.valuePart()
	return end
}

func (r record) value() Value {
	data, isInt, _ := r.valuePart()
	if !isInt {
		return Value{Text: arena.Text(data)}
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return Value{N: n, IsInt: true}
}

func putInt(data []byte, n int64) {
	for i := len(data) - 1; i >= 0; i, n = i-1, n>>8 {
		data[i] = byte(n)
	}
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
	if r = r.startPart(size, v.IsInt); v.IsInt {
		putInt(r, v.N)
	} else {
		copy(r, v.Text)
	}
}
