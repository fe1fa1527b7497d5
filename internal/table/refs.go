package table

import (
	"slices"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/arena"
)

const refsInChunk = 1024

// refs is an array of [arena.Ref], at four bytes each while they fit in that.
type refs struct {
	chunks []refChunk // all but the last are full, and that is not empty
	n      int
	bytes  int // of the chunks' arrays
}

type refChunk struct {
	low  []uint32
	high *[refsInChunk]uint16 // nil while all are zero
}

func (r *refs) memoryUsage() int { return r.bytes + cap(r.chunks)*int(unsafe.Sizeof(refChunk{})) }

// place returns where ref i is, for a prefetch.
func (r *refs) place(i int) *uint32 { return &r.chunks[uint(i)/refsInChunk].low[uint(i)%refsInChunk] }

func (r *refs) at(i int) arena.Ref {
	c := &r.chunks[uint(i)/refsInChunk]
	ref := arena.Ref(c.low[uint(i)%refsInChunk])
	if c.high != nil {
		ref |= arena.Ref(c.high[uint(i)%refsInChunk]) << 32
	}
	return ref
}

func (r *refs) set(i int, ref arena.Ref) {
	c := &r.chunks[i/refsInChunk]
	c.low[i%refsInChunk] = uint32(ref)
	if c.high == nil && ref>>32 != 0 {
		c.high = new([refsInChunk]uint16)
		r.bytes += 2 * refsInChunk
	}
	if c.high != nil {
		c.high[i%refsInChunk] = uint16(ref >> 32)
	}
}

func (r *refs) push(ref arena.Ref) {
	if r.n%refsInChunk == 0 {
		r.chunks = append(r.chunks, refChunk{})
	}
	c := &r.chunks[len(r.chunks)-1]
	if len(c.low) == cap(c.low) {
		r.resize(c)
	}
	c.low = c.low[:len(c.low)+1]
	r.set(r.n, ref)
	r.n++
}

func (r *refs) pop() {
	r.n--
	last := len(r.chunks) - 1
	c := &r.chunks[last]
	c.low = c.low[:len(c.low)-1]
	switch {
	case len(c.low) == 0:
		if r.bytes -= 4 * cap(c.low); c.high != nil {
			r.bytes -= 2 * refsInChunk
		}
		*c = refChunk{}
		if r.chunks = r.chunks[:last]; last < cap(r.chunks)/4 {
			r.chunks = slices.Clone(r.chunks)
		}
	case cap(c.low)-len(c.low) > 3*r.spare():
		r.resize(c)
	}
}

// spare is the room that the last chunk is given to grow into.
func (r *refs) spare() int { return r.n/8 + 4 }

func (r *refs) resize(c *refChunk) {
	r.bytes -= 4 * cap(c.low)
	c.low = append(slices.Grow([]uint32(nil), min(len(c.low)+r.spare(), refsInChunk)), c.low...)
	r.bytes += 4 * cap(c.low)
}
