package bitmap

// A builder gives a bitmap of a known length its dense chunks, in key order.
type builder struct {
	b     *Bitmap
	light [][]uint32 // the offsets of each chunk that has too few for a block

	free []uint64 // the rest of the latest slab
	slab slabID
	last []uint64 // for a last chunk that is not whole
}

// add appends a chunk that has count set bits. It copies words unless they are
// its own space.
func (w *builder) add(key int, words []uint64, count int32) {
	w.b.count += int64(count)
	switch {
	case count == 0:
		return
	case light(count, w.b.extent(key)):
		w.light = append(w.light, appendOffsets(make([]uint32, 0, count), firstBit(key), words))
		return
	}
	own := w.space(key)
	if &own[0] != &words[0] {
		clear(own[copy(own, words):])
	}
	k := block{words: own, count: count, key: uint16(key), slab: w.claim(own)}
	w.b.blocks = append(w.b.blocks, k)
	w.b.wordsBytes += k.wordsBytes()
}

// extend appends the chunks of next.
func (w *builder) extend(next builder) {
	next.dropFree()
	w.light, w.b.blocks = append(w.light, next.light...), append(w.b.blocks, next.b.blocks...)
	w.b.wordsBytes += next.b.wordsBytes
	w.b.count += next.b.count
}

func (w *builder) finish() {
	w.dropFree()
	for _, offsets := range w.light {
		w.b.addSparse(offsets, 0)
	}
}
