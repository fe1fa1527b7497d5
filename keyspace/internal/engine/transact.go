package engine

import (
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Tx is what the copies of a transaction's Access share.
type Tx struct {
	op *Op // nil once it has finished
}

// Scope says what a transaction may do.
type Scope struct {
	Keys     []string
	AllKeys  bool
	Writable bool
}

// Transact runs f, which uses inner, as one atomic step. Unless f returns nil, it
// takes back everything that f did.
func (a *Access) Transact(inner *Access, tx *Tx, scope *Scope, f func() error) (err error) {
	if a.engine == nil {
		return ErrClosed
	}
	op, err := a.engine.lockScope(scope)
	if err != nil {
		return err
	}
	*inner, tx.op = Access{tx: tx}, op
	op.scope.set(scope)
	op.countTransaction(1)
	op.journal.Undoable, op.journal.Listened = true, true // a listener may come before it ends
	succeeded := false
	defer func() { // also on a panic or runtime.Goexit
		tx.op = nil
		if op.scope.forget(); !succeeded {
			op.rollBack(savepoint{})
		}
		op.countTransaction(-1)
		err = op.commit(err)
	}()
	err = callBack(a.engine, f)
	succeeded = err == nil
	return err
}

func (op *Op) countTransaction(n int32) {
	for _, index := range op.held {
		if op.shard(index).transactions.Add(n); n > 0 { // it may keep Stats out for any time
			op.shard(index).showBytes()
		}
	}
}

func (a *Access) inTx(m mode, keys []string, f func(*Op) error) error {
	if err := a.check(m, keys); err != nil {
		return err
	}
	op := a.tx.op
	return op.conclude(op.savepoint(), f(op))
}

func (a *Access) inTxOnAll(m mode, f func(*Op) error) error {
	if a.tx != nil && a.tx.op != nil && !a.tx.op.scope.all {
		return ErrUndeclaredKey
	}
	return a.inTx(m, nil, f)
}

// check returns why the transaction may not use keys in mode m, if it may not.
func (a *Access) check(m mode, keys []string) error {
	switch {
	case a.tx == nil:
		return ErrClosed
	case a.tx.op == nil:
		return ErrTxDone
	}
	if a.BeforeUse != nil {
		if err := a.BeforeUse(slices.Clone(keys), m == writing); err != nil {
			return err
		}
	}
	if m > a.tx.op.mode {
		return ErrReadOnly
	}
	for _, key := range keys {
		if !a.tx.op.scope.has(key) {
			return wrap(key, ErrUndeclaredKey)
		}
	}
	return nil
}

// A declaration is the keys that a transaction may use.
type declaration struct {
	all  bool
	few  []string
	many map[string]struct{}
}

// set copies the keys, whose slice the caller may change.
func (d *declaration) set(scope *Scope) {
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
