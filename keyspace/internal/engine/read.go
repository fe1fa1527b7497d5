package engine

import "github.com/cinnabar/cinnabar/keyspace/internal/value"

// A Reading is a key that a command has open for reading. It lives on the command's
// stack, since passing an Entry to a function would cost as much as finding it.
type Reading struct {
	Entry
	Now int64 // 0 if nothing in the entry has a deadline

	shard *shard // if it holds just that lock
	op    *Op    // if it has one of its own
}

// Read opens key in a zero r, and reports whether it exists. If so, r must be closed.
// Looking at a key of AnyKind does not count as using it, and shows none of its elements.
func (a *Access) Read(r *Reading, key string, kind value.Kind) (found bool, err error) {
	e := a.engine
	if e == nil {
		if err := a.check(reading, []string{key}); err != nil {
			return false, wrap(key, err)
		}
		return r.openIn(a.tx.op, key, kind)
	}
	// Most calls come this way: unless elements have expired, they need no Op.
	hash := e.seed.Hash(key)
	s := &e.shards[shardIndex(hash)]
	if !s.mu.TryRLock() {
		if err := e.lock(s, reading); err != nil {
			return false, wrap(key, err)
		}
	}
	p := s.store.find(key, hash)
	if found = p.rec != nil; found {
		p.rec.read(&r.Entry, &s.store.state(p.ref).boxes)
		if timed := p.rec[0]&hasTimes != 0; timed || r.deadline != never {
			if r.Now = e.clock.millis(); !timed {
				found = r.deadline >= r.Now
			} else if p.rec.due() < r.Now {
				if found = p.rec.end() >= r.Now; found && kind != value.AnyKind {
					s.mu.RUnlock()
					return r.openExpiring(e, key, kind)
				}
			}
		}
	}
	if kind != value.AnyKind {
		if s.countRead(found); found && e.layout.stamped {
			e.bound.use(e.layout.stamp(p.rec), reading)
		}
	}
	switch r.shard = s; {
	case !found:
		if e.closed.Load() {
			err = ErrClosed
		}
	case kind == r.Form.Kind():
		s.store.lend(p, &r.Entry)
		return true, nil
	case kind == value.AnyKind:
		r.bytes = e.layout.weigh(p.rec)
		return true, nil
	default:
		err = ErrWrongType
	}
	s.mu.RUnlock()
	return false, KeyError(key, err)
}

// openExpiring is Read for a key with elements whose time has come.
func (r *Reading) openExpiring(e *Engine, key string, kind value.Kind) (found bool, err error) {
	op, err := e.lockScope(&Scope{Keys: []string{key}})
	if err != nil {
		return false, wrap(key, err)
	}
	if found, err = r.openIn(op, key, kind); found {
		r.op = op
	} else {
		op.release()
	}
	return found, err
}

func (r *Reading) openIn(op *Op, key string, kind value.Kind) (found bool, err error) {
	k := op.Handle(key)
	entry, err := k.Read(kind)
	if entry == nil {
		return false, err
	}
	r.Form, r.Lent, r.Inline, r.Box, r.deadline, r.Now = entry.Form, entry.Lent, entry.Inline, entry.Box, entry.deadline, op.micros/1000
	if kind == value.AnyKind {
		r.bytes = op.engine.layout.weigh(k.at.rec)
	}
	return true, nil
}

// Close ends a Reading that found its key.
func (r *Reading) Close() {
	if r.shard != nil {
		r.shard.mu.RUnlock()
	} else if r.op != nil {
		r.op.release()
	}
}
