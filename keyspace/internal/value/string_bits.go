package value

import (
	"encoding/binary"
	"math/bits"

	"github.com/cinnabar/cinnabar/bitmap"
)

// IsBitmap reports whether Bitmap costs nothing.
func (s String) IsBitmap() bool { return s.bits != nil }

// Bitmap returns s as a bitmap, which is a new one unless s IsBitmap.
func (s String) Bitmap() *bitmap.Bitmap {
	if s.bits != nil {
		return s.bits
	}
	b, _ := bitmap.FromBytes(s.text) // no stored string is too large
	return b
}

// GetBit is [bitmap.Bitmap.GetBit].
func (s String) GetBit(offset uint32) bool {
	if s.bits != nil {
		return s.bits.GetBit(offset)
	}
	return int(offset/8) < len(s.text) && s.text[offset/8]&(0x80>>(offset%8)) != 0
}

// wordAt returns the eight bytes of text from an offset on, the first bit highest, padded with zeros.
func wordAt(text string, at int) uint64 {
	if at+8 <= len(text) {
		return binary.BigEndian.Uint64([]byte(text[at : at+8]))
	}
	return lastWord(text[min(at, len(text)):])
}

func lastWord(rest string) (word uint64) {
	for i := range len(rest) {
		word |= uint64(rest[i]) << ((56 - 8*i) & 63)
	}
	return word
}

// CountBits counts the set bits from offset from up to offset to.
func (s String) CountBits(from, to int64) int64 {
	if from >= to {
		return 0
	} else if s.bits != nil {
		return s.bits.CountRange(from, to-1)
	}
	text := s.text[from/8 : (to+7)/8]
	n := int64(-bits.OnesCount8(text[0]&^(0xff>>(from%8))) - bits.OnesCount8(text[len(text)-1]&^(0xff<<(-to&7))))
	for ; len(text) >= 8; text = text[8:] {
		n += int64(bits.OnesCount64(binary.LittleEndian.Uint64([]byte(text[:8]))))
	}
	return n + int64(bits.OnesCount64(lastWord(text)))
}

// FindBit returns the first offset from from up to to whose bit is on.
func (s String) FindBit(on bool, from, to int64) (int64, bool) {
	if s.bits != nil && from < to {
		return s.bits.Pos(on, from, to-1)
	}
	flip := uint64(bit(on) - 1)
	for at, wanted := from&^7, ^uint64(0)>>(from&7); at < to; at, wanted = at+64, ^uint64(0) {
		if word := (wordAt(s.text, int(at/8)) ^ flip) & wanted; word != 0 {
			at += int64(bits.LeadingZeros64(word))
			return at, at < to
		}
	}
	return 0, false
}

// CombineShort is [bitmap.Combine] for strings so short that making bitmaps of them would
// take longer. It reports false, and does nothing, if one is not.
func CombineShort(op bitmap.Op, operands []String) (result *Bits, ok bool) {
	length := 0
	for _, s := range operands {
		if length = max(length, len(s.text)); s.bits != nil || length > InlineMax {
			return nil, false
		}
	}
	combined := make([]byte, (length+7)&^7)
	for at := 0; at < length; at += 8 {
		first := wordAt(operands[0].text, at)
		all, odd, others, twice := first, first, uint64(0), uint64(0)
		for _, s := range operands[1:] {
			word := wordAt(s.text, at)
			all, odd, others, twice = all&word, odd^word, others|word, twice|(first|others)&word
		}
		binary.BigEndian.PutUint64(combined[at:], pick(op, first, all, odd, others, twice))
	}
	return &Bits{short: combined[:length]}, true
}

// pick makes op's word from the first operand's, and the bits that are set in all of
// them, in an odd number, in any but the first, and in more than one.
func pick(op bitmap.Op, first, all, odd, others, twice uint64) uint64 {
	switch op {
	case bitmap.OpAnd:
		return all
	case bitmap.OpOr:
		return first | others
	case bitmap.OpXor:
		return odd
	case bitmap.OpNot:
		return ^first
	case bitmap.OpDiff:
		return first &^ others
	case bitmap.OpDiff1:
		return others &^ first
	case bitmap.OpAndOr:
		return first & others
	}
	return (first | others) &^ twice
}
