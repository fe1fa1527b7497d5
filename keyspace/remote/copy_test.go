package remote_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// fillLarge adds a key of each type that takes several chunks, under awkward names.
func fillLarge(t *testing.T, s keyspace.Store) {
	t.Helper()
	for i := range 3000 {
		n := strconv.Itoa(i)
		check(t, errors.Join(
			errOf(s.RPush("", n)),
			errOf(s.SAdd("set}", n)),
			errOf(s.ZAdd("{}zset", keyspace.Z{Member: n, Score: math.Sqrt(float64(i)) * 1e-300})),
			errOf(s.HSet("hash\x00\xff", keyspace.Field{Name: n, Value: "v" + n})),
		))
		if i%100 == 0 {
			must(s.HExpireAt("hash\x00\xff", farOff.Add(time.Duration(i)*time.Millisecond), n))
		}
	}
	must(s.SetBit("bitmap", 8<<20+3, true))
	check(t, s.Set("one chunk", strings.Repeat("x", 1<<20), 0))
	check(t, s.Set("empty", "", time.Hour))
	must(s.Expire("set}", time.Hour))
}

func TestCopyThereAndBack(t *testing.T) {
	original := local(t, keyspace.Options{})
	fill(t, original)
	fillLarge(t, original)
	want, keys := exactly(original), must(original.DBSize())
	eachTarget(t, func(t *testing.T, on target) {
		c, back := on.connect(t), local(t, keyspace.Options{})
		var reports []remote.CopyStats
		out := must(remote.Copy(t.Context(), c, original, remote.CopyOptions{Progress: func(s remote.CopyStats) { reports = append(reports, s) }}))
		in := must(remote.Copy(t.Context(), back, c, remote.CopyOptions{}))
		if out.Copied != keys || out.Skipped != 0 || out.Bytes < 2<<20 || in != out || len(reports) <= 2*keys || reports[len(reports)-1] != out {
			t.Errorf("copied %+v out, in %d reports, and %+v in; want %d keys", out, len(reports), in, keys)
		}
		if exactly(c) != want || exactly(back) != want {
			t.Errorf("keys on the server are %.3000s\nback again, %.3000s\nwant %.3000s", exactly(c), exactly(back), want)
		}
	})
}

func TestCopyReplacesOnlyIfAsked(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c, db := on.connect(t), local(t, keyspace.Options{})
		fill(t, db)
		check(t, errors.Join(c.Set("{k}list", "mine", time.Hour), c.Set("{k}lex", "mine", 0)))
		stats := must(remote.Copy(t.Context(), c, db, remote.CopyOptions{Match: "*t"})) // text, list, set and zset
		if val, _, _ := c.Get("{k}list"); val != "mine" || stats.Copied != 3 || stats.Skipped != 1 || must(c.DBSize()) != 5 {
			t.Errorf("Copy() = %+v, and left %s", stats, exactly(c))
		}
		must(remote.Copy(t.Context(), c, db, remote.CopyOptions{Replace: true}))
		if got, want := exactly(c), exactly(db); got != want {
			t.Errorf("with Replace, keys are %s\nwant %s", got, want)
		}
	})
}

func TestCopyNeverShowsOrLeavesHalfAKey(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		var p proxy
		c := on.connect(t, p.install)
		dropScratch := func() {
			for _, key := range must(c.Keys("*:cinnabar:scratch:*")) {
				must(c.Del(key))
			}
		}
		var src *keyspace.DB
		var cancel func()
		mishaps := []struct {
			name    string
			happen  func()
			wantErr bool
		}{
			{"a cancel", func() { cancel() }, true},
			{"a lost reply", func() { p.dropReplyTo("rpush") }, true},
			{"evictions", dropScratch, true},
			{"the source's deletion", func() { must(src.Del("list")) }, false},
		}
		for _, mishap := range mishaps {
			check(t, c.Set("list", "old", 0))
			src = local(t, keyspace.Options{})
			must(src.RPush("list", strings.Split(strings.Repeat("x", 4500), "")...))
			var ctx context.Context
			ctx, cancel = context.WithCancel(t.Context())
			_, err := remote.Copy(ctx, c, src, remote.CopyOptions{Replace: true, Progress: func(s remote.CopyStats) {
				if must(c.Type("list")) != keyspace.TypeString {
					t.Errorf("%s: the key shows after %d bytes", mishap.name, s.Bytes)
				}
				if s.Bytes%3000 == 0 {
					mishap.happen()
				}
			}})
			cancel()
			if val, _, _ := c.Get("list"); (err != nil) != mishap.wantErr || val != "old" || must(c.DBSize()) != 1 {
				t.Errorf("after %s, Copy() = %v and left %q", mishap.name, err, must(c.Keys("*")))
			}
		}
	})
}

func TestCopyReportsWhatItCannotCopy(t *testing.T) {
	on := redisServer.emptied(t)
	c, db := on.connect(t), local(t, keyspace.Options{})
	fill(t, c)
	want := exactly(c)
	check(t, on.dial(t).Do(t.Context(), "arset", "events", 0, "a").Err())
	stats, err := remote.Copy(t.Context(), db, c, remote.CopyOptions{})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(fmt.Sprint(err), "events") || stats.Skipped != 1 || exactly(db) != want {
		t.Errorf("Copy() = %+v, %v, and gave %s", stats, err, exactly(db))
	}

	fillLarge(t, db)
	small := local(t, keyspace.Options{MaxMemory: 32 << 10})
	wantErr(t, "a full dst", errOf(remote.Copy(t.Context(), small, db, remote.CopyOptions{Match: "hash*"})), keyspace.ErrOutOfMemory)
	if n := must(small.DBSize()); n != 0 {
		t.Errorf("a failed Copy left %d keys", n)
	}
	wantErr(t, "a nil dst", errOf(remote.Copy(t.Context(), nil, db, remote.CopyOptions{})), keyspace.ErrInvalidOptions)
}
