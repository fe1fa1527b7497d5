package value

import (
	"bytes"
	"slices"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/arena"
)

// Bits is a string that is edited in place, by bits or by bytes. It is its bytes
// while they fit its key's record, and then a bitmap.
type Bits struct {
	untimed
	short []byte
	long  *bitmap.Bitmap
}

// BitsOf returns a Bits that takes over b.
func BitsOf(b *bitmap.Bitmap) *Bits {
	if b.ByteLen() <= InlineMax {
		return &Bits{short: b.Bytes()}
	}
	return &Bits{long: b}
}

// CopyOf returns a Bits that shares nothing with b.
func CopyOf(b *bitmap.Bitmap) *Bits {
	if b.ByteLen() > InlineMax {
		b = b.Clone()
	}
	return BitsOf(b)
}

// String returns a reader of b, which holds until the next change.
func (b *Bits) String() String {
	return String{text: arena.Text(b.short), bits: b.long, volatile: true}
}

// Form implements [Value].
func (*Bits) Form() Form { return BitsForm }

// Empty implements [Value]: an empty string keeps its key.
func (*Bits) Empty() bool { return false }

// Size implements [Value].
func (b *Bits) Size() int {
	if b.long != nil {
		return 32 + b.long.MemoryUsage()
	}
	return 32 + cap(b.short)
}

// Clone implements [Value].
func (b *Bits) Clone() Value {
	if b.long != nil {
		return &Bits{long: b.long.Clone()}
	}
	return &Bits{short: slices.Clone(b.short)}
}

// Inline implements [Value].
func (b *Bits) Inline() ([]byte, bool) { return b.short, b.long == nil }

// Load implements [Value], for a string of any length.
func (b *Bits) Load(data []byte) {
	if b.short, b.long = b.short[:0], nil; len(data) <= InlineMax {
		b.short = append(b.short, data...)
	} else {
		b.long, _ = bitmap.FromBytes(data) // no stored string is too large
	}
}

// Freeze implements [Value].
func (*Bits) Freeze() Value { return nil }

// SetBit is [bitmap.Bitmap.SetBit].
func (b *Bits) SetBit(j *Journal, offset uint32, on bool) (was bool) {
	if b.extend(j, int(offset/8)+1); b.long != nil {
		was = b.long.SetBit(offset, on)
	} else if mask := byte(0x80) >> (offset % 8); (b.short[offset/8]&mask != 0) == on {
		was = on
	} else {
		b.short[offset/8], was = b.short[offset/8]^mask, !on
	}
	j.Note(Effect{Verb: SetBit, N: int64(offset), M: bit(on)})
	j.Undo(Effect{Verb: SetBit, N: int64(offset), M: bit(was)})
	return was
}

func bit(on bool) int64 {
	if on {
		return 1
	}
	return 0
}

// WriteAt overwrites bytes, which must end within [bitmap.MaxBytes].
func (b *Bits) WriteAt(j *Journal, text string, offset int) {
	if length := b.String().Len(); j.Undoing() && offset < length {
		j.Undo(Effect{Verb: WriteAt, Text: b.String().Slice(offset, min(offset+len(text), length)), N: int64(offset)})
	}
	if b.extend(j, offset+len(text)); b.long != nil {
		_, _ = b.long.WriteAt(readOnly(text), int64(offset))
	} else {
		copy(b.short[offset:], text)
	}
	j.Note(Effect{Verb: WriteAt, Text: text, N: int64(offset)})
}

// extend comes before a write that ends at byte n.
func (b *Bits) extend(j *Journal, n int) {
	if length := b.String().Len(); n > length {
		if j.Undo(Effect{Verb: Resize, N: int64(length)}); b.long == nil {
			b.resize(n)
		}
	}
}

func (b *Bits) resize(n int) {
	if b.long == nil && n <= InlineMax {
		b.short = append(b.short[:min(n, len(b.short))], make([]byte, max(n-len(b.short), 0))...)
		return
	}
	if b.long == nil {
		b.long, _ = bitmap.FromBytes(b.short)
		b.short = nil
	}
	_ = b.long.Resize(n) // callers have checked it
}

// window is the bytes that one effect of Encode covers: a chunk of roaring's.
const window = 8 << 10

// Encode implements [Value]. A cursor is an offset in bytes.
func (b *Bits) Encode(cursor uint64, emit func(Effect)) (next uint64) {
	s := b.String()
	if b.long == nil {
		emit(Effect{Verb: WriteAt, Text: s.text})
		return 0
	}
	first, ok := s.FindBit(true, min(int64(cursor), int64(s.Len()))*8, int64(s.Len())*8)
	if !ok {
		emit(Effect{Verb: Resize, N: int64(s.Len())})
		return 0
	}
	from := int(first/8) / window * window
	part := s.Slice(from, min(from+window, s.Len()))
	effect := Effect{Verb: WriteAt, Text: part, N: int64(from)}
	// Bytes that are mostly the same are shorter as offsets or runs.
	if n := int(s.CountBits(int64(from)*8, int64(from+len(part))*8)); min(n, 8*len(part)-n) < len(part)/4 {
		var portable bytes.Buffer
		piece, _ := bitmap.FromBytes(part)
		_ = piece.WriteRoaring(&portable) // a Buffer does not fail
		effect.Verb, effect.Text = WriteRoaring, portable.String()
	}
	emit(effect)
	return uint64(from + window)
}

// Apply implements [Value].
func (b *Bits) Apply(e Effect) error {
	if e.Verb == WriteRoaring {
		piece, err := bitmap.FromRoaring(readOnly(e.Text))
		if err != nil || piece.ByteLen() > window {
			return ErrBadEffect
		}
		e.Verb, e.Text = WriteAt, arena.Text(piece.Bytes())
	}
	switch {
	case e.N < 0:
		return ErrBadEffect
	case e.Verb == SetBit && e.N < 8*bitmap.MaxBytes:
		b.SetBit(nil, uint32(e.N), e.M != 0)
	case e.Verb == WriteAt && e.N <= int64(bitmap.MaxBytes-len(e.Text)):
		b.WriteAt(nil, e.Text, int(e.N))
	case e.Verb == Resize && e.N <= bitmap.MaxBytes:
		b.resize(int(e.N))
	default:
		return ErrBadEffect
	}
	return nil
}
