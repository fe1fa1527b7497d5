package engine

import (
	"math"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Most writes change a value in place while nothing is watching: no transaction,
// bound, snapshot or waiter, and no deadline on a field. Such a plain edit has
// nothing to undo or publish, so it does without an Op, which is half its cost.

// An Edit is what a value's primitives need from the command that calls them.
// That of a plain edit is zero.
type Edit struct {
	Journal *value.Journal // where to record changes
	Now     int64          // as [Key.KnownNow]
}

// A Hold is a write that has begun. It must end in [Access.EndPlain] or in
// [Access.Continue].
type Hold struct {
	shard *shard // nil if no lock is held yet
	hash  uint64
}

// BeginPlain begins a write, and returns key's value if a plain edit may change it.
func (a *Access) BeginPlain(key string) (Hold, value.Value) {
	e := a.engine
	if e == nil || e.bound != nil {
		return Hold{}, nil
	}
	hash := e.hash(key)
	s := &e.shards[shardIndex(hash)]
	s.mu.Lock()
	entry, _ := s.find(key, hash)
	if entry == nil || entry.box == nil || s.captures != nil || s.waiters != nil || timedHash(entry) != nil ||
		entry.deadline != value.Never && entry.expired(e.clock.millis()) {
		return Hold{s, hash}, nil
	}
	return Hold{s, hash}, entry.box.Value
}

// EndPlain is [Key.EndEdit] for the value that BeginPlain returned, and ends the write.
func (a *Access) EndPlain(h Hold, key string, v value.Value, onlyRemoved bool) {
	h.shard.bytes += reweigh(nil, v, onlyRemoved)
	if !v.Empty(0) {
		h.shard.mu.Unlock()
		return
	}
	_ = a.Continue(h, key, func(k *Key) error { // a deletion cannot fail
		k.find()
		k.store(Entry{})
		return nil
	})
}

// reweigh returns how much an edit has made v grow.
func reweigh(j *value.Journal, v value.Value, onlyRemoved bool) int64 {
	limit := math.MaxInt
	if onlyRemoved {
		limit = v.Size()
	}
	return int64(value.Weigh(j, v, limit))
}

// Continue is [Access.Write] for a write that has begun.
func (a *Access) Continue(h Hold, key string, f func(k *Key) error) error {
	if h.shard == nil {
		return a.Write(key, f)
	}
	return a.engine.writeHeld(a.engine.newOp(writing), key, h.hash, f)
}
