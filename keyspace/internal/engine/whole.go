package engine

import (
	"iter"
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// This file has what concerns all the keys at once.

func (op *Op) alive(entry *Entry) bool { return !entry.timed() || !entry.expired(op.Now()) }

// Len counts the live keys. op holds every shard that has any.
func (op *Op) Len() (n int) {
	for _, i := range op.held {
		n += op.liveIn(&op.engine.shards[i])
	}
	return n
}

func (op *Op) liveIn(s *shard) int {
	n := s.entries.Len()
	if s.earliest.Load() != value.Never {
		for range op.expiredIn(s) {
			n--
		}
	}
	return n
}

// expiredIn yields the ids of the expired keys of s, highest first.
func (op *Op) expiredIn(s *shard) iter.Seq[int] {
	return func(yield func(int) bool) {
		if earliest := s.earliest.Load(); earliest == value.Never || earliest >= op.Now() {
			return
		}
		for block := range s.dueBlocks(op.Now()) {
			from, to := s.blockBounds(block)
			for id := to - 1; id >= from; id-- {
				if !op.alive(s.entries.At(id)) && !yield(id) {
					return
				}
			}
		}
	}
}

// Entries yields the live entries. op holds every shard that has any.
func (op *Op) Entries(yield func(*Entry) bool) {
	const ahead = 16
	for _, i := range op.held {
		s := &op.engine.shards[i]
		for id := range s.entries.Len() {
			if id+ahead < s.entries.Len() {
				prefetch.Text(&s.entries.At(id + ahead).data)
			}
			if entry := s.entries.At(id); op.alive(entry) && !yield(entry) {
				return
			}
		}
	}
}

func (op *Op) flush() {
	e := op.engine
	op.undoable = op.inTx // nothing else can take a flush back
	oneByOne := op.inTx || e.shards[shardCount-1].captures != nil
	for i := range e.shards {
		s := &e.shards[i]
		for id := range op.expiredIn(s) {
			k := op.keyAt(s, id)
			k.expire()
		}
		for oneByOne && s.entries.Len() > 0 {
			k := op.keyAt(s, s.entries.Len()-1)
			k.store(Entry{})
		}
		if !oneByOne {
			s.reset(e)
		}
	}
	if !oneByOne && e.bound != nil {
		op.growth.netGrowth = e.bound.everything()
	}
}

// readShard runs f on one shard, holding only that unless in a transaction.
func (a *Access) readShard(index uint8, f func(op *Op, s *shard)) error {
	if a.engine == nil {
		return a.ReadAll(func(op *Op) { f(op, &op.engine.shards[index]) })
	}
	op := a.engine.newOp(reading)
	op.want(index)
	if err := op.lock(); err != nil {
		return err
	}
	defer op.release()
	f(op, &a.engine.shards[index])
	return nil
}

// A scan takes a shard of up to fewToScan keys whole, which needs no hashing.
const fewToScan = 12

// Scan visits about count keys. A cursor is a shard and a position in it.
func (a *Access) Scan(cursor uint64, count int, visit func(*Entry)) (next uint64, err error) {
	const end = shardCount << 32
	for cursor %= end; err == nil && count > 0 && cursor < end; {
		if e := a.engine; e != nil && !e.occupied.has(uint8(cursor>>32)) && !e.closed.Load() {
			cursor = (cursor>>32 + 1) << 32
			continue
		}
		err = a.readShard(uint8(cursor>>32), func(op *Op, s *shard) {
			see := func(id int) {
				count--
				if entry := s.entries.At(id); op.alive(entry) {
					visit(entry)
				}
			}
			var position uint32
			if uint32(cursor) == 0 && s.entries.Len() <= fewToScan {
				for id := range s.entries.Len() {
					see(id)
				}
			} else {
				position = s.index.Scan(uint32(cursor), count, s.hashOf(op.engine), see)
			}
			if cursor = cursor>>32<<32 | uint64(position); position == 0 {
				cursor += 1 << 32
			}
		})
	}
	return cursor % end, err
}

// RandomKey picks a live key uniformly.
func (a *Access) RandomKey() (key string, ok bool, err error) {
	e := a.engine
	if e == nil || !e.occupied.dense() {
		err = a.ReadAll(func(op *Op) { key, ok = op.randomKey() })
		return key, ok, err
	}
	// Drawing a shard and an id that it may not have needs only one lock.
	for range 16 {
		id := int(rand.Int64N(e.widest.Load() + 1))
		err = a.readShard(uint8(rand.UintN(shardCount)), func(op *Op, s *shard) {
			if id < s.entries.Len() && op.alive(s.entries.At(id)) {
				key, ok = s.entries.At(id).Key(), true
			}
		})
		if ok || err != nil {
			return key, ok, err
		}
	}
	op, err := e.lockEvery() // which lets randomKey bring widest up to date
	if err != nil {
		return "", false, err
	}
	defer op.release()
	key, ok = op.randomKey()
	return key, ok, nil
}

func (op *Op) randomKey() (key string, ok bool) {
	shards, total, widest := &op.engine.shards, 0, 0
	for _, i := range op.held {
		total += shards[i].entries.Len()
		widest = max(widest, shards[i].entries.Len())
	}
	if len(op.held) == shardCount {
		op.engine.widest.Store(int64(widest))
	}
	for range min(total, 32) {
		held, id := op.held, rand.IntN(total)
		for ; id >= shards[held[0]].entries.Len(); held = held[1:] {
			id -= shards[held[0]].entries.Len()
		}
		if entry := shards[held[0]].entries.At(id); op.alive(entry) {
			return entry.Key(), true
		}
	}
	seen := 0 // nearly all have expired
	for entry := range op.Entries {
		if seen++; rand.IntN(seen) == 0 {
			key = entry.Key()
		}
	}
	return key, seen > 0
}
