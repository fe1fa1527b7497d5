package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Ints is a sorted set of integers, each held as its distance from a base in as
// few bytes as their range needs. One of length 0 is empty. It is laid out as
//
//	distances | base | trailer
//
// The trailer is a page's, with the size of a distance first and rows of no items,
// so one array can be either, and [Page.Len] counts both.
type Ints []byte

const intsTailLen = 8 + trailerLen

// IsInts reports whether p is really an [Ints] that has members.
func (p Page) IsInts() bool { return len(p) > 0 && p.Width() == 0 }

// Len returns the number of members.
func (s Ints) Len() int { return Page(s).Len() }

func (s Ints) base() uint64 { return binary.LittleEndian.Uint64(s[len(s)-intsTailLen:]) }
func (s Ints) size() int    { return int(s[len(s)-trailerLen]) }

func maxDistance(size int) uint64 { return math.MaxUint64 >> ((64 - 8*size) & 63) }

// At returns member i, counting from the least.
func (s Ints) At(i int) int64 {
	return int64(s.base() + binary.LittleEndian.Uint64(s[i*s.size():])&maxDistance(s.size()))
}

// An IntCursor is a place among the members of an [Ints].
type IntCursor struct {
	ints Ints
	i    int
}

// Seek returns a cursor on member i.
func (s Ints) Seek(i int) IntCursor { return IntCursor{s, i} }

// Read returns the member at c, and moves to the next.
func (c *IntCursor) Read() int64 {
	c.i++
	return c.ints.At(c.i - 1)
}

// All yields the members in order, with their positions.
func (s Ints) All(yield func(int, int64) bool) {
	c := s.Seek(0)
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
	size, mask, want := s.size(), maxDistance(s.size()), uint64(n)-s.base()
	// The borrow stands in for a branch, which would be mispredicted half the time.
	for left := s.Len(); left > 1; left -= left / 2 {
		_, less := bits.Sub64(want, binary.LittleEndian.Uint64(s[(i+left/2)*size:])&mask, 0)
		i += left / 2 & int(less-1)
	}
	held := binary.LittleEndian.Uint64(s[i*size:]) & mask
	if held < want {
		i++
	}
	return i, held == want
}

// FindEach sets positions[i] to that of members[i], or -1. It is quickest when they ascend.
func (s Ints) FindEach(members []int64, positions []int) {
	const nearby = 4
	count, at := s.Len(), 0
	for i, n := range members {
		if i == 0 || n < members[i-1] || at+nearby < count && s.At(at+nearby) < n {
			at, _ = s.Search(n)
		}
		positions[i] = -1
		for ; at < count; at++ {
			if held := s.At(at); held >= n {
				if held == n {
					positions[i] = at
				}
				break
			}
		}
	}
}

// Insert adds n at the position that Search gave.
func (s *Ints) Insert(i int, n int64) {
	count := s.Len()
	if count == 0 || n < int64(s.base()) || uint64(n)-s.base() > maxDistance(s.size()) {
		members := make([]int64, 0, 32)
		for j := range count {
			members = append(members, s.At(j))
		}
		members = append(members, n)
		copy(members[i+1:], members[i:])
		members[i] = n
		s.Fill(members)
		return
	}
	size, distance := s.size(), uint64(n)-s.base()
	putLow(Splice(s, i*size, 0, size), distance)
	Page(*s).setLen(count + 1)
}

// Fill replaces the members with some that are sorted and distinct.
func (s *Ints) Fill(members []int64) {
	if *s = (*s)[:0]; len(members) == 0 {
		return
	}
	least, span := members[0], uint64(members[len(members)-1]-members[0])
	size := (bits.Len64(span|1) + 7) / 8
	// The members sit in the middle of what size can reach, with room to grow either way.
	base := uint64(least) - min((maxDistance(size)-span)/2, uint64(least)+1<<63)
	if size == 8 {
		base = 1 << 63
	}
	room := Splice(s, 0, 0, len(members)*size+intsTailLen)
	for _, n := range members {
		binary.LittleEndian.PutUint64(room, uint64(n)-base)
		room = room[size:]
	}
	binary.LittleEndian.PutUint64(room, base)
	room[8], room[9] = byte(size), 0
	Page(*s).setLen(len(members))
}

// Delete removes member i.
func (s *Ints) Delete(i int) {
	if count := s.Len() - 1; count == 0 {
		*s = (*s)[:0]
	} else {
		Splice(s, i*s.size(), s.size(), 0)
		Page(*s).setLen(count)
	}
	Trim(s)
}

// putLow fills b with the low bytes of word.
func putLow(b []byte, word uint64) {
	for i := range b {
		b[i] = byte(word >> (8 * i & 63))
	}
}
