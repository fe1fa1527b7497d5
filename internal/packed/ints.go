package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Ints is a sorted set of integers in the Elias-Fano code. One of length 0 is empty.
// It is laid out as
//
//	lows | highs | base | trailer
//
// Each member is held as its distance from the base. The low bytes of that are in
// lows. The rest is the number of its bucket, and member i sets bit i+bucket of
// highs, so that a clear bit ends each bucket. The lows are as narrow as the gaps
// between the members allow.
//
// The trailer is a page's, with the size of a low first and rows of no items,
// so one array can be either, and [Page.Len] counts both.
type Ints []byte

const intsTailLen = 8 + trailerLen

// IsInts reports whether p is really an [Ints] that has members.
func (p Page) IsInts() bool { return len(p) > 0 && p.Width() == 0 }

// Len returns the number of members.
func (s Ints) Len() int { return Page(s).Len() }

func (s Ints) base() uint64  { return binary.LittleEndian.Uint64(s[len(s)-intsTailLen:]) }
func (s Ints) size() int     { return int(s[len(s)-trailerLen]) }
func (s Ints) highs() bitRow { return bitRow(s[s.Len()*s.size() : len(s)-intsTailLen]) }

func lowMask(size int) uint64 { return 1<<(8*size) - 1 }

func (s Ints) low(i, size int) uint64 { return binary.LittleEndian.Uint64(s[i*size:]) & lowMask(size) }

// At returns member i, counting from the least.
func (s Ints) At(i int) int64 {
	size := s.size()
	return int64(s.base() + uint64(s.highs().nth(i, 0)-i)<<(8*size) + s.low(i, size))
}

// An IntCursor is a place among the members of an [Ints].
type IntCursor struct {
	ints         Ints
	highs        bitRow
	base         uint64
	size, i, bit int
}

// Seek puts c on member i of s, if it has one.
func (c *IntCursor) Seek(s Ints, i int) {
	if i < s.Len() {
		c.ints, c.highs, c.base, c.size, c.i, c.bit = s, s.highs(), s.base(), s.size(), i, 0
	}
	if i > 0 && i < s.Len() {
		c.bit = c.highs.nth(i, 0)
	}
}

// Read returns the member at c, and moves to the next.
func (c *IntCursor) Read() int64 {
	bit := c.highs.next(c.bit)
	n := c.base + uint64(bit-c.i)<<(8*c.size) + c.ints.low(c.i, c.size)
	c.i, c.bit = c.i+1, bit+1
	return int64(n)
}

// All yields the members in order, with their positions.
func (s Ints) All(yield func(int, int64) bool) {
	var c IntCursor
	c.Seek(s, 0)
	for i := 0; i < s.Len() && yield(i, c.Read()); i++ {
		continue
	}
}

// TextSize returns a bound on the length of a member's text, in a set that has one.
func (s Ints) TextSize() int { return max(intTextSize(s.At(0)), intTextSize(s.At(s.Len()-1))) }

// Search returns the position that n has, or would have, and whether it is there.
func (s Ints) Search(n int64) (i int, found bool) {
	if len(s) == 0 || n < int64(s.base()) {
		return 0, false
	}
	size, highs, count := s.size(), s.highs(), s.Len()
	bucket, want := (uint64(n)-s.base())>>(8*size), (uint64(n)-s.base())&lowMask(size)
	if bucket > uint64(highs.len()-count) {
		return count, false
	} else if bucket > 0 {
		i = highs.nth(int(bucket)-1, math.MaxUint64) + 1 - int(bucket)
	}
	left := highs.run(i + int(bucket))
	if left == 0 {
		return i, false
	}
	// The borrow stands in for a branch, which would be mispredicted half the time.
	for ; left > 1; left -= left / 2 {
		_, less := bits.Sub64(want, s.low(i+left/2, size), 0)
		i += left / 2 & int(less-1)
	}
	held := s.low(i, size)
	if held < want {
		i++
	}
	return i, held == want
}

// FindEach sets positions[i] to that of members[i], or -1. It is quickest when they ascend.
func (s Ints) FindEach(members []int64, positions []int) {
	if len(members) == 0 || 16*len(members) < s.Len() || !slices.IsSorted(members) {
		for i, n := range members {
			at, found := s.Search(n)
			if positions[i] = at; !found {
				positions[i] = -1
			}
		}
		return
	}
	var c IntCursor
	var held int64
	next, _ := s.Search(members[0])
	c.Seek(s, next)
	for i, n := range members {
		for read := i > 0; next < s.Len() && (!read || held < n); read = true {
			held, next = c.Read(), next+1
		}
		if positions[i] = -1; c.i > 0 && held == n {
			positions[i] = next - 1
		}
	}
}

// suits reports whether the lows may keep their size when n is added. It allows
// more than Fill would choose, so as not to flap.
func (s Ints) suits(n int64) bool {
	count, size := uint64(s.Len()+1), s.size()
	last := uint64(max(n, s.At(s.Len()-1)))
	return (last-s.base())>>(8*size) <= 10*count+64 && (size == 0 || (last-uint64(min(n, s.At(0))))>>(8*size-8) >= 4*count)
}

// Insert adds n at the position that Search gave.
func (s *Ints) Insert(i int, n int64) {
	count := s.Len()
	if count == 0 || n < int64(s.base()) || (i == count || count%16 == 0) && !s.suits(n) {
		s.Fill(slices.Insert(s.appendTo(make([]int64, 0, 32)), i, n))
		return
	}
	size, distance := s.size(), uint64(n)-s.base()
	bit, highs := i+int(distance>>(8*size)), s.highs()
	if needed := max(bit, highs.end()) + 1; needed > highs.len() {
		clear(Splice(s, len(*s)-intsTailLen, 0, bytesFor(needed)-len(highs)))
	}
	s.highs().insert(bit)
	putLow(Splice(s, i*size, 0, size), distance)
	Page(*s).setLen(count + 1)
}

func (s Ints) appendTo(members []int64) []int64 {
	members = slices.Grow(members, s.Len()+1)
	for _, n := range s.All {
		members = append(members, n)
	}
	return members
}

// Fill replaces the members with some that are sorted and distinct.
func (s *Ints) Fill(members []int64) {
	if *s = (*s)[:0]; len(members) == 0 {
		return
	}
	count, least, span := len(members), members[0], uint64(members[len(members)-1]-members[0])
	size := 0
	for span>>(8*size) > uint64(6*count+24) {
		size++
	}
	// Room below the least spares a refill for each smaller member.
	base := uint64(least) - min(span/8+lowMask(size)/2+4, uint64(least)+1<<63)
	if size == 8 {
		base = 1 << 63
	}
	highsLen := bytesFor(count + int((uint64(members[count-1])-base)>>(8*size)))
	room := Splice(s, 0, 0, count*size+highsLen+intsTailLen)
	highs := room[count*size:][:highsLen]
	clear(highs)
	for i, n := range members {
		bit := i + int((uint64(n)-base)>>(8*size))
		putLow(room[i*size:][:size], uint64(n)-base)
		highs[bit/8] |= 1 << (bit % 8)
	}
	room = room[len(room)-intsTailLen:]
	binary.LittleEndian.PutUint64(room, base)
	room[8], room[9] = byte(size), 0
	Page(*s).setLen(count)
}

// Delete removes member i.
func (s *Ints) Delete(i int) {
	count, highs := s.Len()-1, s.highs()
	if count == 0 {
		*s = (*s)[:0]
	} else {
		highs.remove(highs.nth(i, 0))
		Splice(s, i*s.size(), s.size(), 0)
		if Page(*s).setLen(count); len(highs) > 2*count+24 {
			s.Fill(s.appendTo(nil))
		}
	}
	Trim(s)
}

// putLow fills b with the low bytes of word.
func putLow(b []byte, word uint64) {
	for i := range b {
		b[i] = byte(word >> (8 * i & 63))
	}
}
