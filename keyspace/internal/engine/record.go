package engine

import (
	"encoding/binary"
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

const never = value.Never

// Entry is a key's value and its deadline. A nil or zero one is a missing key.
type Entry struct {
	value.Stored
	deadline int64
	bytes    int64 // what its box is charged, or all the key if read as AnyKind
}

// Value returns the value, which is zero if e is nil.
func (e *Entry) Value() *value.Stored {
	if e == nil {
		return &missing
	}
	return &e.Stored
}

var missing value.Stored

// Deadline returns the key's deadline, which is Never if e is nil.
func (e *Entry) Deadline() int64 {
	if e == nil {
		return never
	}
	return e.deadline
}

// Size estimates the heap bytes of a key that was read as AnyKind.
func (e *Entry) Size() int64 { return e.bytes }

// A summary is what a record remembers of its value, so that the engine need not ask.
type summary struct {
	first, last int64 // as [value.Value.Deadlines] gave them
	size        int   // what its box is charged
}

var plain = summary{first: never, last: never}

func summarize(v value.Value) summary {
	first, last := v.Deadlines()
	return summary{first, last, v.Size()}
}

// A record is a key in its shard's arena, and the bytes after it:
//
//	1 byte    the value's form and the flags
//	2 bytes   the lengths of the key (6 bits) and the body (10)
//	4 bytes   the key's length, if it is longKey or more
//	key       never written again, so that Scan need not copy it
//	body      the inline value, or which of its chunk's boxes has it (2 bytes) and that one's size (6)
//	8 bytes   the deadline, with hasDeadline
//	16 bytes  the first and last deadlines of elements, with hasTimes
//	8 bytes   the usage stamp, aligned, in a stamped layout
type record []byte

const (
	formMask    = value.Forms - 1
	isBoxed     = 1 << 4
	hasDeadline = 1 << 5
	hasTimes    = 1 << 6
	isFreed     = arena.Filler

	longKey = 1<<6 - 1
	boxLen  = 8
)

var order = binary.LittleEndian

// layout is what all the records of an Engine share.
type layout struct {
	alwaysDeadline bool // so that a full database can be given deadlines
	stamped        bool
}

func (r record) form() value.Form { return value.Form(r[0] & formMask) }

func keyOffset(keyLen int) int {
	if keyLen < longKey {
		return 3
	}
	return 7
}

func (r record) keyBounds() (from, to int) {
	if n := int(r[1] & longKey); n < longKey {
		return 3, 3 + n
	}
	return 7, 7 + int(order.Uint32(r[3:]))
}

func (r record) key() string {
	from, to := r.keyBounds()
	return arena.Text(r[from:to])
}

func (r record) bodyBounds() (from, to int) {
	_, from = r.keyBounds()
	return from, from + r.bodyLen()
}

func (r record) bodyLen() int { return int(r[1]>>6)<<8 + int(r[2]) }

func (r record) setBodyLen(n int) { r[1], r[2] = r[1]&longKey|byte(n>>8)<<6, byte(n) }

func (r record) setBoxSize(bodyAt, size int) {
	order.PutUint64(r[bodyAt:], uint64(order.Uint16(r[bodyAt:]))|uint64(size)<<16)
}

// hasShortKey is r.key() == key, with less to read, but is false for a long key.
func (r record) hasShortKey(key string) bool {
	return len(key) < longKey && int(r[1]&longKey) == len(key) && string(r[3:3+len(key)]) == key
}

func (r record) deadline() int64 {
	_, bodyEnd := r.bodyBounds()
	return r.deadlineAt(bodyEnd)
}

func (r record) deadlineAt(bodyEnd int) int64 {
	if r[0]&hasDeadline == 0 {
		return never
	}
	return int64(order.Uint64(r[bodyEnd:]))
}

func (r record) summary() summary {
	s := plain
	if r[0]&(isBoxed|hasTimes) == 0 {
		return s
	}
	from, to := r.bodyBounds()
	if r[0]&isBoxed != 0 {
		s.size = int(order.Uint64(r[from:]) >> 16)
	}
	if r[0]&hasTimes != 0 {
		to += int(r[0]&hasDeadline) / hasDeadline * 8
		s.first, s.last = int64(order.Uint64(r[to:])), int64(order.Uint64(r[to+8:]))
	}
	return s
}

// due returns the earliest deadline in r: after it, the sweep has work to do.
func (r record) due() int64 {
	if r[0]&hasTimes == 0 {
		return r.deadline()
	}
	return min(r.deadline(), r.summary().first)
}

// end returns the deadline after which the key does not exist.
func (r record) end() int64 {
	if r[0]&hasTimes == 0 {
		return r.deadline()
	}
	return min(r.deadline(), r.summary().last)
}

// read sets e to r's entry. boxes are those of its chunk.
func (r record) read(e *Entry, boxes *[]value.Value) {
	from, to := r.bodyBounds()
	e.Form, e.Lent, e.deadline = r.form(), false, r.deadlineAt(to)
	if r[0]&isBoxed != 0 {
		slot := order.Uint64(r[from:])
		e.Inline, e.Box, e.bytes = nil, (*boxes)[uint16(slot)], int64(slot>>16)
	} else {
		e.Inline, e.Box, e.bytes = r[from:to:to], nil, 0
	}
}

// length returns that of a record with these flags, whose body ends at bodyEnd.
func (l layout) length(flags byte, bodyEnd int) int {
	n := bodyEnd + int(flags&(hasDeadline|hasTimes))/hasDeadline*8
	if l.stamped {
		n = (n+7)&^7 + 8
	}
	return n
}

func (l layout) lengthOf(r record) int {
	_, bodyEnd := r.bodyBounds()
	return l.length(r[0], bodyEnd)
}

// flags returns the first byte of a record.
func (l layout) flags(e *Entry, s *summary) byte {
	flags := byte(e.Form)
	if e.Box != nil {
		flags |= isBoxed
	}
	if e.deadline != never || l.alwaysDeadline {
		flags |= hasDeadline
	}
	if s.first != never {
		flags |= hasTimes
	}
	return flags
}

func (r record) writeKey(key string) {
	if r[1] = byte(min(len(key), longKey)); len(key) >= longKey {
		order.PutUint32(r[3:], uint32(len(key)))
	}
	copy(r[keyOffset(len(key)):], key)
}

// annotate fills in what r's flags leave room for, given the bounds of its body.
func (r record) annotate(from, at int, deadline int64, s *summary) {
	if r[0]&isBoxed != 0 {
		r.setBoxSize(from, s.size)
	}
	if r[0]&hasDeadline != 0 {
		order.PutUint64(r[at:], uint64(deadline))
		at += 8
	}
	if r[0]&hasTimes != 0 {
		order.PutUint64(r[at:], uint64(s.first))
		order.PutUint64(r[at+8:], uint64(s.last))
	}
}

// stamp returns the usage stamp, which readers write under a shared lock.
func (l layout) stamp(r record) *atomic.Uint64 { return r.stampAt(l.lengthOf(r)) }

func (r record) stampAt(length int) *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Pointer(&r[length-8 : length][0]))
}

// records yields the live records of a chunk, from an offset on, with their offsets.
// Each is cut to its length.
func (l layout) records(chunk []byte, from int) iter.Seq2[int, record] {
	return func(yield func(int, record) bool) {
		for at := from; at < len(chunk); at = arena.SkipFiller(chunk, at) {
			r := record(chunk[at:])
			_, bodyEnd := r.bodyBounds()
			if r = r[:l.length(r[0], bodyEnd)]; r[0]&isFreed == 0 && !yield(at, r) {
				return
			}
			at += len(r)
		}
	}
}

// clone copies a chunk, whose stamps readers may be writing.
func (l layout) clone(chunk []byte) []byte {
	clone := make([]byte, len(chunk), max(len(chunk), 16)) // the allocator aligns nothing smaller
	if !l.stamped {
		copy(clone, chunk)
		return clone
	}
	clone = clone[:0]
	for _, r := range l.records(chunk, 0) {
		clone = binary.NativeEndian.AppendUint64(append(clone, r[:len(r)-8]...), r.stampAt(len(r)).Load())
	}
	return clone
}

// weigh estimates the heap bytes of a key: its record, its share of the freed
// ones and of the index, and its box.
func (l layout) weigh(r record) int64 {
	from, to := r.bodyBounds()
	return r.weigh(from, l.length(r[0], to))
}

func (r record) weigh(bodyAt, length int) int64 {
	const boxSlot = 18
	n := recordWeight(length)
	if r[0]&isBoxed != 0 {
		n += boxSlot + int64(order.Uint64(r[bodyAt:])>>16)
	}
	return n
}

func recordWeight(length int) int64 {
	const indexShare = 10
	return int64(length)*37>>5 + indexShare
}
