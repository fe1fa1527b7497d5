package keyspace

import (
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
	"github.com/cinnabar/cinnabar/keyspace/internal/pubsub"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Commands has every command that does not block. [DB] and [Tx] both embed it,
// so a function that takes a *Commands works in a transaction and outside one.
type Commands struct {
	access engine.Access
	source partial.Source // nil, except in a remote transaction
	broker *pubsub.Broker
}

// Maybe is one answer of a command that is asked about several things, any of
// which may be missing.
type Maybe[T any] struct {
	Value T
	OK    bool
}

func maybe[T any](v T, ok bool) Maybe[T] {
	if !ok {
		return Maybe[T]{}
	}
	return Maybe[T]{v, true}
}

// unpack spreads a Maybe over a command's results.
func unpack[T any](m Maybe[T], err error) (T, bool, error) { return m.Value, m.OK, err }

// result drops what a command had worked out before it was taken back.
func result[R any](r R, err error) (R, error) {
	if err != nil {
		var zero R
		return zero, err
	}
	return r, nil
}

// write runs a command that may change one key.
func write[R any](c *Commands, key string, f func(k *engine.Key) (R, error)) (r R, err error) {
	err = c.access.Write(key, func(k *engine.Key) (err error) {
		r, err = f(k)
		return err
	})
	return result(r, err)
}

// writeKeys runs a command that may change several keys.
func writeKeys[R any](c *Commands, keys []string, f func(op *engine.Op) (R, error)) (r R, err error) {
	err = c.access.WriteKeys(keys, func(op *engine.Op) (err error) {
		r, err = f(op)
		return err
	})
	if len(keys) > 0 {
		err = engine.KeyError(keys[0], err)
	}
	return result(r, err)
}

// readKeys runs a command that reads several keys.
func readKeys[R any](c *Commands, keys []string, f func(op *engine.Op) (R, error)) (r R, err error) {
	err = c.access.ReadKeys(keys, func(op *engine.Op) (err error) {
		r, err = f(op)
		return err
	})
	return result(r, err)
}

// Helpers with a collection in their signature are functions and not methods.
// Otherwise every package that imports this one compiles the generic structures.

// An editable is a value that commands change in place.
type editable[T any] interface {
	*T
	value.Value
}

// An intent says what an edit may do.
type intent uint8

const (
	create intent = iota // anything, starting from an empty collection if the key is missing
	modify               // anything to a collection that exists
	shrink               // only remove elements
)

// edit runs a command that changes the value at key in place.
func edit[T any, V editable[T], R any](c *Commands, key string, how intent, f func(v V, j *value.Journal) (R, error)) (r R, err error) {
	err = c.access.Write(key, func(k *engine.Key) (err error) {
		r, err = editKey(k, how, f)
		return err
	})
	return result(r, err)
}

// editTimed is edit for a command that may need the clock.
func editTimed[T any, V editable[T], R any](c *Commands, key string, how intent, f func(v V, k *engine.Key) (R, error)) (R, error) {
	return write(c, key, func(k *engine.Key) (R, error) {
		return editKey(k, how, func(v V, _ *value.Journal) (R, error) { return f(v, k) })
	})
}

// editKey is edit within a command. A collection left empty loses its key.
func editKey[T any, V editable[T], R any](k *engine.Key, how intent, f func(v V, j *value.Journal) (R, error)) (r R, err error) {
	v, err := k.BeginEdit(V(nil).Form(), how == create)
	if v == nil {
		return r, err
	}
	r, err = f(v.(V), k.Journal())
	switch {
	case err != nil:
		k.EndEdit(engine.Failed)
	case how == shrink:
		k.EndEdit(engine.Shrunk)
	default:
		k.EndEdit(engine.Edited)
	}
	return r, err
}

// lookup returns the value at key within a command, which is zero if it is missing.
// The pointer holds until the next look-up.
func lookup(op *engine.Op, key string, kind value.Kind) (*value.Stored, error) {
	entry, err := op.Handle(key).Read(kind)
	return entry.Value(), err
}

// fewKeys is how many keys a command has room for on its stack.
const fewKeys = 4

// store runs a command that replaces dst, and its deadline, with what it makes
// of the keys in from. It returns the size that build reports.
func (c *Commands) store(dst string, from []string, build func(op *engine.Op) (value.Value, int, error)) (int, error) {
	if len(from) == 0 {
		return 0, badArgument(dst, errNoKeys)
	}
	return writeKeys(c.forSources(), append(append(make([]string, 0, fewKeys), dst), from...), func(op *engine.Op) (int, error) {
		v, n, err := build(op)
		if err != nil {
			return 0, err
		}
		k := op.Handle(dst)
		if n == 0 {
			k.Delete()
			return 0, nil
		}
		return n, k.Put(v, value.Never)
	})
}

// count returns how many of items f is true for.
func count[T any](items []T, f func(T) bool) (n int) {
	for _, item := range items {
		if f(item) {
			n++
		}
	}
	return n
}
