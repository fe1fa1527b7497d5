package remote_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

func awaitBlocked(t *testing.T, node *redis.Client, n int) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " clients are blocked"), func() bool {
		return strings.Contains(node.Info(t.Context(), "clients").Val(), fmt.Sprintf("\nblocked_clients:%d\r", n))
	})
}

type popped struct {
	val string
	err error
}

func popLater(ctx context.Context, s keyspace.Store, key string) <-chan popped {
	result := make(chan popped, 1)
	go func() {
		_, val, err := s.BLPop(ctx, key)
		result <- popped{val, err}
	}()
	return result
}

func TestWaitersOutnumberThePoolAndKeepTheirOrder(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c, node := on.connect(t, func(o *redis.UniversalOptions) { o.PoolSize = 1 }), on.nodeOf(t, "q")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var waiters []<-chan popped
		for i, ctx := range []context.Context{t.Context(), ctx, t.Context(), t.Context()} {
			waiters = append(waiters, popLater(ctx, c, "q"))
			awaitBlocked(t, node, i+1)
		}
		cancel()
		if got := <-waiters[1]; got != (popped{err: context.Canceled}) {
			t.Errorf("the cancelled waiter got %v", got)
		}
		must(c.RPush("q", "a", "b"))
		if a, b := <-waiters[0], <-waiters[2]; a != (popped{val: "a"}) || b != (popped{val: "b"}) {
			t.Errorf("the first two waiters got %v and %v", a, b)
		}
		c.Close()
		if got := <-waiters[3]; got != (popped{err: keyspace.ErrClosed}) {
			t.Errorf("after Close, the last waiter got %v", got)
		}
		awaitBlocked(t, node, 0)
	})
}

func TestAWaitOutlastsTheReadTimeout(t *testing.T) {
	on := redisServer.emptied(t)
	c := on.connect(t, func(o *redis.UniversalOptions) {
		o.ReadTimeout, o.ContextTimeoutEnabled, o.DB = 20*time.Millisecond, true, 3
	})
	waiter := popLater(t.Context(), c, "q")
	awaitBlocked(t, on.nodeOf(t, "q"), 1)
	time.Sleep(60 * time.Millisecond)
	must(on.connect(t, func(o *redis.UniversalOptions) { o.DB = 3 }).RPush("q", "a"))
	if got := <-waiter; got != (popped{val: "a"}) {
		t.Errorf("the waiter got %v", got)
	}
}

func TestCancelledPopsLoseNothing(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		const jobs = 300
		c := on.connect(t, func(o *redis.UniversalOptions) { o.ContextTimeoutEnabled = true })
		var mu sync.Mutex
		var got []string
		cancelled, pushing := 0, true
		together(5, func(i int) {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for job := 0; i == 0 && job < jobs; job++ {
				must(c.RPush("q", fmt.Sprintf("%03d", job)))
				time.Sleep(time.Duration(random.IntN(200)) * time.Microsecond)
			}
			for more := true; more; {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(1000))*time.Microsecond)
				_, val, err := c.BLPop(ctx, "q")
				cancel()
				mu.Lock()
				if err == nil {
					got = append(got, val)
				} else if cancelled++; !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, keyspace.ErrUnknownOutcome) {
					t.Errorf("BLPop() = %v", err)
				}
				pushing = pushing && i != 0
				more = pushing
				mu.Unlock()
			}
		})
		got = append(got, must(c.LRange("q", 0, -1))...)
		if slices.Sort(got); len(got) != jobs || len(slices.Compact(got)) != jobs || cancelled == 0 {
			t.Errorf("%d of %d jobs are accounted for, after %d cancelled pops", len(got), jobs, cancelled)
		}
	})
}

func TestACancelledPopHangsUpIfItMayNotUnblock(t *testing.T) {
	server := testserver.Start(t, testserver.Redis, "--user", "app", "on", ">word", "~*", "+@all", "-client|unblock")
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr, Username: "app", Password: "word"})
	defer rdb.Close()
	c := must(remote.New(rdb))
	defer c.Close()
	ctx, cancel := context.WithCancel(t.Context())
	waiter := popLater(ctx, c, "q")
	awaitBlocked(t, rdb, 1)
	cancel()
	wantErr(t, "BLPop", (<-waiter).err, context.Canceled, keyspace.ErrUnknownOutcome)
	awaitBlocked(t, rdb, 0)
	must(c.RPush("q", "a"))
	if got := <-popLater(t.Context(), c, "q"); got != (popped{val: "a"}) {
		t.Errorf("the next pop got %v", got)
	}
}

func TestAPopCanBeCancelledWhileRedis72HoldsWrites(t *testing.T) {
	server := testserver.Start(t, testserver.Redis72)
	c, admin := targetAt(server.Addr).connect(t), server.Client(t)
	must(c.RPush("q", "a", "b"))
	holdWrites(t, server)
	ctx, cancel := context.WithCancel(t.Context())
	waiter := popLater(ctx, c, "q")
	awaitBlocked(t, admin, 1)
	cancel()
	if got := <-waiter; got != (popped{err: context.Canceled}) {
		t.Errorf("the cancelled waiter got %v", got)
	}
	check(t, admin.ClientUnpause(t.Context()).Err())
	if got := <-popLater(t.Context(), c, "q"); got != (popped{val: "a"}) || must(c.LLen("q")) != 1 {
		t.Errorf("the next pop got %v", got)
	}
}

func TestAWaiterFollowsItsSlot(t *testing.T) {
	on := redisCluster.emptied(t)
	const key = "a"
	c := on.connect(t)
	waiter := popLater(t.Context(), c, key)
	awaitBlocked(t, on.nodeOf(t, key), 1)
	m := on.beginMove(t, key)
	m.finish()
	awaitBlocked(t, m.to, 1)
	must(c.RPush(key, "job"))
	if got := <-waiter; got != (popped{val: "job"}) {
		t.Errorf("the waiter got %v", got)
	}
}

func TestDelayedJobsAreClaimedOnceEach(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		const jobs = 1000
		c := on.connect(t)
		queue := []keyspace.Z{keyspace.DueAt("not yet", time.Now().Add(time.Hour))}
		for i := range jobs {
			queue = append(queue, keyspace.DueAt(strconv.Itoa(i), time.Now().Add(time.Duration(i%100)*time.Millisecond)))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var mu sync.Mutex
		claims, total := map[string]int{}, 0
		together(9, func(i int) {
			if i == 0 {
				must(c.ZAdd("q", queue...))
				return
			}
			for own := on.connect(t); ctx.Err() == nil; {
				claimed, err := make([]keyspace.Z, 1), error(nil)
				if i%2 == 0 {
					claimed, err = own.BZClaimDue(ctx, "q", time.Hour, 7)
				} else {
					claimed[0], err = own.BZPopDue(ctx, "q")
				}
				if err != nil {
					wantErr(t, "a claim", err, context.Canceled)
					return
				}
				mu.Lock()
				for _, job := range claimed {
					if claims[job.Member]++; float64(time.Now().UnixMilli()) < job.Score {
						t.Errorf("job %s came early", job.Member)
					}
				}
				if total += len(claimed); total >= jobs {
					cancel()
				}
				mu.Unlock()
			}
		})
		if len(claims) != jobs || total != jobs || claims["not yet"] > 0 {
			t.Errorf("%d claims of %d different jobs, want %d", total, len(claims), jobs)
		}
	})
}

func TestAClaimComesRoundAgainAfterItsLease(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c, start := on.connect(t), time.Now()
		must(c.ZAdd("q", keyspace.Z{Member: "job", Score: 5}))
		once := must(c.ZClaimDue("q", 20*time.Millisecond, 9))
		again := must(c.BZClaimDue(t.Context(), "q", time.Hour, 9))
		if len(once) != 1 || once[0].Score != 5 || again[0].Member != "job" || again[0].Score < float64(start.UnixMilli()+20) {
			t.Errorf("claimed %v and then %v", once, again)
		}
		if due := must(c.ZPopDue("q", 9)); len(due) != 0 {
			t.Errorf("%v is due during its lease", due)
		}
	})
}
