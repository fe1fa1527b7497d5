package keyspace

import (
	"fmt"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// SetBit sets or clears a bit of the string at key, which grows to reach it,
// and returns what it was. Bit 0 is the top bit of the first byte. A string of
// mostly zeros takes memory only for the rest.
//
// Cost: O(1), amortized. Redis: SETBIT.
func (c *Commands) SetBit(key string, offset uint32, on bool) (was bool, err error) {
	return edit(c.forBit(offset), key, create, func(b *value.Bits, j *value.Journal) (bool, error) {
		return b.SetBit(j, offset, on), nil
	})
}

// GetBit returns a bit of the string at key. Those past its end are clear.
//
// Cost: O(1). Redis: GETBIT.
func (c *Commands) GetBit(key string, offset uint32) (on bool, err error) {
	err = c.forBit(offset).readString(key, func(s value.String) { on = s.GetBit(offset) })
	return on, err
}

// GetBitmap returns a copy of the string at key as a bitmap, or false if there is
// none. Unlike [Commands.Get], it takes no memory for the zeros of a sparse one.
//
// Cost: O(n) for what the key holds. Redis: a script.
func (c *Commands) GetBitmap(key string) (b *bitmap.Bitmap, ok bool, err error) {
	err = c.readString(key, func(s value.String) {
		if b, ok = s.Bitmap(), true; s.IsBitmap() {
			b = b.Clone()
		}
	})
	return b, ok, err
}

// SetBitmap is [Commands.Set] with a copy of b, which stays as sparse as it is. A
// nil b is the empty string.
//
// Cost: O(n) for what b holds. Redis: a script.
func (c *Commands) SetBitmap(key string, b *bitmap.Bitmap, ttl time.Duration) error {
	x, err := chooseExpiry(ttl, time.Time{}, maxKeyDeadline, false, noDeadline, noDeadline)
	if err != nil {
		return badArgument(key, err)
	}
	bits := new(value.Bits)
	if b != nil {
		bits = value.CopyOf(b)
	}
	return c.forOutline().access.Write(key, func(k *engine.Key) error {
		deadline, _ := x.resolve(k, value.Never)
		return k.Put(bits, deadline)
	})
}

// BitRange is a part of a string, from Start to Stop inclusive.
type BitRange struct {
	Start, Stop int64
	InBits      bool // they count bits and not bytes
	// NoStop ignores Stop and runs to the end. For BitPosWith it also makes the
	// first bit past the end count as clear.
	NoStop bool
}

// bits returns the half-open range of bit offsets that r selects from s.
func (r BitRange) bits(s value.String) (from, to int64) {
	if r.NoStop {
		r.Stop = -1
	}
	if r.InBits {
		return span.Clamp(r.Start, r.Stop, 8*int64(s.Len()))
	}
	from, to = span.Clamp(r.Start, r.Stop, int64(s.Len()))
	return 8 * from, 8 * to
}

// BitCount counts the set bits of the string at key.
//
// Cost: O(n) at most. Redis: BITCOUNT.
func (c *Commands) BitCount(key string) (int64, error) {
	return c.BitCountWith(key, BitRange{NoStop: true})
}

// BitCountWith is [Commands.BitCount] within a range.
//
// Cost: O(m) at most. Redis: BITCOUNT.
func (c *Commands) BitCountWith(key string, r BitRange) (n int64, err error) {
	err = c.readString(key, func(s value.String) { n = s.CountBits(r.bits(s)) })
	return n, err
}

// BitPos returns the offset of the first set bit, or of the first clear one,
// which may be just past the end. A missing key has a clear bit at 0.
//
// Cost: O(n) at most. Redis: BITPOS.
func (c *Commands) BitPos(key string, on bool) (offset int64, ok bool, err error) {
	return c.BitPosWith(key, on, BitRange{NoStop: true})
}

// BitPosWith is [Commands.BitPos] within a range. The offset counts from the
// start of the string.
//
// Cost: O(m) at most. Redis: BITPOS.
func (c *Commands) BitPosWith(key string, on bool, r BitRange) (offset int64, ok bool, err error) {
	ok = !on
	err = c.readString(key, func(s value.String) {
		from, to := r.bits(s)
		if offset, ok = s.FindBit(on, from, to); !ok && !on && r.NoStop && from < to {
			offset, ok = to, true
		}
	})
	return unpack(maybe(offset, ok && err == nil), err)
}

// BitOp stores at dst the result of [bitmap.Combine] on the strings at keys,
// and returns its length in bytes, which is that of the longest.
//
// Cost: O(n) for each key at most. Redis: BITOP.
func (c *Commands) BitOp(op bitmap.Op, dst string, keys ...string) (length int, err error) {
	if err := checkOperands(op, keys); err != nil {
		return 0, badArgument(dst, err)
	}
	return c.store(dst, keys, func(o *engine.Op) (value.Value, int, error) {
		operands, err := appendStrings(make([]value.String, 0, fewKeys), o, keys)
		if err != nil {
			return nil, 0, err
		} else if short, ok := value.CombineShort(op, operands); ok {
			return short, short.String().Len(), nil
		}
		b, err := bitmap.Combine(op, bitmapsOf(operands)...)
		return value.BitsOf(b), b.ByteLen(), err
	})
}

// BitOpCount counts the set bits that [Commands.BitOp] would store, without
// building the result.
//
// Cost: O(n) for each key at most. Redis: BITOP and BITCOUNT in a script.
func (c *Commands) BitOpCount(op bitmap.Op, keys ...string) (int64, error) {
	if err := checkOperands(op, keys); err != nil {
		return 0, err
	}
	return readKeys(c, keys, func(o *engine.Op) (int64, error) {
		operands, err := appendStrings(make([]value.String, 0, fewKeys), o, keys)
		if err != nil {
			return 0, err
		} else if short, ok := value.CombineShort(op, operands); ok {
			return short.String().CountBits(0, 8*int64(short.String().Len())), nil
		}
		return bitmap.CombineCount(op, bitmapsOf(operands)...)
	})
}

func checkOperands(op bitmap.Op, keys []string) error {
	if len(keys) == 0 {
		return errNoKeys
	} else if op <= bitmap.OpXor { // which take any number
		return nil
	}
	var empty [3]*bitmap.Bitmap // no operation tells three operands from more
	if _, err := bitmap.CombineCount(op, empty[:min(len(keys), len(empty))]...); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidOptions, err)
	}
	return nil
}

// appendStrings appends readers of the strings at keys, which hold until a key is written.
func appendStrings(found []value.String, o *engine.Op, keys []string) ([]value.String, error) {
	for _, key := range keys {
		stored, err := lookup(o, key, value.StringKind)
		if err != nil {
			return nil, err
		}
		found = append(found, value.StringOf(stored))
	}
	return found, nil
}

func bitmapsOf(operands []value.String) []*bitmap.Bitmap {
	bitmaps := make([]*bitmap.Bitmap, len(operands))
	for i, s := range operands {
		bitmaps[i] = s.Bitmap()
	}
	return bitmaps
}
