package conformance

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"reflect"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

// allocationLimit is far above what the tests' data needs, and far below what
// an argument could ask for.
const allocationLimit = 8 << 20

func allocatedBy(f func()) uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	f()
	metrics.Read(sample)
	return sample[0].Value.Uint64() - before
}

// refill leaves db with a small key of each kind, a larger one and a missing one.
func refill(t *testing.T, db *keyspace.DB, only ...string) {
	t.Helper()
	if err := db.FlushDB(); err != nil {
		t.Fatal(err)
	}
	for _, kind := range kinds {
		fill(t, db, kind+"0", 4)
		if slices.Contains(only, kind) {
			fill(t, db, kind+"1", 35)
		}
	}
}

func isSentinel(err error) bool {
	_, fromFile := errors.AsType[*fs.PathError](err)
	return fromFile || slices.ContainsFunc(sentinels, func(s sentinel) bool { return errors.Is(err, s.err) }) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errors.ErrUnsupported)
}

func TestExtremeArguments(t *testing.T) {
	writes := writeMethods(t)
	for _, name := range methodsOf[*keyspace.DB]() {
		if name == "Close" || name == "SaveFile" { // the one takes no argument, and the other any path
			continue
		}
		_, isCommand := reflect.TypeFor[*keyspace.Commands]().MethodByName(name)
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { callToExtremes(t, name, !isCommand || slices.Contains(writes, name)) })
		})
	}
}

func callToExtremes(t *testing.T, name string, writes bool) {
	c, db := newCaller(t, true), open(t, keyspace.Options{})
	method := reflect.ValueOf(db).MethodByName(name)
	refill(t, db, kinds...)
	before := dump(t, db)
	for range min(200, 15*method.Type().NumIn()*method.Type().NumIn()+10) {
		c.choose(name, method.Type())
		var err error
		if n := allocatedBy(func() { _, err = c.repeat(method) }); n > allocationLimit {
			t.Fatalf("%v allocates %d bytes", c, n)
		}
		if err != nil && !isSentinel(err) {
			t.Fatalf("%v gives %q, which is no sentinel", c, err)
		}
		if !writes {
			continue
		}
		if after := dump(t, db); after != before && err != nil {
			t.Fatalf("%v gives %q, but changes the data%s", c, err, difference(after, before))
		} else if after != before {
			refill(t, db, pick(c, kinds...), c.kind)
			before = dump(t, db)
		}
	}
	if d := difference(dump(t, db), before); d != "" {
		t.Errorf("%s changes the data%s", name, d)
	}
}

func TestFunctionsTakeExtremeArguments(t *testing.T) {
	c := newCaller(t, true)
	for name, f := range map[string]any{"New": keyspace.New, "Load": keyspace.Load, "DueAt": keyspace.DueAt} {
		for range 100 {
			c.choose(name, reflect.TypeOf(f))
			if n := allocatedBy(func() { _, _ = c.repeat(reflect.ValueOf(f)) }); n > allocationLimit {
				t.Fatalf("%v allocates %d bytes", c, n)
			}
		}
	}
}

func TestCommandsAfterTheEnd(t *testing.T) {
	c, closed := newCaller(t, false), open(t, keyspace.Options{})
	var finished *keyspace.Tx
	if err := errors.Join(closed.UpdateAll(func(tx *keyspace.Tx) error { finished = tx; return nil }), closed.Close()); err != nil {
		t.Fatal(err)
	}
	for receiver, want := range map[any]error{closed: keyspace.ErrClosed, new(keyspace.DB): keyspace.ErrClosed, finished: keyspace.ErrTxDone} {
		for _, name := range methodsOf[*keyspace.Commands]() {
			err := c.call(receiver, name)
			for try := 0; isSentinel(err) && try < 500; try++ { // the arguments are checked first
				err = c.call(receiver, name)
			}
			if !errors.Is(err, want) {
				t.Errorf("%v gives %v, want %v", c, err, want)
			}
		}
	}
}

func TestBadInput(t *testing.T) { synctest.Test(t, testBadInput) } // a dump has idle times

func testBadInput(t *testing.T) {
	const lowest, highest = "-9223372036854775808", "9223372036854775807"
	db := open(t, keyspace.Options{})
	refill(t, db)
	// A string of the greatest length, which takes only bytes.
	if n, err := db.SetRange("longest", bitmap.MaxBytes-1, "x"); n != bitmap.MaxBytes || err != nil {
		t.Fatal(n, err)
	}
	before := dump(t, db)
	for line, want := range map[string]error{
		"APPEND longest x":                         keyspace.ErrTooLarge,
		"SETRANGE longest 536870911 xy":            keyspace.ErrTooLarge,
		"SETRANGE absent " + highest + " x":        keyspace.ErrTooLarge,
		"SETRANGE text0 " + lowest + " x":          keyspace.ErrOutOfRange,
		"BITFIELD bits0 SET u8 4294967295 1":       keyspace.ErrTooLarge,
		"BITFIELD bits0 SET u8 0 1 GET u64 0":      keyspace.ErrOutOfRange,
		"INCR longest":                             keyspace.ErrNotInteger,
		"INCRBYFLOAT longest 1":                    keyspace.ErrNotFloat,
		"INCRBYFLOAT text0 nan":                    keyspace.ErrNaN,
		"HINCRBYFLOAT hash0 hash0 nan":             keyspace.ErrNaN,
		"INCRBY text0 " + highest:                  keyspace.ErrOverflow,
		"SRANDMEMBER set0 -2000000000":             keyspace.ErrOutOfRange,
		"HRANDFIELD hash0 -2000000000":             keyspace.ErrOutOfRange,
		"ZRANDMEMBER zset0 " + lowest:              keyspace.ErrOutOfRange,
		"SPOP set0 " + lowest:                      keyspace.ErrOutOfRange,
		"LPOP list0 " + lowest:                     keyspace.ErrOutOfRange,
		"ZPOPMIN zset0 -1":                         keyspace.ErrOutOfRange,
		"LMPOP 1 list0 LEFT COUNT 0":               keyspace.ErrOutOfRange,
		"LSET list0 " + lowest + " x":              keyspace.ErrOutOfRange,
		"LSET list0 " + highest + " x":             keyspace.ErrOutOfRange,
		"ZADD zset0 NX GT INCR nan new":            keyspace.ErrInvalidOptions,
		"ZADD zset0 1 new nan other":               keyspace.ErrNaN,
		"ZREMRANGEBYSCORE zset0 -inf nan":          keyspace.ErrNaN,
		"ZUNIONSTORE list0 1 zset0 WEIGHTS nan":    keyspace.ErrNaN,
		"GEOADD geo0 1 1 new 0 nan other":          geo.ErrInvalidPoint,
		"PEXPIREAT text0 " + highest:               keyspace.ErrInvalidTTL,
		"EXPIREAT text0 " + highest:                keyspace.ErrInvalidTTL,
		"SET text0 x EXAT " + highest:              keyspace.ErrInvalidTTL,
		"HEXPIREAT hash0 " + highest + " FIELDS 0": keyspace.ErrInvalidTTL,
		"HEXPIREAT hash0 " + lowest + " FIELDS 0":  keyspace.ErrInvalidTTL,
		"HEXPIRE list0 -1 FIELDS 1 a":              keyspace.ErrInvalidTTL,
	} {
		var got reply
		n := allocatedBy(func() { got = do(db, strings.Fields(line)...) })
		if err, _ := got.(error); !errors.Is(err, want) || n > allocationLimit {
			t.Errorf("%s gives %s and allocates %d bytes, want %v", line, show(got), n, want)
		}
		if after := dump(t, db); after != before {
			t.Errorf("%s changes the data%s", line, difference(after, before))
			before = after
		}
	}
}

func TestExtremeTTLs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, keyspace.Options{})
		err := db.Set("k", "v", math.MaxInt64)
		deadline, _, _ := db.ExpireTime("k")
		if want := time.Now().Add(math.MaxInt64).Add(msec - 1).Truncate(msec); err != nil || !deadline.Equal(want) {
			t.Errorf("the longest TTL ends at %v (%v), want %v", deadline, err, want)
		}
		if err := db.Set("k", "w", math.MinInt64); !errors.Is(err, keyspace.ErrInvalidTTL) {
			t.Errorf("Set with the lowest TTL gives %v", err)
		}
		if z := keyspace.DueAt("job", time.Unix(1<<60, 0)); z.Score != 1000<<60 {
			t.Errorf("a job that is due in 2^60 s has the score %v", z.Score)
		}
		existed, err := db.Expire("k", math.MinInt64)
		if n, _ := db.DBSize(); !existed || err != nil || n != 0 {
			t.Errorf("Expire with the lowest TTL gives %v, %v and leaves %d keys", existed, err, n)
		}
	})
}

// Every write must do to a key that has expired what it does to a missing one.
func TestWritesToExpiredKeysStartFresh(t *testing.T) {
	writes := slices.DeleteFunc(writeMethods(t), func(name string) bool { return strings.HasPrefix(name, "SPop") })
	synctest.Test(t, func(t *testing.T) {
		c := newCaller(t, false)
		stale, empty := open(t, keyspace.Options{}), open(t, keyspace.Options{})
		for _, name := range writes {
			for _, old := range append([]string{"fields"}, kinds...) {
				c.choose(name, reflect.ValueOf(stale).MethodByName(name).Type())
				expireUnnoticed(t, stale, old, c.kind)
				got, gotErr := c.repeat(reflect.ValueOf(stale).MethodByName(name))
				want, wantErr := c.repeat(reflect.ValueOf(empty).MethodByName(name))
				if d := difference(dump(t, stale), dump(t, empty)); d != "" || !reflect.DeepEqual(got, want) || (gotErr == nil) != (wantErr == nil) {
					t.Fatalf("on an expired %s, %v gives %v, %v, want %v, %v%s", old, c, got, gotErr, want, wantErr, d)
				}
				if err := errors.Join(stale.FlushDB(), empty.FlushDB()); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

// expireUnnoticed leaves three keys named for kind that held the old kind, and
// that have expired but are not reclaimed. For "fields", they are hashes whose
// fields have all expired.
func expireUnnoticed(t *testing.T, db *keyspace.DB, old, kind string) {
	t.Helper()
	// The sweep that comes for this key rests afterwards, while the others expire.
	time.Sleep(time.Second)
	err := db.Set("decoy", "", msec)
	for _, key := range []string{kind + "0", kind + "1", kind + "2"} {
		if old == "fields" {
			err = errors.Join(err, db.HSetEx(key, 3*msec, keyspace.Field{Name: key, Value: "1"}))
			continue
		}
		fill(t, db, old+"9", 4)
		_, expireErr := db.Expire(old+"9", 3*msec)
		err = errors.Join(err, expireErr, db.Rename(old+"9", key))
	}
	reclaimed := db.Stats().Expiries
	time.Sleep(5 * msec)
	synctest.Wait()
	if stats := db.Stats(); err != nil || stats.Keys != 0 || stats.Expiries > reclaimed+1 {
		t.Fatalf("the keys are not expired and unreclaimed: %+v, %v", stats, err)
	}
}
