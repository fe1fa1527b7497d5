// Package value holds what a key can contain.
//
// Each type implements [Value] and has a row in the table of forms. It changes
// only through a few primitives, which take a [Journal]. They copy the strings
// that they keep, note each change and how to undo it, and move between their
// layouts, so that commands do none of that. They know no clock: the engine
// removes expired elements before a command sees the value.
package value

import "github.com/cinnabar/cinnabar/internal/table"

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
	StreamKind
)

// Never is the deadline of what does not expire. Others are Unix milliseconds,
// and a key or element is still alive in the millisecond of its deadline.
const Never = table.Never

// InlineMax is the most bytes that a [Value] keeps in its key's record.
const InlineMax = 512

// Value is all that the engine, the snapshot and the log know of a type. Its
// zero value is empty and ready.
type Value interface {
	Form() Form
	// Empty reports whether the key must go, as an emptied collection's does.
	Empty() bool
	// Size returns the heap bytes that the value holds now, its own struct included, in O(1).
	Size() int
	// Clone returns a copy with no spare room.
	Clone() Value

	// Inline returns the value's bytes, if one array holds all of it. A short
	// array is kept in the key's record, and then no Value exists between commands.
	Inline() (data []byte, ok bool)
	// Load makes the value a copy of what Inline returned, or empty for nil. The
	// engine reuses one value for this, so it should reuse its array.
	Load(data []byte)

	// Apply makes a change that a primitive noted, as an effect or as an undo, or
	// that Encode emitted. It copies what it keeps. Effects may come from a
	// damaged file, so one that makes no sense gives [ErrBadEffect].
	Apply(e Effect) error
	// Encode emits effects that build the value from nothing, a few hundred at
	// most, from cursor 0 round to cursor 0. Their strings last only for the call.
	Encode(cursor uint64, emit func(Effect)) (next uint64)
	// Freeze returns a copy for a snapshot to encode while the value changes, in
	// about a millisecond at any size. It may mark the value's parts as shared.
	// Encode on the copy goes on from a cursor that the value gave.
	//
	// A type whose effects name their elements returns nil instead. A snapshot
	// then encodes it between edits, and appends their undos, newest first. So
	// Encode must emit every element that is there throughout, Put must carry all
	// of an element, and effects on a missing element must do nothing.
	Freeze() Value

	// Deadlines returns, quickly at any size, the earliest deadline of an element and the one
	// after which no element is left. Either may be Never.
	Deadlines() (first, last int64)
	// Expire removes up to limit elements whose deadline is before now, noting
	// [ElementExpired] for each, and returns how many.
	Expire(j *Journal, now int64, limit int) int
}

// EncodeAll emits all the effects that build v.
func EncodeAll(v Value, emit func(Effect)) {
	for cursor := v.Encode(0, emit); cursor != 0; {
		cursor = v.Encode(cursor, emit)
	}
}

// Form is a row of the table of types. These numbers are in users' files.
type Form uint8

// The forms. The first three are strings that are replaced and never edited.
const (
	NoForm      Form = iota
	TextForm         // inline
	LongForm         // a *Text
	CounterForm      // inline: an int64
	BitsForm
	HashForm
	ListForm
	SetForm
	ZSetForm
	StreamForm
	SketchForm      // a string that is a HyperLogLog
	Forms      = 16 // a bound on their number
)

var forms = [Forms]struct {
	kind Kind
	new  func() Value
}{
	TextForm:    {kind: StringKind},
	LongForm:    {kind: StringKind},
	CounterForm: {kind: StringKind},
	BitsForm:    {StringKind, func() Value { return new(Bits) }},
	SketchForm:  {StringKind, func() Value { return new(Sketch) }},
	HashForm:    {HashKind, func() Value { return new(Hash) }},
	ListForm:    {ListKind, func() Value { return new(List) }},
	SetForm:     {SetKind, func() Value { return new(Set) }},
	ZSetForm:    {ZSetKind, func() Value { return new(ZSet) }},
	StreamForm:  {StreamKind, func() Value { return new(Stream) }},
}

// Kind returns the type that f is a form of.
func (f Form) Kind() Kind { return forms[f%Forms].kind }

// Editable reports whether f has a Value that effects can change.
func (f Form) Editable() bool { return f < Forms && forms[f].new != nil }

// New returns an empty value of an Editable form.
func (f Form) New() Value { return forms[f].new() }

// Stored is a value as its key holds it. The zero Stored is a missing key.
//
// Each type has a function, such as [HashOf], that returns a reader of one by
// value. Inline may be overwritten once the key is unlocked, so what a reader
// returns must not point into it.
type Stored struct {
	Form   Form
	Lent   bool // whether Inline is a text that will never be overwritten
	Inline []byte
	Box    Value // if it is not inline
}

// DeadlineOf returns the deadline of a field or member, or false if it is missing.
func DeadlineOf(s *Stored, name string) (deadline int64, ok bool) {
	switch s.Form {
	case HashForm:
		return HashOf(s).Deadline(name)
	case ZSetForm:
		return ZSetOf(s).Deadline(name)
	default:
		return SetOf(s).Deadline(name)
	}
}

// BytesFor returns what a value of the given form must [Value.Load] to equal s,
// which is inline in that form, a string in another, or missing.
func (s *Stored) BytesFor(form Form) []byte {
	if s.Form == form || s.Form == TextForm || s.Form == NoForm {
		return s.Inline
	}
	return readOnly(StringOf(s).Peek())
}

// untimed is embedded by the types whose elements have no deadlines.
type untimed struct{}

func (untimed) Deadlines() (first, last int64)  { return Never, Never }
func (untimed) Expire(*Journal, int64, int) int { return 0 }
