package engine

import (
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/internal/table"
)

// An access stamp has the tick of a key's last use in its low bits, and the
// number of uses above them.
const (
	tickBits = 48
	tickMask = 1<<tickBits - 1
	maxUses  = 1<<(64-tickBits) - 1

	// An idle key's uses halve each time the ticks reach this many for each key.
	halfLife = 16

	sampleRun  = 8  // neighboring stamps, which share a cache line
	sampleSize = 32 // keys compared for one eviction
)

// usage is what an eviction policy knows of a shard's entries, by id.
type usage struct {
	stamps table.Array[atomic.Uint64]
	timed  bitset.BitSet // under OnlyTTL, those with a deadline
}

// note sets what is known of the entry with that id.
func (u *usage) note(b *bound, id int, entry *Entry, stamp uint64) {
	u.stamps.At(id).Store(stamp)
	if b.OnlyTTL {
		u.timed.SetTo(uint(id), b.evictable(entry))
	}
}

// remove follows the shard's: the last entry takes the id.
func (u *usage) remove(id int) {
	last := u.stamps.Len() - 1
	u.stamps.At(id).Store(u.stamps.At(last).Load())
	u.stamps.Pop()
	u.timed.SetTo(uint(id), u.timed.Test(uint(last))).Clear(uint(last))
}

func (s *shard) stamp(id int) uint64 {
	if s.usage == nil || id < 0 {
		return 0
	}
	return s.usage.stamps.At(id).Load()
}

func (s *shard) restoreStamp(e *Engine, id int, stamp uint64) {
	if s.usage != nil {
		s.usage.note(e.bound, id, s.entries.At(id), stamp)
	}
}

// use stamps an entry that has been read.
func (s *shard) use(e *Engine, id int) {
	if s.usage != nil {
		e.bound.stampRead(s.usage, id)
	}
}

// stampRead moves the tick on only now and then, since all cores share it.
func (b *bound) stampRead(u *usage, id int) {
	stamp := u.stamps.At(id)
	if rand.Uint32()%8 == 0 {
		b.tick.Add(1)
	}
	stamp.Store(b.used(stamp.Load(), b.tick.Load()+1))
}

func (b *bound) writeStamp(op *Op, old uint64) uint64 {
	tick := b.tick.Add(2) // past every read so far
	if op.growth.firstTick == 0 {
		op.growth.firstTick = tick
	}
	return b.used(old, tick)
}

// used returns what a stamp becomes by a use at that tick.
func (b *bound) used(stamp, tick uint64) uint64 {
	if b.ByFrequency {
		stamp = b.aged(stamp, tick)
	}
	return min(stamp>>tickBits+1, maxUses)<<tickBits | tick&tickMask
}

// rank orders keys for eviction, lowest first.
func (b *bound) rank(stamp, tick uint64) uint64 {
	if b.ByFrequency {
		return b.aged(stamp, tick)
	}
	idle := max(tick&tickMask, stamp&tickMask) - stamp&tickMask
	if stamp>>tickBits == 1 { // so that a scan does not flush the keys that are reused
		idle *= 2
	}
	return math.MaxInt64 - idle
}

// aged returns stamp with its uses reduced for the time it has been idle.
func (b *bound) aged(stamp, tick uint64) uint64 {
	last, period := stamp&tickMask, 2*halfLife*uint64(max(b.keys.Load(), 64))
	if tick &= tickMask; tick < last+period {
		return stamp
	}
	return stamp>>tickBits>>((tick-last)/period)<<tickBits | last
}

// A victim is the best candidate of a sample so far.
type victim struct {
	shard       uint8
	id          int
	stamp, rank uint64
	candidates  int
}

// evict removes keys until the rest fit, sparing those used since that tick.
// It stops at the bytes that its write owes, so as not to wait for a larger one.
func (e *Engine) evict(owed int64, since uint64) {
	var few [4]string
	evicted := few[:0]
	for b := e.bound; owed > 0 && b.bytes.Load() > b.max; {
		v := e.choose(since, false)
		if v.candidates == 0 {
			v = e.choose(since, true)
		}
		if v.candidates == 0 {
			v = e.choose(math.MaxUint64, true)
		}
		if v.candidates == 0 {
			break
		}
		key, freed, live := e.evictOne(v)
		if owed -= freed; live {
			evicted = append(evicted, key)
		}
	}
	e.notify(evicted, true)
}

// choose samples keys last used before since, a shard at a time. Unless it is
// patient, it passes over shards that a transaction holds.
func (e *Engine) choose(since uint64, patient bool) victim {
	v := victim{rank: math.MaxUint64}
	random := rand.Uint64()
	index, stride := uint8(random), uint8(random>>8)|1
	for range shardCount {
		index += stride
		s := &e.shards[index]
		if !patient && s.transactions.Load() > 0 {
			continue
		}
		s.mu.RLock()
		s.sample(e.bound, index, since, &v)
		s.mu.RUnlock()
		if v.candidates >= sampleSize {
			break
		}
	}
	return v
}

// sample offers v a run of the shard's evictable keys, from a random one on.
func (s *shard) sample(b *bound, index uint8, since uint64, v *victim) {
	n := s.entries.Len()
	if n == 0 {
		return
	}
	tick, enough, start := b.tick.Load(), v.candidates+sampleRun, rand.IntN(n)
	for _, ids := range [2][2]int{{start, n}, {0, start}} {
		for id := ids[0]; v.candidates < enough; id++ {
			if b.OnlyTTL {
				next, ok := s.usage.timed.NextSet(uint(id))
				if id = int(next); !ok {
					break
				}
			}
			if id >= ids[1] {
				break
			}
			if stamp := s.usage.stamps.At(id).Load(); stamp&tickMask < since {
				v.candidates++
				if rank := b.rank(stamp, tick); rank < v.rank {
					v.shard, v.id, v.stamp, v.rank = index, id, stamp, rank
				}
			}
		}
	}
}

// evictOne deletes v, unless it has moved or been used since it was chosen. It
// reports whether that was a live key, and not one that had expired anyway.
func (e *Engine) evictOne(v victim) (key string, freed int64, live bool) {
	op := e.newOp(writing)
	op.undoable = false
	op.want(v.shard)
	if op.lock() != nil {
		return "", 0, false
	}
	defer op.commit()
	s := &e.shards[v.shard]
	if v.id >= s.entries.Len() || s.stamp(v.id) != v.stamp || !e.bound.evictable(s.entries.At(v.id)) {
		return "", 0, false
	}
	k := op.keyAt(s, v.id)
	if freed, live = k.entry.Size(), op.alive(k.entry); live {
		k.store(Entry{})
		e.evictions.Add(1)
	} else {
		k.expire()
	}
	return k.name, freed, live
}
