package keyspace_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// format1Writes changes a key of every type in every way. It made
// testdata/directory1, in a bubble: with the prefix "snapshot:", then a Compact,
// then with "log:". So neither it nor those files may change.
func format1Writes(db *keyspace.DB, p string) {
	const century = 100 * 365 * 24 * time.Hour
	check(db.Set(p+"text\x00\xff", "\xfe\x00", century))
	check(db.Set(p+"expired", "v", time.Second))
	check(db.Set(p+"deleted", "v", 0))
	must(db.Del(p + "deleted"))
	must(db.IncrBy(p+"counter", -42))
	must(db.Append(p+"edited", strings.Repeat("long ", 200)))
	must(db.SetRange(p+"edited", 3, "patch"))
	must(db.SetBit(p+"sparse", 7, true))
	must(db.SetBit(p+"sparse", math.MaxUint32, true))
	must(db.PFAdd(p+"sketch", "a", "b"))
	must(db.PFAdd(p+"sketch", "c"))

	for i := range 8 {
		element := name("e", i)
		must(db.HSet(p+"hash", keyspace.Field{Name: element, Value: name("", i)}))
		must(db.SAdd(p+"set", element, name("", i)))
		must(db.ZAdd(p+"zset", keyspace.Z{Member: element, Score: float64(i) / 10}))
		must(db.RPush(p+"list", element))
		must(db.XAdd(p+"stream", keyspace.Field{Name: "f", Value: element}))
	}
	for _, expire := range []struct {
		key  string
		call func(string, time.Duration, ...string) ([]keyspace.FieldOutcome, error)
	}{{"hash", db.HExpire}, {"set", db.SExpire}, {"zset", db.ZExpire}} {
		must(expire.call(p+expire.key, century, "e3"))
		must(expire.call(p+expire.key, time.Second, "e4"))
	}
	must(db.HDel(p+"hash", "e0"))
	must(db.SRem(p+"set", "e0"))
	must(db.ZAdd(p+"zset", keyspace.Z{Member: "top", Score: math.Inf(1)}))
	must(db.ZRemRangeByRank(p+"zset", 0, 1))
	must2(db.LMove(p+"list", p+"list", list.Back, list.Front))
	must2(db.LInsert(p+"list", keyspace.Before, "e2", "inserted"))
	check(db.LSet(p+"list", 1, "e5"))
	must(db.LRem(p+"list", 0, "e5"))
	must(db.Expire(p+"list", century))
	must(db.Copy(p+"list", p+"copy"))
	check(db.Rename(p+"copy", p+"renamed"))

	stream := p + "stream"
	check(db.XGroupCreate(stream, "group", keyspace.StreamID{}))
	check(db.XGroupCreate(stream, "destroyed", keyspace.StreamID{}))
	must(db.XGroupDestroy(stream, "destroyed"))
	read := must(db.XReadGroup(stream, "group", "first", 5))
	must(db.XAck(stream, "group", read[2].ID))
	must(db.XClaim(stream, "group", "second", 0, read[3].ID))
	must(db.XGroupCreateConsumer(stream, "group", "third"))
	must(db.XGroupDelConsumer(stream, "group", "third"))
	must(db.XDel(stream, read[4].ID))
	must(db.XTrim(stream, 6))
	time.Sleep(time.Minute)
}

// format1Details describes what dump leaves out.
func format1Details(db *keyspace.DB, p string) string {
	stream, first, last := p+"stream", keyspace.StreamID{}, keyspace.MaxStreamID
	return fmt.Sprint(must(db.SExpireTime(p+"set", "e3")), must(db.ZExpireTime(p+"zset", "e3")), must(db.PFCount(p+"sketch")),
		must(db.XRange(stream, first, last)), must(db.XInfoGroups(stream)), must(db.XInfoConsumers(stream, "group")),
		must(db.XPendingRange(stream, "group", first, last, keyspace.XPendingOptions{Count: 10})))
}

func TestDirectoryFormat1StillOpens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, want := t.TempDir(), newDB(t, keyspace.Options{})
		format1Writes(want, "snapshot:")
		format1Writes(want, "log:")
		check(os.CopyFS(dir, os.DirFS("testdata/directory1")))
		got := openDB(t, dir, keyspace.Options{})
		for _, p := range []string{"snapshot:", "log:"} {
			equal(t, "keys", len(must(got.Keys(p+"*"))), 11)
			if got, want := format1Details(got, p), format1Details(want, p); got != want {
				t.Errorf("got %s\nwant %s", got, want)
			}
			equal(t, "streams", must(got.Del(p+"stream")), must(want.Del(p+"stream"))) // which dump cannot read
		}
		sameKeys(t, dump(got), dump(want))
	})
}
