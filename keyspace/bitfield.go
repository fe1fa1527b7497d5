package keyspace

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// BitFieldOp is one step of [Commands.BitField], on a big-endian integer.
type BitFieldOp struct {
	Action   BitFieldAction
	Signed   bool
	Width    int    // in bits: 1 to 64 if Signed, or else 1 to 63
	Offset   uint32 // of its first bit
	Value    int64  // to set or to add
	Overflow BitFieldOverflow
}

// BitFieldAction is what a [BitFieldOp] does.
type BitFieldAction uint8

// The actions.
const (
	BitFieldGet    BitFieldAction = iota // returns the integer
	BitFieldSet                          // replaces it, and returns the old one
	BitFieldIncrBy                       // adds to it, and returns the sum
)

// BitFieldOverflow says what becomes of a value that does not fit its field.
type BitFieldOverflow uint8

// The ways to overflow.
const (
	OverflowWrap BitFieldOverflow = iota // its low bits are kept
	OverflowSat                          // the nearest value that fits is kept
	OverflowFail                         // the step does nothing, and has no result
)

// BitField runs ops in order on the string at key, and returns their results.
// The string grows to reach every field that is written, even if the write fails.
//
// Cost: O(m). Redis: BITFIELD, BITFIELD_RO.
func (c *Commands) BitField(key string, ops ...BitFieldOp) ([]Maybe[int64], error) {
	for _, op := range ops {
		if err := op.validate(); err != nil {
			return nil, badArgument(key, err)
		}
	}
	results := make([]Maybe[int64], len(ops))
	if !slices.ContainsFunc(ops, func(op BitFieldOp) bool { return op.Action != BitFieldGet }) {
		for i := range results {
			results[i].OK = true
		}
		err := c.readString(key, func(s value.String) {
			for i, op := range ops {
				results[i].Value = op.get(op.window(s))
			}
		})
		return result(results, err)
	}
	return edit(c, key, create, func(b *value.Bits, j *value.Journal) ([]Maybe[int64], error) {
		for i, op := range ops {
			results[i] = op.run(b, j)
		}
		return results, nil
	})
}

func (op BitFieldOp) validate() error {
	switch {
	case op.Action > BitFieldIncrBy || op.Overflow > OverflowFail:
		return invalidOptions("unknown Action or Overflow")
	case op.Width < 1 || op.Width > 64 || op.Width == 64 && !op.Signed:
		return fmt.Errorf("width %d is %w: fields are i1 to i64 or u1 to u63", op.Width, ErrOutOfRange)
	case op.Action != BitFieldGet && int64(op.Offset)+int64(op.Width) > 1<<32:
		return ErrTooLarge
	}
	return nil
}

// A window is the bytes that any field starting in the first of them covers.
type window [9]byte

func (op BitFieldOp) window(s value.String) (w window) {
	s.ReadAt(w[:], int(op.Offset/8))
	return w
}

func (op BitFieldOp) get(w window) int64 {
	skip := op.Offset % 8
	return op.truncate((binary.BigEndian.Uint64(w[:])<<skip | uint64(w[8])>>(8-skip)) >> (64 - op.Width))
}

// truncate reads the low bits of n as the field's type.
func (op BitFieldOp) truncate(n uint64) int64 {
	spare := 64 - op.Width
	if op.Signed {
		return int64(n<<spare) >> spare
	}
	return int64(n << spare >> spare)
}

func (op BitFieldOp) run(b *value.Bits, j *value.Journal) Maybe[int64] {
	w := op.window(b.String())
	old := op.get(w)
	if op.Action == BitFieldGet {
		return maybe(old, true)
	}
	var base int64
	if op.Action == BitFieldIncrBy {
		base = old
	}
	n, ok := op.add(base)
	skip := op.Offset % 8
	if ok {
		changed := uint64(old^n) << (64 - op.Width)
		binary.BigEndian.PutUint64(w[:], binary.BigEndian.Uint64(w[:])^changed>>skip)
		w[8] ^= byte(changed << (8 - skip))
	}
	b.WriteAt(j, string(w[:(int(skip)+op.Width+7)/8]), int(op.Offset/8))
	if op.Action == BitFieldSet {
		return maybe(old, ok)
	}
	return maybe(n, ok)
}

// add returns base plus op.Value under op.Overflow.
func (op BitFieldOp) add(base int64) (int64, bool) {
	wrapped := op.truncate(uint64(base + op.Value))
	if sum, err := number.Add(base, op.Value); err == nil && sum == wrapped || op.Overflow == OverflowWrap {
		return wrapped, true
	}
	var lowest uint64
	if op.Signed {
		lowest = 1 << (op.Width - 1)
	}
	if op.Value > 0 {
		return op.truncate(lowest - 1), op.Overflow == OverflowSat
	}
	return op.truncate(lowest), op.Overflow == OverflowSat
}
