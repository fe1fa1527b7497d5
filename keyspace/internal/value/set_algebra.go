package value

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/internal/algebra"
	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/table"
)

// A SetOp combines sets. Sets of integers are combined as such, and never spelled out.
type SetOp uint8

// The operations on sets.
const (
	Inter SetOp = iota
	Union
	Diff
)

// Members returns the result of op on sets.
func (op SetOp) Members(sets []Set) []string {
	if !allInts(sets) {
		return combine(op, sets, asTexts).Gather()
	}
	return spellAll(combine(op, sets, asInts).Gather())
}

func spellAll(ints []int64) []string {
	members := make([]string, len(ints))
	var block packed.Block
	block.Expect(8 * len(ints))
	for i, n := range ints {
		members[i] = block.Int(n)
	}
	return members
}

// Count returns the size of the result, stopping at limit unless that is 0.
func (op SetOp) Count(sets []Set, limit int) int {
	if limit = cmp.Or(limit, math.MaxInt); allInts(sets) {
		return combine(op, sets, asInts).Count(limit)
	}
	return combine(op, sets, asTexts).Count(limit)
}

// Collect returns the result as a new set, whose members have no deadlines.
func (op SetOp) Collect(sets []Set) *Set {
	if !allInts(sets) {
		return newSet(combine(op, sets, asTexts).Gather())
	}
	ints := combine(op, sets, asInts).Gather()
	if len(ints) > maxPacked {
		return newSet(spellAll(ints))
	}
	s := new(Set)
	slices.Sort(ints)
	s.ints().Fill(ints)
	return s
}

func allInts(sets []Set) bool {
	return !slices.ContainsFunc(sets, func(s Set) bool { return s.layout() != intsLayout })
}

func combine[T comparable](op SetOp, sets []Set, as func(*Set) algebra.Operand[T]) algebra.Result[T] {
	operands := make([]algebra.Operand[T], len(sets))
	for i := range sets {
		operands[i] = as(&sets[i])
	}
	switch op {
	case Inter:
		return algebra.Inter(operands)
	case Union:
		return algebra.Union(operands)
	}
	return algebra.Diff(operands)
}

// textOperand is a set of any layout as an [algebra.Operand].
type textOperand Set

func asTexts(s *Set) algebra.Operand[string] { return (*textOperand)(s) }

func (o *textOperand) Start() int { return 1 }

func (o *textOperand) Read(cursor int, buffer []string) ([]string, int) {
	return (*Set)(o).read(cursor, buffer)
}

func (o *textOperand) Sift(batch []string, inside bool) []string {
	var positions [table.BatchLen]int
	o.findBatch(batch, positions[:])
	return algebra.Keep(batch, positions[:], inside)
}

// intOperand is a set of sorted integers as an [algebra.Operand].
type intOperand Set

func asInts(s *Set) algebra.Operand[int64] { return (*intOperand)(s) }

func (o *intOperand) Start() int { return 1 }

func (o *intOperand) Read(cursor int, buffer []int64) (batch []int64, next int) {
	batch = buffer[:min(len(buffer), o.Len()+1-cursor)]
	var c packed.IntCursor
	c.Seek(*o.ints(), cursor-1)
	for i := range batch {
		batch[i] = c.Read()
	}
	return batch, (cursor + len(batch)) % (o.Len() + 1)
}

func (o *intOperand) Sift(batch []int64, inside bool) []int64 {
	var positions [table.BatchLen]int
	o.ints().FindEach(batch, positions[:])
	return algebra.Keep(batch, positions[:], inside)
}

// ScoredSet lets a Set be an operand of the zset package: every member scores 1.
type ScoredSet struct{ *Set }

// Score implements zset.Source.
func (s ScoredSet) Score(member string) (float64, bool) { return 1, s.Contains(member) }

// All implements zset.Source.
func (s ScoredSet) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		algebra.Result[string]{{Source: asTexts(s.Set)}}.All(func(member string) bool { return yield(member, 1) })
	}
}
