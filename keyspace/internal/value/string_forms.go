package value

import (
	"strings"

	"github.com/cinnabar/cinnabar/bitmap"
)

// InlineMax is the length of the longest string that is stored with its key.
const InlineMax = 512

// stringForm has what every form of string shares.
type stringForm struct{ Box }

// Kind implements [Value].
func (*stringForm) Kind() Kind { return StringKind }

// Empty implements [Value]: an empty string keeps its key.
func (*stringForm) Empty(int64) bool { return false }

// Text is a long string that has not been edited.
type Text struct {
	stringForm
	text string
}

// TextOf returns a copy of text.
func TextOf(text string) *Text {
	t := New[Text]()
	t.text = strings.Clone(text)
	return t
}

// Size implements [Value].
func (t *Text) Size() int { return 32 + TextSize(len(t.text)) }

// Clone implements [Value]. Nothing changes a Text, so it is its own clone.
func (t *Text) Clone() Value { return t }

// Counter is a string that was last written by an increment.
type Counter struct {
	stringForm
	n int64
}

// CounterOf returns a Counter at n.
func CounterOf(n int64) *Counter {
	c := &Counter{n: n}
	c.Value = c
	return c
}

// Size implements [Value].
func (*Counter) Size() int { return 24 }

// Clone implements [Value].
func (c *Counter) Clone() Value { return CounterOf(c.n) }

// Int returns the count.
func (c *Counter) Int() int64 { return c.n }

// Set changes the count.
func (c *Counter) Set(j *Journal, n int64) {
	j.record(change{target: c, n: c.n})
	c.n = n
}

func (c *Counter) undo(old *change) { c.n = old.n }

// Bits is a string that is edited in place, by bits or by bytes.
type Bits struct {
	stringForm
	weight
	bits *bitmap.Bitmap
}

// BitsOf returns a Bits that takes over b.
func BitsOf(b *bitmap.Bitmap) *Bits {
	v := &Bits{bits: b}
	v.Value = v
	return v
}

func (b *Bits) measure() int { return 32 + b.bits.MemoryUsage() }

// Clone implements [Value].
func (b *Bits) Clone() Value {
	clone := BitsOf(b.bits.Clone())
	clone.weight = b.weight
	return clone
}

// SetBit is [bitmap.Bitmap.SetBit].
func (b *Bits) SetBit(j *Journal, offset uint32, on bool) (was bool) {
	if j != nil {
		b.save(j, int(offset/8), 1)
	}
	return b.bits.SetBit(offset, on)
}

// WriteAt overwrites bytes, which must end within [bitmap.MaxBytes].
func (b *Bits) WriteAt(j *Journal, p []byte, offset int) {
	if j != nil {
		b.save(j, offset, len(p))
	}
	_, _ = b.bits.WriteAt(p, int64(offset))
}

// save records the length, and the n bytes from offset.
func (b *Bits) save(j *Journal, offset, n int) {
	length := b.bits.ByteLen()
	if offset+n > length {
		j.record(change{target: b, step: undoAdd, n: int64(length)})
	}
	if offset < length {
		old := String{bits: b.bits}.Slice(offset, min(offset+n, length))
		j.record(change{target: b, step: undoSet, text: old, n: int64(offset)})
	}
}

func (b *Bits) undo(c *change) {
	if c.step == undoSet {
		b.WriteAt(nil, []byte(c.text), int(c.n))
	} else {
		_ = b.bits.Resize(int(c.n)) // it has had that length
	}
}
