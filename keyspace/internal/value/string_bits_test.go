package value

import (
	"math/rand/v2"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
)

func randomBits(r *rand.Rand) String {
	text := make([]byte, r.IntN(40))
	for i := range text {
		text[i] = []byte{0, 0xff, byte(r.Uint32())}[r.IntN(2+r.IntN(2))]
	}
	return String{text: string(text)}
}

func TestPlainTextIsReadBitByBit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		s, on := randomBits(r), r.IntN(2) == 0
		from, to := r.Int64N(8*int64(s.Len())+1), r.Int64N(8*int64(s.Len())+1)
		count, first := int64(0), int64(-1)
		for at := to - 1; at >= from; at-- {
			set := s.text[at/8]<<(at%8) >= 0x80
			if count += bit(set); set == on {
				first = at
			}
		}
		if at, ok := s.FindBit(on, from, to); s.CountBits(from, to) != count || ok != (first >= 0) || ok && at != first {
			t.Fatalf("%x from %d to %d has %d set bits and %t at %d; want %d and %d", s.text, from, to, s.CountBits(from, to), on, at, count, first)
		}
	}
}

func TestShortStringsCombineAsBitmapsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		op, operands := bitmap.Op(r.IntN(int(bitmap.OpOne)+1)), make([]String, 1+r.IntN(4))
		bitmaps := make([]*bitmap.Bitmap, len(operands))
		for i := range operands {
			operands[i] = randomBits(r)
			bitmaps[i] = operands[i].Bitmap()
		}
		if want, err := bitmap.Combine(op, bitmaps...); err == nil {
			if got, _ := CombineShort(op, operands); string(got.short) != string(want.Bytes()) {
				t.Fatalf("%v of %d operands is %x, want %x", op, len(operands), got.short, want.Bytes())
			}
		}
	}
}
