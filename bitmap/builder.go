package bitmap

import (
	"slices"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// A builder makes a bitmap of a known length from chunks in key order.
type builder struct {
	b      *Bitmap
	sparse []chunk
}

func newBuilder(length int32) builder { return builder{b: &Bitmap{length: length}} }

// add appends c in the form that suits it. It copies c.Words, but c.Data must
// stay unchanged until finish.
func (w *builder) add(c chunk) {
	extent := w.b.extent(int(c.Key))
	switch {
	case c.Count == 0:
	case c.Kind == portable.Words && light(c.Count, extent):
		w.addSparse(c.AsArray())
	case c.Kind == portable.Words, c.Kind != portable.Runs && heavy(int64(c.Count), extent):
		w.addBlock(c, wordsFor(extent))
	default:
		w.addSparse(c)
	}
}

func (w *builder) addSparse(c chunk) {
	w.sparse = append(w.sparse, c)
	w.b.count += int64(c.Count)
}

func (w *builder) addBlock(c chunk, width int) {
	k := block{key: c.Key, count: c.Count}
	if len(c.Words) == width {
		k.words = slices.Clone(c.Words)
	} else {
		k.words = newWords(width)
		c.OrInto(k.words)
	}
	w.b.blocks = append(w.b.blocks, k)
	w.b.wordsBytes += k.wordsBytes()
	w.b.count += int64(c.Count)
}

func (w *builder) finish() *Bitmap {
	w.b.sparse = sparseOf(w.sparse)
	return w.b
}
