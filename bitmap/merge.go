package bitmap

import "github.com/cinnabar/cinnabar/bitmap/internal/portable"

// noKey is past every key.
const noKey = maxBits / chunkBits

// A cursor walks a bitmap's chunks of both forms in key order.
type cursor struct {
	blocks []block
	sparse []chunk
}

func (b *Bitmap) cursor() cursor { return cursor{b.blocks, b.sparse.all()} }

// appendCursors appends a cursor on each of bs.
func appendCursors(cursors []cursor, bs []*Bitmap) []cursor {
	for _, b := range bs {
		cursors = append(cursors, orEmpty(b).cursor())
	}
	return cursors
}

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
// the call, and works one out in the words that space gives for its key.
func merge(op Op, cursors []cursor, space func(key int) []uint64, emit func(chunk)) {
	chunks, key := make([]chunk, 0, 4), noKey
	for i := range cursors {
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
		case op == OpAnd && len(chunks) < len(cursors),
			(op == OpDiff || op == OpAndOr) && !inFirst,
			(op == OpDiff1 || op == OpAndOr) && inFirst && len(chunks) == 1:
			// The result has no bits here.
		case len(chunks) == 1:
			emit(chunks[0])
		default:
			f.result = space(key)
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
