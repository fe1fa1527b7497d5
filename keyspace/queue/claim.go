package queue

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/keyspace"
)

// Claim waits until a job is due, and returns it under a lease. Call [Job.Ack]
// or [Job.Retry] before the lease ends, or the job is due again. When ctx ends,
// Claim returns ctx.Err() and holds nothing.
//
// On the way it makes a dead letter of any job whose payload does not decode, or
// whose last lease has run out. An idle worker polls a server every 50 ms.
//
// Cost: O(log n), in one write, or two after a wait.
func (q *Queue[T]) Claim(ctx context.Context) (*Job[T], error) {
	if ctx == nil {
		return nil, invalid("the context is nil")
	}
	// Going straight for the first job saves a write. A worker that has lost that
	// race, or cannot take that job, has the store set one aside for it.
	for direct := true; ctx.Err() == nil; direct = false {
		entry, err := q.next(ctx, direct)
		if err != nil {
			return nil, err
		}
		job, err := q.take(entry)
		if job != nil || err != nil && !errors.Is(err, keyspace.ErrOutOfMemory) {
			return job, err
		}
	}
	return nil, ctx.Err()
}

// next returns an entry of due whose time has come.
func (q *Queue[T]) next(ctx context.Context, direct bool) (keyspace.Z, error) {
	var entries []keyspace.Z
	var err error
	if direct {
		entries, err = q.store.ZRange(q.due, 0, 0)
	}
	if err == nil && (len(entries) == 0 || entries[0].Score > dueIn(0)) {
		entries, err = q.store.BZClaimDue(ctx, q.due, q.opts.Lease, 1)
	}
	if err != nil {
		return keyspace.Z{}, err
	}
	return entries[0], nil
}

var errNotDue = errors.New("another worker has put the job off")

// take claims the job of an entry of due. It returns no job if there is none to run.
func (q *Queue[T]) take(entry keyspace.Z) (*Job[T], error) {
	r := record{id: entry.Member[min(arrivalSize, len(entry.Member)):]}
	if err := q.load(&r); err != nil {
		return nil, err
	}
	var leased ticket
	claim := func(counted bool) error {
		return q.change(&r, func(b *keyspace.Batch) error {
			t := r.ticket()
			switch leased = (ticket{}); {
			case !r.live.OK || t.member(r.id) != entry.Member: // it has just finished, or was evicted
				b.ZRem(q.due, entry.Member)
			case t.due > entry.Score:
				return errNotDue
			case t.holder != 0 && t.attempts >= uint64(q.opts.MaxAttempts):
				q.bury(b, &r, "the lease of its last attempt ran out")
			default:
				leased = ticket{t.arrival, dueIn(q.opts.Lease), t.attempts + 1, rand.Uint64() | 1}
				q.hold(b, r.id, leased, counted)
			}
			return nil
		})
	}
	counted := true
	err := claim(counted)
	if errors.Is(err, keyspace.ErrOutOfMemory) {
		counted = false
		err = claim(counted)
	}
	if errors.Is(err, errNotDue) {
		return nil, nil
	} else if err != nil || leased.holder == 0 {
		return nil, err
	}
	r.live.Value = leased.encode()
	job := &Job[T]{ID: r.id, Attempt: int(leased.attempts)}
	job.lease = &lease{ledger: q.ledger, record: r, holder: leased.holder, counted: counted, last: job.Attempt >= q.opts.MaxAttempts}
	// The attempt is on record by now, in case decoding kills the process.
	if job.Payload, err = q.decode(r.payload.Value); err != nil {
		if err := job.lease.abandon(err.Error()); !errors.Is(err, ErrLeaseLost) {
			return nil, err
		}
		return nil, nil
	}
	return job, nil
}

// hold puts a job under the lease in t.
func (l *ledger) hold(b *keyspace.Batch, id string, t ticket, counted bool) {
	l.reschedule(b, id, t)
	if counted {
		b.ZAdd(l.running, keyspace.Z{Member: id, Score: t.due})
	}
}

func (q *Queue[T]) decode(data string) (payload T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("decoding the payload: %w", err)
		}
	}()
	return q.opts.Codec.Decode([]byte(data))
}
