package portable

import (
	"errors"
	"fmt"
	"math/bits"
)

const (
	plainCookie = 12346 // no chunk is of kind Runs
	runsCookie  = 12347
	maxChunks   = 1 << 16
)

var errShort = errors.New("it ends early")

// hasOffsets reports whether the header lists where each chunk starts.
func hasOffsets(chunks int, runs bool) bool { return !runs || chunks >= 4 }

// Parse is [Split] for data that may be damaged: it checks every value too.
// Its time and memory are linear in len(p).
func Parse(p []byte) ([]Chunk, error) {
	chunks, err := Split(p)
	if err != nil {
		return nil, err
	}
	for i := range chunks {
		if err := chunks[i].check(); err != nil {
			return nil, fmt.Errorf("chunk %d %w", chunks[i].Key, err)
		}
	}
	return chunks, nil
}

// Split returns the chunks in p, in key order. They share p's memory.
func Split(p []byte) ([]Chunk, error) {
	r := reader{rest: p}
	n, runFlags, err := r.preamble()
	if err != nil {
		return nil, err
	}
	headers := r.next(4 * n)
	var offsets []byte
	if hasOffsets(n, runFlags != nil) {
		offsets = r.next(4 * n)
	}
	if r.short {
		return nil, errShort
	}
	chunks := make([]Chunk, n)
	for i := range chunks {
		c := &chunks[i]
		c.Key, c.Count = le.Uint16(headers[4*i:]), int32(le.Uint16(headers[4*i+2:]))+1
		if i > 0 && c.Key <= chunks[i-1].Key {
			return nil, fmt.Errorf("chunk %d is out of order", c.Key)
		}
		if offsets != nil && le.Uint32(offsets[4*i:]) != uint32(len(p)-len(r.rest)) {
			return nil, fmt.Errorf("chunk %d is not at its stated offset", c.Key)
		}
		switch {
		case runFlags != nil && runFlags[i/8]>>(i%8)&1 != 0:
			c.Kind, c.Data = Runs, r.next(4*r.uint16())
		case c.Count > MaxArray:
			c.Kind, c.Data = Bits, r.next(ChunkBytes)
		default:
			c.Kind, c.Data = Array, r.next(2*int(c.Count))
		}
		if r.short {
			return nil, errShort
		}
	}
	if len(r.rest) > 0 {
		return nil, fmt.Errorf("%d bytes follow its end", len(r.rest))
	}
	return chunks, nil
}

// check verifies that c's values ascend and that there are c.Count of them.
func (c *Chunk) check() error {
	count := 0
	switch c.Kind {
	case Array:
		for p, previous := c.Data, -1; len(p) >= 2; p = p[2:] {
			v := int(le.Uint16(p))
			if v <= previous {
				return errors.New("has values out of order")
			}
			previous = v
			count++
		}
	case Runs:
		for p, previous := c.Data, -2; len(p) >= 4; p = p[4:] {
			first, last := run(p)
			if first <= previous+1 || last >= ChunkBits {
				return errors.New("has runs that touch, overflow or are out of order")
			}
			previous = last
			count += last - first + 1
		}
	default:
		for p := c.Data; len(p) >= 8; p = p[8:] {
			count += bits.OnesCount64(le.Uint64(p))
		}
	}
	if count != int(c.Count) {
		return fmt.Errorf("has %d values but claims %d", count, c.Count)
	}
	return nil
}

// A reader consumes a slice, and remembers whether it ran out.
type reader struct {
	rest  []byte
	short bool
}

// preamble reads the number of chunks and, if present, which are of kind Runs.
func (r *reader) preamble() (chunks int, runFlags []byte, err error) {
	switch cookie, high := r.uint16(), r.uint16(); {
	case r.short:
		return 0, nil, errShort
	case cookie == runsCookie:
		return high + 1, r.next(high/8 + 1), nil
	case cookie == plainCookie && high == 0:
		n := int64(r.uint16()) | int64(r.uint16())<<16
		if n > maxChunks {
			return 0, nil, fmt.Errorf("it claims %d chunks", n)
		}
		return int(n), nil, nil
	default:
		return 0, nil, errors.New("it does not start with roaring's cookie")
	}
}

func (r *reader) next(n int) []byte {
	if n > len(r.rest) {
		r.short = true
		return nil
	}
	p := r.rest[:n:n]
	r.rest = r.rest[n:]
	return p
}

func (r *reader) uint16() int {
	if p := r.next(2); p != nil {
		return int(le.Uint16(p))
	}
	return 0
}
