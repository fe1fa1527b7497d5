package bitmap

import "github.com/RoaringBitmap/roaring/v2"

// combine does any op but OpNot: in roaring if the operands are all there, and
// otherwise chunk by chunk.
func combine(op Op, bs []*Bitmap) *Bitmap {
	length, allSparse := survey(bs)
	switch {
	case len(bs) == 1:
		return orEmpty(bs[0]).Clone()
	case allSparse && (op != OpOne || len(bs) == 2):
		return combineSparse(op, bs, length)
	}
	cursors := appendCursors(make([]cursor, 0, 4), bs)
	if parts := divide(cursors); parts != nil {
		outs := inParallel(parts, func(part []cursor) builder { return build(op, part, length) })
		for _, next := range outs[1:] {
			outs[0].extend(next)
		}
		return outs[0].finish()
	}
	out := build(op, cursors, length)
	return out.finish()
}

func build(op Op, cursors []cursor, length int32) builder {
	out := newBuilder(length)
	merge(op, cursors, out.space, out.add)
	return out
}

func combineCount(op Op, bs []*Bitmap) int64 {
	length, allSparse := survey(bs)
	switch {
	case len(bs) == 1:
		return orEmpty(bs[0]).count
	case allSparse && len(bs) == 2:
		return countSparsePair(op, orEmpty(bs[0]), orEmpty(bs[1]))
	case allSparse && op != OpOne:
		return int64(combineSets(op, bs).GetCardinality())
	}
	cursors := appendCursors(make([]cursor, 0, 4), bs)
	parts := divide(cursors)
	if parts == nil {
		return tally(op, cursors, length)
	}
	var total int64
	for _, count := range inParallel(parts, func(part []cursor) int64 { return tally(op, part, length) }) {
		total += count
	}
	return total
}

func tally(op Op, cursors []cursor, length int32) (count int64) {
	var scratch []uint64
	space := func(key int) []uint64 {
		width := wordsFor(extentOf(key, length))
		if scratch == nil { // no later chunk is wider
			scratch = make([]uint64, width)
		}
		return scratch[:width]
	}
	merge(op, cursors, space, func(c chunk) { count += int64(c.Count) })
	return count
}

// survey returns the greatest length in bs, and whether there are operands and
// none has a block.
func survey(bs []*Bitmap) (length int32, allSparse bool) {
	blocks := 0
	for _, b := range bs {
		if b != nil {
			length = max(length, b.length)
			blocks |= len(b.blocks)
		}
	}
	return length, blocks == 0 && len(bs) > 0
}

// emptySet stands in for a missing sparse part, and is never written.
var emptySet = roaring.New()

func setOf(b *Bitmap) *roaring.Bitmap {
	if b == nil || b.sparse == nil {
		return emptySet
	}
	return b.sparse.set
}

// countSparsePair derives every count from that of the intersection, which
// roaring finds without allocating.
func countSparsePair(op Op, x, y *Bitmap) int64 {
	both := int64(setOf(x).AndCardinality(setOf(y)))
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

func combineSparse(op Op, bs []*Bitmap, length int32) *Bitmap {
	// Small operands seldom meet, and finding that out allocates nothing.
	if x, y := orEmpty(bs[0]), orEmpty(bs[1]); op == OpAnd && min(x.count, y.count) <= fewReads && !setOf(x).Intersects(setOf(y)) {
		return &Bitmap{length: length}
	}
	set := combineSets(op, bs)
	if set.IsEmpty() {
		return &Bitmap{length: length}
	}
	var total int64
	runs := false
	for _, b := range bs {
		if b != nil && b.sparse != nil {
			total += b.count
			runs = runs || b.sparse.runs
		}
	}
	if runs {
		set.RunOptimize() // roaring expands runs to 8 KiB to combine them
	}
	b := &Bitmap{length: length, sparse: new(sparse)}
	b.count = b.sparse.adopt(set)
	// Roaring gives each array in a result room for those that it came from.
	if op == OpAnd {
		total = min(total, orEmpty(bs[0]).count, orEmpty(bs[1]).count)
	}
	if spare := 2 * (total - b.count); spare > int64(b.MemoryUsage()/8) {
		b.sparse = b.sparse.clone()
	}
	return b
}

// combineSets does op on two or more operands that have no blocks, or OpOne on
// exactly two. It keeps to the calls of roaring's that neither change their
// arguments nor share memory with them: the Xor method does both.
func combineSets(op Op, bs []*Bitmap) *roaring.Bitmap {
	first, rest := setOf(bs[0]), bs[1:]
	switch op {
	case OpAnd:
		set := roaring.And(first, setOf(rest[0]))
		for _, b := range rest[1:] {
			set.And(setOf(b))
		}
		return set
	case OpOr:
		return unionOf(bs)
	case OpDiff:
		return roaring.AndNot(first, unionOf(rest))
	case OpDiff1:
		return roaring.AndNot(unionOf(rest), first)
	case OpAndOr:
		return roaring.And(first, unionOf(rest))
	default:
		return xorOf(bs)
	}
}

// unionOf returns the union of bs, which for one operand is not a copy.
func unionOf(bs []*Bitmap) *roaring.Bitmap {
	switch len(bs) {
	case 1:
		return setOf(bs[0])
	case 2:
		return roaring.Or(setOf(bs[0]), setOf(bs[1]))
	}
	sets := make([]*roaring.Bitmap, len(bs))
	for i, b := range bs {
		sets[i] = setOf(b)
	}
	return roaring.FastOr(sets...)
}

// xorOf is unionOf for OpXor. Halving copies each chunk only O(log n) times.
func xorOf(bs []*Bitmap) *roaring.Bitmap {
	if len(bs) == 1 {
		return setOf(bs[0])
	}
	return roaring.Xor(xorOf(bs[:len(bs)/2]), xorOf(bs[len(bs)/2:]))
}
