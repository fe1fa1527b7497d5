package keyspace_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

func saved(db *keyspace.DB) []byte {
	var buf bytes.Buffer
	check(db.Save(&buf))
	return buf.Bytes()
}

func loaded(t testing.TB, snapshot []byte, opts keyspace.Options) *keyspace.DB {
	db := must(keyspace.Load(bytes.NewReader(snapshot), opts))
	t.Cleanup(func() { check(db.Close()) })
	return db
}

// everyType returns the contents of testdata/version1.snapshot.
func everyType(t testing.TB) *keyspace.DB {
	db, deadline := newDB(t, keyspace.Options{}), time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)
	check(db.Set("", "", 0))
	check(db.Set("binary\x00\xff", "\xfe\x00", 0))
	check(db.Set(strings.Repeat("k", 300), strings.Repeat("v", 600), 0))
	must(db.IncrBy("counter", -42))
	must(db.SetBit("sparse", 7, true))
	must(db.SetBit("sparse", math.MaxUint32, false))
	must(db.SetBit("dense", 9, true))
	must(db.HSet("hash", keyspace.Field{Name: "a", Value: "1"}, keyspace.Field{Name: "b", Value: "two"}))
	must(db.HExpireAt("hash", deadline, "a"))
	must(db.RPush("list", "x", "", "x"))
	must(db.ExpireAt("list", deadline))
	must(db.SAdd("set", "1", "01", "one"))
	must(db.ZAdd("zset", keyspace.Z{Member: "low", Score: math.Inf(-1)}, keyspace.Z{Member: "tenth", Score: 0.1}))
	return db
}

func TestVersion1StillLoads(t *testing.T) {
	db := loaded(t, must(os.ReadFile("testdata/version1.snapshot")), keyspace.Options{})
	sameKeys(t, dump(db), dump(everyType(t)))
	if size, _ := must2(db.MemoryUsage("sparse")); size > 1000 {
		t.Errorf("a sparse bitmap takes %d bytes", size)
	}
}

// everyTypeOfVersion2 returns the contents of testdata/version2.snapshot.
func everyTypeOfVersion2(t testing.TB) *keyspace.DB {
	db, deadline := everyType(t), time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)
	must(db.SetRange("long", 9000, noise(0, 4000)))
	must(db.SExpireAt("set", deadline, "one"))
	must(db.ZExpireAt("zset", deadline, "low"))
	must(db.PFAdd("sketch", "ana", "mei"))
	for seq := range uint64(3) {
		must2(db.XAddWith("stream", keyspace.XAddOptions{ID: keyspace.StreamID{Millis: 5, Seq: seq}}, keyspace.Field{Name: "n", Value: "v"}))
	}
	check(db.XGroupCreate("stream", "group", keyspace.StreamID{}))
	must(db.XReadGroup("stream", "group", "ana", 2))
	must(db.XDel("stream", keyspace.StreamID{Millis: 5, Seq: 2}))
	return db
}

func TestVersion2StillLoads(t *testing.T) {
	describe := func(db *keyspace.DB) string {
		return fmt.Sprint(must(db.SExpireTime("set", "one", "1")), must(db.ZExpireTime("zset", "low", "tenth")),
			must(db.XInfoStream("stream")), must(db.XInfoGroups("stream")), must(db.XPending("stream", "group")))
	}
	db, want := loaded(t, must(os.ReadFile("testdata/version2.snapshot")), keyspace.Options{}), everyTypeOfVersion2(t)
	sameKeys(t, dump(db), dump(want))
	equal(t, "deadlines and groups", describe(db), describe(want))
}

func randomDB(t *testing.T, r *rand.Rand, keys int) *keyspace.DB {
	db := newDB(t, keyspace.Options{})
	for range 40 * keys {
		check(randomWrite(&db.Commands, r, keys))
	}
	return db
}

func TestASnapshotLoadsUnderTheBoundItFitted(t *testing.T) {
	db := randomDB(t, rand.New(rand.NewPCG(7, 7)), 300)
	for i := range 20_000 { // counters come back as text
		must(db.HIncrBy(name("counters", i%500), name("f", i), 1))
	}
	check(db.Set("several frames", strings.Repeat("0123456789", 30_000), 0))
	snapshot, size := saved(db), db.Stats().Bytes
	sameKeys(t, dump(loaded(t, snapshot, keyspace.Options{MaxMemory: size})), dump(db))

	wantErr(t, "Load", errOf(keyspace.Load(bytes.NewReader(snapshot), keyspace.Options{MaxMemory: size / 2})), keyspace.ErrOutOfMemory)
	if held := loaded(t, snapshot, keyspace.Options{MaxMemory: size / 2, Eviction: keyspace.AllKeysLRU}).Stats().Bytes; held > size/2 || held < size/4 {
		t.Errorf("with eviction it holds %d bytes of %d", held, size/2)
	}
}

// Values that are built at once, or in another order, come back larger.
func TestAFullDBComesBackUnderItsOwnBound(t *testing.T) {
	opts := keyspace.Options{MaxMemory: 1 << 20}
	for what, write := range map[string]func(db *keyspace.DB, key string) error{
		"bitmaps": func(db *keyspace.DB, key string) error { return errOf(db.BitOp(bitmap.OpOr, key, "bits")) },
		"hashes":  func(db *keyspace.DB, key string) error { return errOf(db.Copy("hash", key)) },
	} {
		dir, durable := t.TempDir(), opts
		durable.Sync = keyspace.SyncEverySecond
		db := must(keyspace.Open(dir, durable))
		must(db.RPush("ready", "a", "b", "c"))
		for i := range 3000 {
			must(db.SetBit("bits", uint32(i%300*997), true))
			must(db.HSet("hash", keyspace.Field{Name: name("f", i), Value: "v"}))
			must(db.HExpire("hash", time.Hour, name("f", i%300)))
		}
		for i := 0; write(db, name("k", i)) == nil; i++ {
			continue
		}
		keys := must(db.DBSize())
		drains := func(from string, db *keyspace.DB) {
			equal(t, what+" from "+from, must(db.DBSize()), keys)
			must2(db.LMove("ready", "running", list.Front, list.Back))
			must2(db.LMove("running", "ready", list.Front, list.Back))
		}
		drains("a snapshot", loaded(t, saved(db), opts))
		for _, from := range []string{"the log", "a compaction"} {
			check(db.Close())
			db = must(keyspace.Open(dir, durable))
			drains(from, db)
			check(db.Compact())
		}
		check(db.Close())
		durable.MaxMemory /= 2
		wantErr(t, what+" under half", errOf(keyspace.Open(dir, durable)), keyspace.ErrOutOfMemory)
	}
}

func TestASaveThatPanicsKeepsNothing(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	rewrite := func() {
		for i := range 20_000 {
			check(db.Set(name("k", i), noise(i, 100), 0))
		}
	}
	rewrite()
	rewrite()
	before := liveHeap()
	func() {
		defer func() { equal(t, "the panic", recover(), any(errAbort)) }()
		check(db.Save(writerFunc(func([]byte) (int, error) { panic(errAbort) })))
	}()
	rewrite()
	if grown := liveHeap() - before; grown > 500<<10 {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
}

func TestDeadlinesRunOnWhileSaved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		check(db.Set("short", "v", time.Minute))
		check(db.Set("long", "v", time.Hour))
		check(db.HSetEx("gone", time.Minute, keyspace.Field{Name: "f"}))
		check(db.HSetEx("half", time.Minute, keyspace.Field{Name: "f"}))
		check(db.HSetEx("half", time.Hour, keyspace.Field{Name: "g"}))
		snapshot := saved(db)
		time.Sleep(10 * time.Minute)
		var got removals
		restored := loaded(t, snapshot, keyspace.Options{OnRemove: got.note})
		sameKeys(t, dump(restored), dump(db))
		time.Sleep(time.Hour)
		equal(t, "removals", got.take(), map[string]int{"expired long": 1, "expired half": 1})
	})
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// A writer that itself changes the DB proves that it holds no lock.
func TestASnapshotIgnoresWritesAfterItsInstant(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	for round := range 4 {
		db := randomDB(t, r, 200)
		want, writes := dump(db), 0
		var buf bytes.Buffer
		check(db.Save(writerFunc(func(p []byte) (int, error) {
			for range 400 {
				check(randomWrite(&db.Commands, r, 200))
			}
			_ = db.UpdateAll(func(tx *keyspace.Tx) error {
				for range 200 {
					check(randomWrite(&tx.Commands, r, 200))
				}
				return errAbort
			})
			if writes++; writes == 2 && round == 0 {
				check(db.FlushDB())
			} else if writes == 2 {
				sameKeys(t, dump(loaded(t, saved(db), keyspace.Options{})), dump(db))
			}
			return buf.Write(p)
		})))
		sameKeys(t, dump(loaded(t, buf.Bytes(), keyspace.Options{})), want)
	}
}

// The snapshot encodes a large value a step at a time, between these edits.
func TestASnapshotIgnoresEditsOfTheValueThatItIsSaving(t *testing.T) {
	r := rand.New(rand.NewPCG(10, 10))
	some := func(n int) []string {
		elements := make([]string, n)
		for i := range elements {
			elements[i] = noise(r.IntN(20_000), 30)
		}
		return elements
	}
	for kind, g := range growers {
		db, key := newDB(t, keyspace.Options{}), "k"
		check(g.add(&db.Commands, key, some(15_000)...))
		edit := func(c *keyspace.Commands) {
			check(g.add(c, key, some(100)...))
			check(g.remove(c, key, some(100)...))
			if kind == "hash" {
				must(c.HExpire(key, time.Duration(1+r.IntN(9))*time.Hour, some(50)...))
			}
		}
		edit(&db.Commands)
		want := dump(db)
		var buf bytes.Buffer
		check(db.Save(writerFunc(func(p []byte) (int, error) {
			edit(&db.Commands)
			_ = db.UpdateAll(func(tx *keyspace.Tx) error {
				edit(&tx.Commands)
				return []error{nil, errAbort}[r.IntN(2)]
			})
			check(db.Rename(key, key+"'"))
			key += "'"
			return buf.Write(p)
		})))
		sameKeys(t, dump(loaded(t, buf.Bytes(), keyspace.Options{})), want)
	}
}

func TestASnapshotKeepsWhatWasUsed(t *testing.T) {
	for policyName, policy := range policies {
		opts := keyspace.Options{MaxMemory: 400_000, Eviction: policy}
		db := newDB(t, opts)
		for i := range 5000 {
			check(db.Set(name("k", i), "0123456789abcdef", time.Hour))
		}
		for i := range 20 * 200 {
			get(&db.Commands, name("k", i%200))
		}
		restored := loaded(t, saved(db), opts)
		for i := 0; restored.Stats().Evictions < 3000; i++ {
			check(restored.Set(name("new", i), "0123456789abcdef", time.Hour))
		}
		kept := 0
		for i := range 200 {
			kept += must(restored.Exists(name("k", i)))
		}
		if kept < 195 {
			t.Errorf("%s kept %d of the 200 keys that were used before the snapshot", policyName, kept)
		}
	}
}

func TestASnapshotSeesWholeUpdates(t *testing.T) {
	const accounts = 2000
	db := newDB(t, keyspace.Options{})
	done := make(chan struct{})
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(done)
	for worker := range 3 {
		wg.Go(func() {
			for r := rand.New(rand.NewPCG(9, uint64(worker))); ; {
				account, ledger := name("account", r.IntN(accounts)), name("ledger", r.IntN(5))
				check(db.Update([]string{account, ledger}, func(tx *keyspace.Tx) error {
					must(tx.Incr(account))
					return errOf(tx.ZIncrBy(ledger, account, 1))
				}))
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	for range 10 {
		restored, ledgers := loaded(t, saved(db), keyspace.Options{}), []string{"ledger0", "ledger1", "ledger2", "ledger3", "ledger4"}
		totals := must(restored.ZUnion(ledgers...))
		equal(t, "accounts", len(must(restored.Keys("account*"))), len(totals))
		for _, z := range totals {
			if got := integer(get(&restored.Commands, z.Member)); got != int64(z.Score) {
				t.Fatalf("%s is %d, and the ledgers say %v", z.Member, got, z.Score)
			}
		}
	}
}

func TestBadSnapshotsAreRefusedWithTheCause(t *testing.T) {
	good := saved(everyType(t))
	refuse := func(what string, r io.Reader, want error) {
		t.Helper()
		db, err := keyspace.Load(r, keyspace.Options{})
		wantErr(t, what, err, want)
		equal(t, what+": the DB", db, nil)
	}
	for i := range good {
		refuse(name("cut at ", i), bytes.NewReader(good[:i]), keyspace.ErrCorruptSnapshot)
		damaged, want := slices.Clone(good), keyspace.ErrCorruptSnapshot
		damaged[i] ^= 0x10
		if i < 8 {
			want = keyspace.ErrNotSnapshot
		} else if i < 12 {
			want = keyspace.ErrSnapshotVersion
		}
		refuse(name("damaged at ", i), bytes.NewReader(damaged), want)
	}
	refuse("Redis's", strings.NewReader("REDIS0012"), keyspace.ErrNotSnapshot)
	refuse("with more after it", bytes.NewReader(append(slices.Clone(good), 0)), keyspace.ErrCorruptSnapshot)
	refuse("unreadable", io.MultiReader(bytes.NewReader(good[:50]), iotest.ErrReader(errAbort)), errAbort)
	for what, records := range map[string]string{
		"huge string": "\x01\x01k\x00\xff\xff\xff\xff\x01",
		"huge list":   "\x05\x01k\x00\xff\xff\xff\xff\xff\xff\xff\x7f\x01a",
		"key twice":   "\x01\x01k\x00\x00\x01\x01k\x00\x00\x00",
		"unknown tag": "\x63\x01k\x00\x00",
	} {
		refuse(what, bytes.NewReader(framed(1, []byte(records))), keyspace.ErrCorruptSnapshot)
	}
	for what, effects := range map[string]string{
		"an element of no key":     "\x61\x01f",
		"a key twice":              "\x11\x01k\x11\x01k",
		"an unknown form":          "\x39\x01k\x1e",
		"a list's verb on a hash":  "\x39\x01k\x0a\x82\x03\x01v",
		"an edit of a missing key": "\x49\x01k\x0a",
		"half an effect":           "\x13\x01k\x05v",
	} {
		refuse(what, bytes.NewReader(framed(2, batchOf([]byte(effects)))), keyspace.ErrCorruptSnapshot)
	}
	byHand := framed(2, batchOf([]byte("\x13\x01k\x01v"+"\x39\x01h\x0a\x63\x01f\x01w")))
	equal(t, "a good one", must(loaded(t, byHand, keyspace.Options{}).HGetAll("h")), []keyspace.Field{{Name: "f", Value: "w"}})
}

// batchOf returns the stream of format 2 that has one batch.
func batchOf(effects []byte) []byte {
	return append(append(binary.AppendUvarint(nil, uint64(len(effects))), effects...), 0)
}

// framed wraps records as docs/snapshots.md describes.
func framed(version uint32, records []byte) []byte {
	out, crc := binary.LittleEndian.AppendUint32([]byte("CINNABAR"), version), uint32(0)
	for payload := range slices.Chunk(records, 100) {
		frame := append(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))), payload...)
		crc = crc32.Update(crc, crc32.MakeTable(crc32.Castagnoli), frame)
		out = binary.LittleEndian.AppendUint32(append(out, frame...), crc)
	}
	return out
}

// FuzzLoad tries its input both as a file and as records under good checksums.
func FuzzLoad(f *testing.F) {
	good := must(os.ReadFile("testdata/version1.snapshot"))
	f.Add(good)
	f.Add(good[16 : len(good)-4])
	good = must(os.ReadFile("testdata/version2.snapshot"))
	f.Add(good[18 : len(good)-5])
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, framed(1, data), framed(2, batchOf(data))} {
			db, err := keyspace.Load(bytes.NewReader(file), keyspace.Options{MaxMemory: 16 << 20})
			if err == nil {
				dump(db)
				loaded(t, saved(db), keyspace.Options{})
				check(db.Close())
			}
		}
	})
}
