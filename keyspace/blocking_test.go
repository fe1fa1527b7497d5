package keyspace_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// An outcome is what a blocked call has returned, if it has.
type outcome struct {
	done bool
	val  string
	err  error
}

// block starts f and lets it reach its wait.
func block(f func() (string, error)) func() outcome {
	result := make(chan outcome, 1)
	go func() {
		val, err := f()
		result <- outcome{true, val, err}
	}()
	synctest.Wait()
	return func() outcome {
		synctest.Wait()
		select {
		case o := <-result:
			return o
		default:
			return outcome{}
		}
	}
}

func blockLPop(ctx context.Context, db *keyspace.DB, keys ...string) func() outcome {
	return block(func() (string, error) {
		_, val, err := db.BLPop(ctx, keys...)
		return val, err
	})
}

func took(val string) outcome { return outcome{done: true, val: val} }

func TestWaitersAreServedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		cancellable, cancel := context.WithCancel(t.Context())
		quitter := blockLPop(cancellable, db, "q")
		first, second := blockLPop(t.Context(), db, "q", "q"), blockLPop(t.Context(), db, "other", "q")
		third := block(func() (string, error) { return db.BLMove(t.Context(), "q", "next", list.Front, list.Back) })
		chained, last := blockLPop(t.Context(), db, "next"), blockLPop(t.Context(), db, "q")

		cancel()
		wantErr(t, "cancelled", quitter().err, context.Canceled)
		must(db.RPush("q", "a", "b", "c"))
		newcomer := blockLPop(t.Context(), db, "q")
		equal(t, "served", []outcome{first(), second(), third(), chained(), last(), newcomer()},
			[]outcome{took("a"), took("b"), took("c"), took("c"), {}, {}})

		check(db.Close())
		wantErr(t, "last", last().err, keyspace.ErrClosed)
		wantErr(t, "newcomer", newcomer().err, keyspace.ErrClosed)
	})
}

func TestAnythingThatFillsAKeyWakesItsWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		fromList := blockLPop(t.Context(), db, "k")
		fromZSet := block(func() (string, error) {
			_, z, err := db.BZPopMax(t.Context(), "k")
			return z.Member, err
		})
		check(db.Set("k", "a string wakes neither", 0))
		wantErr(t, "newcomer", blockLPop(t.Context(), db, "k")().err, keyspace.ErrWrongType)
		must(db.SAdd("set", "member"))
		must(db.ZUnionStore("k", "set"))
		equal(t, "after a store", []outcome{fromList(), fromZSet()}, []outcome{{}, took("member")})
		must(db.RPush("list", "item"))
		check(db.Rename("list", "k"))
		equal(t, "after a rename", fromList(), took("item"))
	})
}

func TestAPushThatIsRolledBackIsNeverSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		waiter := blockLPop(t.Context(), db, "q")
		for _, end := range []error{errAbort, nil} {
			wantErr(t, "Update", db.Update([]string{"q"}, func(tx *keyspace.Tx) error {
				must(tx.RPush("q", strconv.FormatBool(end == nil)))
				equal(t, "during the Update", waiter(), outcome{})
				return end
			}), end)
		}
		equal(t, "afterwards", waiter(), took("true"))
	})
}

func TestAWaiterThatFailsPassesItsTurnOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		check(db.Set("dst", "not a list", 0))
		mover := block(func() (string, error) { return db.BLMove(t.Context(), "q", "dst", list.Front, list.Back) })
		next := blockLPop(t.Context(), db, "q")
		must(db.RPush("q", "job"))
		wantErr(t, "BLMove", mover().err, keyspace.ErrWrongType)
		equal(t, "next", next(), took("job"))
	})
}

func TestAnEndedContextTakesNothing(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	must(db.RPush("q", "job"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := db.BRPop(ctx, "q")
	wantErr(t, "BRPop", err, context.Canceled)
	equal(t, "length", must(db.LLen("q")), 1)
}

// takeEachOnce runs 32 workers, whose calls are cancelled at random, until they
// have taken as many jobs as produce makes.
func takeEachOnce(t *testing.T, jobs int, produce func(), take func(ctx context.Context) (job string, err error)) {
	taken := make([]atomic.Int32, jobs)
	var total, cancelled atomic.Int64
	all, finish := context.WithCancel(t.Context())
	defer finish()
	var wg sync.WaitGroup
	wg.Go(produce)
	for worker := range 32 {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(1, uint64(worker)))
			for all.Err() == nil {
				ctx, cancel := context.WithCancel(all)
				if r.IntN(4) == 0 {
					go cancel()
				}
				job, err := take(ctx)
				cancel()
				if errors.Is(err, context.Canceled) {
					cancelled.Add(1)
					continue
				}
				check(err)
				taken[must(strconv.Atoi(job))].Add(1)
				if total.Add(1) == int64(jobs) {
					finish()
				}
			}
		})
	}
	wg.Wait()
	for job := range taken {
		if n := taken[job].Load(); n != 1 {
			t.Fatalf("job %d was taken %d times", job, n)
		}
	}
	t.Logf("%d jobs, %d cancelled calls", jobs, cancelled.Load())
}

func TestWorkersTakeEachJobOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where a lost wake-up is a deadlock, and not a hang
		db, jobs := newDB(t, keyspace.Options{}), sized(50_000, 1_000_000)
		takeEachOnce(t, jobs, func() {
			for job := range jobs {
				must(db.RPush(name("q", job%3), strconv.Itoa(job)))
				if job%50 == 0 {
					time.Sleep(time.Millisecond) // lets the queues run dry
				}
			}
		}, func(ctx context.Context) (string, error) {
			_, job, err := db.BLPop(ctx, name("q", rand.IntN(3)), "q0", "q1", "q2")
			return job, err
		})
		equal(t, "keys left", must(db.DBSize()), 0)
	})
}
