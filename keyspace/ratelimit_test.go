package keyspace_test

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

type limiter func(db *keyspace.DB, key string, n int, d time.Duration) (keyspace.Allowance, error)

var limiters = map[string]limiter{"window": (*keyspace.DB).SlidingWindow, "bucket": (*keyspace.DB).LeakyBucket}

func TestALimitOfTenAdmitsTen(t *testing.T) {
	for kind, limit := range limiters {
		synctest.Test(t, func(t *testing.T) {
			db := newDB(t, keyspace.Options{})
			var admitted atomic.Int64
			var wg sync.WaitGroup
			for range 1000 {
				wg.Go(func() {
					if must(limit(db, "k", 10, time.Second)).Allowed {
						admitted.Add(1)
					}
				})
			}
			wg.Wait()
			equal(t, kind+" admitted", admitted.Load(), 10)
			time.Sleep(11 * time.Second)
			equal(t, kind+" bytes when idle", db.Stats().Bytes, 0)
		})
	}
}

func TestLimitsMatchPlainModels(t *testing.T) {
	const n, period = 5, 2500 * time.Microsecond
	var events []time.Time  // those that the window has allowed
	var level time.Duration // how long the bucket needs to drain
	models := map[string]func(elapsed time.Duration) keyspace.Allowance{
		"window": func(time.Duration) keyspace.Allowance {
			for len(events) > 0 && time.Since(events[0]) >= period {
				events = events[1:]
			}
			if len(events) == n {
				return keyspace.Allowance{RetryAfter: period - time.Since(events[0])}
			}
			events = append(events, time.Now())
			return keyspace.Allowance{Allowed: true, Remaining: n - len(events)}
		},
		"bucket": func(elapsed time.Duration) keyspace.Allowance {
			if level = max(level-elapsed, 0); level+period > n*period {
				return keyspace.Allowance{RetryAfter: level + period - n*period}
			}
			level += period
			return keyspace.Allowance{Allowed: true, Remaining: int((n*period - level) / period)}
		},
	}
	for kind, limit := range limiters {
		synctest.Test(t, func(t *testing.T) {
			db, r := newDB(t, keyspace.Options{}), rand.New(rand.NewPCG(3, 3))
			for step := 0; step < 5000 && !t.Failed(); step++ {
				elapsed := time.Duration(r.IntN(1+r.IntN(1+r.IntN(60)))) * 100 * time.Microsecond
				time.Sleep(elapsed)
				equal(t, kind, must(limit(db, "k", n, period)), models[kind](elapsed))
			}
		})
	}
}

func TestOnlyItsOwnerExtendsOrReleasesALock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		equal(t, "taken", must(db.SetNX("lock", "mine", time.Second)), true)
		equal(t, "by another", []bool{
			must(db.SetNX("lock", "yours", time.Second)),
			must(db.ExpireIfEqual("lock", "yours", time.Hour)),
			must(db.DelIfEqual("lock", "yours")),
		}, []bool{false, false, false})
		equal(t, "extended", must(db.ExpireIfEqual("lock", "mine", time.Minute)), true)
		time.Sleep(time.Minute)
		equal(t, "at its deadline", get(&db.Commands, "lock"), "mine")
		time.Sleep(time.Millisecond)
		equal(t, "extended too late", must(db.ExpireIfEqual("lock", "mine", time.Minute)), false)
	})
}

func TestAChangedLimitTakesEffectAtOnce(t *testing.T) {
	type allowance = keyspace.Allowance
	allowed := func(remaining int) allowance { return allowance{Allowed: true, Remaining: remaining} }
	type step struct {
		after time.Duration
		n     int
		d     time.Duration
		want  allowance
	}
	for what, c := range map[string]struct {
		kind  string
		steps []step
	}{
		"a longer window": {"window", []step{
			{0, 1, time.Second, allowed(0)}, {0, 1, time.Hour, allowance{RetryAfter: time.Hour}},
			{5 * time.Second, 1, time.Hour, allowance{RetryAfter: time.Hour - 5*time.Second}}, {time.Hour - 5*time.Second, 1, time.Hour, allowed(0)},
		}},
		"a shorter window": {"window", []step{
			{0, 1, time.Hour, allowed(0)}, {0, 1, time.Second, allowance{RetryAfter: time.Second}}, {time.Second, 1, time.Second, allowed(0)},
		}},
		"a faster leak": {"bucket", []step{{0, 1, time.Hour, allowed(0)}, {0, 5, time.Second, allowed(3)}, {2 * time.Second, 5, time.Second, allowed(4)}}},
		"a slower leak": {"bucket", []step{
			{0, 5, time.Second, allowed(4)}, {0, 1, time.Hour, allowance{RetryAfter: time.Hour}},
			{5 * time.Second, 1, time.Hour, allowance{RetryAfter: time.Hour - 5*time.Second}}, {time.Hour - 5*time.Second, 1, time.Hour, allowed(0)},
		}},
		"a smaller bucket": {"bucket", []step{
			{0, 3, time.Hour, allowed(2)}, {0, 3, time.Hour, allowed(1)}, {0, 3, time.Hour, allowed(0)},
			{0, 1, time.Hour, allowance{RetryAfter: time.Hour}}, {time.Hour, 1, time.Hour, allowed(0)},
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			db := newDB(t, keyspace.Options{})
			for i, s := range c.steps {
				time.Sleep(s.after)
				equal(t, name(what+", step ", i), must(limiters[c.kind](db, "k", s.n, s.d)), s.want)
			}
		})
	}
}

func TestABucketWithoutItsIntervalCarriesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		must(db.IncrBy("k", time.Now().Add(2*time.Hour).UnixMicro()))
		equal(t, "the third of three", must(db.LeakyBucket("k", 3, time.Hour)), keyspace.Allowance{Allowed: true})
	})
}

func TestACostTakesSeveralOrNone(t *testing.T) {
	for kind, c := range map[string]struct {
		limit func(*keyspace.DB, string, int, time.Duration, keyspace.RateOptions) (keyspace.Allowance, error)
		wait  time.Duration // for 5 of 10, after 8
	}{"window": {(*keyspace.DB).SlidingWindowWith, time.Second}, "bucket": {(*keyspace.DB).LeakyBucketWith, 3 * time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			db := newDB(t, keyspace.Options{})
			take := func(cost int) (keyspace.Allowance, error) {
				return c.limit(db, "k", 10, time.Second, keyspace.RateOptions{Cost: cost})
			}
			equal(t, kind+" 8", must(take(8)), keyspace.Allowance{Allowed: true, Remaining: 2})
			equal(t, kind+" 5", must(take(5)), keyspace.Allowance{Remaining: 2, RetryAfter: c.wait})
			time.Sleep(c.wait - time.Microsecond)
			equal(t, kind+" too soon", must(take(5)).Allowed, false)
			time.Sleep(time.Microsecond)
			equal(t, kind+" in time", must(take(5)).Allowed, true)
			wantErr(t, kind+" more than the limit", errOf(take(11)), keyspace.ErrOutOfRange)
			wantErr(t, kind+" a negative cost", errOf(take(-1)), keyspace.ErrOutOfRange)
		})
	}
}
