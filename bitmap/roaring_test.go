package bitmap_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/cinnabar/cinnabar/bitmap"
)

// runChunk returns the portable form of chunk 0 as runs, each a first and a last value.
func runChunk(runs ...[2]uint16) []byte {
	count, data := -1, []uint16{uint16(len(runs))}
	for _, r := range runs {
		count, data = count+int(r[1]-r[0])+1, append(data, r[0], r[1]-r[0])
	}
	header := []byte{0x3b, 0x30, 0, 0, 1, 0, 0, byte(count), byte(count >> 8)}
	return must(binary.Append(header, binary.LittleEndian, data))
}

func TestRunsThatTouch(t *testing.T) {
	var singles [][2]uint16
	for v := range uint16(30_000) {
		singles = append(singles, [2]uint16{v + v/10_000, v + v/10_000})
	}
	for _, runs := range [][][2]uint16{{{0, 9}, {10, 19}}, {{0, 99}, {100, 65535}}, {{3, 3}, {4, 4}, {5, 9}, {11, 40}, {41, 50}}, singles} {
		var want model
		for _, r := range runs {
			for at := int64(r[0]); at <= int64(r[1]); at++ {
				want.set(at, true)
			}
		}
		b := must(bitmap.FromRoaring(runChunk(runs...)))
		requireEqual(t, b, want)
		requireEqual(t, bitmap.Not(bitmap.Not(b)), want)
	}
	if _, err := bitmap.FromRoaring(runChunk([2]uint16{0, 9}, [2]uint16{9, 19})); !errors.Is(err, bitmap.ErrCorrupt) {
		t.Errorf("runs that overlap give %v", err)
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	narrow := must(roaring.BitmapOf(1, 2).ToBytes())
	for _, c := range []struct {
		name string
		data []byte
	}{
		{"64-bit", must(roaring64.BitmapOf().ToBytes())},
		{"64-bit", must(roaring64.BitmapOf(1).ToBytes())},
		{"64-bit", must(roaring64.BitmapOf(1<<40, 1<<50).ToBytes())},
		{"Roaring64NavigableMap", append([]byte{0, 0, 0, 0, 1, 0, 0, 0, 7}, narrow...)},
		{"frozen", must(roaring.BitmapOf(1, 1<<20).Freeze())},
	} {
		_, err := bitmap.FromRoaring(c.data)
		if !errors.Is(err, errors.ErrUnsupported) || errors.Is(err, bitmap.ErrCorrupt) || !strings.Contains(err.Error(), c.name) {
			t.Errorf("%x gives %v, want an error that says %q", c.data, err, c.name)
		}
	}
}

func TestRoaringReadsWhatIsWritten(t *testing.T) {
	b := random(3000, 1<<32)
	for _, at := range []int64{0, 5 * chunkBytes, 1 << 28} {
		must(b.WriteAt([]byte(strings.Repeat("dense", 4000)), at))
	}
	data, theirs := encoded(t, b), roaring.New()
	if err := theirs.UnmarshalBinary(data); err != nil || !slices.Equal(theirs.ToArray(), slices.Collect(b.All())) {
		t.Fatalf("roaring reads other bits, or fails with %v", err)
	}
	back := must(bitmap.FromRoaring(data))
	clear(data)
	if err := back.Check(); err != nil || bitmap.XorCount(b, back) != 0 {
		t.Errorf("a round trip changes bits, or fails with %v", err)
	}
}
