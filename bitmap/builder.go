package bitmap

import "github.com/cinnabar/cinnabar/bitmap/internal/portable"

// A builder makes a bitmap of a known length from chunks in key order.
type builder struct {
	b      *Bitmap
	sparse []chunk

	free []uint64 // the rest of the latest slab
	slab slabID
	last []uint64 // for a last chunk that is not whole
}

func newBuilder(length int32) builder { return builder{b: &Bitmap{length: length}} }

// add appends c in the form that suits it. It copies c.Words unless they are
// its own space, but c.Data must stay unchanged until finish.
func (w *builder) add(c chunk) {
	extent := w.b.extent(int(c.Key))
	switch {
	case c.Count == 0:
	case c.Kind == portable.Words && light(c.Count, extent):
		w.addSparse(c.AsArray())
	case c.Kind == portable.Words, c.Kind != portable.Runs && heavy(int64(c.Count), extent):
		w.addBlock(c)
	default:
		w.addSparse(c)
	}
}

func (w *builder) addSparse(c chunk) {
	w.sparse = append(w.sparse, c)
	w.b.count += int64(c.Count)
}

func (w *builder) addBlock(c chunk) {
	words := w.space(int(c.Key))
	if len(c.Words) != len(words) {
		clear(words)
		c.OrInto(words)
	} else if &c.Words[0] != &words[0] {
		copy(words, c.Words)
	}
	k := block{words: words, count: c.Count, key: c.Key, slab: w.claim(words)}
	w.b.blocks = append(w.b.blocks, k)
	w.b.wordsBytes += k.wordsBytes()
	w.b.count += int64(c.Count)
}

// extend appends the chunks of next.
func (w *builder) extend(next builder) {
	next.dropFree()
	w.sparse, w.b.blocks = append(w.sparse, next.sparse...), append(w.b.blocks, next.b.blocks...)
	w.b.wordsBytes += next.b.wordsBytes
	w.b.count += next.b.count
}

func (w *builder) finish() *Bitmap {
	w.dropFree()
	w.b.sparse = sparseOf(w.sparse)
	return w.b
}
