package value

import (
	"cmp"
	"math"
)

// StreamID names an entry of a stream.
type StreamID struct{ Millis, Seq uint64 }

// MaxStreamID is the greatest id.
var MaxStreamID = StreamID{math.MaxUint64, math.MaxUint64}

// Less reports whether id comes before other.
func (id StreamID) Less(other StreamID) bool {
	return id.Millis < other.Millis || id.Millis == other.Millis && id.Seq < other.Seq
}

// Compare returns -1, 0 or 1 as id comes before, with or after other.
func (id StreamID) Compare(other StreamID) int {
	return cmp.Or(cmp.Compare(id.Millis, other.Millis), cmp.Compare(id.Seq, other.Seq))
}

// Next returns the id after id, or id if there is none.
func (id StreamID) Next() StreamID {
	switch {
	case id.Seq < math.MaxUint64:
		id.Seq++
	case id.Millis < math.MaxUint64:
		id = StreamID{Millis: id.Millis + 1}
	}
	return id
}

// Prev returns the id before id, or id if there is none.
func (id StreamID) Prev() StreamID {
	switch {
	case id.Seq > 0:
		id.Seq--
	case id.Millis > 0:
		id = StreamID{id.Millis - 1, math.MaxUint64}
	}
	return id
}

func laterID(a, b StreamID) StreamID {
	if a.Less(b) {
		return b
	}
	return a
}
