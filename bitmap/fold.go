package bitmap

import "github.com/cinnabar/cinnabar/bitmap/internal/wide"

// A folder combines the chunks that the operands have for one key.
type folder struct {
	result   []uint64 // set by the caller, and perhaps not clear
	expanded []uint64 // an operand that is not words of the same width already
	repeated []uint64 // for OpOne, the bits seen more than once
}

// cleared returns the scratch space in *words, which it makes on first use.
func (f *folder) cleared(words *[]uint64) []uint64 {
	*words = append((*words)[:0], make([]uint64, len(f.result))...)
	return *words
}

// words returns c as words of the folder's width, valid until the next call.
func (f *folder) words(c *chunk) []uint64 {
	if len(c.Words) == len(f.result) {
		return c.Words
	}
	c.OrInto(f.cleared(&f.expanded))
	return f.expanded
}

// fold sets f.result to op of two or more chunks.
func (f *folder) fold(op Op, chunks []chunk) {
	first, rest := &chunks[0], chunks[1:]
	switch op {
	case OpOr:
		f.union(chunks)
	case OpAnd:
		f.chain(wide.And, first, rest)
	case OpXor:
		f.chain(wide.Xor, first, rest)
	case OpDiff:
		f.union(rest)
		wide.AndNot.Apply(f.result, f.words(first), f.result)
	case OpDiff1:
		f.union(rest)
		wide.AndNot.Apply(f.result, f.result, f.words(first))
	case OpAndOr:
		f.union(rest)
		wide.And.Apply(f.result, f.result, f.words(first))
	default:
		f.exactlyOne(chunks)
	}
}

// chain applies op from left to right.
func (f *folder) chain(op wide.Op, first *chunk, rest []chunk) {
	left := first.Words
	if len(left) != len(f.result) {
		copy(f.result, f.words(first))
		left = f.result
	}
	for i := range rest {
		op.Apply(f.result, left, f.words(&rest[i]))
		left = f.result
	}
}

// union takes blocks eight at a time, which keeps several reads from memory in
// flight, and reads no more of them for a piece that has every bit set.
func (f *folder) union(chunks []chunk) {
	clear(f.result)
	var group [8][]uint64
	var full [chunkWords / pieceWords]bool
	n := 0
	for i := range chunks {
		if c := &chunks[i]; len(c.Words) != len(f.result) {
			c.OrInto(f.result)
		} else if group[n], n = c.Words, n+1; n == len(group) {
			orPieces(f.result, group[:], &full)
			n = 0
		}
	}
	orPieces(f.result, group[:n], &full)
}

const pieceWords = 128

// orPieces adds up to eight operands to the pieces of dst that are not full.
func orPieces(dst []uint64, group [][]uint64, full *[chunkWords / pieceWords]bool) {
	for piece, from := 0, 0; from < len(dst); piece, from = piece+1, from+pieceWords {
		switch part := dst[from:min(from+pieceWords, len(dst))]; {
		case full[piece]:
		case len(group) == 8:
			full[piece] = orEight(part, (*[8][]uint64)(group), from)
		default:
			for _, words := range group {
				wide.Or.Apply(part, part, words[from:])
			}
		}
	}
}

// orEight adds the words of src from an index on to dst, and reports whether
// that fills it.
func orEight(dst []uint64, src *[8][]uint64, from int) (full bool) {
	n := len(dst)
	a, b, c, d := src[0][from:][:n], src[1][from:][:n], src[2][from:][:n], src[3][from:][:n]
	e, f, g, h := src[4][from:][:n], src[5][from:][:n], src[6][from:][:n], src[7][from:][:n]
	common := ^uint64(0)
	for i := range dst {
		dst[i] |= a[i] | b[i] | c[i] | d[i] | e[i] | f[i] | g[i] | h[i]
		common &= dst[i]
	}
	return common == ^uint64(0)
}

func (f *folder) exactlyOne(chunks []chunk) {
	seen, repeated := f.result, f.cleared(&f.repeated)[:len(f.result)]
	clear(seen)
	for i := range chunks {
		for j, w := range f.words(&chunks[i])[:len(seen)] {
			repeated[j] |= seen[j] & w
			seen[j] |= w
		}
	}
	wide.AndNot.Apply(seen, seen, repeated)
}
