package bitmap

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// This file keeps to the calls of roaring's that neither change their arguments
// nor share memory with them: the Xor method does both.

// emptyPart stands in for a missing one, and is never written.
var emptyPart = *newPart()

// addPart gives b a part that it lacks, unless that is empty.
func (b *Bitmap) addPart(i int, p part) {
	b.sparse = b.sparse.with(i, p)
	b.count += int64(p.count)
}

// combineSparse sets b's sparse chunks to op, which is not OpNot, on those of bs.
func (b *Bitmap) combineSparse(op Op, bs []*Bitmap) {
	inAny, inAll := uint32(0), ^uint32(0)
	for _, operand := range bs {
		numbers := orEmpty(operand).sparse.numbers()
		inAny, inAll = inAny|numbers, inAll&numbers
	}
	if op == OpAnd {
		inAny &= inAll
	}
	parts := make([]*part, 0, 4)
	for ; inAny != 0; inAny &= inAny - 1 {
		i := bits.TrailingZeros32(inAny)
		parts = parts[:0]
		for j, operand := range bs {
			if p := orEmpty(operand).sparse.part(i); p != nil {
				parts = append(parts, p)
			} else if j == 0 {
				parts = append(parts, &emptyPart)
			}
		}
		if len(parts) == 1 {
			parts = append(parts, &emptyPart)
		}
		if op != OpAnd || !parts[0].misses(parts[1]) {
			b.addPart(i, combineParts(op, parts))
		}
	}
}

// combineParts does op on two or more parts.
func combineParts(op Op, parts []*part) part {
	x, y := parts[0], parts[1]
	sets, total, runs := make([]*roaring.Bitmap, 0, 4), int64(0), false
	for _, p := range parts {
		sets, total, runs = append(sets, p.set), total+int64(p.count), runs || p.runs
	}
	set := combineSets(op, sets)
	if set.IsEmpty() {
		return part{}
	}
	if runs {
		set.RunOptimize() // roaring expands runs to 8 KiB to combine them
	}
	// Roaring gives each array in a result room for those that it came from, or
	// after several steps more.
	if op == OpAnd {
		total = int64(min(x.count, y.count))
	}
	p := adopt(set)
	if spare := 2 * (total - int64(p.count)); len(parts) > 2 || spare > int64(p.memoryUsage()/8) {
		return p.clone()
	}
	p.slots = slotsFor(p.chunks)
	return p
}

func combineSets(op Op, sets []*roaring.Bitmap) *roaring.Bitmap {
	first, rest := sets[0], sets[1:]
	switch op {
	case OpAnd:
		set := roaring.And(first, rest[0])
		for _, next := range rest[1:] {
			set.And(next)
		}
		return set
	case OpOr:
		return unionOf(sets)
	case OpDiff:
		return roaring.AndNot(first, unionOf(rest))
	case OpDiff1:
		return roaring.AndNot(unionOf(rest), first)
	case OpAndOr:
		return roaring.And(first, unionOf(rest))
	case OpOne:
		if len(sets) > 2 {
			return roaring.AndNot(seenAndRepeated(sets))
		}
	}
	return xorOf(sets)
}

// unionOf returns the union of sets, which for one is not a copy. FastOr walks
// all that it has so far for each operand, so it gets only a few at a time.
func unionOf(sets []*roaring.Bitmap) *roaring.Bitmap {
	const few = 32
	switch {
	case len(sets) == 1:
		return sets[0]
	case len(sets) == 2:
		return roaring.Or(sets[0], sets[1])
	case len(sets) <= few:
		return roaring.FastOr(sets...)
	}
	var unions []*roaring.Bitmap
	for group := range slices.Chunk(sets, few) {
		unions = append(unions, roaring.FastOr(group...))
	}
	return unionOf(unions)
}

// xorOf is unionOf for OpXor. Halving copies each chunk only O(log n) times.
func xorOf(sets []*roaring.Bitmap) *roaring.Bitmap {
	if len(sets) == 1 {
		return sets[0]
	}
	return roaring.Xor(xorOf(sets[:len(sets)/2]), xorOf(sets[len(sets)/2:]))
}

// seenAndRepeated returns the values that are in any of sets, and those that are
// in two or more. Neither need be a copy.
func seenAndRepeated(sets []*roaring.Bitmap) (seen, repeated *roaring.Bitmap) {
	if len(sets) == 1 {
		return sets[0], emptyPart.set
	}
	x, xTwice := seenAndRepeated(sets[:len(sets)/2])
	y, yTwice := seenAndRepeated(sets[len(sets)/2:])
	return roaring.Or(x, y), roaring.FastOr(xTwice, yTwice, roaring.And(x, y))
}

// complementSparse sets b's sparse chunks to every bit that s lacks, up to b's length.
func (b *Bitmap) complementSparse(s *sparse) {
	for i := 0; firstBit(i*partKeys) < b.bitLen(); i++ {
		from, to := firstBit(i*partKeys), min(firstBit((i+1)*partKeys), b.bitLen())
		set := roaring.Flip(cmp.Or(s.part(i), &emptyPart).set, uint64(from), uint64(to))
		set.RunOptimize()
		b.addPart(i, adopt(set.Clone())) // with no capacity to spare
	}
}

// countSparsePair derives every count from that of the intersection, which
// roaring finds without allocating.
func countSparsePair(op Op, x, y *Bitmap) int64 {
	var both int64
	for shared := x.sparse.numbers() & y.sparse.numbers(); shared != 0; shared &= shared - 1 {
		i := bits.TrailingZeros32(shared)
		both += int64(x.sparse.part(i).set.AndCardinality(y.sparse.part(i).set))
	}
	switch op {
	case OpOr:
		return x.count + y.count - both
	case OpXor, OpOne:
		return x.count + y.count - 2*both
	case OpDiff:
		return x.count - both
	case OpDiff1:
		return y.count - both
	default:
		return both
	}
}
