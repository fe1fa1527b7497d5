// Package value holds what a key can contain, in every form.
//
// Each type changes only through a few primitives, which take a [Journal].
// They copy the strings that they keep, track the value's size, record how to
// undo themselves and move between forms, so that commands do none of that.
package value

import "math"

// Kind is a value's type as Redis's TYPE tells it.
type Kind uint8

// The kinds. In a look-up, AnyKind accepts all the others.
const (
	AnyKind Kind = iota
	StringKind
	HashKind
	ListKind
	SetKind
	ZSetKind
)

// Never is the deadline of what does not expire. Others are Unix milliseconds,
// and a key or field is still alive in the millisecond of its deadline.
const Never = math.MaxInt64

// Value is the content of a key, unless that is a string short enough to be
// stored with the key.
type Value interface {
	Kind() Kind
	// Empty reports whether the key must go, as an emptied collection's does.
	Empty(now int64) bool
	// Size estimates the heap bytes held, as of the last [Weigh].
	Size() int
	Clone() Value
	Boxed() *Box
}

// Box is the first field of every Value and points back to it. A key's entry
// holds a *Box, which is half the size of an interface.
type Box struct{ Value Value }

// Boxed returns b.
func (b *Box) Boxed() *Box { return b }

// New returns an empty, boxed value.
func New[T any, V interface {
	*T
	Value
}]() V {
	v := V(new(T))
	v.Boxed().Value = v
	return v
}
