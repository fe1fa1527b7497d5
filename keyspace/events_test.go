package keyspace_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func describeEvents(feed keyspace.Feed) string {
	var all []string
	for _, e := range must(waiting(feed.Receive)) {
		all = append(all, strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Key, " ", e.Element, e.NewKey)))
	}
	return strings.Join(all, ", ")
}

func TestEventsSayWhatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		feed := must(db.Events(keyspace.EventOptions{Match: "?"}))
		pass := func(d time.Duration) func() error {
			return func() error { time.Sleep(d); synctest.Wait(); return nil }
		}
		for i, step := range []struct {
			do   func() error
			want string
		}{
			{func() error { return db.Set("a", "1", 0) }, "written a"},
			{func() error { return db.Set("unmatched", "1", 0) }, ""},
			{func() error { return errOf(db.SetNX("a", "2", 0)) }, ""},
			{func() error { return errOf(db.Incr("a")) }, "written a"},
			{func() error { return errOf(db.SAdd("s", "x", "y")) }, "written s"},
			{func() error { return errOf(db.SAdd("s", "x")) }, ""},
			{func() error { return errOf(db.SRem("s", "x")) }, "written s"},
			{func() error { return errOf(db.Copy("s", "t")) }, "written t"},
			{func() error { return errOf(db.SRem("s", "y")) }, "written s, deleted s"},
			{func() error { return db.Rename("t", "u") }, "renamed t u, written u"},
			{func() error { return db.Rename("unmatched", "v") }, "written v"},
			{func() error { return errOf(db.Del("u", "w")) }, "deleted u"},
			{func() error { return errOf(db.Expire("a", time.Second)) }, "written a"},
			{pass(time.Minute), "expired a"},
			{func() error { return db.HSetEx("h", time.Second, keyspace.Field{Name: "f"}) }, "written h"},
			{func() error { return db.HSetEx("h", time.Hour, keyspace.Field{Name: "g"}) }, "written h"},
			{pass(time.Minute), "element expired h f"},
			{pass(time.Hour), "element expired h g, expired h"},
			{func() error {
				_ = db.Update([]string{"a"}, func(tx *keyspace.Tx) error { return errors.Join(tx.Set("a", "", 0), errors.ErrUnsupported) })
				return nil
			}, ""},
			{db.FlushDB, "flushed"},
		} {
			check(step.do())
			equal(t, name("step ", i), describeEvents(feed), step.want)
		}
	})
}

func TestEveryEvictionIsAnEvent(t *testing.T) {
	db := newDB(t, keyspace.Options{MaxMemory: 1 << 18, Eviction: keyspace.AllKeysLRU})
	feed := must(db.Events(keyspace.EventOptions{}))
	for i := range 1000 {
		check(db.Set(name("k", i), strings.Repeat("x", 1000), 0))
	}
	evicted := strings.Count(describeEvents(feed), "evicted k")
	if equal(t, "evictions", evicted, 1000-must(db.DBSize())); evicted == 0 {
		t.Error("nothing was evicted")
	}
}

// Events in each key's order tell which keys exist, and none may be missing.
func TestEventsTrackConcurrentWrites(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	feed, exists := must(db.Events(keyspace.EventOptions{Buffer: 1 << 20})), map[string]bool{}
	for round := range uint64(30) {
		before := dump(db)
		var wg sync.WaitGroup
		for writer := range uint64(3) {
			wg.Go(func() {
				r := rand.New(rand.NewPCG(round, writer))
				for range 20 {
					_ = randomWrite(&db.Commands, r, 40)
				}
			})
		}
		wg.Wait()
		touched := map[string]bool{}
		for _, e := range must(waiting(feed.Receive)) {
			touched[e.Key] = true
			if exists[e.Key] = true; e.Kind != keyspace.EventWritten && e.Kind != keyspace.EventElementExpired {
				delete(exists, e.Key)
			}
		}
		after := dump(db)
		equal(t, "keys", len(exists), len(after))
		for key, contents := range after {
			if !exists[key] || contents != before[key] && !touched[key] {
				t.Fatalf("round %d: no event says that %q became %s", round, key, contents)
			}
		}
	}
}

func TestAFeedThatFallsBehindIsTold(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	feed := must(db.Events(keyspace.EventOptions{Buffer: 2}))
	for i := range 5 {
		check(db.Set(name("k", i), "", 0))
	}
	got, err := waiting(feed.Receive)
	equal(t, "events", got, []keyspace.Event{{Key: "k0", Kind: keyspace.EventWritten}, {Key: "k1", Kind: keyspace.EventWritten}})
	wantErr(t, "the gap", err, keyspace.ErrLagged)
	must(db.Del("k4"))
	equal(t, "after it", describeEvents(feed), "deleted k4")
}
