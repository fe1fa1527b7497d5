package engine

import (
	"math"
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

const (
	sampleRun  = 6  // neighboring records
	sampleSize = 30 // keys compared for one eviction
)

// A victim is the best candidate of a sample so far.
type victim struct {
	key        string
	rank       uint64
	candidates int
}

// evict removes keys until the rest fit: first those that have expired, and never
// those that the write has just written. It stops well past the bytes that the
// write owes, so as not to wait for a larger one. It returns its place in the log.
func (e *Engine) evict(owed int64, spared *writtenKeys) (position uint64) {
	const patience = 4
	b, lock, misses := e.bound, (*shard).lockIfFree, 0
	for owed = 2*min(owed, b.max) + 1024; owed > 0 && b.bytes.Load() > b.max; {
		if e.sweepForRoom() {
			continue
		}
		v := e.choose(spared, lock)
		var op *Op
		if v.candidates > 0 {
			op = e.beginUpkeep(e.ShardOf(v.key), lock)
		}
		if op == nil {
			if misses++; misses > patience {
				break
			} else if misses == patience { // nothing else can go, so it must wait
				lock = e.lockPatiently
			}
			continue
		}
		lock, misses = (*shard).lockIfFree, 0
		op.evict(v)
		owed += op.growth.bytes
		position = max(position, op.commitUpkeep())
	}
	return position
}

func (e *Engine) lockPatiently(s *shard, m mode) bool { return e.lock(s, m) == nil }

// sweepForRoom sweeps until there is room, unless nothing has expired since it last did.
func (e *Engine) sweepForRoom() (swept bool) {
	b := e.bound
	if e.alarm.at.Load() == never {
		return false
	}
	now := e.clock.millis()
	if e.alarm.at.Load() >= now || b.swept.Load() == now {
		return false
	}
	sweep := func(index uint8) (more bool) {
		more, _ = e.sweepShard(index, (*shard).lockIfFree)
		return more
	}
	if e.sweepUntil(now, sweep, func() bool { return b.bytes.Load() <= b.max }) {
		return true
	}
	b.swept.Store(now)
	return false
}

// evict deletes v, even if it has been used since it was chosen: a busy reader
// could otherwise keep a write waiting for ever.
func (op *Op) evict(v victim) {
	k := op.Handle(v.key)
	k.used = true
	if k.Entry() != nil && op.engine.bound.evictable(k.entry.deadline) {
		k.drop(value.Evicted)
	}
}

// choose samples keys, a shard at a time.
func (e *Engine) choose(spared *writtenKeys, lock func(*shard, mode) bool) victim {
	v := victim{rank: math.MaxUint64}
	random := rand.Uint64()
	index, stride := uint8(random), uint8(random>>8)|1
	for i := 0; i < shardCount && v.candidates < sampleSize; i++ {
		index += stride
		if s := &e.shards[index]; s.keys.Load() > 0 && lock(s, reading) {
			s.store.sample(e.bound, spared, &v)
			s.mu.RUnlock()
		}
	}
	return v
}

// sample offers v the next few evictable keys of st, which it goes round in turn.
func (st *store) sample(b *bound, spared *writtenKeys, v *victim) {
	unseen := st.keys()
	if b.OnlyTTL {
		unseen = st.timedKeys
	}
	tick, enough, hand := b.tick.Load(), v.candidates+sampleRun, arena.Ref(st.hand.Load())
	for i, from := hand.Chunk(), hand.Offset(); unseen > 0; i, from = i+1, 0 {
		if i >= st.arena.Len() {
			i, from = 0, 0
		}
		c := st.arena.Chunk(i)
		if b.OnlyTTL && c.Meta.timedKeys == 0 {
			continue
		}
		for at, next := from, 0; at < len(c.Data); at = arena.SkipFiller(c.Data, next) {
			r := record(c.Data[at:])
			if next = at + st.lengthOf(r); r[0]&isFreed != 0 || b.OnlyTTL && r.deadline() == never {
				continue
			}
			if v.candidates == enough {
				st.hand.Store(uint32(arena.RefTo(i, at)))
				prefetch.Slice(r[:min(len(r), sampleRun*(next-at), 1<<10)]) // for the next visit
				return
			}
			unseen--
			if rank := b.rank(r.stampAt(next-at).Load(), tick); rank < v.rank {
				if spared.has(st.seed.Hash(r.key())) {
					continue
				}
				v.key, v.rank = r.key(), rank
			}
			if v.candidates++; unseen == 0 {
				return // with the hand where it was, a lap ago
			}
		}
	}
}
