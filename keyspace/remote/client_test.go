package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
	"github.com/cinnabar/cinnabar/list"
)

func wantErr(t *testing.T, what string, err error, want ...error) {
	t.Helper()
	for _, w := range want {
		if !errors.Is(err, w) {
			t.Errorf("%s: error is %v, want %v", what, err, w)
		}
	}
}

func TestNewRefusesWhatItCannotUse(t *testing.T) {
	ring := redis.NewRing(&redis.RingOptions{})
	defer ring.Close()
	wantErr(t, "a Ring", errOf(remote.New(ring)), errors.ErrUnsupported)
	wantErr(t, "nil", errOf(remote.New(nil)), keyspace.ErrInvalidOptions)
	wantErr(t, "a nil *Client", errOf(remote.New((*redis.Client)(nil))), keyspace.ErrInvalidOptions)
}

func TestALostReplyIsNotResent(t *testing.T) {
	ctx := context.Background()
	// Each write, made twice, would leave other keys than it does once.
	writes := []struct {
		word string
		run  func(s keyspace.Store) error
	}{
		{"incr", func(s keyspace.Store) error { return errOf(s.Incr("{k}number")) }},
		{"lpop", func(s keyspace.Store) error { return errOf2(s.LPop("{k}list")) }},
		{"blmpop", func(s keyspace.Store) error { return errOf2(s.BLPop(ctx, "{k}list")) }},
		{"evalsha", func(s keyspace.Store) error { return errOf(s.RPushCapped("{k}list", 99, list.Refuse, "x")) }},
		{"evalsha", func(s keyspace.Store) error { return errOf(s.BZPopDue(ctx, "{k}zset")) }},
		{"evalsha", func(s keyspace.Store) error {
			return s.Update([]string{"{k}number"}, func(tx *keyspace.Tx) error { return errOf(tx.Incr("{k}number")) })
		}},
		// These would give another result. A cluster client may split them by slot.
		{"unlink", func(s keyspace.Store) error { return errOf(s.Del("{k}list", "{k}set")) }},
		{"msetnx", func(s keyspace.Store) error {
			return errOf(s.MSetNX(keyspace.KeyValue{Key: "{k}1"}, keyspace.KeyValue{Key: "{k}2"}))
		}},
		{"mset", func(s keyspace.Store) error {
			return s.MSet(keyspace.KeyValue{Key: "{k}1"}, keyspace.KeyValue{Key: "{k}2"})
		}},
		{"flushdb", func(s keyspace.Store) error {
			if err := s.FlushDB(); err != nil {
				return errors.Join(err, s.FlushDB()) // for a cluster's other nodes
			}
			return nil
		}},
	}
	eachTarget(t, func(t *testing.T, on target) {
		var p proxy
		c, db := on.connect(t, p.install), local(t, keyspace.Options{})
		for _, w := range writes {
			fill(t, c)
			check(t, w.run(c)) // so that the server has the script
			fill(t, c)
			fill(t, db)
			p.dropReplyTo(w.word)
			wantErr(t, w.word, w.run(c), keyspace.ErrUnknownOutcome)
			check(t, w.run(db))
			if got, want := describe(t, c), describe(t, db); got != want {
				t.Errorf("%s was not applied once: keys are %s\nwant %s", w.word, got, want)
			}
		}

		fill(t, c)
		p.dropReplyTo("get")
		if val, _, err := c.Get("{k}number"); val != "10" || err != nil || !p.dropped() {
			t.Errorf("Get() = %q, %v; want it tried again after a dropped reply", val, err)
		}
	})
}

func TestAWriteThatWasNeverSentHasAKnownOutcome(t *testing.T) {
	server := testserver.Start(t, testserver.Redis)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr, PoolSize: 1, PoolTimeout: time.Millisecond})
	defer rdb.Close()
	c := must(remote.New(rdb))
	hog := rdb.Conn()
	defer hog.Close()
	check(t, hog.Ping(t.Context()).Err())
	if _, err := c.Incr("n"); !errors.Is(err, redis.ErrPoolTimeout) || errors.Is(err, keyspace.ErrUnknownOutcome) {
		t.Errorf("Incr() with no free connection: %v", err)
	}

	patient := redis.NewClient(&redis.Options{Addr: server.Addr, PoolSize: 1, PoolTimeout: time.Hour})
	defer patient.Close()
	hog = patient.Conn()
	defer hog.Close()
	check(t, hog.Ping(t.Context()).Err())
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := must(remote.New(patient)).WithContext(ctx).Incr("n"); !errors.Is(err, context.DeadlineExceeded) || unknown(err) {
		t.Errorf("Incr() with no free connection before its deadline: %v", err)
	}

	refuseToDial := func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
	}
	refusing := redis.NewClient(&redis.Options{Addr: server.Addr, DialerRetries: 1, Dialer: refuseToDial})
	defer refusing.Close()
	if _, err := must(remote.New(refusing)).Incr("n"); err == nil || errors.Is(err, keyspace.ErrUnknownOutcome) {
		t.Errorf("Incr() with no connection: %v", err)
	}
}

func TestAWriteCutShortByItsDeadlineHasAnUnknownOutcome(t *testing.T) {
	server := testserver.Start(t, testserver.Redis)
	c := targetAt(server.Addr).connect(t, func(o *redis.UniversalOptions) { o.ContextTimeoutEnabled = true })
	must(c.Incr("n"))
	holdWrites(t, server)
	eventually(t, "a write is sent before its deadline", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		return unknown(errOf(c.WithContext(ctx).Incr("n")))
	})
}

func TestAnEndedContextOrCloseSendsNothing(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		ctx, cancel := context.WithCancel(t.Context())
		bound := c.WithContext(ctx)
		must(bound.Incr("n"))
		cancel()
		if _, err := bound.Incr("n"); !errors.Is(err, context.Canceled) || errors.Is(err, keyspace.ErrUnknownOutcome) {
			t.Errorf("Incr() after cancel: %v", err)
		}
		bound = c.WithContext(t.Context())
		c.Close()
		wantErr(t, "Incr", errOf(bound.Incr("n")), keyspace.ErrClosed)
		wantErr(t, "DBSize", errOf(c.DBSize()), keyspace.ErrClosed)
		wantErr(t, "Update", c.Update(nil, func(*keyspace.Tx) error { return nil }), keyspace.ErrClosed)
		if n := must(on.connect(t).Incr("n")); n != 2 {
			t.Errorf("n = %d, want 2", n)
		}
	})
}

func TestWholeKeyspaceCommandsCoverEveryNode(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		var want, scanned []string
		for i := range 200 {
			want = append(want, fmt.Sprintf("key%03d", i))
			check(t, c.Set(want[i], "", 0))
		}
		for key, err := range c.ScanSeq(keyspace.ScanOptions{Count: 10}) {
			scanned = append(scanned, must(key, err))
		}
		for name, got := range map[string][]string{"Keys": must(c.Keys("key*")), "ScanSeq": scanned} {
			if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
				t.Errorf("%s gives %q", name, got)
			}
		}
		if n := must(c.DBSize()); n != len(want) {
			t.Errorf("DBSize() = %d, want %d", n, len(want))
		}
		nodes := map[*redis.Client]bool{}
		if cluster, ok := on.dial(t).(*redis.ClusterClient); ok {
			eventually(t, "RandomKey has drawn from each node", func() bool {
				key, _, err := c.RandomKey()
				nodes[must(cluster.MasterForKey(t.Context(), must(key, err)))] = true
				return len(nodes) == 3
			})
		}
	})
}

func TestScriptsSurviveAFlushedCache(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		for want := int64(1<<53 + 1); want < 1<<55; want += 1<<53 + 1 { // past a float's precision, too
			check(t, on.nodeOf(t, "n").ScriptFlush(t.Context()).Err())
			if n, err := c.IncrByWith("n", 1<<53+1, keyspace.IncrOptions{TTLIfNew: time.Hour}); n != want || err != nil {
				t.Errorf("IncrByWith() = %d, %v; want %d", n, err, want)
			}
		}
	})
}

func TestACommandThatTheServerLacksIsUnsupported(t *testing.T) {
	rdb := redis.NewClient(&redis.Options{Addr: testserver.Start(t, testserver.Redis, "--rename-command", "linsert", "", "--rename-command", "hgetex", "").Addr})
	defer rdb.Close()
	c := must(remote.New(rdb))
	wantErr(t, "directly", errOf(c.HGetEx("k", time.Hour, "a")), errors.ErrUnsupported)
	wantErr(t, "in a script", errOf2(c.LInsert("k", keyspace.Before, "a", "b")), errors.ErrUnsupported)
}

func TestAFullServerGivesErrOutOfMemory(t *testing.T) {
	for _, kind := range []testserver.Kind{testserver.Redis, testserver.Valkey} {
		rdb := redis.NewClient(&redis.Options{Addr: testserver.Start(t, kind, "--maxmemory", "1").Addr})
		defer rdb.Close()
		c := must(remote.New(rdb))
		wantErr(t, "Set", c.Set("k", "v", 0), keyspace.ErrOutOfMemory)
		wantErr(t, "LeakyBucket", errOf(c.LeakyBucket("k", 1, time.Hour)), keyspace.ErrOutOfMemory)
		wantErr(t, "Update", c.Update([]string{"k"}, func(tx *keyspace.Tx) error { return tx.Set("k", "v", 0) }), keyspace.ErrOutOfMemory)
	}
}
