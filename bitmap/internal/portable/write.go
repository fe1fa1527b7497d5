package portable

import (
	"io"
	"slices"
)

// flushAt is how many bytes Write gathers for one call to its writer.
const flushAt = 64 << 10

// Encode returns chunks in the portable format. They must be in key order, and
// none may be empty.
func Encode(chunks []Chunk) []byte {
	p := appendHeader(make([]byte, 0, sizeBound(chunks)), chunks)
	for i := range chunks {
		p = chunks[i].appendTo(p)
	}
	return p
}

// Write writes what [Encode] returns, without holding it all at once.
func Write(w io.Writer, chunks []Chunk) error {
	p := appendHeader(make([]byte, 0, min(sizeBound(chunks), flushAt+ChunkBytes)), chunks)
	for i := range chunks {
		if len(p) >= flushAt {
			if _, err := w.Write(p); err != nil {
				return err
			}
			p = p[:0]
		}
		p = chunks[i].appendTo(p)
	}
	_, err := w.Write(p)
	return err
}

func sizeBound(chunks []Chunk) int {
	size := 8 + 9*len(chunks)
	for i := range chunks {
		size += chunks[i].size()
	}
	return size
}

// appendHeader appends all that precedes the first chunk to p, which is empty.
func appendHeader(p []byte, chunks []Chunk) []byte {
	n := len(chunks)
	runs := slices.ContainsFunc(chunks, func(c Chunk) bool { return c.Kind == Runs })
	if runs {
		p = le.AppendUint16(le.AppendUint16(p, runsCookie), uint16(n-1))
		p = append(p, make([]byte, (n+7)/8)...)
		for i := range chunks {
			if chunks[i].Kind == Runs {
				p[4+i/8] |= 1 << (i % 8)
			}
		}
	} else {
		p = le.AppendUint32(le.AppendUint32(p, plainCookie), uint32(n))
	}
	for i := range chunks {
		p = le.AppendUint16(le.AppendUint16(p, chunks[i].Key), uint16(chunks[i].Count-1))
	}
	if hasOffsets(n, runs) {
		offset := len(p) + 4*n
		for i := range chunks {
			p = le.AppendUint32(p, uint32(offset))
			offset += chunks[i].size()
		}
	}
	return p
}

// size returns how many bytes appendTo appends.
func (c *Chunk) size() int {
	if c.Kind == Runs {
		return 2 + len(c.Data)
	}
	return min(2*int(c.Count), ChunkBytes)
}

func (c *Chunk) appendTo(p []byte) []byte {
	switch {
	case c.Kind == Runs:
		return append(le.AppendUint16(p, uint16(len(c.Data)/4)), c.Data...)
	case c.Kind != Words:
		return append(p, c.Data...)
	case c.Count <= MaxArray:
		return appendValues(p, c.Words)
	}
	p = append(p, make([]byte, ChunkBytes)...)
	data := p[len(p)-ChunkBytes:]
	for i, w := range c.Words {
		le.PutUint64(data[8*i:8*i+8], w)
	}
	return p
}
