package bitmap_test

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
)

// patchy returns chunks that are mostly dense, and otherwise empty or sparse.
func patchy(r *rand.Rand, chunks int) (m model) {
	for range chunks {
		kind := r.IntN(12)
		for range chunkBytes / 8 {
			var w uint64
			switch {
			case kind > 6:
				w = r.Uint64() | r.Uint64() // so that a union soon has every bit
			case kind > 1:
				w = r.Uint64()
			case kind == 1 && r.IntN(50) == 0:
				w = 1 << r.IntN(64)
			}
			m = binary.BigEndian.AppendUint64(m, w)
		}
	}
	return m[:len(m)-r.IntN(chunkBytes)]
}

// combineBytes is combineModels a byte at a time, and returns the count too.
func combineBytes(op bitmap.Op, ms []model) (result model, count int64) {
	for _, m := range ms {
		result.pad(len(m))
	}
	for i := range result {
		var first, others, odd, twice byte
		all := byte(0xff)
		for j, m := range ms {
			var c byte
			if i < len(m) {
				c = m[i]
			}
			all, odd, twice = all&c, odd^c, twice|(first|others)&c
			if j == 0 {
				first = c
			} else {
				others |= c
			}
		}
		result[i] = [...]byte{
			bitmap.OpAnd: all, bitmap.OpOr: first | others, bitmap.OpXor: odd, bitmap.OpDiff: first &^ others,
			bitmap.OpDiff1: others &^ first, bitmap.OpAndOr: first & others, bitmap.OpOne: (first | others) &^ twice,
		}[op]
		count += int64(bits.OnesCount8(result[i]))
	}
	return result, count
}

// These operands are large enough to be shared among cores, and their results to
// lie in slabs.
func TestLargeOperands(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	r := rand.New(rand.NewPCG(1, 2))
	for _, size := range []struct{ operands, chunks int }{{2, 640}, {27, 72}} {
		bs, ms := make([]*bitmap.Bitmap, size.operands), make([]model, size.operands)
		for i := range bs {
			ms[i] = patchy(r, size.chunks-r.IntN(5))
			bs[i] = must(bitmap.FromBytes(ms[i]))
		}
		for _, op := range slices.DeleteFunc(slices.Clone(allOps), func(op bitmap.Op) bool { return op == bitmap.OpNot }) {
			want, count := combineBytes(op, ms)
			got := must(bitmap.Combine(op, bs...))
			if counted := must(bitmap.CombineCount(op, bs...)); got.Count() != count || counted != count {
				t.Fatalf("%v of %d has %d bits and counts %d, want %d", op, len(bs), got.Count(), counted, count)
			}
			for range 10 {
				at := r.IntN(len(want)/chunkBytes) * chunkBytes
				clear(want[at : at+chunkBytes])
				must(got.WriteAt(want[at:at+chunkBytes], int64(at)))
			}
			want = want[:len(want)-chunkBytes*3/2]
			if err := got.Resize(len(want)); err != nil || got.Check() != nil || !slices.Equal(got.Bytes(), want) {
				t.Fatalf("%v of %d is wrong: %v, %v", op, len(bs), err, got.Check())
			}
		}
	}
}
