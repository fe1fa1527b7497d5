package bitmap

// Roaring combines the operands' sparse chunks. Wherever an operand has a block,
// a merge then replaces that answer, from the chunks of both forms.

func combine(op Op, bs []*Bitmap) *Bitmap {
	if len(bs) == 1 && op != OpNot {
		return orEmpty(bs[0]).Clone()
	}
	b, m := combineUnmerged(op, bs)
	if m == nil {
		return b
	}
	outs := inParallel(m.divide(), func(keys keyRange) builder {
		out := builder{b: &Bitmap{contents: contents{length: b.length}}}
		m.run(keys, out.space, out.add)
		return out
	})
	all := builder{b: b}
	for _, out := range outs {
		all.extend(out)
	}
	all.finish()
	return b
}

// combineCount does any op but OpNot.
func combineCount(op Op, bs []*Bitmap) int64 {
	switch {
	case len(bs) == 1:
		return orEmpty(bs[0]).count
	case len(bs) == 2 && len(orEmpty(bs[0]).blocks)+len(orEmpty(bs[1]).blocks) == 0:
		return countSparsePair(op, orEmpty(bs[0]), orEmpty(bs[1]))
	}
	b, m := combineUnmerged(op, bs)
	if m != nil {
		for _, count := range inParallel(m.divide(), m.count) {
			b.count += count
		}
	}
	return b.count
}

// combineUnmerged returns the result without the chunks at which an operand has
// a block, and the merge that makes those, if there are any.
func combineUnmerged(op Op, bs []*Bitmap) (*Bitmap, *merge) {
	b, blocks := new(Bitmap), 0
	for _, operand := range bs {
		if operand != nil {
			b.length = max(b.length, operand.length)
			blocks += len(operand.blocks)
		}
	}
	switch {
	case op != OpNot:
		b.combineSparse(op, bs)
	case blocks*chunkBytes < b.ByteLen():
		b.complementSparse(orEmpty(bs[0]).sparse)
	}
	if blocks == 0 {
		return b, nil
	}
	m := newMerge(op, bs, blocks, b.length)
	for key := range m.shared(b.sparse) {
		b.count -= int64(b.dropSparse(key))
	}
	return b, m
}
