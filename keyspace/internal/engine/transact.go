package engine

import (
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

func (a *Access) inTx(m mode, keys []string, f func(*Op) error) error {
	if err := a.check(m, keys...); err != nil {
		return err
	}
	sp := a.op.savepoint()
	return a.op.conclude(sp, f(a.op))
}

func (a *Access) inTxOnAll(m mode, f func(*Op)) error {
	if a.op != nil && !a.op.scope.all {
		return ErrUndeclaredKey
	}
	return a.inTx(m, nil, func(op *Op) error {
		f(op)
		return nil
	})
}

// check returns why the transaction may not use keys in mode m, if it may not.
func (a *Access) check(m mode, keys ...string) error {
	switch {
	case a.done:
		return ErrTxDone
	case a.op == nil:
		return ErrClosed
	case m > a.op.mode:
		return ErrReadOnly
	}
	for _, key := range keys {
		if !a.op.scope.has(key) {
			return wrap(key, ErrUndeclaredKey)
		}
	}
	return nil
}

// Scope says what a transaction may do.
type Scope struct {
	Keys     []string
	AllKeys  bool
	Writable bool
}

// Transact runs f, which uses tx, as one atomic step. Unless f returns nil, it
// takes back everything that f did.
func (a *Access) Transact(tx *Access, scope Scope, f func() error) (err error) {
	e := a.engine
	if e == nil {
		return ErrClosed
	}
	m := reading
	if scope.Writable {
		m = writing
		e.makeRoom()
	}
	op := e.newOp(m)
	op.inTx, op.undoable = true, true
	if scope.AllKeys {
		err = op.lockAll()
	} else {
		err = op.lockKeys(scope.Keys)
	}
	if err != nil {
		return err
	}
	tx.op = op
	op.scope.set(scope)
	succeeded := false
	defer func() { // also on a panic or runtime.Goexit
		tx.op, tx.done = nil, true
		op.scope.forget()
		if !succeeded {
			op.rollBack(savepoint{})
			op.filled = value.Emptied(op.filled)
		}
		op.commit()
	}()
	err = f()
	succeeded = err == nil
	return err
}

// A declaration is the keys that a transaction may use.
type declaration struct {
	all  bool
	few  []string
	many map[string]struct{}
}

// set copies the keys, whose slice the caller may change.
func (d *declaration) set(scope Scope) {
	if d.all = scope.AllKeys; len(scope.Keys) <= 16 {
		d.few = append(d.few, scope.Keys...)
		return
	}
	d.many = make(map[string]struct{}, len(scope.Keys))
	for _, key := range scope.Keys {
		d.many[key] = struct{}{}
	}
}

func (d *declaration) has(key string) bool {
	if d.all || slices.Contains(d.few, key) {
		return true
	}
	_, ok := d.many[key]
	return ok
}

func (d *declaration) forget() { d.few, d.many = value.Emptied(d.few), nil }
