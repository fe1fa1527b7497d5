package engine

import (
	"math"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Most writes happen while nothing is watching: no transaction, bound, snapshot
// or waiter. Such a plain write has nothing to undo or publish, so it does
// without an Op, which is much of its cost. Any other continues as usual.

func (s *shard) watched() bool { return s.captures != nil || s.waiters != nil }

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

// BeginPlain begins a write, and returns key's value if a plain edit may change
// it. One with deadlines on its fields is left to the usual way.
func (a *Access) BeginPlain(key string) (Hold, value.Value) {
	e := a.engine
	if e == nil || e.bound != nil {
		return Hold{}, nil
	}
	hash := e.hash(key)
	s := &e.shards[shardIndex(hash)]
	s.mu.Lock()
	entry, _ := s.find(key, hash)
	if entry == nil || entry.box == nil || s.watched() || timedHash(entry) != nil ||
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

// SetPlain begins a write that makes key a string for ttl milliseconds, or for
// ever if that is 0. It ends the write too, and reports so, if that is plain.
func (a *Access) SetPlain(key, text string, ttl int64) (_ Hold, done bool) {
	e := a.engine
	if e == nil || e.bound != nil || len(text) > value.InlineMax || len(key) > maxKeyLen {
		return Hold{}, false
	}
	entry, hash := Entry{data: entryData(key, text), deadline: value.Never}, e.hash(key)
	s := &e.shards[shardIndex(hash)]
	s.mu.Lock()
	old, id := s.find(key, hash)
	var now int64
	if ttl > 0 || old != nil && old.timed() {
		now = e.clock.millis()
	}
	switch {
	case s.watched() || e.closed.Load() || old != nil && old.expired(now):
		return Hold{s, hash}, false
	case ttl > 0:
		entry.deadline = now + ttl
	}
	s.bytes += entry.Size()
	if old == nil {
		id = s.insert(e, hash, entry)
	} else {
		s.bytes -= old.Size()
		*old = entry
	}
	s.watchDeadlines(e, id, &entry)
	s.mu.Unlock()
	return Hold{}, true
}

// Continue is [Access.Write] for a write that has begun.
func (a *Access) Continue(h Hold, key string, f func(k *Key) error) error {
	if h.shard == nil {
		return a.Write(key, f)
	}
	return a.engine.writeHeld(a.engine.newOp(writing), key, h.hash, f)
}
