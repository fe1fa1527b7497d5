// Package engine stores keys and runs commands on them atomically.
//
// Keys are spread over shards, each under a read-write lock. Every change, be it
// a command, a transaction, a flush, an expiry or an eviction, is an [Op]. It
// locks its shards, changes keys through a [Key], which notes each effect and
// its undo, and ends in [Op.commit]. docs/architecture.md follows one through.
package engine

import (
	"sync"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/internal/table"
)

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
	layout     layout
	checkSlots bool
	bound      *bound    // nil without MaxMemory
	log        *logger   // nil in memory
	recovery   *recovery // nil after Start
	closed     atomic.Bool
	listeners  listeners
	clock      clock
	alarm      alarm
	removals   removals
	dumps      dumps
	capturing  sync.Mutex // see capture

	keys                atomic.Int64 // as committed, expired ones too
	widest              atomic.Int64 // no shard has more keys
	expiries, evictions atomic.Int64
}

// New returns an empty Engine in recovery, which [Engine.Start] ends.
func New(config Config) *Engine {
	e := &Engine{seed: table.NewSeed(), checkSlots: config.CheckSlots}
	if config.MaxMemory > 0 {
		e.bound = &bound{max: config.MaxMemory, Policy: config.Policy, keys: &e.keys}
		e.layout = layout{alwaysDeadline: true, stamped: config.Policy.Evict}
	}
	for i := range e.shards {
		e.shards[i].store = noKeys
		e.shards[i].earliest.Store(never)
	}
	e.clock.start()
	e.alarm.at.Store(held)
	e.recovery = &recovery{engine: e}
	return e
}

// ShardOf says which lock guards a key.
func (e *Engine) ShardOf(key string) uint8 { return shardIndex(e.seed.Hash(key)) }

// Close frees every key, stops the sweep and releases the waiters. It fails only
// inside a transaction.
func (e *Engine) Close() error {
	op := e.newOp(writing)
	if err := op.lockAll(); err != nil {
		if e.closed.Load() {
			return nil
		}
		return err
	}
	if e.log != nil {
		_ = e.log.catchUp() // or else the next Open expires and evicts afresh
	}
	e.closed.Store(true)
	e.alarm.stop()
	for i := range e.shards {
		s := &e.shards[i]
		s.wakeAll()
		s.store, s.waiters = noKeys, nil
	}
	op.release()
	return nil
}

// Stats are an Engine's counters.
type Stats struct {
	Keys                                     int
	Bytes, Hits, Misses, Expiries, Evictions int64
}

// Stats adds up the counters. It waits for no transaction.
func (e *Engine) Stats() (stats Stats) {
	var err error
	if stats.Keys, err = e.count(false); err != nil {
		return Stats{}
	}
	for i := range e.shards {
		s := &e.shards[i]
		stats.Bytes += s.weigh()
		stats.Hits += s.hits.Load()
		stats.Misses += s.misses.Load()
	}
	stats.Bytes += e.removals.charged.Load()
	stats.Expiries, stats.Evictions = e.expiries.Load(), e.evictions.Load()
	return stats
}
