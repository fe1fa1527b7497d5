package remote_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

var errSoldOut = errors.New("sold out")

func TestAStockOfTenSellsTenTimes(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		const stock, orders = "{shop}stock", "{shop}orders"
		c := on.connect(t)
		check(t, c.Set(stock, "10", 0))
		var sold atomic.Int32
		together(16, func(buyer int) {
			own := on.connect(t)
			for range 2 {
				err := own.Update([]string{stock, orders}, func(tx *keyspace.Tx) error {
					must(tx.RPush(orders, strconv.Itoa(buyer)))
					if must(tx.Decr(stock)) < 0 {
						return errSoldOut
					}
					return nil
				})
				if err == nil {
					sold.Add(1)
				} else {
					wantErr(t, "Update", err, errSoldOut)
				}
				err = own.View([]string{stock, orders}, func(tx *keyspace.Tx) error {
					left, _, err := tx.Get(stock)
					if n := must(tx.LLen(orders)); left != strconv.Itoa(10-n) {
						return fmt.Errorf("%s left after %d orders", left, n)
					}
					return err
				})
				wantErr(t, "View", err, nil)
			}
		})
		if left, _, _ := c.Get(stock); sold.Load() != 10 || left != "0" || must(c.LLen(orders)) != 10 {
			t.Errorf("sold %d, with %s left and %d orders", sold.Load(), left, must(c.LLen(orders)))
		}
	})
}

var filled = strings.Fields("{k}text {k}number {k}ones {k}hash {k}list {k}set {k}zset {k}lex {k}geo {k}none {k}text")

// changeEverything reads its own writes on the way.
func changeEverything(tx *keyspace.Tx) error {
	must(tx.RPush("{k}list", strconv.Itoa(must(tx.SCard("{k}set")))))
	return errors.Join(
		errOf(tx.IncrBy("{k}number", int64(must(tx.LLen("{k}list"))))),
		errOf(tx.HSet("{k}hash", keyspace.Field{Name: "new"})),
		errOf(tx.HExpireAt("{k}hash", farOff.Add(time.Hour), "b")),
		errOf(tx.ZIncrBy("{k}zset", "a", 0.1)),
		errOf(tx.ExpireAt("{k}ones", farOff)),
		errOf(tx.Del("{k}lex")),
		tx.Rename("{k}set", "{k}text"),
		tx.Set("{k}none", "", 0),
	)
}

func exactly(s keyspace.Store) string {
	return describeWith(s, func(v any) string { return fmt.Sprintf("%#v", v) })
}

func TestUpdateDoesWhatItDoesOnADB(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c, db := on.connect(t), local(t, keyspace.Options{})
		same := func(when string) {
			t.Helper()
			if got, want := exactly(c), exactly(db); got != want {
				t.Errorf("%s, keys are %s\nwant %s", when, got, want)
			}
		}
		fill(t, c)
		fill(t, db)
		wantErr(t, "an error", c.Update(filled, func(tx *keyspace.Tx) error { return errors.Join(changeEverything(tx), errSoldOut) }), errSoldOut)
		func() {
			defer func() { wantErr(t, "a panic", recover().(error), errSoldOut) }()
			_ = c.Update(filled, func(tx *keyspace.Tx) error { panic(errors.Join(changeEverything(tx), errSoldOut)) })
		}()
		set := func(tx *keyspace.Tx) error { return tx.Set("{k}text", "x", 0) }
		wantErr(t, "a write in View", c.View(filled, set), keyspace.ErrReadOnly)
		wantErr(t, "another key", c.Update([]string{"{k}list"}, set), keyspace.ErrUndeclaredKey)
		wantErr(t, "no keys", c.Update(nil, set), keyspace.ErrUndeclaredKey)
		wantErr(t, "a nil fn", c.Update(filled, nil), keyspace.ErrInvalidOptions)
		wantErr(t, "a nil fn in View", c.View(filled, nil), keyspace.ErrInvalidOptions)
		if on.cluster {
			wantErr(t, "two slots", c.Update([]string{"{k}text", "b"}, set), keyspace.ErrCrossSlot)
			wantErr(t, "two slots in View", c.View([]string{"{k}text", "b"}, set), keyspace.ErrCrossSlot)
		}
		same("after failures")

		check(t, errors.Join(c.Update(filled, changeEverything), db.Update(filled, changeEverything)))
		same("after a commit")
	})
}

func TestUpdateRunsAgainOnlyForAConflict(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c, other := on.connect(t), on.connect(t)
		runs := 0
		check(t, c.Update([]string{"{k}read", "{k}written"}, func(tx *keyspace.Tx) error {
			if runs++; runs == 1 {
				check(t, other.Set("{k}read", "changed", 0))
			}
			val, _, _ := tx.Get("{k}read")
			return errOf(tx.RPush("{k}written", val))
		}))
		if got := must(c.LRange("{k}written", 0, -1)); runs != 2 || fmt.Sprint(got) != "[changed]" {
			t.Errorf("%d runs wrote %q", runs, got)
		}

		// A key that is only read must not be rewritten, which would disturb its watchers.
		fill(t, c)
		runs = 0
		check(t, c.Update(filled, func(tx *keyspace.Tx) error {
			if runs++; runs == 1 {
				check(t, other.Update(append(filled, "{k}other"), func(tx *keyspace.Tx) error { return tx.Set("{k}other", "", 0) }))
			}
			return tx.Set("{k}none", "", 0)
		}))
		if runs != 1 {
			t.Errorf("%d runs with no conflict", runs)
		}
	})
}

func TestUpdateKnowsWhetherItMayHaveCommitted(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		var p proxy
		c := on.connect(t, p.install)
		check(t, incrAll(c, "n"))
		p.dropReplyTo("evalsha_ro")
		check(t, incrAll(c, "n"))
		p.dropReplyTo("evalsha")
		wantErr(t, "a commit with its reply dropped", incrAll(c, "n"), keyspace.ErrUnknownOutcome)
		wantValue(t, c, "n", "3")
	})
}

func TestUpdateGivesUpOnAKeyThatIsNeverStill(t *testing.T) {
	c := redisServer.emptied(t).connect(t, withoutTimeouts)
	lose := func(tx *keyspace.Tx) error {
		must(c.Incr("busy"))
		time.Sleep(time.Second)
		return tx.Set("result", "", 0)
	}
	must(c.Incr("busy"))
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		wantErr(t, "with no deadline", c.Update([]string{"busy", "result"}, lose), keyspace.ErrConflict)
		if took := time.Since(start); took < 10*time.Second || took > 12*time.Second {
			t.Errorf("it gave up after %v", took)
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	runs := 0
	err := c.WithContext(ctx).Update([]string{"busy", "result"}, func(tx *keyspace.Tx) error {
		if runs++; runs > 2 {
			<-ctx.Done()
		}
		must(c.Incr("busy"))
		return tx.Set("result", "", 0)
	})
	if !errors.Is(err, context.DeadlineExceeded) || runs > 2 && !errors.Is(err, keyspace.ErrConflict) || must(c.Exists("result")) != 0 {
		t.Errorf("with a deadline: %v after %d runs", err, runs)
	}
}

// withoutTimeouts suits a client that is used under synctest, whose clock is in the past.
func withoutTimeouts(o *redis.UniversalOptions) { o.ReadTimeout, o.WriteTimeout = -2, -2 }

func TestWritesWaitRatherThanReplaceAKeyThatIsMoving(t *testing.T) {
	for name, replace := range map[string]func(c *remote.Client) error{
		"Apply": func(c *remote.Client) error {
			var b keyspace.Batch
			b.Del("{m}k")
			b.RPush("{m}k", "new")
			return c.Apply(&b)
		},
		"Update": func(c *remote.Client) error {
			return c.Update([]string{"{m}k"}, func(tx *keyspace.Tx) error {
				return errors.Join(errOf(tx.Del("{m}k")), errOf(tx.RPush("{m}k", "new")))
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			on := redisCluster.emptied(t)
			c := on.connect(t)
			check(t, c.Set("{m}k", "old", 0))
			m := on.beginMove(t, "{m}k")
			check(t, m.from.ConfigResetStat(t.Context()).Err())
			done := make(chan error, 1)
			go func() { done <- replace(c) }()
			eventually(t, "it has been put off", func() bool {
				return len(done) > 0 || strings.Contains(m.from.Info(t.Context(), "errorstats").Val(), "TRYAGAIN")
			})
			wantValue(t, c, "{m}k", "old")
			m.keys("{m}k")
			check(t, <-done)
			if got := must(c.LRange("{m}k", 0, -1)); fmt.Sprint(got) != "[new]" {
				t.Errorf("the key holds %q", got)
			}
		})
	}
}

func TestUpdateOnAServerWithoutFieldDeadlines(t *testing.T) {
	c := redis72.emptied(t).connect(t)
	incr := func(tx *keyspace.Tx) error { return errOf(tx.HIncrBy("h", "n", 1)) }
	check(t, errors.Join(c.Update([]string{"h"}, incr), c.Update([]string{"h"}, incr)))
	wantErr(t, "a deadline", c.Update([]string{"h"}, func(tx *keyspace.Tx) error {
		return errors.Join(incr(tx), errOf(tx.HExpire("h", time.Hour, "n")))
	}), errors.ErrUnsupported)
	if got := must(c.HVals("h")); fmt.Sprint(got) != "[2]" {
		t.Errorf("the hash holds %q", got)
	}
}

func TestUpdateRunsOnTheServersClock(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t, withoutTimeouts)
		check(t, c.Set("k", "v", 0))
		synctest.Test(t, func(t *testing.T) { // where this process's clock says 2000
			check(t, c.Update([]string{"k"}, func(tx *keyspace.Tx) error { return errOf(tx.Expire("k", time.Hour)) }))
		})
		if ttl, _, err := c.TTL("k"); err != nil || ttl < 50*time.Minute || ttl > time.Hour+time.Second {
			t.Errorf("TTL = %v, %v; want about an hour", ttl, err)
		}
	})
}

func TestUpdateRefusesADeadlineThatAServerCannotKeep(t *testing.T) {
	c := redisServer.emptied(t).connect(t)
	wantErr(t, "SExpire", c.Update([]string{"set"}, func(tx *keyspace.Tx) error {
		return errors.Join(errOf(tx.SAdd("set", "a")), errOf(tx.SExpire("set", time.Hour, "a")))
	}), errors.ErrUnsupported)
	if must(c.Exists("set")) != 0 {
		t.Error("the member was added")
	}
}
