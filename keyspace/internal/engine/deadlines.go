package engine

import (
	"math"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Deadlines have no queue. Each chunk of records has a bound that is no later
// than any deadline in it. Setting a deadline can only lower that, so refreshing
// one costs a comparison. The sweep reads the chunks whose bound has passed, and
// makes it exact again.

// sweepBatch is about how many keys and elements go under one hold of a lock.
const sweepBatch = 512

func (c *chunkState) deadline() int64 { return value.Effect{N: c.due}.Deadline() }

// watch makes sure that the sweep will come for the record at ref.
func (st *store) watch(ref arena.Ref, due int64) {
	if state := st.state(ref); due < state.deadline() {
		state.due, st.earliest = max(due, 1), min(st.earliest, due)
	}
}

// expire removes the key just found, which has something due, or else up to limit
// of its elements. It returns how much it removed.
func (k *Key) expire(limit int) (removed int) {
	op := k.op
	// A listener is told of each element, even if they take the key with them.
	if op.passed(k.entry.deadline) || op.passed(k.at.rec.end()) && !op.engine.listeners.any() {
		k.drop(value.Expired)
		return 1
	}
	used := k.used
	k.used = true
	removed = k.beginEdit(k.entry.Form).Expire(&op.journal, op.Now(), limit)
	k.EndEdit(expired)
	k.used = used
	return removed
}

// sweep reclaims a batch from a shard that op holds, and reports whether it has more.
func (op *Op) sweep(s *shard) (more bool) {
	st := s.store
	if !op.passed(st.earliest) {
		return false
	}
	var buffer [128]arena.Ref
	for i, budget := 0, sweepBatch; i < st.arena.Len() && budget > 0; i++ {
		c := st.arena.Chunk(i)
		if !op.passed(c.Meta.deadline()) {
			continue
		}
		due, next := buffer[:0], int64(never)
		for at, r := range st.records(c.Data, 0) {
			if deadline := r.due(); op.passed(deadline) {
				due = append(due, arena.RefTo(i, at))
			} else {
				next = min(next, deadline)
			}
		}
		c.Meta.due = value.Stamp(next)
		for _, ref := range due {
			var k Key
			op.openAt(&k, st.at(int(ref)))
			if budget -= k.expire(max(budget, 1)); k.at.rec != nil {
				st.watch(k.at.ref, k.at.rec.due())
			}
		}
		budget -= 16 // for reading the chunk
	}
	st.earliest, op.resized = never, true
	for i := range st.arena.Len() {
		st.earliest = min(st.earliest, st.arena.Chunk(i).Meta.deadline())
	}
	return op.passed(st.earliest)
}

// sweepShard is [Op.sweep] in an Op of its own, if lock can get the shard.
func (e *Engine) sweepShard(index uint8, lock func(*shard, mode) bool) (more, locked bool) {
	op, s := e.beginUpkeep(index, lock), &e.shards[index]
	if op == nil {
		s.unswept.Store(true)
		return false, false
	}
	if more = op.sweep(s); !more {
		s.unswept.Store(false)
	}
	op.commitUpkeep()
	return more, true
}

// sweep reclaims a batch from each shard that is free, and reports
// whether any of those has more.
func (e *Engine) sweep() (more bool) {
	now := e.clock.millis()
	for i := range e.shards {
		if e.shards[i].earliest.Load() < now {
			left, _ := e.sweepShard(uint8(i), (*shard).lockIfFree)
			more = more || left
		}
	}
	return more
}

// sweepUntil gives each shard that has something due to sweep, again while that reports
// more, and reports whether it stopped because there was enough.
func (e *Engine) sweepUntil(now int64, sweep func(index uint8) (more bool), enough func() bool) bool {
	for i := range e.shards {
		for more := e.shards[i].earliest.Load() < now; more; {
			if more = sweep(uint8(i)); enough() {
				return true
			}
		}
	}
	return false
}

// unswept returns the shards of op that the sweep has had to pass over.
func (op *Op) unswept() (indexes []uint8) {
	for _, index := range op.held {
		if op.shard(index).unswept.Load() {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// catchUp sweeps for an Op of mode m that has left those shards, since other Ops
// could keep the sweep out for ever. Views overlap, so each waits a moment for
// the others, once for each time that the sweep has come.
func (e *Engine) catchUp(indexes []uint8, m mode) {
	for _, index := range indexes {
		if _, locked := e.sweepShard(index, func(s *shard, exclusive mode) bool {
			return s.lockUnlessBusy(exclusive) || m == reading && s.poll(exclusive, 2*time.Millisecond)
		}); !locked {
			e.shards[index].unswept.Store(false)
			m = writing
		}
	}
}

// staleShards returns the shards in which op, which only reads, could meet
// expired elements.
func (op *Op) staleShards(scope *Scope) (indexes []uint8) {
	for _, index := range op.held {
		if st := op.shard(index).store; st.timedValues > 0 && op.passed(st.earliest) {
			indexes = append(indexes, index)
		}
	}
	if indexes == nil || scope.AllKeys || slices.ContainsFunc(scope.Keys, func(key string) bool {
		k := op.Handle(key)
		k.find()
		return k.at.rec != nil && op.passed(k.at.rec.due()) && !op.passed(k.at.rec.end())
	}) {
		return indexes
	}
	return nil
}

// drain reclaims all that is due in some shards, unless a transaction keeps one.
func (e *Engine) drain(indexes []uint8) (done bool) {
	patiently := func(s *shard, m mode) bool { return s.lockUnlessBusy(m) || s.poll(m, 10*time.Millisecond) }
	for _, index := range indexes {
		for more := true; more; {
			if more, done = e.sweepShard(index, patiently); !done {
				return false
			}
		}
	}
	return true
}

// withoutExpired is the last resort of a reader that could not have a value's
// expired elements removed: it reads a copy that lacks them.
func (op *Op) withoutExpired(stored value.Stored) value.Stored {
	view := op.views[stored.Box]
	switch {
	case stored.Box == nil:
		view = stored.Form.New()
		view.Load(stored.Inline)
	case view == nil:
		if view = stored.Box.Clone(); op.views == nil {
			op.views = map[value.Value]value.Value{}
		}
		op.views[stored.Box] = view
	}
	view.Expire(nil, op.Now(), math.MaxInt)
	return value.Stored{Form: stored.Form, Box: view}
}
