package bitmap

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/bitmap/internal/wide"
)

// A folder combines the pieces that the operands have for one key.
type folder struct {
	// The caller sets these. result need not be clear.
	key, extent int
	result      []uint64

	expanded []uint64 // an operand that is not words of the same width already
	repeated []uint64 // for OpOne, the bits seen more than once
}

// cleared returns the scratch space in *words, which it makes on first use.
func (f *folder) cleared(words *[]uint64) []uint64 {
	*words = append((*words)[:0], make([]uint64, len(f.result))...)
	return *words
}

// fits reports whether p is words of the folder's width.
func (f *folder) fits(p *piece) bool { return p.block != nil && len(p.block.words) == len(f.result) }

// orInto sets p's bits in dst.
func (f *folder) orInto(dst []uint64, p *piece) {
	if p.block == nil {
		p.sparse.orInto(dst, f.key)
	} else {
		wide.Or.Apply(dst[:len(p.block.words)], dst, p.block.words)
	}
}

// words returns p as words of the folder's width, valid until the next call.
func (f *folder) words(p *piece) []uint64 {
	if f.fits(p) {
		return p.block.words
	}
	f.orInto(f.cleared(&f.expanded), p)
	return f.expanded
}

// fold sets f.result to op of two or more pieces, or OpNot of one.
func (f *folder) fold(op Op, pieces []piece) {
	first, rest := &pieces[0], pieces[1:]
	switch op {
	case OpNot:
		copy(f.result, f.words(first))
		bitset.From(f.result).FlipRange(0, 8*uint(f.extent))
	case OpOr:
		f.union(pieces)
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
		f.exactlyOne(pieces)
	}
}

// chain applies op from left to right.
func (f *folder) chain(op wide.Op, first *piece, rest []piece) {
	left := f.words(first)
	if !f.fits(first) {
		copy(f.result, left)
		left = f.result
	}
	for i := range rest {
		op.Apply(f.result, left, f.words(&rest[i]))
		left = f.result
	}
}

// union takes blocks eight at a time, which keeps several reads from memory in
// flight, and reads no more of them for a strip that has every bit set.
func (f *folder) union(pieces []piece) {
	clear(f.result)
	var group [8][]uint64
	var full [chunkWords / stripWords]bool
	n := 0
	for i := range pieces {
		if p := &pieces[i]; !f.fits(p) {
			f.orInto(f.result, p)
		} else if group[n], n = p.block.words, n+1; n == len(group) {
			orStrips(f.result, group[:], &full)
			n = 0
		}
	}
	orStrips(f.result, group[:n], &full)
}

const stripWords = 128

// orStrips adds up to eight operands to the strips of dst that are not full.
func orStrips(dst []uint64, group [][]uint64, full *[chunkWords / stripWords]bool) {
	for strip, from := 0, 0; from < len(dst); strip, from = strip+1, from+stripWords {
		switch part := dst[from:min(from+stripWords, len(dst))]; {
		case full[strip]:
		case len(group) == 8:
			full[strip] = orEight(part, (*[8][]uint64)(group), from)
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

func (f *folder) exactlyOne(pieces []piece) {
	seen, repeated := f.result, f.cleared(&f.repeated)[:len(f.result)]
	clear(seen)
	for i := range pieces {
		for j, w := range f.words(&pieces[i])[:len(seen)] {
			repeated[j] |= seen[j] & w
			seen[j] |= w
		}
	}
	wide.AndNot.Apply(seen, seen, repeated)
}
