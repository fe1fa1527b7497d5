package conformance

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const tightMemory = 64 << 10

var errAbandoned = errors.New("abandoned")

// writeMethods returns the methods of Commands that a view refuses. It fails for
// one that no random call gets as far as the data.
func writeMethods(t *testing.T) (writes []string) {
	c, db := newCaller(t, false), open(t, keyspace.Options{})
	for _, name := range methodsOf[*keyspace.Commands]() {
		var reads, refused bool
		for try := 0; try < 500 && !refused && (!reads || try < 30); try++ {
			err := db.ViewAll(func(tx *keyspace.Tx) error { return c.call(tx, name) })
			reads, refused = reads || err == nil || errors.Is(err, keyspace.ErrNoSuchKey) || errors.Is(err, keyspace.ErrNoSuchGroup), errors.Is(err, keyspace.ErrReadOnly)
		}
		switch {
		case name == "Publish": // it changes no key, and package keyspace tests its rollback
		case refused:
			writes = append(writes, name)
		case !reads:
			t.Errorf("no random arguments of %s are valid", name)
		}
	}
	return writes
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	writes := writeMethods(t)
	for name, opts := range map[string]keyspace.Options{
		"unbounded": {},
		"evicting":  {MaxMemory: 1 << 30, Eviction: keyspace.AllKeysLRU},
		"full":      {MaxMemory: tightMemory},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := rollbacks{caller: newCaller(t, false), db: open(t, opts), writes: writes, undone: map[string]int{}}
				r.run(opts.MaxMemory == tightMemory)
			})
		})
	}
}

// rollbacks is the state of TestFailedUpdateChangesNothing.
type rollbacks struct {
	*caller
	db     *keyspace.DB
	writes []string
	undone map[string]int // how often each method was seen to change something
}

// seenEnough is how many changes of each method must be taken back.
const seenEnough = 2

func (r *rollbacks) run(tight bool) {
	var amongExpired, refusals int
	for round := 0; round < 250 || round < 3000 && r.wanted() != ""; round++ {
		r.age(tight)
		if r.holdsExpiredKeys() {
			amongExpired++
		}
		before, stats := dump(r.t, r.db), r.db.Stats()
		var calls []string
		err := r.db.UpdateAll(func(tx *keyspace.Tx) error {
			if tight && r.IntN(3) == 0 {
				useUpMemory(tx)
			}
			for range 1 + r.IntN(12) {
				if errors.Is(r.write(tx), keyspace.ErrOutOfMemory) {
					refusals++
				}
				calls = append(calls, r.String())
			}
			return errAbandoned
		})
		if d := difference(dump(r.t, r.db), before); d != "" || !errors.Is(err, errAbandoned) {
			r.t.Fatalf("round %d: %v after %q%s", round, err, calls, d)
		}
		after := r.db.Stats()
		if after.Hits, after.Misses = stats.Hits, stats.Misses; after != stats {
			r.t.Fatalf("round %d: %+v became %+v after %q", round, stats, after, calls)
		}
	}
	if name := r.wanted(); name != "" {
		r.t.Errorf("%s is a write, but was taken back only %d times", name, r.undone[name])
	}
	if amongExpired == 0 || tight && refusals == 0 {
		r.t.Errorf("%d rounds met expired keys, and %d writes met MaxMemory", amongExpired, refusals)
	}
	r.checkAccounts()
}

// useUpMemory stores ever shorter strings, of which those that fit leave little room.
func useUpMemory(tx *keyspace.Tx) {
	for n := tightMemory; n > 32; n /= 2 {
		_ = tx.Set("ballast"+strconv.Itoa(n), strings.Repeat("x", n), 0)
	}
}

// wanted returns a method that has not yet changed enough, if there is one.
func (r *rollbacks) wanted() string {
	from := r.IntN(len(r.writes))
	for i := range r.writes {
		if name := r.writes[(from+i)%len(r.writes)]; r.undone[name] < seenEnough {
			return name
		}
	}
	return ""
}

// write calls a random write method, on keys of a type that it takes.
func (r *rollbacks) write(tx *keyspace.Tx) (err error) {
	name := pick(r, r.writes...)
	if wanted := r.wanted(); wanted != "" && r.IntN(2) == 0 {
		name = wanted
	}
	if r.undone[name] < seenEnough {
		before := dump(r.t, storeOf(tx))
		defer func() {
			if dump(r.t, storeOf(tx)) != before {
				r.undone[name]++
			}
		}()
	}
	for range 8 {
		if err = r.call(tx, name); errors.Is(err, keyspace.ErrOutOfMemory) {
			break
		}
	}
	return err
}

// age commits some changes, gives keys and fields short lives, and lets time pass.
func (r *rollbacks) age(tight bool) {
	size := pick(r, 1, 2, 3, 7, 10, 31, 34, 70)
	if !tight && r.IntN(60) == 0 {
		size = pick(r, 300, 4200)
	}
	if stats := r.db.Stats(); stats.Keys > 25 || stats.Bytes > 20<<10 && (tight || r.IntN(3) == 0) {
		for _, key := range r.keys() {
			if bytes, _, _ := r.db.MemoryUsage(key); bytes > 2<<10 || r.IntN(2) == 0 {
				_, _ = r.db.Del(key)
			}
		}
	}
	// Any of these may fail, which only makes for another starting point.
	for range 2 {
		key := pick(r, kinds...) + strconv.Itoa(r.IntN(3))
		fill(r.t, r.db, key, size)
		_ = r.call(r.db, pick(r, "Expire", "Expire", "HExpire", "HExpire", "HSetEx", pick(r, r.writes...)))
		kind, expire := "hash", r.db.HExpire
		switch r.IntN(3) {
		case 0:
			kind, expire = "set", r.db.SExpire
		case 1:
			kind, expire = "zset", r.db.ZExpire
		}
		_, _ = expire(kind+strconv.Itoa(r.IntN(3)), time.Duration(1+r.IntN(20))*msec, kind+strconv.Itoa(r.IntN(3)))
	}
	time.Sleep(time.Duration(r.IntN(4)) * msec)
	synctest.Wait()
	_ = r.db.Update(nil, func(*keyspace.Tx) error { return nil }) // near MaxMemory, a write first reclaims
}

// keys are sorted, so that what follows depends on the seed alone.
func (r *rollbacks) keys() []string {
	keys, _ := r.db.Keys("*")
	slices.Sort(keys)
	return keys
}

func (r *rollbacks) holdsExpiredKeys() bool {
	var live int64
	for _, key := range r.keys() {
		bytes, _, _ := r.db.MemoryUsage(key)
		live += bytes
	}
	return live < r.db.Stats().Bytes
}

// checkAccounts finds deadlines that the sweep has lost, and sizes that have drifted.
func (r *rollbacks) checkAccounts() {
	time.Sleep(2 * time.Hour)
	synctest.Wait()
	if _, err := r.db.Del(r.keys()...); err != nil || r.db.Stats().Bytes != 0 {
		r.t.Errorf("with every key deleted (%v), %d bytes remain", err, r.db.Stats().Bytes)
	}
}
