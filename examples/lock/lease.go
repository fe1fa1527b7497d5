package main

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

var (
	errHeld     = errors.New("someone else holds the lock")
	errNotOwner = errors.New("not the owner")
)

// A lease is one contender's claim on a lock. The lock is a key that holds its
// owner's random token, and expires so that an owner who dies does not keep it.
//
// An owner who stalls can lose the lock without knowing. Extend it well before
// it runs out, and stop work on any error. On a server with replicas, a failover
// can also forget the lock and give it to another.
type lease struct {
	store      keyspace.Store // a *keyspace.DB or a *remote.Client
	key, token string
	ttl        time.Duration // must be positive
}

func newLease(store keyspace.Store, key string, ttl time.Duration) lease {
	return lease{store, key, rand.Text(), ttl}
}

func (l lease) tryAcquire() error {
	ok, err := l.store.SetNX(l.key, l.token, l.ttl)
	if err == nil && !ok {
		return errHeld
	}
	return err
}

// acquire waits for the lock until ctx ends.
func (l lease) acquire(ctx context.Context) error {
	for {
		if err := l.tryAcquire(); !errors.Is(err, errHeld) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(30 * time.Millisecond):
		}
	}
}

// extend compares the token and renews the TTL in one step. With Get and then
// Expire, the lock could change hands in between.
func (l lease) extend() error {
	ok, err := l.store.ExpireIfEqual(l.key, l.token, l.ttl)
	if err == nil && !ok {
		return errNotOwner
	}
	return err
}

func (l lease) release() error {
	ok, err := l.store.DelIfEqual(l.key, l.token)
	if err == nil && !ok {
		return errNotOwner
	}
	return err
}
