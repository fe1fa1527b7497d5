package queue

import (
	"fmt"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// Job is a job under a lease, from [Queue.Claim]. Its methods are safe for
// concurrent use. They still work when the lease has run out, until another
// worker claims the job. From then on they give [ErrLeaseLost].
type Job[T any] struct {
	ID      string
	Payload T
	Attempt int // counted from 1

	lease *lease
}

// Ack removes the job, which is done.
func (j *Job[T]) Ack() error {
	l := j.lease
	return l.end(func(b *keyspace.Batch) { l.retire(b, &l.record) })
}

// Retry gives the job up, to be due again after a time. After its last attempt
// it becomes a dead letter instead.
func (j *Job[T]) Retry(after time.Duration) error {
	return j.lease.retry(after, "its last attempt was retried")
}

// Extend makes the lease end after a positive time from now.
func (j *Job[T]) Extend(lease time.Duration) error {
	if lease <= 0 {
		return fmt.Errorf("%w: a lease of %v is not positive", keyspace.ErrInvalidTTL, lease)
	}
	l := j.lease
	var t ticket
	return l.while(func(b *keyspace.Batch) {
		t = l.record.ticket()
		t.due = dueIn(lease)
		l.hold(b, l.record.id, t, l.counted)
	}, func() { l.record.live.Value = t.encode() })
}

// A lease is one worker's hold on a job.
type lease struct {
	*ledger
	holder  uint64
	counted bool // whether it is in running
	last    bool // whether it is the last attempt

	mu     sync.Mutex // guards the rest
	record record
	ended  bool // by its holder
}

// while applies the batch that plan makes and calls applied, if l is still held.
func (l *lease) while(plan func(b *keyspace.Batch), applied func()) error {
	if l == nil {
		return ErrLeaseLost // the Job did not come from Claim
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.change(&l.record, func(b *keyspace.Batch) error {
		if l.ended || l.record.ticket().holder != l.holder {
			return fmt.Errorf("job %.100q: %w", l.record.id, ErrLeaseLost)
		}
		plan(b)
		return nil
	})
	if err == nil {
		applied()
	}
	return err
}

func (l *lease) end(plan func(b *keyspace.Batch)) error {
	return l.while(plan, func() { l.ended = true })
}

func (l *lease) hasEnded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ended
}

func (l *lease) abandon(reason string) error {
	return l.end(func(b *keyspace.Batch) { l.bury(b, &l.record, reason) })
}

func (l *lease) retry(after time.Duration, reason string) error {
	if l != nil && l.last {
		return l.abandon(reason)
	}
	return l.release(after, 0)
}

// release makes the job wait again, and forgives some of its attempts.
func (l *lease) release(after time.Duration, forgiven uint64) error {
	return l.end(func(b *keyspace.Batch) {
		t := l.record.ticket()
		b.ZRem(l.running, l.record.id)
		l.reschedule(b, l.record.id, ticket{arrival: t.arrival, due: dueIn(after), attempts: t.attempts - forgiven})
	})
}
