// Package queue is a typed job queue on a [keyspace.Store], so it runs in
// memory, on disk, or on Redis or Valkey unchanged.
//
// Delivery is at least once. A worker holds a job under a lease, and if the
// lease runs out the job goes to another worker. So a job may run twice, and
// must be safe to repeat. One that uses up its attempts becomes a dead letter.
//
// Times come from the clocks of the processes that use the queue and of its
// server. These should agree to well within a lease.
package queue

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/codec"
)

// ErrLeaseLost reports a job that has passed to another worker, or has already
// been acknowledged or retried. Nothing has changed.
var ErrLeaseLost = errors.New("the job's lease is lost")

// A Codec turns payloads into bytes and back, by the methods
//
//	Encode(v T) ([]byte, error)
//	Decode(data []byte) (T, error)
//
// It must be safe for concurrent use.
type Codec[T any] = codec.Codec[T]

// Options configure a [Queue]. The zero value has the defaults.
type Options[T any] struct {
	// Lease is how long a claim lasts unless it is extended. The default is a minute.
	Lease time.Duration
	// MaxAttempts is how often a job is claimed before it becomes a dead
	// letter. The default is 10.
	MaxAttempts int
	// Backoff is how long [Queue.Work] puts a job off when an attempt, counted
	// from 1, has failed. The default doubles from a second up to an hour, less
	// up to a quarter at random.
	Backoff func(attempt int) time.Duration
	// Codec encodes the payloads. The default is JSON.
	Codec Codec[T]
	// Prefix starts the names of the queue's keys. The default is "queue:".
	Prefix string
	// OnError is told, perhaps on several goroutines at once, of the failures
	// that [Queue.Work] carries on from: those of the store, lost leases and
	// panics. The default logs them with [slog].
	OnError func(error)
}

// Queue is a queue of jobs with payloads of type T, safe for concurrent use. It
// keeps everything in its store, and needs no closing. Create one with [New].
type Queue[T any] struct {
	*ledger
	opts Options[T]
}

// New returns the queue called name in store. It neither reads nor writes. The
// name is the hash tag of the queue's keys, so neither it nor the prefix may
// contain a brace.
func New[T any](store keyspace.Store, name string, opts Options[T]) (*Queue[T], error) {
	switch {
	case store == nil:
		return nil, invalid("the store is nil")
	case name == "":
		return nil, invalid("the queue has no name")
	case strings.ContainsAny(opts.Prefix+name, "{}"):
		return nil, invalid("a queue's name or Prefix contains a brace")
	case opts.Lease < 0:
		return nil, invalid("Lease is negative")
	case opts.MaxAttempts < 0:
		return nil, invalid("MaxAttempts is negative")
	}
	opts.Lease, opts.MaxAttempts = cmp.Or(opts.Lease, time.Minute), cmp.Or(opts.MaxAttempts, 10)
	if opts.Backoff == nil {
		opts.Backoff = doubling
	}
	if opts.Codec == nil {
		opts.Codec = codec.JSON[T]{}
	}
	if opts.OnError == nil {
		opts.OnError = func(err error) { slog.Error("queue worker", "queue", name, "error", err) }
	}
	return &Queue[T]{newLedger(store, cmp.Or(opts.Prefix, "queue:")+"{"+name+"}:"), opts}, nil
}

func invalid(cause string) error { return fmt.Errorf("%w: %s", keyspace.ErrInvalidOptions, cause) }

func doubling(attempt int) time.Duration {
	pause := min(time.Second<<min(attempt-1, 12), time.Hour)
	return pause - rand.N(pause/4)
}

// Enqueue adds a job that is due now, and returns its id. Jobs run in the order
// in which they come due, and those due together in the order in which they came.
//
// Cost: O(log n), in one write.
func (q *Queue[T]) Enqueue(payload T) (id string, err error) {
	return q.EnqueueWith(payload, EnqueueOptions{})
}

// EnqueueOptions are the options of [Queue.EnqueueWith]. Set at most one of Delay and At.
type EnqueueOptions struct {
	Delay time.Duration // run no sooner than this from now
	At    time.Time     // run no sooner than then

	// ID names the job. If one of that name is waiting, that one stands and
	// nothing is added. If one is running, this job waits until that one is done
	// or dead. With an ID it is safe to call again after [keyspace.ErrUnknownOutcome].
	ID string
}

// EnqueueWith is [Queue.Enqueue] with options.
func (q *Queue[T]) EnqueueWith(payload T, opts EnqueueOptions) (id string, err error) {
	due := dueIn(opts.Delay)
	if !opts.At.IsZero() {
		if opts.Delay != 0 {
			return "", invalid("both Delay and At are set")
		}
		due = keyspace.DueAt("", opts.At).Score
	}
	data, err := q.opts.Codec.Encode(payload)
	if err != nil {
		return "", fmt.Errorf("encoding the payload: %w", err)
	}
	if id = opts.ID; id == "" {
		id = fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64())
	}
	r, arrival := record{id: id}, newTicket(due)
	if err := q.change(&r, func(b *keyspace.Batch) error {
		q.admit(b, &r, arrival, string(data))
		return nil
	}); err != nil {
		return "", err
	}
	return id, nil
}

// Counts are the numbers of a queue's jobs in each state.
type Counts struct {
	Ready   int `json:"ready"`   // due, or with a lease that has run out
	Delayed int `json:"delayed"` // due later, or behind a job with the same id
	Running int `json:"running"` // under a lease
	Dead    int `json:"dead"`    // dead letters
}

// Counts returns the counts at one instant. A job that was claimed while the
// store was full counts as delayed.
//
// Cost: O(log n).
func (q *Queue[T]) Counts() (Counts, error) {
	var c Counts
	now := dueIn(0)
	err := q.store.View([]string{q.jobs, q.due, q.running, q.dead}, func(tx *keyspace.Tx) (err error) {
		count := func(n int, failure error) int {
			err = cmp.Or(err, failure)
			return n
		}
		live := count(tx.ZCard(q.due))
		c.Ready = count(tx.ZCount(q.due, keyspace.ScoreRange{NoMin: true, Max: now}))
		c.Running = count(tx.ZCount(q.running, keyspace.ScoreRange{Min: now, ExcludeMin: true, NoMax: true}))
		c.Dead = count(tx.ZCard(q.dead))
		followers := count(tx.HLen(q.jobs)) - 2*live - 2*c.Dead // the others have two fields each
		c.Delayed = live - c.Ready - c.Running + followers
		return err
	})
	if err != nil {
		return Counts{}, err
	}
	return c, nil
}
