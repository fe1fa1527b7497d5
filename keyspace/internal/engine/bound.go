package engine

import (
	"sync/atomic"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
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
	max   int64
	bytes atomic.Int64 // of all keys, as committed
	fixed atomic.Int64 // of keys that cannot be evicted, with what open Ops have reserved
	keys  atomic.Int64
	tick  atomic.Uint64 // the time in access stamps
}

// netGrowth is how an Op has changed the totals of a bound.
type netGrowth struct{ bytes, fixed, keys int64 }

type growth struct {
	netGrowth
	changes   int
	reserved  int64  // already added to the bound's fixed
	firstTick uint64 // of the Op's first write, or 0

	// The evictable keys that the Op has written must fit all at once.
	written    int64  // their bytes
	firstKey   uint64 // the hash of the first key changed
	firstSize  int64
	otherSizes map[uint64]int64 // by hash
}

func (b *bound) evictable(entry *Entry) bool {
	return b.Evict && (!b.OnlyTTL || entry.deadline != value.Never)
}

// add notes that a key went from old to entry. A size of 0 means no entry.
func (g *growth) add(b *bound, hash uint64, old *Entry, oldSize int64, entry *Entry, size int64) {
	g.bytes += size - oldSize
	g.keys += min(size, 1) - min(oldSize, 1)
	if oldSize > 0 && !b.evictable(old) {
		g.fixed -= oldSize
	}
	if size > 0 && !b.evictable(entry) {
		g.fixed += size
	}
	g.wrote(b, hash, entry, size)
}

// wrote notes what the key with that hash now is.
func (g *growth) wrote(b *bound, hash uint64, entry *Entry, size int64) {
	if size > 0 && !b.evictable(entry) {
		size = 0
	}
	if g.changes++; g.changes == 1 || hash == g.firstKey {
		g.written += size - g.firstSize
		g.firstKey, g.firstSize = hash, size
	} else if old := g.otherSizes[hash]; size != old {
		if g.otherSizes == nil {
			g.otherSizes = make(map[uint64]int64)
		}
		g.written += size - old
		g.otherSizes[hash] = size
	}
}

// admit returns ErrOutOfMemory if no eviction could make room for g.
func (b *bound) admit(g *growth) error {
	for g.fixed > g.reserved {
		fixed := b.fixed.Load()
		if fixed+g.fixed-g.reserved > b.max {
			return ErrOutOfMemory
		}
		if b.fixed.CompareAndSwap(fixed, fixed+g.fixed-g.reserved) {
			g.reserved = g.fixed
		}
	}
	if g.bytes > 0 && g.written > 0 && b.fixed.Load()+g.fixed-g.reserved+g.written > b.max {
		return ErrOutOfMemory
	}
	return nil
}

func (b *bound) commit(g *growth) {
	addIfAny(&b.bytes, g.bytes)
	addIfAny(&b.fixed, g.fixed-g.reserved)
	addIfAny(&b.keys, g.keys)
	*g = growth{}
}

func addIfAny(total *atomic.Int64, n int64) {
	if n != 0 {
		total.Add(n)
	}
}

// everything returns the growth of deleting every key.
func (b *bound) everything() netGrowth {
	return netGrowth{bytes: -b.bytes.Load(), fixed: -b.fixed.Load(), keys: -b.keys.Load()}
}

// makeRoom reclaims a batch of expired keys ahead of the sweep when memory is
// short, so that they seldom cost a refusal or a live key.
func (e *Engine) makeRoom() {
	if e.bound != nil {
		e.sweepIfShort()
	}
}

func (e *Engine) sweepIfShort() {
	b := e.bound
	if b.bytes.Load() < b.max/2 || e.alarm.at.Load() == value.Never {
		return
	}
	// Once a millisecond is enough, since deadlines are no finer.
	if now := e.clock.millis(); e.alarm.at.Load() < now && e.alarm.hurried.Swap(now) != now {
		e.sweep(false)
	}
}
