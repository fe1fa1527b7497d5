package remote_test

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

var limiters = map[string]func(keyspace.Store, string, int, time.Duration) (keyspace.Allowance, error){
	"SlidingWindow": keyspace.Store.SlidingWindow,
	"LeakyBucket":   keyspace.Store.LeakyBucket,
}

func TestRateLimitsHoldAcrossClients(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		for key, limit := range limiters {
			var allowed atomic.Int32
			together(4, func(int) {
				own := on.connect(t)
				for range 10 {
					if must(limit(own, key, 25, time.Hour)).Allowed {
						allowed.Add(1)
					}
				}
			})
			if allowed.Load() != 25 {
				t.Errorf("%s allowed %d, want 25", key, allowed.Load())
			}
		}
	})
}

func TestRateLimitsCarryOnWhenCopied(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		for key, limit := range limiters {
			stores := []keyspace.Store{local(t, keyspace.Options{}), on.connect(t)}
			for i := range 6 {
				s := stores[i%2]
				got := must(limit(s, key, 4, time.Hour))
				got.RetryAfter = got.RetryAfter.Round(10 * time.Minute)
				want := keyspace.Allowance{Allowed: true, Remaining: 3 - i}
				if i >= 4 {
					want = keyspace.Allowance{RetryAfter: time.Hour}
				}
				if got != want {
					t.Errorf("%s, event %d: got %+v, want %+v", key, i, got, want)
				}
				must(remote.Copy(t.Context(), stores[1-i%2], s, remote.CopyOptions{Match: key, Replace: true}))
			}
		}
	})
}

func TestRateLimitsForgetOldEvents(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		ago := func(minutes time.Duration) string {
			return strconv.FormatInt(time.Now().Add(-minutes*time.Minute).UnixMicro(), 10)
		}
		must(c.RPush("window", ago(200), ago(100), ago(70), ago(40), ago(10)))
		if got := must(c.SlidingWindow("window", 4, time.Hour)); got != (keyspace.Allowance{Allowed: true, Remaining: 1}) || must(c.LLen("window")) != 3 {
			t.Errorf("SlidingWindow() = %+v, and keeps %d times", got, must(c.LLen("window")))
		}
		if got := must(c.SlidingWindow("window", 2, time.Hour)); got.Allowed || got.RetryAfter.Round(10*time.Minute) != 50*time.Minute {
			t.Errorf("SlidingWindow() with a lower limit = %+v", got)
		}
		check(t, c.Set("bucket", ago(500), 0))
		if got := must(c.LeakyBucket("bucket", 3, time.Hour)); got != (keyspace.Allowance{Allowed: true, Remaining: 2}) {
			t.Errorf("LeakyBucket() = %+v", got)
		}
		check(t, c.Set("no interval", ago(-120), 0))
		if got := must(c.LeakyBucket("no interval", 3, time.Hour)); got != (keyspace.Allowance{Allowed: true}) {
			t.Errorf("LeakyBucket() with two of three used = %+v", got)
		}
		for _, key := range []string{"window", "bucket"} {
			if ttl, _, err := c.TTL(key); ttl.Round(10*time.Minute) != time.Hour {
				t.Errorf("TTL(%q) = %v, %v", key, ttl, err)
			}
		}
	})
}

func TestChangedLimitsAndCostsMatchADB(t *testing.T) {
	type limiter = func(keyspace.Store, string, int, time.Duration, keyspace.RateOptions) (keyspace.Allowance, error)
	eachTarget(t, func(t *testing.T, on target) {
		c, db := on.connect(t), local(t, keyspace.Options{})
		for key, limit := range map[string]limiter{"window": keyspace.Store.SlidingWindowWith, "bucket": keyspace.Store.LeakyBucketWith} {
			g := arguments{rand.New(rand.NewPCG(*paritySeed, 0))}
			for i := range 100 {
				key, n, period := key+strconv.Itoa(i/5), pick(g, 3, 4, 9), pick(g, 10*time.Hour, 20*time.Hour, 50*time.Hour)
				opts := keyspace.RateOptions{Cost: g.IntN(4)}
				outcome := func(s keyspace.Store) string {
					a := must(limit(s, key, n, period, opts))
					ttl, _, _ := s.TTL(key)
					return show(reflect.ValueOf(a)) + show(reflect.ValueOf(ttl))
				}
				if got, want := outcome(c), outcome(db); got != want {
					t.Fatalf("%s, %d each %v, %+v: got %s, want %s", key, n, period, opts, got, want)
				}
			}
		}
	})
}
