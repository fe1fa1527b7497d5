package keyspace

import (
	"github.com/zeebo/xxh3"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Digest returns the 64-bit XXH3 hash of the string at key. As the condition of
// a write, it stands in for a long value.
//
// Cost: O(n). Redis: DIGEST.
func (c *Commands) Digest(key string) (digest uint64, ok bool, err error) {
	err = c.readString(key, func(s value.String) { digest, ok = digestOf(s), true })
	return digest, ok, err
}

func digestOf(s value.String) uint64 {
	if !s.IsBitmap() {
		return xxh3.HashString(s.Peek())
	}
	h, buf := xxh3.New(), make([]byte, 8<<10)
	for from := 0; from < s.Len(); from += len(buf) {
		part := buf[:min(len(buf), s.Len()-from)]
		s.ReadAt(part, from)
		_, _ = h.Write(part) // it cannot fail
	}
	return h.Sum64()
}

// DelExOptions are the conditions of [Commands.DelEx]. Set at most one.
type DelExOptions struct {
	IfEqual     *string // only if the key holds this string
	IfNotEqual  *string // only if it holds another
	IfDigest    *uint64 // only if its [Commands.Digest] is this
	IfNotDigest *uint64 // only if it is another
}

// A comparison is a condition on a string, or none if it is zero.
type comparison DelExOptions

// kind returns the kind that the key must have, and an error if more than one of
// the comparisons and other conditions is set.
func (c comparison) kind(others ...bool) (value.Kind, error) {
	isSet := func(set bool) bool { return set }
	own := count([]bool{c.IfEqual != nil, c.IfNotEqual != nil, c.IfDigest != nil, c.IfNotDigest != nil}, isSet)
	switch {
	case own+count(others, isSet) > 1:
		return 0, invalidOptions("more than one condition")
	case own == 0:
		return value.AnyKind, nil
	}
	return value.StringKind, nil
}

// holds reports whether e, which is nil for a missing key, meets c.
func (c comparison) holds(e *engine.Entry) bool {
	switch {
	case c.IfEqual != nil:
		return e != nil && value.StringOf(e.Value()).Equal(*c.IfEqual)
	case c.IfNotEqual != nil:
		return e == nil || !value.StringOf(e.Value()).Equal(*c.IfNotEqual)
	case c.IfDigest != nil:
		return e != nil && digestOf(value.StringOf(e.Value())) == *c.IfDigest
	case c.IfNotDigest != nil:
		return e == nil || digestOf(value.StringOf(e.Value())) != *c.IfNotDigest
	}
	return true
}

// DelEx deletes key if it meets a condition, and reports whether it did. With a
// condition, a key that is not a string is [ErrWrongType].
//
// Cost: O(n) to compare. Redis: DELEX.
func (c *Commands) DelEx(key string, opts DelExOptions) (bool, error) {
	kind, err := comparison(opts).kind()
	if err != nil {
		return false, badArgument(key, err)
	}
	return write(c, key, func(k *engine.Key) (bool, error) {
		e, err := k.Lookup(kind)
		return e != nil && comparison(opts).holds(e) && k.Delete(), err
	})
}
