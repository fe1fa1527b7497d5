package bitmap_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
)

// The byte model is too short to reach a second part of the sparse form.
func TestScatteredBitsMatchASortedSlice(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	near := func() uint32 { return r.Uint32N(32)<<27 + r.Uint32N(5)<<(16*r.IntN(2)) - 2 }
	b, set := of(math.MaxUint32), map[uint32]bool{math.MaxUint32: true}
	for step := range 4000 {
		at, on := near(), r.IntN(10) < []int{8, 0}[step/1000%2]
		if b.SetBit(at, on) != set[at] {
			t.Fatalf("SetBit(%d) returns the wrong bit", at)
		}
		if set[at] = true; !on {
			delete(set, at)
		}
		if step%10 != 0 {
			continue
		}
		want, from, to := slices.Sorted(maps.Keys(set)), near(), near()
		i, found := slices.BinarySearch(want, from)
		j, _ := slices.BinarySearch(want, to)
		next, hasNext := b.NextSet(from)
		prev, hasPrev := b.PrevSet(from)
		switch err := b.Check(); {
		case err != nil || !slices.Equal(slices.Collect(b.All()), want):
			t.Fatalf("the bits differ; error %v", err)
		case hasNext != (i < len(want)) || hasNext && next != want[i]:
			t.Fatalf("NextSet(%d) = %d, %t", from, next, hasNext)
		case !found && (hasPrev != (i > 0) || hasPrev && prev != want[i-1]):
			t.Fatalf("PrevSet(%d) = %d, %t", from, prev, hasPrev)
		case from < to && b.CountRange(int64(from), int64(to)-1) != int64(j-i):
			t.Fatalf("%d to %d does not have %d bits", from, to, j-i)
		}
		cut := b.Clone()
		i, _ = slices.BinarySearch(want, from&^7)
		if err := cut.Resize(int(from / 8)); err != nil || cut.Check() != nil || !slices.Equal(slices.Collect(cut.All()), want[:i]) {
			t.Fatalf("cutting at %d goes wrong", from)
		}
	}
}

func TestManyScatteredOperands(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{2, 3, 40, 10_000} {
		bs, holders := make([]*bitmap.Bitmap, n), map[uint32]int{}
		for i := range bs {
			switch {
			case i%7 == 2:
				bs[i] = of(r.Uint32N(50), 77) // a block
			case i%50 != 9:
				bs[i] = of(77, r.Uint32N(20)<<27, r.Uint32N(uint32(n))*104_729*3)
			default:
				continue
			}
			for at := range bs[i].All() {
				holders[at]++
			}
		}
		for _, op := range allOps {
			if op == bitmap.OpNot {
				continue
			}
			want := slices.DeleteFunc(slices.Sorted(maps.Keys(holders)), func(at uint32) bool {
				if bs[0].GetBit(at) {
					return !keeps(op, n, true, holders[at]-1)
				}
				return !keeps(op, n, false, holders[at])
			})
			got := must(bitmap.Combine(op, bs...))
			if err := got.Check(); err != nil || !slices.Equal(slices.Collect(got.All()), want) || must(bitmap.CombineCount(op, bs...)) != int64(len(want)) {
				t.Errorf("%v of %d has %d bits, want %d; error %v", op, n, got.Count(), len(want), err)
			}
		}
	}
}

func BenchmarkSetBitInEveryChunk(b *testing.B) {
	for name, flip := range map[string]uint32{"ascending": 0, "descending": math.MaxUint32} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				var bits bitmap.Bitmap
				for key := range uint32(1 << 16) {
					bits.SetBit(key<<16^flip, true)
				}
			}
		})
	}
}

func BenchmarkManyScatteredOperands(b *testing.B) {
	r := rand.New(rand.NewPCG(7, 8))
	bs := []*bitmap.Bitmap{of(1)}
	for range 10_000 {
		bs = append(bs, of(r.Uint32(), r.Uint32(), r.Uint32()))
	}
	for _, op := range []bitmap.Op{bitmap.OpOr, bitmap.OpXor, bitmap.OpOne} {
		b.Run(op.String(), func(b *testing.B) {
			for b.Loop() {
				must(bitmap.Combine(op, bs...))
			}
		})
	}
}
