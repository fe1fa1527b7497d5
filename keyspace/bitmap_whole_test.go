package keyspace_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
)

func TestABitmapPassesSparseAndUnshared(t *testing.T) {
	db, b := newDB(t, keyspace.Options{}), new(bitmap.Bitmap)
	b.SetBit(7, true)
	b.SetBit(4_000_000_000, true)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(db.SetBitmap("k", b, 0))
	b.SetBit(1, true)
	got, _ := must2(db.GetBitmap("k"))
	got.SetBit(2, true)
	must(db.SetBit("k", 3, true))
	again, _ := must2(db.GetBitmap("k"))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("two bits took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	equal(t, "the first copy", slices.Collect(got.All()), []uint32{2, 7, 4_000_000_000})
	equal(t, "the key", slices.Collect(again.All()), []uint32{3, 7, 4_000_000_000})
	equal(t, "its length", must(db.StrLen("k")), 500_000_001)
}

func TestLCSStopsAtItsLimit(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	check(db.MSet(keyspace.KeyValue{Key: "a", Value: strings.Repeat("ab", 1<<13)[1:]}, keyspace.KeyValue{Key: "b", Value: strings.Repeat("b", 1<<13-1)}))
	equal(t, "at the limit", must(db.LCS("a", "b")), get(&db.Commands, "b"))
	must(db.Append("b", "b"))
	wantErr(t, "past it", errOf(db.LCSLen("a", "b")), keyspace.ErrOutOfRange)
}
