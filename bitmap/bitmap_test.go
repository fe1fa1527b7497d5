package bitmap_test

import (
	"archive/zip"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
)

func of(offsets ...uint32) *bitmap.Bitmap {
	b := new(bitmap.Bitmap)
	for _, at := range offsets {
		b.SetBit(at, true)
	}
	return b
}

func random(n int, below uint64) *bitmap.Bitmap {
	b, r := of(), rand.New(rand.NewPCG(1, 1))
	for range n {
		b.SetBit(uint32(r.Uint64N(below)), true)
	}
	return b
}

func TestBadInputChangesNothing(t *testing.T) {
	b := of(0)
	second := func(_ any, err error) error { return err }
	for i, c := range [][2]error{
		{b.Resize(-1), bitmap.ErrNegative},
		{b.Resize(math.MaxInt), bitmap.ErrTooLarge},
		{second(b.ReadAt(nil, math.MinInt64)), bitmap.ErrNegative},
		{second(b.WriteAt([]byte{1}, bitmap.MaxBytes)), bitmap.ErrTooLarge},
		{second(bitmap.Combine(99, b)), bitmap.ErrOperands},
		{second(bitmap.CombineCount(bitmap.OpDiff, b)), bitmap.ErrOperands},
		{second(bitmap.FromRoaring(append(encoded(t, b), 0))), bitmap.ErrCorrupt},
		{b.UnmarshalJSON([]byte(`{"byteLen":3}`)), bitmap.ErrCorrupt},
		{b.UnmarshalJSON([]byte(`null`)), nil},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d gives %v, want %v", i, c[0], c[1])
		}
	}
	requireEqual(t, b, model{0x80})
}

func TestLastOffset(t *testing.T) {
	b := bitmap.Not(of(7, math.MaxUint32))
	next, _ := b.NextClear(8)
	prev, _ := b.PrevClear(math.MaxUint32 - 1)
	b.SetBit(math.MaxUint32, true)
	if _, ok := b.NextClear(8); ok || next != math.MaxUint32 || prev != 7 || b.CountRange(1, math.MaxInt64) != 1<<32-2 {
		t.Errorf("clear bits at %d and %d, count %d", prev, next, b.Count())
	}
}

func FuzzFromRoaring(f *testing.F) {
	for _, b := range []*bitmap.Bitmap{of(), of(1, 1<<30), bitmap.Not(of(5, 1<<19)), random(6000, chunkBits)} {
		f.Add(encoded(f, b))
	}
	f.Fuzz(func(t *testing.T, p []byte) {
		b, err := bitmap.FromRoaring(p)
		if errors.Is(err, bitmap.ErrCorrupt) || errors.Is(err, errors.ErrUnsupported) {
			return
		}
		if err := errors.Join(err, b.Check()); err != nil || b.MemoryUsage() > 512+16*len(p) {
			t.Fatalf("%d bytes decode to %d; error %v", len(p), b.MemoryUsage(), err)
		}
		if bitmap.XorCount(b, must(bitmap.FromRoaring(encoded(t, b)))) != 0 {
			t.Fatal("a round trip changes bits")
		}
		if _, err := bitmap.FromRoaring(append(slices.Clip(p), 0)); err == nil {
			t.Fatal("a trailing byte is accepted")
		}
	})
}

func realSet(t *testing.T, name string) (lists [][]uint32) {
	archive, err := zip.OpenReader("../../shared/data/" + name + ".zip")
	if err != nil {
		t.Skip("no real data:", err)
	}
	defer archive.Close()
	for _, file := range archive.File {
		var list []uint32
		for field := range strings.SplitSeq(string(must(fs.ReadFile(archive, file.Name))), ",") {
			list = append(list, uint32(must(strconv.ParseUint(strings.TrimSpace(field), 10, 32))))
		}
		lists = append(lists, list)
	}
	return lists
}

func TestRealSets(t *testing.T) {
	for _, name := range []string{"census1881", "uscensus2000", "wikileaks-noquotes"} {
		lists := realSet(t, name)
		for i := 0; len(lists) >= 3; i++ {
			checkRealOperands(t, lists[:2+i%2])
			lists = lists[2+i%2:]
		}
	}
}

func checkRealOperands(t *testing.T, lists [][]uint32) {
	var bs []*bitmap.Bitmap
	for _, list := range lists {
		bs = append(bs, of(list...))
	}
	all := slices.Concat(lists...)
	slices.Sort(all)
	for _, op := range allOps {
		if op == bitmap.OpNot {
			not, n := bitmap.Not(bs[0]), len(lists[0])
			if not.Count() != int64(lists[0][n-1]/8+1)*8-int64(n) || slices.ContainsFunc(lists[0], not.GetBit) {
				t.Fatal("NOT differs from the model")
			}
			continue
		}
		var want []uint32
		for rest, first := all, lists[0]; len(rest) > 0; {
			at, others := rest[0], 0
			for ; len(rest) > 0 && rest[0] == at; rest = rest[1:] {
				others++
			}
			inFirst := len(first) > 0 && first[0] == at
			if inFirst {
				first, others = first[1:], others-1
			}
			if keeps(op, len(bs), inFirst, others) {
				want = append(want, at)
			}
		}
		got := must(bitmap.Combine(op, bs...))
		if !slices.Equal(slices.Collect(got.All()), want) || must(bitmap.CombineCount(op, bs...)) != int64(len(want)) {
			t.Fatalf("%v differs from the model", op)
		}
		for i := 0; i < len(want); i += 1 + len(want)/200 {
			got.SetBit(want[i], false) // which shows in an operand if they share memory
		}
	}
	for i, b := range bs {
		if !slices.Equal(slices.Collect(b.All()), lists[i]) {
			t.Fatal("an operand has changed")
		}
	}
}

// A block among them would take these off roaring's own operations.
func TestRealSetsStaySparse(t *testing.T) {
	for _, name := range []string{"census1881", "uscensus2000", "wikileaks-noquotes"} {
		for i, list := range realSet(t, name) {
			b := of(list...)
			if dense, sparse := b.Forms(); dense > 0 && b.ByteLen() > 4*int(b.Count())+128 {
				t.Errorf("%s %d, with %d bits in %d bytes, has %d blocks and %d sparse chunks", name, i, b.Count(), b.ByteLen(), dense, sparse)
			}
		}
	}
}
