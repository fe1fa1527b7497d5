package keyspace

import "github.com/cinnabar/cinnabar/keyspace/internal/engine"

// Tx is a transaction in progress, with every command that does not block. It
// sees its own writes, and its clock stands still. It belongs to one goroutine,
// and gives [ErrTxDone] once its callback has returned.
type Tx struct {
	Commands
	state engine.Tx
}

// Update runs fn as one atomic step on keys. If fn returns an error, panics or
// exits its goroutine, nothing has changed. A command on any other key gives
// [ErrUndeclaredKey]. A command that fails does not end the transaction.
//
// Inside fn, use tx: a call on the DB that would have to wait for fn gives
// [ErrDeadlock]. Keep fn short, since it holds the locks of its keys, each shared
// with 1 in 256 of the others.
//
// Cost: that of the commands, and as much again to roll back. Redis: MULTI and
// EXEC, or a script, neither of which rolls back.
func (db *DB) Update(keys []string, fn func(tx *Tx) error) error {
	return db.transact(&engine.Scope{Keys: keys, Writable: true}, fn)
}

// View is [DB.Update] for reading: it runs beside other readers, and a write
// gives [ErrReadOnly].
func (db *DB) View(keys []string, fn func(tx *Tx) error) error {
	return db.transact(&engine.Scope{Keys: keys}, fn)
}

// UpdateAll is [DB.Update] on every key, so all other commands wait for it.
// Commands on the whole DB, such as Keys and FlushDB, need it or [DB.ViewAll].
func (db *DB) UpdateAll(fn func(tx *Tx) error) error {
	return db.transact(&engine.Scope{AllKeys: true, Writable: true}, fn)
}

// ViewAll is [DB.View] on every key, so all writes wait for it.
func (db *DB) ViewAll(fn func(tx *Tx) error) error {
	return db.transact(&engine.Scope{AllKeys: true}, fn)
}

func (db *DB) transact(scope *engine.Scope, fn func(*Tx) error) error {
	if fn == nil {
		return invalidOptions("the callback is nil")
	}
	tx := &Tx{Commands: db.Commands}
	return db.access.Transact(&tx.access, &tx.state, scope, func() error { return fn(tx) })
}
