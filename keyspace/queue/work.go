package queue

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// lasting are the failures of a store that waiting does not mend.
var lasting = []error{keyspace.ErrClosed, keyspace.ErrLogFailed, keyspace.ErrWrongType, errors.ErrUnsupported}

// pauseAfterFailure is how long a worker leaves a failing store alone.
const pauseAfterFailure = 500 * time.Millisecond

// Work runs handle on the queue's jobs, on up to workers of them at once. It
// acknowledges a job if handle returns nil, and retries it after [Options.Backoff]
// if handle returns an error or panics, unless handle has done either itself.
// It extends the lease while handle runs, and cancels handle's context with the
// cause [ErrLeaseLost] if it loses the lease all the same.
//
// When ctx ends, and with it the contexts of the handlers, Work waits for them
// and returns ctx.Err(). A job whose handler then returns an error is due again
// at once, and that attempt does not count. Work also stops in this way, and
// returns the error, if the store is closed or cannot hold the queue. It tells
// [Options.OnError] of other failures, and carries on.
func (q *Queue[T]) Work(ctx context.Context, workers int, handle func(ctx context.Context, job *Job[T]) error) error {
	switch {
	case ctx == nil:
		return invalid("the context is nil")
	case workers < 1:
		return invalid("there must be at least one worker")
	case handle == nil:
		return invalid("the handler is nil")
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var pool sync.WaitGroup
	for range workers {
		pool.Go(func() { stop(q.work(working, handle)) })
	}
	pool.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return context.Cause(working)
}

// work is one worker. It returns why it has stopped.
func (q *Queue[T]) work(ctx context.Context, handle func(context.Context, *Job[T]) error) error {
	for {
		job, err := q.Claim(ctx)
		switch {
		case err == nil && ctx.Err() != nil: // claimed as the pool stopped, and too late to start
			q.report(job, job.lease.release(0, 1))
		case err == nil:
			q.report(job, q.run(ctx, job, handle))
		case ctx.Err() != nil || slices.ContainsFunc(lasting, func(target error) bool { return errors.Is(err, target) }):
			return err
		default:
			q.opts.OnError(fmt.Errorf("claiming a job: %w", err))
			select {
			case <-time.After(pauseAfterFailure):
			case <-ctx.Done():
			}
		}
	}
}

// report passes on a failure, unless it comes of the handler having ended the lease.
func (q *Queue[T]) report(job *Job[T], err error) {
	if err != nil && !job.lease.hasEnded() {
		q.opts.OnError(err)
	}
}

var errGoexit = errors.New("the handler ended its goroutine")

// run sees a job through one attempt, and returns any failure to record the outcome.
func (q *Queue[T]) run(ctx context.Context, job *Job[T], handle func(context.Context, *Job[T]) error) error {
	handling, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	attempt, done := job.Attempt, make(chan struct{})
	failure, crashed := errGoexit, true
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				failure = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		failure, crashed = handle(handling, job), false
	}()
	if lost := q.keepLease(job, done); lost != nil {
		if !job.lease.hasEnded() {
			cancel(lost)
		}
		<-done
		return lost
	}
	switch {
	case failure == nil:
		return job.Ack()
	case crashed:
		q.opts.OnError(fmt.Errorf("job %.100q: %w", job.ID, failure))
	case ctx.Err() != nil:
		return job.lease.release(0, 1)
	}
	return job.lease.retry(q.opts.Backoff(attempt), failure.Error())
}

// keepLease extends job's lease until done is closed or the lease is lost.
func (q *Queue[T]) keepLease(job *Job[T], done <-chan struct{}) (lost error) {
	ticker := time.NewTicker(max(q.opts.Lease/3, time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return nil
		case <-ticker.C:
		}
		err := job.Extend(q.opts.Lease)
		if errors.Is(err, ErrLeaseLost) {
			return err
		}
		q.report(job, err)
	}
}
