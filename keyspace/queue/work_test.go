package queue_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/teststore"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

// working starts Work, and returns a function that cancels it and waits.
func working(t *testing.T, q *queue.Queue[string], workers int, handle func(context.Context, *job) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() { is(t, "Work", q.Work(ctx, workers, handle), context.Canceled) })
	return func() {
		cancel()
		wg.Wait()
	}
}

func TestWorkRunsEachAttemptOnce(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		const jobs = 120
		var reported atomic.Int32
		q := open(store, options{MaxAttempts: 3, Backoff: func(int) time.Duration { return 0 }, OnError: func(error) { reported.Add(1) }})
		var runs [jobs]atomic.Int32
		stop := working(t, q, 8, func(_ context.Context, j *job) error {
			n := must(strconv.Atoi(j.Payload))
			same(t, "attempt", j.Attempt, int(runs[n].Add(1)))
			switch kind := n % 6; {
			case kind == 1:
				return fmt.Errorf("attempt %d failed", j.Attempt)
			case j.Attempt > 1:
			case kind == 2:
				panic("oh no")
			case kind == 3:
				runtime.Goexit()
			case kind == 4:
				return j.Retry(0)
			case kind == 5:
				return errors.Join(j.Ack(), errors.New("too late to fail"))
			}
			return nil
		})
		for n := range jobs {
			must(q.Enqueue(strconv.Itoa(n)))
		}
		eventually(t, "only dead letters are left", func() bool { return must(q.Counts()) == counts{Dead: jobs / 6} })
		stop()
		for n := range runs {
			same(t, "runs", runs[n].Load(), []int32{1, 3, 2, 2, 2, 1}[n%6])
		}
		same(t, "crashes reported", reported.Load(), jobs/3)
		same(t, "reason", must(q.DeadLetters(0, 0))[0].Reason, "attempt 3 failed")
	})
}

func TestWorkWaitsForItsHandlersAndForgivesThoseThatItStops(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		q := open(store, options{MaxAttempts: 1})
		must(q.Enqueue("finishes"))
		must(q.Enqueue("gives up"))
		var started sync.WaitGroup
		started.Add(2)
		stop := working(t, q, 3, func(ctx context.Context, j *job) error {
			started.Done()
			<-ctx.Done()
			if j.Payload == "gives up" {
				return ctx.Err()
			}
			time.Sleep(10 * time.Millisecond)
			return nil
		})
		started.Wait()
		stop()
		same(t, "counts", must(q.Counts()), counts{Ready: 1})
		j := claim(t, q)
		same(t, "job", []any{j.Payload, j.Attempt}, []any{"gives up", 1})
	})
}

func TestWorkKeepsALeaseAndBacksOff(t *testing.T) {
	teststore.InMemory(t, func(t *testing.T, store keyspace.Store) {
		q := open(store, options{Lease: time.Second})
		must(q.Enqueue("slow"))
		ended := time.Now()
		stop := working(t, q, 2, func(_ context.Context, j *job) error {
			if most := time.Second << j.Attempt / 4; j.Attempt > 1 && (time.Since(ended) < most*3/4 || time.Since(ended) > most+time.Millisecond) {
				t.Errorf("attempt %d came after %v", j.Attempt, time.Since(ended))
			}
			time.Sleep(10 * time.Second)
			ended = time.Now()
			return errors.New("failed")
		})
		time.Sleep(time.Hour)
		stop()
		same(t, "attempts", must(q.DeadLetters(0, -1))[0].Attempts, 10)
	})
}

// flaky is a Store that can be cut off.
type flaky struct {
	keyspace.Store
	down atomic.Bool
}

func (f *flaky) Apply(b *keyspace.Batch) error {
	if f.down.Load() {
		return errors.New("the store is down")
	}
	return f.Store.Apply(b)
}

func TestWorkOutlastsAnOutageAndEndsWithItsStore(t *testing.T) {
	teststore.InMemory(t, func(t *testing.T, store keyspace.Store) {
		link, reports, causes := &flaky{Store: store}, make(chan error, 100), make(chan error)
		q, other := open(link, options{Lease: time.Second, OnError: func(err error) { reports <- err }}), open(store, options{})
		must(q.Enqueue("job"))
		go func() {
			causes <- q.Work(t.Context(), 1, func(ctx context.Context, _ *job) error {
				link.down.Store(true)
				<-ctx.Done()
				causes <- context.Cause(ctx)
				return nil
			})
		}()
		if err := <-reports; !strings.Contains(err.Error(), "down") {
			t.Errorf("reported %v", err)
		}
		heir := claim(t, other)
		link.down.Store(false)
		is(t, "the handler's cause", <-causes, queue.ErrLeaseLost)
		check(heir.Ack())
		check(store.(*keyspace.DB).Close())
		is(t, "Work", <-causes, keyspace.ErrClosed)
	})
}
