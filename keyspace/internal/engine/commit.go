package engine

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Log makes commits durable.
type Log interface {
	// Append gives a commit's effects their place in the order. It runs under the
	// commit's locks, and copies them. After an error the commit is taken back.
	Append(effects []byte) (position uint64, err error)
	// Await runs outside all locks, and returns once the commits so far, up to a
	// position, are safe.
	Await(position uint64) error
}

// commit ends every Op that may have changed anything. It makes the changes
// final, unlocks, evicts what they displace, and waits for the log. err is that
// of the command, whose changes have been taken back if it has one.
func (op *Op) commit(err error) error {
	e, j := op.engine, &op.journal
	if !j.Undoable && len(j.Effects)+len(op.touched) == 0 && op.unswept() == nil { // nothing hangs on it
		op.settle()
		op.release()
		return err
	}
	position, logErr := op.publish()
	if err == nil {
		err = logErr
	}
	m, grown, unswept := op.mode, op.growth.bytes, op.unswept()
	if grown > 0 && e.layout.stamped && e.bound.bytes.Load() > e.bound.max {
		written := op.growth.written
		op.finish()
		position = max(position, e.evict(grown, &written))
	} else {
		op.finish()
	}
	if unswept != nil {
		e.catchUp(unswept, m)
	}
	if position == 0 && m == writing && e.log != nil {
		position = math.MaxUint64 // it may have found its work done by a write that is still waiting
	}
	if position != 0 && err == nil {
		err = e.log.Await(position)
	}
	return err
}

// commitUpkeep is commit for an expiry or an eviction, which nothing follows from.
func (op *Op) commitUpkeep() (position uint64) {
	position, _ = op.publish() // the log does not refuse it
	op.finish()
	return position
}

// publish is the part of a commit that needs the locks.
func (op *Op) publish() (position uint64, err error) {
	e, j := op.engine, &op.journal
	if e.log != nil && len(j.Effects) > 0 {
		if position, err = e.log.append(j.Effects, op.upkeep); err != nil {
			op.rollBack(savepoint{})
		}
	} else if e.log != nil && op.mode == writing && !op.upkeep {
		err = e.log.catchUp() // a Del may have found its work done by an eviction that waits there
	}
	if op.swollen != nil {
		op.tighten()
	}
	if op.settle(); e.bound != nil {
		e.bound.commit(&op.growth)
	}
	if len(j.Effects) > 0 {
		op.announce()
	}
	for i := 0; i < len(op.afterCommit) && err == nil; i++ { // a rollback has dropped them
		op.afterCommit[i]()
	}
	if len(op.dumps) > 0 {
		op.releaseDumps()
	}
	for _, key := range op.touched {
		e.shards[e.ShardOf(key)].wake(key)
	}
	return position, err
}

// settle tidies op's shards, and shows their totals to those who hold no lock.
func (op *Op) settle() {
	if op.resized {
		op.settleShards()
	}
}

func (op *Op) settleShards() {
	e, added := op.engine, int64(0)
	op.resized = false
	for _, index := range op.held {
		s := op.shard(index)
		if s.store.arena.Wasteful() {
			if s.store.compact(); op.upkeep && s.store.arena.Len() == 1 { // it may not be written again
				s.store.arena.Trim()
			}
			s.version++
		}
		if s.drifted() {
			s.showBytes()
		}
		if n, old := int64(s.store.keys()), s.keys.Load(); n != old {
			s.keys.Store(n)
			added += n - old
			for widest := e.widest.Load(); widest < n; widest = e.widest.Load() {
				e.widest.CompareAndSwap(widest, n)
			}
		}
	}
	addIfAny(&e.keys, added)
	for _, index := range op.held { // after the count, which must not include what has expired unseen
		if s := op.shard(index); s.store.earliest != s.earliest.Load() {
			s.earliest.Store(s.store.earliest)
		}
	}
}

func addIfAny(total *atomic.Int64, n int64) {
	if n != 0 {
		total.Add(n)
	}
}

// finish drops what op kept for its commit, and releases it.
func (op *Op) finish() {
	op.journal.Reset()
	if len(op.steps) > 0 || len(op.saved) > 0 {
		op.steps, op.saved = value.Emptied(op.steps), op.saved[:0]
		if cap(op.saved) > 4*value.InlineMax {
			op.saved = nil
		}
	}
	if len(op.touched) > 0 {
		op.touched = value.Emptied(op.touched)
	}
	if op.afterCommit != nil {
		op.afterCommit = nil
	}
	if op.engine.bound != nil {
		op.growth = growth{}
	}
	op.removed = false
	op.release()
}

// A logger is a Log that never refuses an expiry or an eviction, since memory must
// come back while the disk is full. It logs those before the next write instead.
type logger struct {
	Log
	behind  atomic.Bool
	mu      sync.Mutex
	backlog []byte
}

func (l *logger) append(effects []byte, upkeep bool) (position uint64, err error) {
	if err = l.catchUp(); err == nil {
		position, err = l.Append(effects)
	}
	if err == nil || !upkeep {
		return position, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.backlog = append(l.backlog, effects...)
	l.behind.Store(true)
	return 0, nil
}

func (l *logger) catchUp() error {
	if !l.behind.Load() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.backlog != nil {
		if _, err := l.Append(l.backlog); err != nil {
			return err
		}
	}
	l.backlog = nil
	l.behind.Store(false)
	return nil
}
