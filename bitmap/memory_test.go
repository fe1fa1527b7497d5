// The race detector changes what is allocated.
//go:build !race

package bitmap_test

import (
	"bytes"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
)

func heap() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

func TestMemory(t *testing.T) {
	for name, c := range map[string]struct {
		copies, limit int
		build         func() *bitmap.Bitmap
	}{
		"calendar":    {5000, 96, func() *bitmap.Bitmap { return of(1, 30) }},
		"scattered":   {20, 64 << 10, func() *bitmap.Bitmap { return random(1000, 1<<32) }},
		"sparse":      {2, 1 << 20, func() *bitmap.Bitmap { return random(150_000, 1<<26) }},
		"one chunk":   {5000, 320, func() *bitmap.Bitmap { return of(1 << 20) }},
		"every chunk": {1, 6 << 20, func() *bitmap.Bitmap { return random(200_000, 1<<32) }},
		"union":       {20, 140 << 10, func() *bitmap.Bitmap { b := random(1000, 1<<32); return bitmap.Or(b, random(1000, 1<<32-99)) }},
		"dense":       {2, 140 << 10, func() *bitmap.Bitmap { return random(200_000, 1<<20) }},
		"thinned result": {2, 140 << 10, func() *bitmap.Bitmap {
			const chunks = 200
			ones := must(bitmap.FromBytes(bytes.Repeat([]byte{0xff}, chunks*chunkBytes)))
			b := bitmap.And(ones, ones)
			for i := range int64(chunks) {
				if i%20 != 0 {
					must(b.WriteAt(make([]byte, chunkBytes), i*chunkBytes))
				}
			}
			return b
		}},
		"cut result": {2, 300 << 10, func() *bitmap.Bitmap {
			ones := must(bitmap.FromBytes(bytes.Repeat([]byte{0xff}, 100*chunkBytes)))
			b := bitmap.And(ones, ones)
			if err := b.Resize(33 * chunkBytes); err != nil {
				t.Fatal(err)
			}
			return b
		}},
		"short result": {2, 300 << 10, func() *bitmap.Bitmap {
			ones := bytes.Repeat([]byte{0xff}, 100*chunkBytes)
			return bitmap.And(must(bitmap.FromBytes(ones)), must(bitmap.FromBytes(ones[:33*chunkBytes])))
		}},
		"complement": {1, 8 << 20, func() *bitmap.Bitmap { return bitmap.Not(random(1000, 1<<32)) }},
	} {
		bs := make([]*bitmap.Bitmap, c.copies)
		before := heap().HeapAlloc
		for i := range bs {
			bs[i] = c.build()
		}
		held, estimate := int(heap().HeapAlloc-before)/c.copies, bs[0].MemoryUsage()
		t.Logf("%s: holds %d bytes, estimates %d", name, held, estimate)
		if held > c.limit || strconv.IntSize == 64 && math.Abs(float64(estimate)/float64(held)-1) > 0.15 {
			t.Errorf("%s: over %d bytes, or the estimate is off", name, c.limit)
		}
	}
}

func TestBytesAreNotCopiedTwice(t *testing.T) {
	text := strings.Repeat("x", 1<<20)
	before := heap().TotalAlloc
	must(bitmap.FromBytes(text))
	if used := heap().TotalAlloc - before; used > 5<<18 {
		t.Errorf("FromBytes of 1 MiB allocates %d bytes", used)
	}
}

func TestSmallEditsOfADenseBitmapDoNotAllocate(t *testing.T) {
	b := must(bitmap.FromBytes(strings.Repeat("x", 1<<16)))
	if n := testing.AllocsPerRun(100, func() {
		var p [9]byte
		b.SetBit(1000, !b.GetBit(1000))
		must(b.ReadAt(p[:], 8190))
		must(b.WriteAt(p[:], 8190))
	}); n != 0 {
		t.Errorf("they allocate %v times", n)
	}
}
