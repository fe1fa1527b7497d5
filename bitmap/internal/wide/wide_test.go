package wide

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachLength calls f with random words, of every length around a few strides.
// A spare word follows them, to show a write past the end.
func eachLength(f func(n int, x, y []uint64)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 7, 8, 9, 15, 16, 17, 31, 1023, 1024} {
		x, y := make([]uint64, n+1), make([]uint64, n+1)
		for i := range x {
			x[i], y[i] = rng.Uint64(), rng.Uint64()
		}
		f(n, x, y)
	}
}

func TestApply(t *testing.T) {
	for op, model := range map[Op]func(a, b uint64) uint64{
		And:    func(a, b uint64) uint64 { return a & b },
		Or:     func(a, b uint64) uint64 { return a | b },
		Xor:    func(a, b uint64) uint64 { return a ^ b },
		AndNot: func(a, b uint64) uint64 { return a &^ b },
	} {
		eachLength(func(n int, x, y []uint64) {
			want := slices.Clone(x)
			for i := range n {
				want[i] = model(x[i], y[i])
			}
			apart := make([]uint64, n)
			op.Apply(apart, x, y)
			op.Apply(x[:n], x, y)
			if !slices.Equal(apart, want[:n]) || !slices.Equal(x, want) {
				t.Errorf("op %d is wrong on %d words", op, n)
			}
		})
	}
}

func TestCount(t *testing.T) {
	eachLength(func(n int, x, _ []uint64) {
		want := 0
		for _, w := range x[:n] {
			want += bits.OnesCount64(w)
		}
		if got, full := Count(x[:n]), Count(slices.Repeat([]uint64{1<<64 - 1}, n)); got != want || full != 64*n {
			t.Errorf("%d words have %d set bits, and %d if full; want %d and %d", n, got, full, want, 64*n)
		}
	})
}

func TestPackAndUnpack(t *testing.T) {
	eachLength(func(n int, x, y []uint64) {
		got, want := make([]byte, 8*n+2), make([]byte, 8*n+2)
		for bit := range 64 * n {
			want[1+bit/8] |= byte(x[bit/64]>>(bit%64)&1) << (7 - bit%8)
		}
		if Unpack(got[1:], x[:n]); !slices.Equal(got, want) {
			t.Errorf("%d words unpack wrongly", n)
		}
		x[n] = y[n]
		if Pack(y[:n], want[1:]); !slices.Equal(y, x) {
			t.Errorf("%d words pack wrongly", n)
		}
	})
}
