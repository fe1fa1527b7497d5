package bitmap

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// noKey is past every key.
const noKey = maxBits / chunkBits

// A cursor walks a bitmap's chunks of both forms in key order.
type cursor struct {
	blocks []block
	sparse []chunk
}

func (b *Bitmap) cursor() cursor { return cursor{b.blocks, b.sparse.all()} }

// key returns the next chunk's key, or noKey.
func (c *cursor) key() int {
	key := noKey
	if len(c.blocks) > 0 {
		key = int(c.blocks[0].key)
	}
	if len(c.sparse) > 0 {
		key = min(key, int(c.sparse[0].Key))
	}
	return key
}

// take returns and passes the next chunk, which has the given key.
func (c *cursor) take(key int) (next chunk) {
	if len(c.blocks) > 0 && int(c.blocks[0].key) == key {
		next, c.blocks = c.blocks[0].chunk(), c.blocks[1:]
	} else {
		next, c.sparse = c.sparse[0], c.sparse[1:]
	}
	return next
}

// merge does any op but OpNot one key at a time, so that the partial result
// stays in cache. It emits the result's chunks in order, each valid only during
// the call.
func merge(op Op, bs []*Bitmap, length int32, emit func(chunk)) {
	cursors, chunks := make([]cursor, 0, 4), make([]chunk, 0, 4)
	key := noKey
	for i, b := range bs {
		cursors = append(cursors, orEmpty(b).cursor())
		key = min(key, cursors[i].key())
	}
	var f folder
	for key != noKey {
		inFirst, next := cursors[0].key() == key, noKey
		chunks = chunks[:0]
		for i := range cursors {
			c := &cursors[i]
			if c.key() == key {
				chunks = append(chunks, c.take(key))
			}
			next = min(next, c.key())
		}
		switch {
		case op == OpAnd && len(chunks) < len(bs),
			(op == OpDiff || op == OpAndOr) && !inFirst,
			(op == OpDiff1 || op == OpAndOr) && inFirst && len(chunks) == 1:
			// The result has no bits here.
		case len(chunks) == 1:
			emit(chunks[0])
		default:
			f.reset(wordsFor(extentOf(key, length)))
			if op == OpDiff1 && !inFirst {
				f.fold(OpOr, chunks)
			} else {
				f.fold(op, chunks)
			}
			emit(chunk{Key: uint16(key), Kind: portable.Words, Count: countOnes(f.result), Words: f.result})
		}
		key = next
	}
}

// A folder combines the chunks that the operands have for one key.
type folder struct {
	result   []uint64
	expanded []uint64 // an operand that is not words of the same width already
	repeated []uint64 // for OpOne, the bits seen more than once
}

// reset sets the width in words, which never grows after the first call.
func (f *folder) reset(width int) {
	if f.result == nil {
		all := make([]uint64, 3*width)
		f.result, f.expanded, f.repeated = all, all[width:], all[2*width:]
	}
	f.result, f.expanded, f.repeated = f.result[:width], f.expanded[:width], f.repeated[:width]
}

// words returns c as words of the folder's width, valid until the next call.
func (f *folder) words(c *chunk) []uint64 {
	if len(c.Words) == len(f.result) {
		return c.Words
	}
	clear(f.expanded)
	c.OrInto(f.expanded)
	return f.expanded
}

// fold sets f.result to op of two or more chunks.
func (f *folder) fold(op Op, chunks []chunk) {
	first, rest := &chunks[0], chunks[1:]
	result := bitset.From(f.result)
	switch op {
	case OpOr:
		f.union(chunks)
	case OpAnd:
		if len(rest[0].Words) == len(f.result) {
			andTwo(f.result, f.words(first), rest[0].Words)
			rest = rest[1:]
		} else {
			copy(f.result, f.words(first))
		}
		for i := range rest {
			result.InPlaceIntersection(bitset.From(f.words(&rest[i])))
		}
	case OpXor:
		copy(f.result, f.words(first))
		for i := range rest {
			result.InPlaceSymmetricDifference(bitset.From(f.words(&rest[i])))
		}
	case OpDiff:
		f.union(rest)
		for i, w := range f.words(first) {
			f.result[i] = w &^ f.result[i]
		}
	case OpDiff1:
		f.union(rest)
		result.InPlaceDifference(bitset.From(f.words(first)))
	case OpAndOr:
		f.union(rest)
		result.InPlaceIntersection(bitset.From(f.words(first)))
	default:
		f.exactlyOne(chunks)
	}
}

// union takes blocks eight at a time, which keeps several reads from memory in
// flight and stores an eighth as often.
func (f *folder) union(chunks []chunk) {
	clear(f.result)
	var group [8][]uint64
	n := 0
	for i := range chunks {
		if c := &chunks[i]; len(c.Words) != len(f.result) {
			c.OrInto(f.result)
		} else if group[n], n = c.Words, n+1; n == len(group) {
			orEight(f.result, &group)
			n = 0
		}
	}
	if n > 2 {
		for i := n; i < len(group); i++ {
			group[i] = group[0]
		}
		orEight(f.result, &group)
		return
	}
	for _, words := range group[:n] {
		bitset.From(f.result).InPlaceUnion(bitset.From(words))
	}
}

// andTwo saves the commonest operation a pass to copy its first operand.
func andTwo(dst, x, y []uint64) {
	for len(dst) >= 4 && len(x) >= 4 && len(y) >= 4 {
		dst[0], dst[1], dst[2], dst[3] = x[0]&y[0], x[1]&y[1], x[2]&y[2], x[3]&y[3]
		dst, x, y = dst[4:], x[4:], y[4:]
	}
	for i := range dst {
		dst[i] = x[i] & y[i]
	}
}

func orEight(dst []uint64, src *[8][]uint64) {
	n := len(dst)
	a, b, c, d := src[0][:n], src[1][:n], src[2][:n], src[3][:n]
	e, f, g, h := src[4][:n], src[5][:n], src[6][:n], src[7][:n]
	for i := range dst {
		dst[i] |= a[i] | b[i] | c[i] | d[i] | e[i] | f[i] | g[i] | h[i]
	}
}

func (f *folder) exactlyOne(chunks []chunk) {
	seen, repeated := f.result, f.repeated[:len(f.result)]
	clear(seen)
	clear(repeated)
	for i := range chunks {
		for j, w := range f.words(&chunks[i])[:len(seen)] {
			repeated[j] |= seen[j] & w
			seen[j] |= w
		}
	}
	bitset.From(seen).InPlaceDifference(bitset.From(repeated))
}

// complement flips b's bits up to its length.
func complement(b *Bitmap) *Bitmap {
	out, from := newBuilder(b.length), b.cursor()
	scratch := make([]uint64, wordsFor(b.extent(0)))
	for key := 0; b.extent(key) > 0; key++ {
		extent := b.extent(key)
		var c chunk
		if from.key() == key {
			c = from.take(key)
		} else if extent == chunkBytes {
			out.add(portable.Full(uint16(key)))
			continue
		}
		words := scratch[:wordsFor(extent)]
		clear(words)
		c.OrInto(words)
		bitset.From(words).FlipRange(0, 8*uint(extent))
		flipped := chunk{Key: uint16(key), Kind: portable.Words, Count: 8*int32(extent) - c.Count, Words: words}
		if c.Kind != portable.Words && flipped.Count > 0 {
			if runs, ok := flipped.AsRuns(min(extent/2, 2*int(flipped.Count)-4)); ok {
				flipped = runs
			}
		}
		out.add(flipped)
	}
	return out.finish()
}
