package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// conflictPatience is how long a transaction goes on after its first conflict,
// if its context has no deadline.
const conflictPatience = 10 * time.Second

// Update is [keyspace.DB.Update]. It runs fn in this process, on the server's
// clock, and fetches what fn's commands touch. One script then checks that none
// of that has changed, and writes what fn changed.
//
// If another client gets in first, Update starts again. So fn may run many times,
// each on the keys as they were at one instant. A command may then fail with
// [keyspace.ErrConflict], and whatever that run of fn returns is ignored. Update
// itself gives ErrConflict after 10 s of conflicts, or at the context's deadline
// if it has one. Writes to a busy key are better made by [Client.Apply].
//
// A command that would bring what has been fetched above 100,000 elements or
// 16 MiB gives [keyspace.ErrTooLarge]. Commands on named fields, members and
// bytes, counts, ranks, and ranges of lists and sorted sets fetch only their part
// of a key. Others, such as HGetAll, SPop and Rename, fetch all of it.
//
// Cost: two round trips, and one for each fetch from a key of over 128 elements.
func (c *Client) Update(keys []string, fn func(tx *keyspace.Tx) error) error {
	atMaster := *c
	atMaster.noReplicas = true
	return atMaster.transact(keys, true, fn)
}

// View is [keyspace.DB.View], run as [Client.Update] is, so fn may run again.
//
// Cost: one round trip, and one for each fetch from a key of over 128 elements.
func (c *Client) View(keys []string, fn func(tx *keyspace.Tx) error) error {
	return c.transact(keys, false, fn)
}

func (c *Client) transact(keys []string, writable bool, fn func(*keyspace.Tx) error) error {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if err := c.read("watch", keys...).check(dry.Update(keys, fn)).ready(); err != nil {
		return err
	}
	_, hasDeadline := c.ctx.Deadline()
	var firstConflict time.Time
	var conflict error
	var guesses []step
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 20*time.Millisecond) {
		r := &reads{client: c, keys: keys}
		err := r.attempt(guesses, writable, fn)
		switch {
		case errors.Is(r.failure, keyspace.ErrConflict):
		case conflict != nil && errors.Is(r.failure, context.DeadlineExceeded) && !errors.Is(err, keyspace.ErrUnknownOutcome):
			return fmt.Errorf("%w: %w", conflict, err)
		default:
			return err
		}
		if conflict == nil {
			firstConflict = time.Now()
		} else if !hasDeadline && time.Since(firstConflict) >= conflictPatience {
			return err
		}
		conflict, guesses = err, r.asked
		sleep(c.ctx, rand.N(pause))
	}
}

// attempt runs a transaction once. If the server ends it, r.failure says why.
func (r *reads) attempt(guesses []step, writable bool, fn func(*keyspace.Tx) error) (err error) {
	defer func() {
		r.sentry.dismiss()
		if errors.Is(r.failure, keyspace.ErrConflict) {
			_ = recover() // fn may have panicked at an error that a DB would not give
		}
		if r.failure != nil {
			err = r.failure
		}
	}()
	changes, err := rehearse(r, guesses, writable, fn)
	if err == nil && r.failure == nil && len(changes.steps) > 0 {
		r.failure = r.commit(changes)
	}
	return err
}

// emulate runs in a transaction a command that the server cannot run as a DB does.
func emulate[R any](transact func([]string, func(*keyspace.Tx) error) error, keys []string, command func(tx *keyspace.Tx) (R, error)) (R, error) {
	var result, zero R
	err := transact(keys, func(tx *keyspace.Tx) (err error) {
		result, err = command(tx)
		return err
	})
	return choose(err == nil, result, zero), err
}

func newScratch() *keyspace.DB {
	db, _ := keyspace.New(keyspace.Options{}) // these options are valid
	return db
}
