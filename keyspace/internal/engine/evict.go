package engine

import (
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// An access stamp has the tick of a key's last use in its low bits and, when
// evicting by frequency, the number of uses above them. The lowest goes first.
const (
	tickBits = 48
	tickMask = 1<<tickBits - 1
	maxUses  = 1<<(64-tickBits) - 1

	// An idle key's uses halve each time the ticks reach this many for each key.
	halfLife = 16

	sampleRun  = 8  // neighbouring stamps, which share a cache line
	sampleSize = 32 // keys compared for one eviction
)

func (s *shard) stamp(id int) uint64 {
	if s.stamps == nil || id < 0 {
		return 0
	}
	return s.stamps.At(id).Load()
}

func (s *shard) setStamp(id int, stamp uint64) {
	if s.stamps != nil {
		s.stamps.At(id).Store(stamp)
	}
}

// countRead notes a read that found the entry with that id, or missed.
func (s *shard) countRead(e *Engine, hit bool, id int) {
	if !hit {
		s.misses.Add(1)
		return
	}
	s.hits.Add(1)
	if s.stamps != nil {
		e.bound.stampRead(s.stamps.At(id))
	}
}

// stampRead moves the tick on only now and then, since all cores share it.
func (b *bound) stampRead(stamp *atomic.Uint64) {
	if rand.Uint32()%8 == 0 {
		b.tick.Add(1)
	}
	b.use(stamp, b.tick.Load()+1)
}

func (b *bound) stampWrite(op *Op, stamp *atomic.Uint64) {
	tick := b.tick.Add(2) // past every read so far
	if op.growth.firstTick == 0 {
		op.growth.firstTick = tick
	}
	b.use(stamp, tick)
}

func (b *bound) use(stamp *atomic.Uint64, tick uint64) {
	var uses uint64
	if b.ByFrequency {
		uses = min(b.aged(stamp.Load(), tick)>>tickBits+1, maxUses)
	}
	stamp.Store(uses<<tickBits | tick&tickMask)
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
	shard      uint8
	id         int
	stamp      uint64 // as stored
	rank       uint64 // aged
	candidates int
}

// evict removes keys until the rest fit, sparing those used since that tick.
func (e *Engine) evict(since uint64) {
	var few [4]string
	evicted := few[:0]
	for b := e.bound; b.bytes.Load() > b.max; {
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
		evicted = e.evictOne(v, evicted)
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
		s.sample(e.bound, index, since, patient, &v)
		s.mu.RUnlock()
		if v.candidates >= sampleSize {
			break
		}
	}
	return v
}

// sample offers v a run of the shard's evictable keys, from a random one on.
// Unless it is patient, it gives up after a block.
func (s *shard) sample(b *bound, index uint8, since uint64, patient bool, v *victim) {
	n := s.entries.Len()
	if n == 0 || b.OnlyTTL && s.earliest.Load() == value.Never {
		return
	}
	tick, enough, id := b.tick.Load(), v.candidates+sampleRun, rand.IntN(n)
	for left, read := n, 0; left > 0 && v.candidates < enough && (patient || read < blockLen); left, id = left-1, id+1 {
		if id == n {
			id = 0
		}
		if block := id / blockLen; b.OnlyTTL && (block >= len(s.due) || s.due[block] == value.Never) {
			_, to := s.blockBounds(block)
			left, id = left-(to-1-id), to-1
			continue
		}
		read++
		stamp := s.stamps.At(id).Load()
		if stamp&tickMask >= since || b.OnlyTTL && !b.evictable(s.entries.At(id)) {
			continue
		}
		v.candidates++
		if rank := b.aged(stamp, tick); rank < v.rank {
			v.shard, v.id, v.stamp, v.rank = index, id, stamp, rank
		}
	}
}

// evictOne deletes v, unless it has moved or been used since it was chosen.
func (e *Engine) evictOne(v victim, evicted []string) []string {
	op := e.newOp(writing)
	op.undoable = false
	op.want(v.shard)
	if op.lock() != nil {
		return evicted
	}
	defer op.commit()
	s := &e.shards[v.shard]
	if v.id >= s.entries.Len() || s.stamp(v.id) != v.stamp || !e.bound.evictable(s.entries.At(v.id)) {
		return evicted
	}
	k := op.keyAt(s, v.id)
	if !op.alive(k.entry) {
		k.expire()
		return evicted
	}
	k.store(Entry{})
	e.evictions.Add(1)
	return append(evicted, k.name)
}
