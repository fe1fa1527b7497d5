package value

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/packed"
)

// ErrBadEffect reports an effect that cannot be read or applied.
var ErrBadEffect = errors.New("malformed effect")

// An Effect is a change as it came out, never the command that caused it.
// Applying it takes no clock and no random numbers. The log, snapshots, events
// and remote transactions are all made of effects.
type Effect struct {
	Verb       Verb
	Name, Text string
	N, M       int64
}

// Verb says what an Effect does, and what its fields mean. These numbers are in
// users' files, and docs/snapshots.md lists them. Those below 8 take one byte.
type Verb uint8

// Verbs on keys. Name is the key, and a deadline is as [Stamp] gives it.
const (
	PutText     Verb = 1  // the key is the string Text, with the deadline N
	PutCounter  Verb = 2  // the key is the integer M, with the deadline N
	Create      Verb = 3  // the key is an empty value of the Form M, with the deadline N; as Edit
	Edit        Verb = 4  // the verbs on elements that follow change this key, in the Form M
	Delete      Verb = 5  // a command deleted the key
	Expired     Verb = 8  // as Delete
	Evicted     Verb = 9  // as Delete
	SetDeadline Verb = 10 // the key has the deadline N
	Rename      Verb = 11 // the key takes the value and deadline of the key Text, which goes
	Copy        Verb = 12 // as Rename, but Text stays
	Flush       Verb = 13 // every key goes
	Usage       Verb = 14 // in a snapshot: N says how the key before has been used
	Bound       Verb = 15 // from here on, the keys have fitted a MaxMemory of N, or none if 0
)

// Verbs on the element Name of a hash, set or sorted set.
const (
	Put             Verb = 6  // it has the value Text, the deadline N and the score M, as [ScoreBits] gives it
	Remove          Verb = 7  // it goes
	ElementExpired  Verb = 16 // as Remove
	ElementDeadline Verb = 17 // it has the deadline N
	RemoveRanks     Verb = 18 // the members from rank N up to rank M go
)

// Verbs on lists. An end is 0 for the front and 1 for the back.
const (
	Push        Verb = 24 // Text is added at the end N
	Drop        Verb = 25 // M elements go from the end N
	Insert      Verb = 26 // Text is added before index N
	Overwrite   Verb = 27 // index N is Text
	RemoveEqual Verb = 28 // the first N elements that are Text go: the last -N if negative, all if 0
)

// Verbs on edited strings. Those of streams start at 64.
const (
	WriteAt      Verb = 32 // the bytes from offset N are Text
	WriteRoaring Verb = 33 // as WriteAt, with the set bits of the bytes in roaring's portable format
	SetBit       Verb = 34 // bit N is M
	Resize       Verb = 35 // the length is N bytes
	Splice       Verb = 36 // in a HyperLogLog, Text replaces the M bytes from offset N
)

// OnKey reports whether v is a verb on keys, and not on elements.
func (v Verb) OnKey() bool { return v < Put || v >= Expired && v < ElementExpired }

// Stamp returns a deadline as effects hold it, where none is 0.
func Stamp(deadline int64) int64 {
	if deadline == Never {
		return 0
	}
	return deadline
}

// Deadline returns the deadline in N.
func (e Effect) Deadline() int64 {
	if e.N == 0 {
		return Never
	}
	return e.N
}

// hasElementDeadline reports whether N is one that a field or member can have.
func (e Effect) hasElementDeadline() bool { return uint64(e.N) <= packed.MaxDeadline }

// ScoreBits returns a score as effects hold it, which is short for round numbers.
func ScoreBits(score float64) int64 { return int64(bits.ReverseBytes64(math.Float64bits(score))) }

// Score returns the score in M.
func (e Effect) Score() float64 { return math.Float64frombits(bits.ReverseBytes64(uint64(e.M))) }

// An encoded effect starts with its verb and these flags, for the fields that are not zero.
const (
	hasName = 1 << iota
	hasText
	hasN
	hasM
	verbShift = iota
)

// Append appends the encoding of e to b.
func (e *Effect) Append(b []byte) []byte {
	head := len(b)
	b = binary.AppendUvarint(b, uint64(e.Verb)<<verbShift)
	if e.Name != "" {
		b[head] |= hasName
		b = append(binary.AppendUvarint(b, uint64(len(e.Name))), e.Name...)
	}
	if e.Text != "" {
		b[head] |= hasText
		b = append(binary.AppendUvarint(b, uint64(len(e.Text))), e.Text...)
	}
	if e.N != 0 {
		b[head] |= hasN
		b = binary.AppendVarint(b, e.N)
	}
	if e.M != 0 {
		b[head] |= hasM
		b = binary.AppendVarint(b, e.M)
	}
	return b
}

// Read decodes the effect at the start of b, and returns its length, or 0 if b
// does not start with a whole one. The strings of e point into b.
func (e *Effect) Read(b []byte) int {
	head, at := binary.Uvarint(b)
	if at <= 0 || head>>verbShift > math.MaxUint8 {
		return 0
	}
	*e = Effect{Verb: Verb(head >> verbShift)}
	if head&hasName != 0 {
		e.Name, at = readText(b, at)
	}
	if head&hasText != 0 {
		e.Text, at = readText(b, at)
	}
	if head&hasN != 0 {
		e.N, at = readInt(b, at)
	}
	if head&hasM != 0 {
		e.M, at = readInt(b, at)
	}
	return at
}

// readText and readInt return the offset after what they read. It is 0 after any failure.
func readText(b []byte, at int) (string, int) {
	length, n := binary.Uvarint(b[at:])
	if at == 0 || n <= 0 || length > uint64(len(b)-at-n) {
		return "", 0
	}
	end := at + n + int(length)
	return arena.Text(b[at+n : end]), end
}

func readInt(b []byte, at int) (int64, int) {
	x, n := binary.Varint(b[at:])
	if at == 0 || n <= 0 {
		return 0, 0
	}
	return x, at + n
}

// Effects are encoded effects, end to end.
type Effects []byte

// All yields the effects of a commit. Their strings last only as long as the bytes do.
func (b Effects) All(yield func(Effect) bool) {
	var e Effect
	for n := e.Read(b); n > 0 && yield(e); n = e.Read(b) {
		b = b[n:]
	}
}
