package bitmap

// Roaring combines the operands' sparse chunks. Wherever an operand has a block,
// a merge then replaces that answer, from the chunks of both forms.

func combine(op Op, bs []*Bitmap) *Bitmap {
	if len(bs) == 1 && op != OpNot {
		return orEmpty(bs[0]).Clone()
	}
	b := new(Bitmap)
	m, ok := b.combineUnmerged(op, bs)
	if !ok {
		return b
	}
	all := builder{b: b}
	if shares := m.divide(); shares == nil {
		m.run(m.keys, all.space, all.add)
	} else {
		for _, out := range inParallel(m, shares, (*merge).build) {
			all.extend(out)
		}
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
	var b Bitmap
	m, ok := b.combineUnmerged(op, bs)
	if !ok {
		return b.count
	}
	shares := m.divide()
	if shares == nil {
		return b.count + m.count(m.keys)
	}
	for _, count := range inParallel(m, shares, (*merge).count) {
		b.count += count
	}
	return b.count
}

// combineUnmerged sets b, which is empty, to the result without the chunks at
// which an operand has a block. It returns the merge that makes those, if any.
func (b *Bitmap) combineUnmerged(op Op, bs []*Bitmap) (m merge, ok bool) {
	blocks := 0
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
		return m, false
	}
	m = newMerge(op, bs, blocks, b.length)
	for key := range m.shared(b.sparse) {
		b.count -= int64(b.dropSparse(key))
	}
	return m, true
}
