package portable

import (
	"errors"
	"fmt"
	"math/bits"
)

const (
	plainCookie  = 12346 // no chunk is of kind Runs
	runsCookie   = 12347
	frozenCookie = 13766
	maxChunks    = 1 << 16
)

var errShort = errors.New("it ends early")

// hasOffsets reports whether the header lists where each chunk starts.
func hasOffsets(chunks int, runs bool) bool { return !runs || chunks >= 4 }

// Parse checks p and returns its chunks, in key order. They share p's memory. Its
// time and memory are linear in len(p).
func Parse(p []byte) ([]Chunk, error) {
	chunks, err := split(p)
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

// OtherFormat names the format of p, which [Parse] has refused, if it looks like
// another of roaring's.
func OtherFormat(p []byte) (name string, ok bool) {
	startsSet := func(at int) bool {
		return len(p) >= at+4 && (le.Uint16(p[at:]) == plainCookie || le.Uint16(p[at:]) == runsCookie)
	}
	switch {
	case len(p) < 4:
	case len(p) == 8 && le.Uint64(p) == 0, startsSet(12) && le.Uint64(p) <= uint64(len(p)/12):
		return "roaring's 64-bit format", true // a count, then each upper half with its set
	case startsSet(9) && p[0] <= 1 && p[1] == 0:
		return "Java's Roaring64NavigableMap format", true // the same after a flag, big-endian
	case !startsSet(0) && le.Uint32(p[len(p)-4:])&0x7fff == frozenCookie:
		return "roaring's frozen format", true
	}
	return "", false
}

// split finds the chunks in p, but does not look at their values.
func split(p []byte) ([]Chunk, error) {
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
			c.Kind, c.data = Runs, r.next(4*r.uint16())
		case c.Count > MaxArray:
			c.Kind, c.data = Bits, r.next(ChunkBytes)
		default:
			c.Kind, c.data = Array, r.next(2*int(c.Count))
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

// check verifies that c's values ascend and that there are c.Count of them. It
// sets c.Max and c.Touching.
func (c *Chunk) check() error {
	count := 0
	c.Max = -1
	switch c.Kind {
	case Array:
		for p := c.data; len(p) >= 2; p = p[2:] {
			v := int(le.Uint16(p))
			if v <= c.Max {
				return errors.New("has values out of order")
			}
			c.Max = v
			count++
		}
	case Runs:
		for p := c.data; len(p) >= 4; p = p[4:] {
			first, length := int(le.Uint16(p)), int(le.Uint16(p[2:]))+1
			if first <= c.Max || first+length > ChunkBits {
				return errors.New("has runs that overlap, overflow or are out of order")
			}
			c.Touching = c.Touching || count > 0 && first == c.Max+1
			c.Max = first + length - 1
			count += length
		}
	default:
		for at := 0; at < ChunkBytes; at += 8 {
			if w := le.Uint64(c.data[at:]); w != 0 {
				c.Max = 8*at + bits.Len64(w) - 1
				count += bits.OnesCount64(w)
			}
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
