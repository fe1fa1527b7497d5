package engine

import (
	"sync"

	"github.com/cinnabar/cinnabar/keyspace/internal/slot"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

type mode uint8

const (
	reading mode = iota
	writing
)

// Op is a command or a transaction in progress: the locks that it holds, its
// one reading of the clock, and what is left to do when it commits.
type Op struct {
	engine   *Engine
	mode     mode
	undoable bool
	inTx     bool
	held     []uint8 // the indexes of its shards, in order
	micros   int64   // 0 until the clock is read
	key      Key     // the one that Handle returns

	scope     declaration // of a transaction
	journal   value.Journal
	displaced []displaced
	growth    growth
	expired   []string // keys to report
	filled    []string // keys whose waiters to signal
}

// displaced is how to undo a change to a key, apart from those in its value.
type displaced struct {
	name   string
	hash   uint64
	entry  Entry // zero if the key was missing
	growth int64
	stamp  uint64
}

var opPool = sync.Pool{New: func() any { return new(Op) }}

func (e *Engine) newOp(m mode) *Op {
	op := opPool.Get().(*Op)
	op.engine, op.mode = e, m
	// Under a memory bound, a write is tried and taken back if it does not fit.
	op.undoable = e.bound != nil
	return op
}

// NowMicro returns the Op's time in Unix microseconds.
func (op *Op) NowMicro() int64 {
	if op.micros == 0 {
		op.micros = op.engine.clock.micros()
	}
	return op.micros
}

// Now returns the Op's time in Unix milliseconds.
func (op *Op) Now() int64 { return op.NowMicro() / 1000 }

// Key returns a handle on a key whose shard op holds.
func (op *Op) Key(name string) Key {
	var k Key
	op.open(&k, name, op.engine.hash(name))
	return k
}

// Handle is Key without a variable to escape. The next call reuses the handle.
func (op *Op) Handle(name string) *Key {
	op.open(&op.key, name, op.engine.hash(name))
	return &op.key
}

func (op *Op) open(k *Key, name string, hash uint64) {
	s := &op.engine.shards[shardIndex(hash)]
	k.op, k.shard, k.name, k.hash, k.version = op, s, name, hash, s.version-1
}

// keyAt returns a handle on an entry, expired or not.
func (op *Op) keyAt(s *shard, id int) Key {
	entry := s.entries.At(id)
	name := entry.Key()
	return Key{op: op, shard: s, name: name, hash: op.engine.hash(name), entry: entry, id: id, version: s.version}
}

// want adds a shard to hold, after those with lower indexes.
func (op *Op) want(index uint8) { op.held = append(op.held, index) }

func (op *Op) lockKeys(keys []string) error {
	e := op.engine
	if e.checkSlots {
		if err := slot.Check(keys); err != nil {
			op.recycle()
			return err
		}
	}
	if len(keys) == 1 {
		op.want(shardIndex(e.hash(keys[0])))
		return op.lock()
	}
	var wanted shardSet
	for _, key := range keys {
		wanted.add(shardIndex(e.hash(key)))
	}
	op.wantAll(&wanted)
	return op.lock()
}

func (op *Op) lockAll() error {
	for i := range shardCount {
		op.want(uint8(i))
	}
	return op.lock()
}

// lock takes the wanted shards in index order, so that no two Ops deadlock.
// If it fails, op is finished.
func (op *Op) lock() error {
	for _, index := range op.held {
		s := &op.engine.shards[index]
		if op.inTx {
			s.transactions.Add(1)
		}
		if op.mode == writing {
			s.mu.Lock()
		} else {
			s.mu.RLock()
		}
	}
	if op.engine.closed.Load() {
		op.release()
		return ErrClosed
	}
	return nil
}

// release unlocks and finishes op.
func (op *Op) release() {
	for _, index := range op.held {
		s := &op.engine.shards[index]
		if op.mode == writing {
			s.mu.Unlock()
		} else {
			s.mu.RUnlock()
		}
		if op.inTx {
			s.transactions.Add(-1)
		}
	}
	if op.undoable {
		op.journal.Forget()
		op.displaced = value.Emptied(op.displaced)
	}
	op.held = op.held[:0]
	op.recycle()
}

// recycle leaves op with no reference that would keep anything alive.
func (op *Op) recycle() {
	op.engine, op.inTx, op.micros = nil, false, 0
	op.key.shard, op.key.name, op.key.entry = nil, "", nil
	opPool.Put(op)
}

// A savepoint is a state of an Op that it can roll back to.
type savepoint struct {
	changes, displaced, expired int
	growth                      netGrowth
}

func (op *Op) savepoint() savepoint {
	return savepoint{op.journal.Len(), len(op.displaced), len(op.expired), op.growth.netGrowth}
}

// conclude ends a command that began at sp and returned err. It takes back one
// that failed or does not fit. An Op that cannot undo relies on its command to
// fail before it changes anything.
func (op *Op) conclude(sp savepoint, err error) error {
	if !op.undoable {
		return err
	}
	if b := op.engine.bound; b != nil && err == nil {
		err = b.admit(&op.growth)
	}
	if err != nil {
		op.rollBack(sp)
	}
	return err
}

func (op *Op) rollBack(sp savepoint) {
	op.journal.Undo(sp.changes) // first, since an entry's deadlines include its fields'
	for i := len(op.displaced) - 1; i >= sp.displaced; i-- {
		d := &op.displaced[i]
		var k Key
		op.open(&k, d.name, d.hash)
		k.find()
		k.place(d.entry)
		k.shard.bytes -= d.growth
		if k.entry != nil {
			k.shard.watchDeadlines(op.engine, k.id, k.entry)
			k.shard.restoreStamp(op.engine, k.id, d.stamp)
		}
		if b := op.engine.bound; b != nil {
			op.growth.wrote(b, d.hash, k.entry, weigh(k.entry))
		}
	}
	clear(op.displaced[sp.displaced:])
	op.displaced, op.expired = op.displaced[:sp.displaced], op.expired[:sp.expired]
	op.growth.netGrowth = sp.growth
}

// commit publishes op's changes, unlocks, and then does what needs no lock.
func (op *Op) commit() {
	e, expired, grown, since := op.engine, op.expired, op.growth.bytes, op.growth.firstTick
	op.publish()
	op.release()
	if len(expired) > 0 {
		e.notify(expired, false)
	}
	if since != 0 && grown > 0 {
		e.evict(grown, since)
	}
}

func (op *Op) publish() {
	if b := op.engine.bound; b != nil {
		b.commit(&op.growth)
	}
	if len(op.filled) > 0 {
		op.signalWaiters()
	}
	if op.expired != nil {
		op.engine.expiries.Add(int64(len(op.expired)))
		op.expired = nil
	}
}
