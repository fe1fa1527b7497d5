package engine

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/cinnabar/cinnabar/internal/table"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// This file has the reads of all the keys at once.

// Len counts the live keys.
func (a *Access) Len() (n int, err error) {
	if a.engine != nil {
		return a.engine.count(true)
	}
	err = a.inTxOnAll(reading, func(op *Op) error {
		for _, index := range op.held {
			n += op.shard(index).store.keys() - op.expiredIn(op.shard(index))
		}
		return nil
	})
	return n, err
}

// count takes from the committed keys those that have expired, and so locks only
// the shards that have something due. Unless it is exact, it passes over those
// that a transaction holds.
func (e *Engine) count(exact bool) (int, error) {
	for !e.closed.Load() {
		if n := e.keys.Load(); e.alarm.at.Load() == never && e.keys.Load() == n {
			return int(n), nil
		}
		n, now := e.keys.Load(), e.clock.millis()
		if e.alarm.at.Load() >= now && e.keys.Load() == n {
			return int(n), nil
		}
		due := func(s *shard) bool { return s.earliest.Load() < now && (exact || s.transactions.Load() == 0) }
		op := e.newOp(reading)
		if e.alarm.at.Load() < now {
			if err := op.lockWhere(due); err != nil {
				return 0, err
			}
		}
		now = op.Now()
		live := int(e.keys.Load())
		valid := !exact || e.clock.millis() == now && (e.alarm.at.Load() >= now || op.holdsAll(due))
		for i := 0; valid && i < len(op.held); i++ {
			live -= op.expiredIn(op.shard(op.held[i]))
		}
		if op.release(); valid {
			return live, nil
		}
	}
	return 0, ErrClosed
}

func (op *Op) holdsAll(wanted func(*shard) bool) bool {
	for i := range op.engine.shards {
		if wanted(op.shard(uint8(i))) && !slices.Contains(op.held, uint8(i)) {
			return false
		}
	}
	return true
}

func (op *Op) expiredIn(s *shard) (n int) {
	st := s.store
	for i := 0; op.passed(st.earliest) && i < st.arena.Len(); i++ {
		if c := st.arena.Chunk(i); op.passed(c.Meta.deadline()) {
			for _, r := range st.records(c.Data, 0) {
				if op.passed(r.end()) {
					n++
				}
			}
		}
	}
	return n
}

// readAll runs f while it holds every shard that has a key.
func (a *Access) readAll(f func(op *Op)) error {
	e := a.engine
	if e == nil {
		return a.inTxOnAll(reading, func(op *Op) error {
			f(op)
			return nil
		})
	}
	for all := false; ; all = true {
		op := e.newOp(reading)
		if err := op.lockWhere(func(s *shard) bool { return all || s.keys.Load() > 0 }); err != nil {
			return err
		}
		op.NowMicro() // before the count, since a later reading could follow a write to another shard
		if all || op.storedKeys() == int(e.keys.Load()) {
			defer op.release()
			f(op)
			return nil
		}
		op.release()
	}
}

func (op *Op) storedKeys() (n int) {
	for _, index := range op.held {
		n += op.shard(index).store.keys()
	}
	return n
}

// Keys visits the live keys of one instant.
func (a *Access) Keys(visit func(key string)) error {
	return a.readAll(func(op *Op) { op.eachKey(visit) })
}

func (op *Op) eachKey(visit func(key string)) {
	for _, index := range op.held {
		st := op.shard(index).store
		for i := range st.arena.Len() {
			for _, r := range st.records(st.arena.Chunk(i).Data, 0) {
				if !op.passed(r.end()) {
					visit(r.key())
				}
			}
		}
	}
}

// readShard runs f on one store, holding only that unless in a transaction.
func (a *Access) readShard(index uint8, f func(op *Op, st *store)) error {
	if a.engine == nil {
		return a.readAll(func(op *Op) { f(op, op.shard(index).store) })
	}
	op := a.engine.newOp(reading)
	op.want(index)
	if err := op.lock(); err != nil {
		return err
	}
	defer op.release()
	f(op, op.shard(index).store)
	return nil
}

// Scan returns about count keys, less those that a filter, if there is one, rejects.
// A cursor is a shard and a position in it.
func (a *Access) Scan(cursor uint64, count int, filter func(key string, kind value.Kind) bool) (keys []string, next uint64, err error) {
	const end = shardCount << 32
	e, micros := a.engine, int64(0)
	for cursor %= end; err == nil && count > 0 && cursor < end; {
		var position uint32
		if e != nil && !e.closed.Load() {
			cursor = e.skipEmptyShards(cursor)
		}
		if cursor < end {
			err = a.readShard(uint8(cursor>>32), func(op *Op, st *store) {
				op.micros = cmp.Or(op.micros, micros) // one reading of the clock serves the whole step
				var buffer [2 * table.BatchLen]uint32
				var ids []uint32
				ids, position = st.index.Scan(buffer[:0], uint32(cursor), count, st.hashOf)
				if keys == nil && filter == nil && len(ids) > 0 {
					keys = make([]string, 0, min(count, max(int(op.engine.keys.Load()), len(ids)))+6)
				}
				st.expect(ids)
				for _, id := range ids {
					if r := st.at(int(id)).rec; !op.passed(r.end()) && (filter == nil || filter(r.key(), r.form().Kind())) {
						keys = append(keys, r.key())
					}
				}
				count, micros = count-len(ids), op.micros
			})
		}
		if cursor = cursor>>32<<32 | uint64(position); position == 0 {
			cursor += 1 << 32
		}
	}
	if cursor >= end {
		cursor = 0
	}
	return keys, cursor, err
}

func (e *Engine) skipEmptyShards(cursor uint64) uint64 {
	for i := cursor >> 32; i < shardCount; i++ {
		if e.shards[i].keys.Load() > 0 {
			return max(cursor, i<<32)
		}
	}
	return shardCount << 32
}

// RandomKey picks a live key uniformly.
func (a *Access) RandomKey() (key string, ok bool, err error) {
	draw := func(op *Op, st *store) {
		if st.keys() > 0 {
			if r := st.at(st.index.Random()).rec; !op.passed(r.end()) {
				key, ok = r.key(), true
			}
		}
	}
	// Drawing a shard and a rank that it may not have needs only one lock.
	for i, draws, random := 0, 0, rand.Uint64(); a.engine != nil && i < 2*shardCount && draws < 8 && a.engine.keys.Load() > 0; i++ {
		index := uint8(random)
		if random >>= 8; i%8 == 7 {
			random = rand.Uint64()
		}
		if n := a.engine.shards[index].keys.Load(); n > 0 && rand.Int64N(max(a.engine.widest.Load(), 1)) < n {
			if draws, err = draws+1, a.readShard(index, draw); ok || err != nil {
				return key, ok, err
			}
		}
	}
	err = a.readAll(func(op *Op) {
		total, widest := op.storedKeys(), 0
		for _, index := range op.held {
			widest = max(widest, op.shard(index).store.keys())
		}
		op.engine.widest.Store(int64(widest))
		for i := 0; i < min(total, 32) && !ok; i++ {
			held, rank := op.held, rand.IntN(total)
			for ; rank >= op.shard(held[0]).store.keys(); held = held[1:] {
				rank -= op.shard(held[0]).store.keys()
			}
			draw(op, op.shard(held[0]).store)
		}
		if seen := 0; !ok { // nearly all have expired
			op.eachKey(func(live string) {
				if seen++; rand.IntN(seen) == 0 {
					key, ok = live, true
				}
			})
		}
	})
	return key, ok, err
}
