package engine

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
	op, err := a.engine.lockScope(&Scope{Keys: keys})
	if err != nil {
		return err
	}
	defer op.release()
	return f(op)
}

// WriteKeys runs f, which may change keys, atomically.
func (a *Access) WriteKeys(keys []string, f func(op *Op) error) error {
	return a.write(&Scope{Keys: keys, Writable: true}, f)
}

// Flush deletes every key.
func (a *Access) Flush() error {
	return a.write(&Scope{AllKeys: true, Writable: true}, func(op *Op) error {
		op.flush()
		return nil
	})
}

func (a *Access) write(scope *Scope, f func(*Op) error) error {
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
func (e *Engine) lockScope(scope *Scope) (op *Op, err error) {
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
