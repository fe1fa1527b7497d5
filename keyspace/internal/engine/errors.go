package engine

import (
	"errors"
	"fmt"
	"strings"
)

// The keyspace exports and documents these.
var (
	ErrWrongType     = errors.New("operation against a key holding the wrong kind of value")
	ErrClosed        = errors.New("database is closed")
	ErrOutOfMemory   = errors.New("write would exceed MaxMemory")
	ErrUndeclaredKey = errors.New("key was not declared for this transaction")
	ErrTxDone        = errors.New("transaction has finished")
	ErrReadOnly      = errors.New("write in a read-only transaction")
	ErrDeadlock      = errors.New("deadlock: the DB was called inside its own transaction's callback, which must use the Tx")
)

type keyError struct {
	key string
	err error
}

func (e *keyError) Error() string { return fmt.Sprintf("key %.100q: %v", e.key, e.err) }
func (e *keyError) Unwrap() error { return e.err }

// KeyError wraps err with key, unless it is nil or names a key already.
func KeyError(key string, err error) error {
	if err == nil {
		return nil
	}
	return wrap(key, err)
}

func wrap(key string, err error) error {
	if _, named := errors.AsType[*keyError](err); named {
		return err
	}
	return &keyError{strings.Clone(key[:min(len(key), 400)]), err}
}
