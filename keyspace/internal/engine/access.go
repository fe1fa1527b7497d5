package engine

import "github.com/cinnabar/cinnabar/keyspace/internal/value"

// Access runs commands, each under its own locks or all within a transaction.
// The zero value is a closed database.
type Access struct {
	engine *Engine // nil in a transaction
	tx     *Tx     // nil outside one

	// BeforeUse, if set, runs before each command of a transaction. It may run
	// others through a copy of the Access.
	BeforeUse func(keys []string, writing bool) error
}

// Direct makes a run every command on e by itself.
func (a *Access) Direct(e *Engine) { a.engine = e }

// IsDirect reports whether a is an open database, and not a transaction.
func (a *Access) IsDirect() bool { return a.engine != nil && !a.engine.closed.Load() }

// Read runs f on key's entry, unless it is missing. now is 0 if nothing in the
// entry has a deadline. Looking at a key of AnyKind does not count as using it,
// and shows none of its elements.
func (a *Access) Read(key string, kind value.Kind, f func(entry Entry, now int64)) error {
	e := a.engine
	if e == nil {
		return a.readWithOp(key, kind, f)
	}
	// Most calls come this way: unless elements have expired, they need no Op.
	hash := e.seed.Hash(key)
	s := &e.shards[shardIndex(hash)]
	if !s.mu.TryRLock() {
		if err := e.lock(s, reading); err != nil {
			return wrap(key, err)
		}
	}
	var entry Entry
	var now int64
	p := s.store.find(key, hash)
	if p.rec != nil {
		p.rec.read(&entry, &s.store.state(p.ref).boxes)
		if entry.deadline != never || p.rec[0]&hasTimes != 0 {
			if now = e.clock.millis(); entry.deadline < now || p.rec[0]&hasTimes != 0 && p.rec.end() < now {
				p.rec = nil
			} else if p.rec[0]&hasTimes != 0 && kind != value.AnyKind && p.rec.due() < now {
				s.mu.RUnlock()
				return a.readWithOp(key, kind, f)
			}
		}
	}
	if kind != value.AnyKind {
		if s.countRead(p.rec != nil); p.rec != nil && e.layout.stamped {
			e.bound.use(e.layout.stamp(p.rec), reading)
		}
	}
	var err error
	switch {
	case p.rec == nil:
		if e.closed.Load() {
			err = ErrClosed
		}
	case kind == entry.Form.Kind():
		s.store.lend(p, &entry)
		f(entry, now)
	case kind == value.AnyKind:
		entry.bytes = e.layout.weigh(p.rec)
		f(entry, now)
	default:
		err = ErrWrongType
	}
	s.mu.RUnlock()
	return KeyError(key, err)
}

func (a *Access) readWithOp(key string, kind value.Kind, f func(Entry, int64)) error {
	return KeyError(key, a.ReadKeys([]string{key}, func(op *Op) error {
		k := op.Handle(key)
		entry, err := k.Read(kind)
		if entry != nil {
			entry.bytes = op.engine.layout.weigh(k.at.rec)
			f(*entry, op.micros/1000)
		}
		return err
	}))
}

// Write runs f on key, atomically.
func (a *Access) Write(key string, f func(k *Key) error) error {
	e := a.engine
	if e == nil {
		return KeyError(key, a.inTx(writing, []string{key}, func(op *Op) error { return op.Handle(key).run(f) }))
	}
	op, hash := e.newOp(writing), e.seed.Hash(key)
	op.want(shardIndex(hash))
	var err error
	if e.shards[shardIndex(hash)].mu.TryLock() {
		err = op.begin()
	} else {
		err = op.lock()
	}
	if err == nil {
		op.open(&op.key, key, hash)
		err = op.commit(op.conclude(savepoint{}, op.key.run(f)))
	}
	return KeyError(key, err)
}

// run runs a single-key command. One that changes nothing, such as a rate limit
// that refuses, has used its key all the same.
func (k *Key) run(command func(*Key) error) error {
	err := command(k)
	if k.op.engine.layout.stamped && !k.used && k.exists() {
		k.use()
	}
	return err
}

// ReadKeys runs f, which may read keys, atomically.
func (a *Access) ReadKeys(keys []string, f func(op *Op) error) error {
	if a.engine == nil {
		return a.inTx(reading, keys, f)
	}
	op, err := a.engine.lockScope(Scope{Keys: keys})
	if err != nil {
		return err
	}
	defer op.release()
	return f(op)
}

// WriteKeys runs f, which may change keys, atomically.
func (a *Access) WriteKeys(keys []string, f func(op *Op) error) error {
	return a.write(Scope{Keys: keys, Writable: true}, f)
}

// Flush deletes every key.
func (a *Access) Flush() error {
	return a.write(Scope{AllKeys: true, Writable: true}, func(op *Op) error {
		op.flush()
		return nil
	})
}

func (a *Access) write(scope Scope, f func(*Op) error) error {
	if a.engine == nil && scope.AllKeys {
		return a.inTxOnAll(writing, f)
	} else if a.engine == nil {
		return a.inTx(writing, scope.Keys, f)
	}
	op, err := a.engine.lockScope(scope)
	if err != nil {
		return err
	}
	return op.commit(op.conclude(savepoint{}, f(op)))
}

// lockScope returns an Op that holds the shards of a scope. A reader cannot remove
// expired elements itself, so it has that done first.
func (e *Engine) lockScope(scope Scope) (op *Op, err error) {
	for tries := 0; ; tries++ {
		if op = e.newOp(reading); scope.Writable {
			op.mode = writing
		}
		if scope.AllKeys {
			err = op.lockAll()
		} else {
			err = op.lockKeys(scope.Keys)
		}
		if err != nil || scope.Writable || tries == 2 {
			return op, err
		}
		stale := op.staleShards(scope)
		if stale == nil {
			return op, nil
		}
		if op.release(); !e.drain(stale) {
			tries = 1
		}
	}
}

// AfterCommit runs f as a's transaction commits, under its locks so that it keeps
// its place in the order, or at once outside one.
func (a *Access) AfterCommit(f func()) error {
	switch {
	case a.engine == nil:
		return a.inTx(writing, nil, func(op *Op) error {
			op.afterCommit = append(op.afterCommit, f)
			return nil
		})
	case a.engine.closed.Load():
		return ErrClosed
	}
	f()
	return nil
}
