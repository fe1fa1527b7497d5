package engine

import (
	"encoding/binary"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Entry is a key, its value and its deadline.
type Entry struct {
	// data is the key's length, the key and, if box is nil, a string value. One
	// allocation holds them all. The length is a byte below longKey, or that
	// byte and four more.
	data     string
	box      *value.Box
	deadline int64
}

const (
	longKey = 0xff
	// entryOverhead is an Entry, its access stamp, and its share of the index
	// and of spare slots.
	entryOverhead = 52
)

// entryData returns the data of a key whose string is text and any more.
func entryData(key, text string, more ...string) string {
	size := 1 + len(key) + len(text)
	for _, part := range more {
		size += len(part)
	}
	var b strings.Builder
	if len(key) < longKey {
		b.Grow(size)
		b.WriteByte(byte(len(key)))
	} else {
		b.Grow(size + 4)
		b.Write(binary.LittleEndian.AppendUint32([]byte{longKey}, uint32(len(key))))
	}
	b.WriteString(key)
	b.WriteString(text)
	for _, part := range more {
		b.WriteString(part)
	}
	return b.String()
}

// keyBounds locates the key in e.data.
func (e *Entry) keyBounds() (from, to int) {
	d := e.data
	if d[0] < longKey {
		return 1, 1 + int(d[0])
	}
	return 5, 5 + (int(d[1]) | int(d[2])<<8 | int(d[3])<<16 | int(d[4])<<24)
}

// Key returns the entry's key.
func (e *Entry) Key() string {
	from, to := e.keyBounds()
	return e.data[from:to]
}

func (e *Entry) hasShortKey(key string) bool {
	d := e.data
	return len(key) < longKey && len(key) < len(d) && int(d[0]) == len(key) && d[1:1+len(key)] == key
}

func (e *Entry) inline() string {
	_, to := e.keyBounds()
	return e.data[to:]
}

// Kind returns the type of the value.
func (e *Entry) Kind() value.Kind {
	if e.box == nil {
		return value.StringKind
	}
	return e.box.Value.Kind()
}

// Value returns the value, or nil if e is nil or holds a short string.
func (e *Entry) Value() value.Value {
	if e == nil || e.box == nil {
		return nil
	}
	return e.box.Value
}

// AsString reads the string in e, which is empty if e is nil.
func (e *Entry) AsString() value.String {
	if e == nil {
		return value.String{}
	}
	return value.StringOf(e.inline(), e.Value())
}

// Text returns the string in e.
func (e *Entry) Text() string {
	if e.box == nil {
		return e.inline()
	}
	return e.AsString().Text()
}

// Deadline returns the key's deadline, which is Never if e is nil.
func (e *Entry) Deadline() int64 {
	if e == nil {
		return value.Never
	}
	return e.deadline
}

// timedHash returns the value if it is a hash with deadlines on its fields.
func timedHash(e *Entry) *value.Hash {
	if e.box != nil {
		if h, ok := e.box.Value.(*value.Hash); ok && h.HasDeadlines() {
			return h
		}
	}
	return nil
}

// timed reports whether anything in e depends on the clock.
func (e *Entry) timed() bool { return e.deadline != value.Never || timedHash(e) != nil }

// due returns the earliest deadline in e: after it, the sweep has work to do.
func (e *Entry) due() int64 {
	if h := timedHash(e); h != nil {
		return min(e.deadline, h.FirstDeadline())
	}
	return e.deadline
}

func (e *Entry) expired(now int64) bool {
	return e.deadline < now || e.box != nil && e.fieldsExpired(now)
}

func (e *Entry) fieldsExpired(now int64) bool {
	h := timedHash(e)
	return h != nil && h.LastDeadline() < now
}

// Size estimates the heap bytes that e costs.
func (e *Entry) Size() int64 {
	size := entryOverhead + value.TextSize(len(e.data))
	if e.box != nil {
		size += e.box.Value.Size()
	}
	return int64(size)
}
