// Package engine stores keys and runs commands on them atomically.
//
// Keys are spread over shards, each under a read-write lock. A command runs as
// an [Op], which holds the locks of its keys' shards, and reaches each key
// through the three gates of [Key]: look-up, replacement and editing. Undo,
// memory accounting, deadlines, waiters and snapshots hang on those gates. A
// write that none of undo, waiters or snapshots concerns takes a shorter way.
package engine

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/internal/table"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// The keyspace exports and documents these.
var (
	ErrWrongType     = errors.New("operation against a key holding the wrong kind of value")
	ErrClosed        = errors.New("database is closed")
	ErrOutOfMemory   = errors.New("write would exceed MaxMemory")
	ErrUndeclaredKey = errors.New("key was not declared for this transaction")
	ErrTxDone        = errors.New("transaction has finished")
	ErrReadOnly      = errors.New("write in a read-only transaction")
)

type keyError struct {
	key string
	err error
}

func (e *keyError) Error() string { return fmt.Sprintf("key %.100q: %v", e.key, e.err) }
func (e *keyError) Unwrap() error { return e.err }

// KeyError wraps err with key, unless it is nil or names a key already.
func KeyError(key string, err error) error {
	if err == nil {
		return nil
	}
	return wrap(key, err)
}

func wrap(key string, err error) error {
	if _, named := errors.AsType[*keyError](err); named {
		return err
	}
	return &keyError{strings.Clone(key[:min(len(key), 400)]), err}
}

// Config is the part of the keyspace's options that the engine starts with.
type Config struct {
	MaxMemory  int64
	Policy     Policy
	CheckSlots bool
}

// Engine is a database.
type Engine struct {
	shards [shardCount]shard // first, so that each starts a cache line

	seed       table.Seed
	checkSlots bool
	bound      *bound // nil without MaxMemory
	closed     atomic.Bool
	onRemove   atomic.Pointer[func(key string, evicted bool)]
	widest     atomic.Int64 // no shard has more entries
	occupied   occupancy
	clock      clock
	alarm      alarm

	hits, expiries, evictions atomic.Int64 // the shards' locks hold more hits
}

// New returns an empty Engine.
func New(config Config) *Engine {
	e := &Engine{seed: table.NewSeed(), checkSlots: config.CheckSlots}
	if config.MaxMemory > 0 {
		e.bound = &bound{max: config.MaxMemory, Policy: config.Policy}
	}
	for i := range e.shards {
		e.shards[i].reset(e)
	}
	e.clock.start()
	e.alarm.at.Store(value.Never)
	return e
}

// OnRemove sets the function that hears of expiries and evictions.
func (e *Engine) OnRemove(f func(key string, evicted bool)) { e.onRemove.Store(&f) }

func (e *Engine) notify(keys []string, evicted bool) {
	if f := e.onRemove.Load(); f != nil {
		for _, key := range keys {
			if !e.closed.Load() {
				(*f)(key, evicted)
			}
		}
	}
}

func (e *Engine) hash(key string) uint64 { return e.seed.Hash(key) }

// shardIndex uses bits that a shard's index does not.
func shardIndex(hash uint64) uint8 { return uint8(hash >> 8) }

// Close frees every key, stops the sweep and releases the waiters.
func (e *Engine) Close() {
	op := e.newOp(writing)
	if op.lockAll() != nil {
		return
	}
	e.closed.Store(true)
	e.alarm.stop()
	for i := range e.shards {
		s := &e.shards[i]
		s.reset(e)
		for _, q := range s.waiters {
			q.signalAll()
		}
		s.waiters, s.captures = nil, nil
	}
	op.release()
}

// Stats are an Engine's counters.
type Stats struct {
	Keys                                     int
	Bytes, Hits, Misses, Expiries, Evictions int64
}

// Stats adds up the counters a shard at a time, so that no write waits for it.
func (a *Access) Stats() (stats Stats) {
	for i := range shardCount {
		err := a.readShard(uint8(i), func(op *Op, s *shard) {
			stats.Keys += op.liveIn(s)
			stats.Bytes += s.bytes
			stats.Hits += s.mu.hits()
			stats.Misses += s.misses.Load()
		})
		if err != nil {
			return Stats{}
		}
	}
	e := a.engine
	stats.Hits, stats.Expiries, stats.Evictions = stats.Hits+e.hits.Load(), e.expiries.Load(), e.evictions.Load()
	return stats
}
