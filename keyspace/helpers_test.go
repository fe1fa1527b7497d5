package keyspace_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
)

var long = flag.Bool("long", false, "run the stress tests at full size")

// sized picks the size of a stress test.
func sized(quick, full int) int {
	if *long {
		return full
	}
	return quick
}

var errAbort = errors.New("abort")

func newDB(t testing.TB, opts keyspace.Options) *keyspace.DB {
	t.Helper()
	db := must(keyspace.New(opts))
	t.Cleanup(func() { check(db.Close()) })
	return db
}

// simulate runs a subtest on a simulated clock.
func simulate(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func must2[A, B any](a A, b B, err error) (A, B) {
	check(err)
	return a, b
}

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %.300v, want %.300v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantErr(t testing.TB, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: error is %v, want %v", what, got, want)
	}
}

func get(c *keyspace.Commands, key string) string {
	val, _ := must2(c.Get(key))
	return val
}

func name(prefix string, i int) string { return prefix + strconv.Itoa(i) }

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// dump describes every key of db, with its deadlines.
func dump(db *keyspace.DB) map[string]string {
	keys := map[string]string{}
	check(db.ViewAll(func(tx *keyspace.Tx) error {
		for _, key := range must(tx.Keys("*")) {
			deadline, _ := must2(tx.ExpireTime(key))
			keys[key] = fmt.Sprint(must(tx.Type(key)), deadline.UnixMilli(), contents(tx, key))
		}
		return nil
	}))
	return keys
}

func contents(tx *keyspace.Tx, key string) (parts []string) {
	switch must(tx.Type(key)) {
	case keyspace.TypeList:
		return must(tx.LRange(key, 0, -1))
	case keyspace.TypeZSet:
		return []string{fmt.Sprint(must(tx.ZRange(key, 0, -1)))}
	case keyspace.TypeStream:
		return []string{fmt.Sprint(must(tx.XRead(key, keyspace.StreamID{}, 0)))}
	case keyspace.TypeSet:
		parts = must(tx.SMembers(key))
	case keyspace.TypeHash:
		for _, f := range must(tx.HGetAll(key)) {
			parts = append(parts, fmt.Sprint(f, must(tx.HExpireTime(key, f.Name))[0].Deadline.UnixMilli()))
		}
	default:
		if n := must(tx.StrLen(key)); n > 1<<20 {
			first, _ := must2(tx.BitPos(key, true))
			return []string{fmt.Sprint(n, first, must(tx.BitCount(key)))}
		}
		parts = append(parts, get(&tx.Commands, key))
	}
	slices.Sort(parts)
	return parts
}

func sameKeys(t testing.TB, got, want map[string]string) {
	t.Helper()
	equal(t, "number of keys", len(got), len(want))
	for key := range want {
		if got[key] != want[key] {
			t.Fatalf("key %q is %.300q, want %.300q", key, got[key], want[key])
		}
	}
}

// randomWrite changes one of a few keys of every type. Sizes cross the limits
// of the compact forms.
func randomWrite(c *keyspace.Commands, r *rand.Rand, keys int) error {
	id, members := r.IntN(keys), make([]string, 1+r.IntN(1+r.IntN(40)))
	for i := range members {
		members[i] = name([]string{"", "member:"}[r.IntN(2)], r.IntN(80))
	}
	ttl := time.Duration(1+r.IntN(1000)) * time.Hour
	key := func(kind string) string { return name(kind, id) }
	anyKind := []string{"str", "num", "bits", "hash", "list", "set", "zset"}[r.IntN(7)]
	switch r.IntN(19) {
	case 0:
		return c.Set(key("str"), strings.Repeat("v", r.IntN(1+r.IntN(1500))), ttl*time.Duration(r.IntN(2)))
	case 1:
		return errOf(c.Append(key("str"), strings.Join(members, "")))
	case 2:
		return errOf(c.IncrBy(key("num"), r.Int64N(1000)-500))
	case 3:
		return errOf(c.SetBit(key("bits"), r.Uint32N(1<<(4+r.IntN(14))), r.IntN(4) > 0))
	case 4:
		return errOf(c.BitOp(bitmap.OpXor, key("bits"), key("str"), name("bits", r.IntN(keys))))
	case 5:
		fields := make([]keyspace.Field, len(members))
		for i, m := range members {
			fields[i] = keyspace.Field{Name: m, Value: name("value:", r.IntN(1e6))}
		}
		return errOf(c.HSet(key("hash"), fields...))
	case 6:
		return errOf(c.HIncrBy(key("hash"), "n"+members[0], 7))
	case 7:
		return errOf(c.HExpire(key("hash"), ttl, members...))
	case 8:
		return errOf(c.HDel(key("hash"), members...))
	case 9:
		return errOf(c.RPush(key("list"), members...))
	case 10:
		return errOf(c.LPopCount(key("list"), len(members)))
	case 11:
		return errOf(c.SAdd(key("set"), members...))
	case 12:
		return errOf(c.SRem(key("set"), members...))
	case 13:
		scored := make([]keyspace.Z, len(members))
		for i, m := range members {
			scored[i] = keyspace.Z{Member: m, Score: r.NormFloat64()}
		}
		return errOf(c.ZAdd(key("zset"), scored...))
	case 14:
		return errOf(c.ZRem(key("zset"), members...))
	case 15:
		return errOf(c.Expire(key(anyKind), ttl))
	case 16:
		return errOf(c.CopyWith(key(anyKind), name(anyKind, id+1), keyspace.CopyOptions{Replace: true}))
	case 17:
		if err := c.Rename(key(anyKind), name(anyKind, id+1)); !errors.Is(err, keyspace.ErrNoSuchKey) {
			return err
		}
		return nil
	}
	return errOf(c.Del(key(anyKind)))
}
