package keyspace

import (
	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// StrLen returns the length in bytes of the string at key.
//
// Cost: O(1). Redis: STRLEN.
func (c *Commands) StrLen(key string) (n int, err error) {
	err = c.forNames().readString(key, func(s value.String) { n = s.Len() })
	return n, err
}

// GetRange returns the bytes from start to stop of the string at key.
//
// Cost: O(m) at most. Redis: GETRANGE.
func (c *Commands) GetRange(key string, start, stop int) (part string, err error) {
	err = c.forBytes(start, stop).readString(key, func(s value.String) { part = s.Slice(span.Clamp(start, stop, s.Len())) })
	return part, err
}

// Append adds val to the end of the string at key, which it creates if need
// be, and returns the new length.
//
// Cost: O(m), amortized. Redis: APPEND.
func (c *Commands) Append(key, val string) (length int, err error) {
	return c.forNames().overwrite(key, atEnd, val)
}

// SetRange overwrites the string at key from offset on, padding it with zero
// bytes if it is shorter, and returns the new length. An empty val does nothing.
//
// Cost: O(m), amortized. Redis: SETRANGE.
func (c *Commands) SetRange(key string, offset int, val string) (length int, err error) {
	if err := atLeast("offset", offset, 0); err != nil {
		return 0, badArgument(key, err)
	}
	return c.forBytes(offset, offset+len(val)-1).overwrite(key, offset, val)
}

// atEnd is the offset of Append.
const atEnd = -1

// overwrite puts val into the string at key, and returns the new length.
func (c *Commands) overwrite(key string, offset int, val string) (int, error) {
	return write(c, key, func(k *engine.Key) (int, error) {
		e, err := k.Lookup(value.StringKind)
		if err != nil {
			return 0, err
		}
		if e == nil && offset == atEnd {
			return len(val), k.PutText(val, value.Never)
		}
		length, at := value.StringOf(e.Value()).Len(), offset
		if offset == atEnd {
			at = length
		}
		if val == "" {
			return length, nil
		} else if at > bitmap.MaxBytes-len(val) {
			return 0, ErrTooLarge
		} else if err := k.Fits(len(val)); err != nil {
			return 0, err
		}
		return editKey(k, create, func(b *value.Bits, j *value.Journal) (int, error) {
			b.WriteAt(j, val, at)
			return max(length, at+len(val)), nil
		})
	})
}
