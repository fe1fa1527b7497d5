package remote_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// A workload keeps counters, transactions and queues busy, and notes what it was
// told of each write, so that the keys can be held to it afterwards.
type workload struct {
	t     *testing.T
	store keyspace.Store
	stop  func()
	done  []*atomic.Int64 // each worker's successes

	mu          sync.Mutex
	told        map[string]error // by token
	popped      []string
	unknownPops int
	failures    []error
}

const (
	counterKey                    = "{w}counter"
	soloLedger, ledger, ledgerLen = "{w}solo", "{w}log", "{w}length"
	jobs, moving, moved           = "{w}jobs", "{w}moving", "{w}moved"
)

func startWorkload(t *testing.T, s keyspace.Store) *workload {
	w := &workload{t: t, store: s, told: map[string]error{}}
	logged := func(token string) error {
		return s.Update([]string{ledger, ledgerLen}, func(tx *keyspace.Tx) error {
			return errors.Join(errOf(tx.RPush(ledger, token)), errOf(tx.Incr(ledgerLen)))
		})
	}
	steps := []func(ctx context.Context, token string) error{
		w.counter(),
		w.write(logged),
		w.write(logged),
		w.write(func(token string) error {
			return s.Update([]string{soloLedger}, func(tx *keyspace.Tx) error { return errOf(tx.RPush(soloLedger, token)) })
		}),
		w.write(func(token string) error {
			var b keyspace.Batch
			b.RPush(ledger, token)
			b.IncrBy(ledgerLen, 1)
			return s.Apply(&b)
		}),
		w.write(func(token string) error { return errOf(s.RPush(jobs, token)) }),
		w.write(func(token string) error { return errOf(s.RPush(moving, token)) }),
		w.pop(time.Hour),
		w.pop(3 * time.Millisecond),
		func(ctx context.Context, _ string) error {
			return errOf(s.BLMove(ctx, moving, moved, list.Front, list.Back))
		},
	}
	ctx, cancel := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	for worker, step := range steps {
		done := new(atomic.Int64)
		w.done = append(w.done, done)
		workers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				w.note(step(ctx, fmt.Sprint(worker, ":", i)), done)
				time.Sleep(rand.N(choose(*long, time.Millisecond, 20*time.Millisecond)))
			}
		})
	}
	w.stop = func() { cancel(); workers.Wait() }
	t.Cleanup(w.stop)
	w.awaitProgress()
	return w
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func unknown(err error) bool { return errors.Is(err, keyspace.ErrUnknownOutcome) }

func (w *workload) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *workload) note(err error, done *atomic.Int64) {
	switch gaveUp := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded); {
	case err == nil:
		done.Add(1)
	case unknown(err) || !gaveUp:
		w.locked(func() { w.failures = append(w.failures, err) })
	}
}

func (w *workload) counter() func(context.Context, string) error {
	var least, most int64
	return func(context.Context, string) error {
		n, err := w.store.Incr(counterKey)
		switch {
		case unknown(err):
			most++
		case err == nil:
			if n <= least || n > most+1 {
				w.t.Errorf("Incr() = %d after a count of %d to %d", n, least, most)
			}
			least, most = n, n
		}
		return err
	}
}

func (w *workload) write(add func(token string) error) func(context.Context, string) error {
	return func(_ context.Context, token string) error {
		err := add(token)
		w.locked(func() { w.told[token] = err })
		return err
	}
}

func (w *workload) pop(patience time.Duration) func(context.Context, string) error {
	return func(ctx context.Context, _ string) error {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_, token, err := w.store.BLPop(ctx, jobs)
		w.locked(func() {
			if err == nil {
				w.popped = append(w.popped, token)
			} else if unknown(err) {
				w.unknownPops++
			}
		})
		return err
	}
}

// awaitProgress returns once each worker has begun and finished a step.
func (w *workload) awaitProgress() {
	w.t.Helper()
	before := make([]int64, len(w.done))
	for i, done := range w.done {
		before[i] = done.Load()
	}
	for i, done := range w.done {
		eventually(w.t, fmt.Sprint("worker ", i, " gets on"), func() bool { return done.Load() >= before[i]+choose[int64](*long, 20, 2) })
	}
}

func (w *workload) wantNoFailures(during string) {
	w.t.Helper()
	w.locked(func() {
		if len(w.failures) > 0 {
			w.t.Errorf("%d calls failed during %s, the first with %v", len(w.failures), during, w.failures[0])
		}
	})
}

// audit stops the workers, and compares the keys with what they were told.
func (w *workload) audit() {
	w.t.Helper()
	w.stop()
	found := map[string]int{}
	for _, key := range []string{soloLedger, ledger, jobs, moving, moved} {
		w.popped = append(w.popped, must(w.store.LRange(key, 0, -1))...)
	}
	for _, token := range w.popped {
		found[token]++
	}
	var missing []string
	for token, err := range w.told {
		switch n := found[token]; {
		case n > 1, n == 1 && err != nil && !unknown(err):
			w.t.Errorf("%s was applied %d times, and gave %v", token, n, err)
		case n == 0 && err == nil:
			missing = append(missing, token)
		}
	}
	if len(missing) > w.unknownPops {
		w.t.Errorf("%d acknowledged writes are missing after %d pops with no reply: %.20q", len(missing), w.unknownPops, missing)
	}
	wantValue(w.t, w.store, ledgerLen, strconv.Itoa(must(w.store.LLen(ledger))))
	unknowns := 0
	for _, err := range w.failures {
		unknowns += choose(unknown(err), 1, 0)
	}
	w.t.Logf("%d writes and %d increments, %d missing; %d calls failed, %d with an unknown outcome",
		len(w.told), w.done[0].Load(), len(missing), len(w.failures), unknowns)
}
