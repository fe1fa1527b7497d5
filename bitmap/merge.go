package bitmap

import "iter"

// noKey is past every key.
const noKey = maxBits / chunkBits

// A keyRange is the keys with from <= key < to.
type keyRange struct{ from, to int }

// A merge combines the operands at each key where one of them has a block. It
// does a key at a time, so that the partial result stays in cache.
type merge struct {
	op       Op
	operands int
	length   int32 // of the result
	keys     keyRange
	longest  []block // of any operand
	blocks   int     // of them all

	// The pieces for a key form a chain. A link is one more than an index of
	// pieces, or 0 for none.
	chains []int32 // by key, from keys.from on
	pieces []piece
}

// A piece is one operand's chunk, in either form.
type piece struct {
	block  *block
	sparse *sparse
	next   int32
	first  bool // of the first operand
}

// newMerge returns the merge of bs, which have so many blocks in all.
func newMerge(op Op, bs []*Bitmap, blocks int, length int32) merge {
	m := merge{op: op, operands: len(bs), length: length, keys: keyRange{from: noKey}, blocks: blocks}
	for _, b := range bs {
		if ks := orEmpty(b).blocks; len(ks) > 0 {
			m.keys = keyRange{min(m.keys.from, int(ks[0].key)), max(m.keys.to, int(ks[len(ks)-1].key)+1)}
			if len(ks) > len(m.longest) {
				m.longest = ks
			}
		}
	}
	m.chains, m.pieces = make([]int32, m.keys.to-m.keys.from), make([]piece, 0, blocks)
	for i, b := range bs {
		for j := range orEmpty(b).blocks {
			m.link(int(b.blocks[j].key), piece{block: &b.blocks[j], first: i == 0})
		}
	}
	for i, b := range bs {
		for key := range m.shared(orEmpty(b).sparse) {
			m.link(key, piece{sparse: b.sparse, first: i == 0})
		}
	}
	return m
}

func (m *merge) link(key int, p piece) {
	chain := &m.chains[key-m.keys.from]
	p.next = *chain
	m.pieces = append(m.pieces, p)
	*chain = int32(len(m.pieces))
}

// shared yields the keys of s at which an operand has a block. The loop may drop
// the chunk that it is given.
func (m *merge) shared(s *sparse) iter.Seq[int] {
	return func(yield func(int) bool) {
		for key := s.nextKey(m.keys.from); key < m.keys.to; key = s.nextKey(key + 1) {
			if m.chains[key-m.keys.from] != 0 && !yield(key) {
				return
			}
		}
	}
}

// appendPieces appends a key's pieces, with the first operand's in front.
func (m *merge) appendPieces(pieces []piece, key int) []piece {
	for link := m.chains[key-m.keys.from]; link != 0; {
		p := m.pieces[link-1]
		if pieces, link = append(pieces, p), p.next; p.first {
			pieces[0], pieces[len(pieces)-1] = p, pieces[0]
		}
	}
	return pieces
}

// run emits the result's chunks in order, each valid only during the call. It
// works one out in the words that space gives for its key.
func (m *merge) run(keys keyRange, space func(key int) []uint64, emit func(key int, words []uint64, count int32)) {
	var f folder
	pieces := make([]piece, 0, 4)
	for key := keys.from; key < keys.to; key++ {
		if pieces = m.appendPieces(pieces[:0], key); len(pieces) == 0 {
			continue
		}
		switch op, inFirst := m.op, pieces[0].first; {
		case op == OpAnd && len(pieces) < m.operands,
			(op == OpDiff || op == OpAndOr) && !inFirst,
			(op == OpDiff1 || op == OpAndOr) && inFirst && len(pieces) == 1:
			// The result has no bits here.
		case len(pieces) == 1 && op != OpNot:
			emit(key, pieces[0].block.words, pieces[0].block.count)
		default:
			if op == OpDiff1 && !inFirst {
				op = OpOr
			}
			f.key, f.extent, f.result = key, extentOf(key, m.length), space(key)
			f.fold(op, pieces)
			emit(key, f.result, countOnes(f.result))
		}
	}
}

// build returns what run emits, for another builder to take over.
func (m *merge) build(keys keyRange) builder {
	out := builder{b: &Bitmap{contents: contents{length: m.length}}}
	m.run(keys, out.space, out.add)
	return out
}

// count returns the number of bits that run would emit.
func (m *merge) count(keys keyRange) (total int64) {
	var scratch []uint64
	space := func(key int) []uint64 {
		width := wordsFor(extentOf(key, m.length))
		if scratch == nil { // no later chunk is wider
			scratch = make([]uint64, width)
		}
		return scratch[:width]
	}
	m.run(keys, space, func(_ int, _ []uint64, count int32) { total += int64(count) })
	return total
}
