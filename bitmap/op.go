package bitmap

import (
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/internal/enum"
)

// An Op is a way to combine bitmaps.
type Op uint8

// The operations, and the bits that each leaves set.
const (
	OpAnd   Op = iota // those set in every operand
	OpOr              // those set in any operand
	OpXor             // those set in an odd number of operands
	OpNot             // those clear in the only operand, up to its length
	OpDiff            // those set in the first operand and in no other
	OpDiff1           // those clear in the first operand and set in another
	OpAndOr           // those set in the first operand and in another
	OpOne             // those set in exactly one operand
)

var opSpecs = [...]struct {
	fewest, most int
	takes        string
}{
	OpAnd:   {1, math.MaxInt, "at least one operand"},
	OpOr:    {1, math.MaxInt, "at least one operand"},
	OpXor:   {1, math.MaxInt, "at least one operand"},
	OpNot:   {1, 1, "exactly one operand"},
	OpDiff:  {2, math.MaxInt, "at least two operands"},
	OpDiff1: {2, math.MaxInt, "at least two operands"},
	OpAndOr: {2, math.MaxInt, "at least two operands"},
	OpOne:   {1, math.MaxInt, "at least one operand"},
}

var opNames = enum.Names[Op]{
	OpAnd: "AND", OpOr: "OR", OpXor: "XOR", OpNot: "NOT", OpDiff: "DIFF", OpDiff1: "DIFF1", OpAndOr: "ANDOR", OpOne: "ONE",
}

// String returns the name that Redis's BITOP gives op.
func (op Op) String() string { return opNames.String(op) }

// MarshalText returns the name that [Op.String] does. An unknown value is an error.
func (op Op) MarshalText() ([]byte, error) { return opNames.Marshal(op) }

// UnmarshalText reads the name that [Op.String] returns, in either case.
func (op *Op) UnmarshalText(text []byte) error { return opNames.Unmarshal(op, text) }

func (op Op) check(operands int) error {
	if int(op) >= len(opSpecs) {
		return fmt.Errorf("%w: %v is unknown", ErrOperands, op)
	}
	if spec := &opSpecs[op]; operands < spec.fewest || operands > spec.most {
		return fmt.Errorf("%w: %v takes %s, not %d", ErrOperands, op, spec.takes, operands)
	}
	return nil
}

// Combine returns the result of op on bs, which it leaves unchanged and shares
// nothing with. The result is as long as the longest operand, and the others
// count as padded with zeros. A nil operand is empty.
//
// [OpNot] takes one operand. [OpDiff], [OpDiff1] and [OpAndOr] take two or
// more, and the rest one or more. Anything else gives [ErrOperands].
//
// Cost: the size in memory of the operands and the result. Redis: BITOP.
func Combine(op Op, bs ...*Bitmap) (*Bitmap, error) {
	if err := op.check(len(bs)); err != nil {
		return nil, err
	}
	return combine(op, bs), nil
}

// CombineCount returns the number of set bits in the result of [Combine],
// without building it.
//
// Cost: the size in memory of the operands.
func CombineCount(op Op, bs ...*Bitmap) (int64, error) {
	if err := op.check(len(bs)); err != nil {
		return 0, err
	}
	if op == OpNot {
		return NotCount(bs[0]), nil
	}
	return combineCount(op, bs), nil
}

// And is [Combine] with [OpAnd]. With no operands it returns an empty bitmap.
func And(bs ...*Bitmap) *Bitmap { return combine(OpAnd, bs) }

// Or is [Combine] with [OpOr]. With no operands it returns an empty bitmap.
func Or(bs ...*Bitmap) *Bitmap { return combine(OpOr, bs) }

// Xor is [Combine] with [OpXor]. With no operands it returns an empty bitmap.
func Xor(bs ...*Bitmap) *Bitmap { return combine(OpXor, bs) }

// Not is [Combine] with [OpNot]. Long stretches of set bits in the result take
// little memory, so the complement of a sparse bitmap is small too.
func Not(b *Bitmap) *Bitmap { return combine(OpNot, []*Bitmap{b}) }

// AndCount returns And(bs...).Count() without building the result.
func AndCount(bs ...*Bitmap) int64 { return combineCount(OpAnd, bs) }

// OrCount returns Or(bs...).Count() without building the result.
func OrCount(bs ...*Bitmap) int64 { return combineCount(OpOr, bs) }

// XorCount returns Xor(bs...).Count() without building the result.
func XorCount(bs ...*Bitmap) int64 { return combineCount(OpXor, bs) }

// NotCount returns Not(b).Count() in O(1).
func NotCount(b *Bitmap) int64 {
	b = orEmpty(b)
	return b.bitLen() - b.count
}

// empty stands in for a nil operand, and is never written.
var empty Bitmap

func orEmpty(b *Bitmap) *Bitmap {
	if b == nil {
		return &empty
	}
	return b
}
