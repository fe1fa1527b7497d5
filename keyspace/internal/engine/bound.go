package engine

import (
	"runtime"
	"slices"
	"sync/atomic"
)

// Policy says which keys make way for a write at MaxMemory.
type Policy struct {
	Evict       bool // if not, none
	OnlyTTL     bool // only those with a deadline
	ByFrequency bool // the least often used first, not the least recently
}

// bound enforces MaxMemory. A write runs first, so that its size is known and
// not guessed. It stands if it fits beside the keys that the policy may not
// evict, and eviction then follows outside its locks.
type bound struct {
	Policy
	max    int64
	loaded int64 // the fixed bytes after recovery, which may be more
	keys   *atomic.Int64
	bytes  atomic.Int64  // of all keys, as committed
	fixed  atomic.Int64  // of keys that cannot be evicted, with what open Ops have reserved
	tick   atomic.Uint64 // the time in usage stamps
	swept  atomic.Int64  // when an eviction last found nothing expired
}

// reserve is how far past the bound it may go to move what is there, without
// which a full database could not be drained.
func (b *bound) reserve() int64 { return 32<<10 + b.max/128 }

func (b *bound) evictable(deadline int64) bool { return b.Evict && (!b.OnlyTTL || deadline != never) }

// A weight is what a key is charged, and how much of that no eviction can free.
type weight struct{ bytes, fixed int64 }

// growth is how an Op has changed the totals of a bound.
type growth struct {
	weight
	reserved int64 // already added to the bound's fixed
	did      deed  // the most that the current command has done
	moves    bool  // whether the Op may use the reserve
	written  writtenKeys
}

// A deed says how far past the bound a command may go.
type deed uint8

const (
	removed deed = iota // it is never refused
	swapped             // nothing got longer, but storage needs slack: it may use half the reserve
	added
)

// writtenKeys are the evictable keys that an Op has written, by hash. They must fit
// all at once, since its eviction spares them.
type writtenKeys struct {
	bytes     int64
	first     uint64
	firstSize int64
	others    map[uint64]int64
}

func (w *writtenKeys) has(hash uint64) bool {
	return w.firstSize > 0 && hash == w.first || w.others[hash] > 0
}

// charge adds a change of k to its Op's growth. Its store had that weight before.
func (k *Key) charge(before weight) {
	g, st := &k.op.growth, k.shard.store
	g.bytes += st.bytes - before.bytes
	g.fixed += st.fixed - before.fixed
	switch {
	case !st.stamped:
	case k.at.rec != nil && st.bound.evictable(k.at.rec.deadline()):
		g.written.set(k.hash, st.weigh(k.at.rec))
	default:
		g.written.set(k.hash, 0)
	}
}

func (w *writtenKeys) set(hash uint64, size int64) {
	if w.others == nil && w.firstSize == 0 || hash == w.first {
		w.bytes += size - w.firstSize
		w.first, w.firstSize = hash, size
	} else if old := w.others[hash]; size != old {
		if w.others == nil {
			w.others = make(map[uint64]int64)
		}
		w.bytes += size - old
		w.others[hash] = size
	}
}

// Move lets op use the reserve, because it moves or reschedules what is there. An
// Op that has removed an element may do so without asking.
func (op *Op) Move() { op.growth.moves = op.engine.bound != nil }

// admit returns ErrOutOfMemory if nothing could make room for op's last command.
func (op *Op) admit() error {
	g := &op.growth
	if g.did == removed {
		return nil
	}
	fits := op.engine.bound.admit(g) || op.admitAfterExpiry()
	if g.did = removed; !fits {
		return ErrOutOfMemory
	}
	return nil
}

func (b *bound) admit(g *growth) bool {
	limit := b.max
	if g.moves {
		limit = max(limit, b.loaded) + b.reserve()
	} else if g.did == swapped {
		limit += b.reserve() / 2
	}
	for g.fixed > g.reserved {
		fixed := b.fixed.Load()
		if fixed+g.fixed-g.reserved > limit {
			return false
		}
		if b.fixed.CompareAndSwap(fixed, fixed+g.fixed-g.reserved) {
			g.reserved = g.fixed
		}
	}
	return g.bytes <= 0 || g.written.bytes == 0 || b.fixed.Load()+g.fixed-g.reserved+g.written.bytes <= limit
}

// admitAfterExpiry reclaims what has expired until op fits. It holds locks, so it
// only tries for those of other shards.
func (op *Op) admitAfterExpiry() bool {
	e, now := op.engine, op.engine.clock.millis()
	briefly := func(s *shard, m mode) bool {
		for i := 0; i < 1000 && s.transactions.Load() == 0 && s.earliest.Load() < now; i++ {
			if s.spin(m) {
				return true
			}
			runtime.Gosched()
		}
		return false
	}
	sweep := func(index uint8) (more bool) {
		if slices.Contains(op.held, index) {
			return op.sweep(op.shard(index))
		}
		more, _ = e.sweepShard(index, briefly)
		return more
	}
	fits := func() bool { return e.bound.admit(&op.growth) }
	return e.alarm.at.Load() < now && e.sweepUntil(now, sweep, fits) || fits() // the alarm's sweep may have done it
}

func (b *bound) commit(g *growth) {
	addIfAny(&b.bytes, g.bytes)
	addIfAny(&b.fixed, g.fixed-g.reserved)
}
