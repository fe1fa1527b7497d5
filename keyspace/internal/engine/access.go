package engine

import "github.com/cinnabar/cinnabar/keyspace/internal/value"

// Access runs commands, each under its own locks or all within a transaction.
// The zero value is a closed database.
type Access struct {
	engine *Engine // nil in a transaction
	op     *Op     // nil outside one, and once it has finished
	done   bool
}

// Direct makes a run every command on e by itself.
func (a *Access) Direct(e *Engine) { a.engine = e }

// ShardOf returns the shard that holds key, outside a transaction.
func (a *Access) ShardOf(key string) uint8 { return shardIndex(a.engine.hash(key)) }

// Read runs f on key's entry, unless it is missing. now is 0 if nothing in the
// entry has a deadline. Looking at a key of AnyKind does not count as using it.
func (a *Access) Read(key string, kind value.Kind, f func(entry *Entry, now int64)) error {
	e := a.engine
	if e == nil {
		return a.readInTx(key, kind, f)
	}
	// Most calls come this way, so it does without an Op.
	hash := e.hash(key)
	s := &e.shards[shardIndex(hash)]
	s.mu.RLock()
	entry, id := s.find(key, hash)
	if entry == nil {
		return e.readMissing(s, key, kind)
	}
	found := entry.Kind()
	var now int64
	if entry.deadline != value.Never || found == value.HashKind && entry.timed() {
		if now = e.clock.millis(); entry.expired(now) {
			return e.readMissing(s, key, kind)
		}
	}
	switch kind {
	case found:
		s.use(e, id)
		f(entry, now)
		s.drainHits(e, s.mu.leave(oneHit-oneReader))
	case value.AnyKind:
		f(entry, now)
		s.mu.RUnlock()
	default:
		s.countRead(e, true, id)
		s.mu.RUnlock()
		return wrap(key, ErrWrongType)
	}
	return nil
}

// readMissing ends a Read that holds s and has found nothing.
func (e *Engine) readMissing(s *shard, key string, kind value.Kind) error {
	if kind != value.AnyKind {
		s.countRead(e, false, -1)
	}
	s.mu.RUnlock()
	if e.closed.Load() {
		return wrap(key, ErrClosed)
	}
	return nil
}

func (a *Access) readInTx(key string, kind value.Kind, f func(*Entry, int64)) error {
	if err := a.check(reading, key); err != nil {
		return wrap(key, err)
	}
	k := a.op.Key(key)
	entry, err := k.Read(kind)
	if entry != nil {
		f(entry, k.KnownNow())
	}
	return err
}

// Write runs f on key, atomically.
func (a *Access) Write(key string, f func(k *Key) error) error {
	e := a.engine
	if e == nil {
		return KeyError(key, a.inTx(writing, []string{key}, func(op *Op) error { return op.Handle(key).run(f) }))
	}
	e.makeRoom()
	hash, op := e.hash(key), e.newOp(writing)
	e.shards[shardIndex(hash)].mu.Lock()
	return e.writeHeld(op, key, hash, f)
}

// writeHeld is the rest of Write, once key's shard is locked.
func (e *Engine) writeHeld(op *Op, key string, hash uint64, f func(k *Key) error) error {
	op.open(&op.key, key, hash)
	err := ErrClosed
	if !e.closed.Load() {
		err = op.key.run(f)
	}
	if e.bound != nil || len(op.filled) > 0 || op.expired != nil {
		op.want(shardIndex(hash))
		err = op.conclude(savepoint{}, err)
		op.commit()
	} else { // what commit comes to when there is nothing to publish
		op.key.shard.mu.Unlock()
		op.recycle()
	}
	return KeyError(key, err)
}

// ReadKeys runs f, which may read keys, atomically.
func (a *Access) ReadKeys(keys []string, f func(op *Op) error) error {
	return a.run(reading, keys, f)
}

// WriteKeys runs f, which may change keys, atomically.
func (a *Access) WriteKeys(keys []string, f func(op *Op) error) error {
	return a.run(writing, keys, f)
}

func (a *Access) run(m mode, keys []string, f func(*Op) error) error {
	if a.engine == nil {
		return a.inTx(m, keys, f)
	}
	if m == writing {
		a.engine.makeRoom()
	}
	op := a.engine.newOp(m)
	if err := op.lockKeys(keys); err != nil {
		return err
	}
	defer op.commit()
	return op.conclude(savepoint{}, f(op))
}

// ReadAll runs f, which may read every key, atomically.
func (a *Access) ReadAll(f func(op *Op)) error {
	if a.engine == nil {
		return a.inTxOnAll(reading, f)
	}
	op, err := a.engine.lockOccupied()
	if err != nil {
		return err
	}
	defer op.release()
	f(op)
	return nil
}

// Flush deletes every key.
func (a *Access) Flush() error {
	if a.engine == nil {
		return a.inTxOnAll(writing, (*Op).flush)
	}
	op := a.engine.newOp(writing)
	if err := op.lockAll(); err != nil {
		return err
	}
	defer op.commit()
	op.flush()
	return nil
}
