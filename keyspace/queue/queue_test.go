package queue_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/teststore"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

func TestJobsRunInOrderOfTimeAndThenOfArrival(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		q, past := open(store, options{}), time.Now().Add(-time.Minute)
		must(q.EnqueueWith("much later", queue.EnqueueOptions{Delay: time.Hour}))
		for i := range 20 {
			must(q.Enqueue(strconv.Itoa(20 + i)))
			must(q.EnqueueWith(strconv.Itoa(i), queue.EnqueueOptions{At: past, ID: strconv.Itoa(99 - i)}))
		}
		same(t, "counts", must(q.Counts()), counts{Ready: 40, Delayed: 1})
		for i := range 40 {
			j := claim(t, q)
			same(t, "payload", j.Payload, strconv.Itoa(i))
			same(t, "counts", must(q.Counts()), counts{Ready: 39 - i, Delayed: 1, Running: 1})
			check(j.Ack())
		}
		start := time.Now()
		id := must(q.EnqueueWith("soon", queue.EnqueueOptions{Delay: 30 * time.Millisecond}))
		if j := claim(t, q); j.ID != id || j.Attempt != 1 || time.Since(start) < 30*time.Millisecond {
			t.Errorf("claimed %+v after %v", j, time.Since(start))
		}
		nothingIsDue(t, q)
	})
}

func TestAnIDDeduplicatesOnlyWhileTheJobWaits(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		q := open(store, options{MaxAttempts: 2})
		enqueue := func(payloads ...string) {
			for _, payload := range payloads {
				same(t, "id", must(q.EnqueueWith(payload, queue.EnqueueOptions{ID: "report"})), "report")
			}
		}
		next := func(payload string, attempt int) *job {
			j := claim(t, q)
			same(t, "job", []any{j.Payload, j.Attempt}, []any{payload, attempt})
			return j
		}
		enqueue("first", "duplicate")
		j := next("first", 1)
		enqueue("second", "duplicate")
		same(t, "counts", must(q.Counts()), counts{Running: 1, Delayed: 1})
		nothingIsDue(t, q)
		check(j.Ack())

		j = next("second", 1)
		enqueue("third")
		check(j.Retry(0))
		check(next("second", 2).Retry(0))
		same(t, "counts", must(q.Counts()), counts{Ready: 1, Dead: 1})
		check(next("third", 1).Ack())
		same(t, "Discard", must(q.Discard("report")), true)
		noKeysAreLeft(t, store)
	})
}

func TestAWorkerThatHasLostItsLeaseChangesNothing(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		brief, q := open(store, options{Lease: time.Millisecond}), open(store, options{})
		must(q.Enqueue("job"))
		slow := claim(t, brief)
		heir := claim(t, q)
		same(t, "attempt", heir.Attempt, 2)
		refused := func(j *job) {
			for _, err := range []error{j.Extend(time.Millisecond), j.Retry(0), j.Ack()} {
				is(t, "a call without the lease", err, queue.ErrLeaseLost)
			}
		}
		refused(slow)
		refused(&job{ID: heir.ID})
		same(t, "counts", must(q.Counts()), counts{Running: 1})
		nothingIsDue(t, q)

		check(heir.Extend(time.Millisecond))
		eventually(t, "the lease runs out", func() bool { return must(q.Counts()) == counts{Ready: 1} })
		check(heir.Extend(time.Hour)) // nobody else has claimed it
		nothingIsDue(t, q)
		check(heir.Ack())
		refused(heir)
		noKeysAreLeft(t, store)
	})
}

// touchy decodes anything but "bad" and "worse".
type touchy struct{}

func (touchy) Encode(s string) ([]byte, error) { return []byte(s), nil }
func (touchy) Decode(data []byte) (string, error) {
	switch string(data) {
	case "bad":
		return "half", errors.New("no good")
	case "worse":
		panic("no good at all")
	}
	return string(data), nil
}

func TestPoisonBecomesADeadLetterAndHoldsUpNothing(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		q := open(store, options{Lease: time.Millisecond, MaxAttempts: 2, Codec: touchy{}})
		for _, payload := range []string{"bad", "worse", "deadly"} {
			must(q.EnqueueWith(payload, queue.EnqueueOptions{ID: payload}))
		}
		same(t, "attempt", claim(t, q).Attempt, 1)
		same(t, "attempt", claim(t, q).Attempt, 2)
		eventually(t, "the lease runs out", func() bool { return must(q.Counts()).Ready == 1 })
		must(q.Enqueue("good"))
		j := claim(t, q)
		same(t, "payload", j.Payload, "good")
		check(j.Ack())

		letters := map[string][]any{}
		for _, l := range must(q.DeadLetters(0, -1)) {
			letters[l.ID] = []any{l.Payload, string(l.Encoded), l.Attempts, l.Reason, time.Since(l.Died) < time.Minute}
		}
		same(t, "dead letters", letters, map[string][]any{
			"bad":    {"", "bad", 1, "decoding the payload: no good", true},
			"worse":  {"", "worse", 1, "decoding the payload: panic: no good at all", true},
			"deadly": {"deadly", "deadly", 2, "the lease of its last attempt ran out", true},
		})
		same(t, "results", []bool{
			must(q.Requeue("deadly")), must(q.Requeue("deadly")), must(q.Discard("bad")), must(q.Discard("worse")), must(q.Discard("good")),
		}, []bool{true, false, true, true, false})
		j = claim(t, q)
		same(t, "the job put back", []any{j.Payload, j.Attempt}, []any{"deadly", 1})
		check(j.Ack())
		noKeysAreLeft(t, store)
	})
}

func TestAFullStoreDrains(t *testing.T) {
	drain := func(t *testing.T, store keyspace.Store, q *queue.Queue[string], jobs int) {
		for range jobs {
			check(claim(t, q).Retry(0))
			j := claim(t, q)
			check(j.Extend(time.Hour))
			check(j.Ack())
		}
		noKeysAreLeft(t, store)
	}
	t.Run("DB", func(t *testing.T) {
		db := closing(t, must(keyspace.New(keyspace.Options{MaxMemory: 2 << 20}))) // so that the jobs' waste outgrows the reserve
		q, jobs := open(db, options{MaxAttempts: 100}), 0                          // each pass retries half of them again
		for errOf(q.Enqueue(strings.Repeat("x", 100))) == nil {
			jobs++
		}
		for i := 0; db.Set(strconv.Itoa(i), "", 0) == nil; i++ {
			continue
		}
		err := errOf(q.Enqueue(""))
		for spare := 0; err == nil && spare < 500; spare++ { // room that the collections have paid for already
			jobs, err = jobs+1, errOf(q.Enqueue(""))
		}
		is(t, "Enqueue", err, keyspace.ErrOutOfMemory)
		drain(t, db, q, jobs)
	})
	t.Run("Server", func(t *testing.T) {
		c, rdb := teststore.Connect(t, teststore.Server)
		q := open(c, options{})
		must(q.Enqueue("a"))
		must(q.EnqueueWith("b", queue.EnqueueOptions{Delay: 20 * time.Millisecond}))
		check(rdb.ConfigSet(t.Context(), "maxmemory", "1").Err())
		defer rdb.ConfigSet(t.Context(), "maxmemory", "0")
		is(t, "Enqueue", errOf(q.Enqueue("")), keyspace.ErrOutOfMemory)
		drain(t, c, q, 2)
	})
}

func TestBadArgumentsAreRefused(t *testing.T) {
	teststore.InMemory(t, func(t *testing.T, store keyspace.Store) {
		q, idle := open(store, options{}), func(context.Context, *job) error { return nil }
		for i, err := range []error{
			errOf(queue.New(nil, "q", options{})), errOf(queue.New(store, "", options{})), errOf(queue.New(store, "{}", options{})),
			errOf(queue.New(store, "q", options{Lease: -1})), errOf(queue.New(store, "q", options{MaxAttempts: -1})),
			errOf(q.EnqueueWith("", queue.EnqueueOptions{Delay: 1, At: time.Now()})),
			q.Work(t.Context(), 0, idle), q.Work(t.Context(), 1, nil),
		} {
			is(t, strconv.Itoa(i), err, keyspace.ErrInvalidOptions)
		}
		if _, err := must(queue.New(store, "q", queue.Options[func()]{})).Enqueue(func() {}); err == nil {
			t.Error("a func was encoded")
		}
		noKeysAreLeft(t, store)
	})
}
