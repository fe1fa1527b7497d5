package engine

import (
	"sync"

	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/keyspace/internal/slot"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Op is a command or a transaction in progress: the locks that it holds, its
// one reading of the clock, and what it has changed.
type Op struct {
	engine *Engine
	mode   mode
	upkeep bool    // it only expires or evicts, so nothing may refuse it
	held   []uint8 // the indexes of its shards
	micros int64   // 0 until the clock is read
	key    Key     // the one that Handle returns
	second Key
	scope  declaration

	journal value.Journal
	steps   []step // how to undo its changes, if journal.Undoable
	saved   []byte // the inline values in steps
	growth  growth
	edit    edit
	scratch [value.Forms]value.Value // in which inline values are edited
	counter [8]byte

	resized     bool           // whether its shards' totals may have changed
	removed     bool           // whether the journal may have an expiry or an eviction
	swollen     []string       // keys in which a rollback has left much room
	touched     []string       // changed keys that may have waiters
	dumps       map[*dump]bool // those that it has locked
	views       map[value.Value]value.Value
	afterCommit []func()
}

var opPool = sync.Pool{New: func() any { return new(Op) }}

func (e *Engine) newOp(m mode) *Op {
	op := opPool.Get().(*Op)
	op.engine, op.mode = e, m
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

// passed reports whether a deadline has. It reads the clock only if it must.
func (op *Op) passed(deadline int64) bool { return deadline != never && deadline < op.Now() }

func (op *Op) shard(index uint8) *shard { return &op.engine.shards[index] }

// want adds a shard to hold.
func (op *Op) want(index uint8) { op.held = append(op.held, index) }

func (op *Op) lockKeys(keys []string) error {
	e := op.engine
	if e.checkSlots {
		if err := slot.Check(keys); err != nil {
			op.recycle()
			return err
		}
	}
	var wanted [shardCount / 64]uint64
	for _, key := range keys {
		if index := e.ShardOf(key); wanted[index/64]>>(index%64)&1 == 0 {
			wanted[index/64] |= 1 << (index % 64)
			op.want(index)
		}
	}
	err := op.lock()
	if err == nil && len(keys) > 1 && op.shard(op.held[0]).store.keys() > cachedKeys/shardCount {
		op.expect(keys)
	}
	return err
}

// A database of up to cachedKeys stays in the processor's cache.
const cachedKeys = 1 << 14

// expect starts to fetch the records of the first few keys, so that their cache misses overlap.
func (op *Op) expect(keys []string) {
	var buffer [32]uint64
	hashes := buffer[:min(len(buffer), len(keys))]
	for i := range hashes {
		hashes[i] = op.engine.seed.Hash(keys[i])
		if st := op.shard(shardIndex(hashes[i])).store; st.keys() > 0 {
			prefetch.Of(st.index.Home(hashes[i]))
		}
	}
	for _, hash := range hashes {
		if st := op.shard(shardIndex(hash)).store; st.keys() > 0 {
			if id := st.index.Home(hash).Likeliest(hash); id >= 0 {
				prefetch.Slice(st.at(id).rec[:1])
			}
		}
	}
}

func (op *Op) lockAll() error { return op.lockWhere(func(*shard) bool { return true }) }

func (op *Op) lockWhere(wanted func(*shard) bool) error {
	for i := range op.engine.shards {
		if wanted(&op.engine.shards[i]) {
			op.want(uint8(i))
		}
	}
	return op.lock()
}

// beginUpkeep returns an Op that may expire or evict keys in a shard, if lock can get that.
func (e *Engine) beginUpkeep(index uint8, lock func(*shard, mode) bool) *Op {
	if !lock(&e.shards[index], writing) {
		return nil
	}
	op := e.newOp(writing)
	op.upkeep = true
	if op.want(index); op.begin() != nil {
		return nil
	}
	return op
}

// begin starts an Op that has its locks.
func (op *Op) begin() error {
	e := op.engine
	if e.closed.Load() {
		op.release()
		return ErrClosed
	}
	// A write runs first, and is taken back if it fits neither the bound nor the disk.
	op.journal.Undoable = (e.bound != nil || e.log != nil) && !op.upkeep
	op.journal.Listened = e.log != nil || e.listeners.any()
	return nil
}

func (op *Op) unlock(indexes []uint8) {
	for _, index := range indexes {
		op.shard(index).unlock(op.mode)
	}
}

// release unlocks and finishes op.
func (op *Op) release() {
	op.unlock(op.held)
	op.recycle()
}

// recycle leaves op with no reference that would keep anything alive.
func (op *Op) recycle() {
	op.engine, op.upkeep, op.micros, op.held = nil, false, 0, op.held[:0]
	if op.key.forget(); op.second.shard != nil {
		op.second.forget()
	}
	if op.views != nil {
		op.views = nil
	}
	opPool.Put(op)
}
