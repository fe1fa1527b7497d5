package engine

import (
	"math/bits"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A shardSet has a bit for each shard.
type shardSet [shardCount / 64]uint64

func (set *shardSet) add(index uint8) { set[index/64] |= 1 << (index % 64) }

// wantAll adds the shards of a set, in order, to those that op is to hold.
func (op *Op) wantAll(set *shardSet) {
	for i, word := range set {
		for ; word != 0; word &= word - 1 {
			op.want(uint8(64*i + bits.TrailingZeros64(word)))
		}
	}
}

// occupancy marks the shards that may have keys, so that reading the whole of a
// small database does not lock the rest. A mark changes only under its shard's
// lock. A writer sets it, but only a reader clears it, since a writer may yet
// roll back.
type occupancy struct {
	marks    [len(shardSet{})]atomic.Uint64
	markings atomic.Uint64 // how often a mark has been set
}

func (o *occupancy) has(index uint8) bool { return o.marks[index/64].Load()>>(index%64)&1 != 0 }

// mark precedes the first key of a shard.
func (o *occupancy) mark(index uint8) {
	if !o.has(index) {
		o.marks[index/64].Or(1 << (index % 64))
		o.markings.Add(1)
	}
}

func (o *occupancy) unmark(index uint8) {
	if o.has(index) {
		o.marks[index/64].And(^uint64(1 << (index % 64)))
	}
}

func (o *occupancy) load() (set shardSet) {
	for i := range set {
		set[i] = o.marks[i].Load()
	}
	return set
}

// dense reports whether so many shards have keys that a random one is likely to.
func (o *occupancy) dense() bool {
	n := 0
	for _, word := range o.load() {
		n += bits.OnesCount64(word)
	}
	return n >= shardCount/8
}

// lockOccupied returns an Op that holds, for reading, every shard that has a key.
func (e *Engine) lockOccupied() (*Op, error) {
	markings := e.occupied.markings.Load()
	set := e.occupied.load()
	op := e.newOp(reading)
	op.wantAll(&set)
	if err := op.lock(); err != nil {
		return nil, err
	}
	e.review(op)
	if e.occupied.markings.Load() == markings {
		return op, nil
	}
	op.release() // a key may have gone where op holds no lock
	return e.lockEvery()
}

// lockEvery is lockOccupied with the empty shards too.
func (e *Engine) lockEvery() (*Op, error) {
	op := e.newOp(reading)
	if err := op.lockAll(); err != nil {
		return nil, err
	}
	e.review(op)
	return op, nil
}

// review clears the marks of op's empty shards, and reads the clock if the others
// have deadlines. A later reading could fall after a write to a shard not held.
func (e *Engine) review(op *Op) {
	for _, index := range op.held {
		switch s := &e.shards[index]; {
		case s.entries.Len() == 0:
			e.occupied.unmark(index)
		case op.micros == 0 && s.earliest.Load() != value.Never:
			op.NowMicro()
		}
	}
}
