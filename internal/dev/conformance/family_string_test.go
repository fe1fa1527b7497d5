package conformance

import (
	"math"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
)

var _ = register(family{commands: stringCommands, themes: []theme{
	{name: "string", forms: `
		SET $key $value [NX | XX | IFEQ $value] [` + expiry + ` | KEEPTTL] [GET]
		SET $key ($value | $int | $decimal | $blob)
		(SETEX $key $sec | PSETEX $key $msec | SETNX $key | GETSET $key) $value
		(GET | GETDEL | STRLEN) $key
		GETEX $key [` + expiry + ` | PERSIST]
		DELEX $key [IFEQ $value]
		MGET {$key}
		(MSET | MSETNX) $key $value [$key $value]
		GETRANGE $key $index $index
		+ APPEND $key ($value | $blob)
		+ SETRANGE $key ($offset | $offset | $offset | -1 | 536870912) ($value | $blob)
		(INCR | DECR) $key
		(INCRBY | DECRBY) $key $int
		INCRBYFLOAT $key $decimal
		INCRBYWITH $key $int $future
		EXPIREIFEQUAL $key $value $future`},
}})

var stringCommands = map[string]command{
	"GET":    func(s keyspace.Store, a *args) reply { return optional(s.Get(a.str())) },
	"SET":    set,
	"SETEX":  setEx(sec),
	"PSETEX": setEx(msec),
	"SETNX":  func(s keyspace.Store, a *args) reply { return value(s.SetNX(a.str(), a.str(), 0)) },
	"GETSET": func(s keyspace.Store, a *args) reply { return optional(s.GetSet(a.str(), a.str())) },
	"GETDEL": func(s keyspace.Store, a *args) reply { return optional(s.GetDel(a.str())) },
	"GETEX": func(s keyspace.Store, a *args) reply {
		key, o := a.str(), a.getExOptions()
		if o.TTL != 0 && o == (keyspace.GetExOptions{TTL: o.TTL}) {
			return optional(s.GetEx(key, o.TTL))
		}
		return optional(s.GetExWith(key, o))
	},
	"DELEX":    delEx,
	"MGET":     func(s keyspace.Store, a *args) reply { return maybes(s.MGet(a.rest()...)) },
	"MSET":     func(s keyspace.Store, a *args) reply { return status(s.MSet(repeated(a, a.keyValue)...)) },
	"MSETNX":   func(s keyspace.Store, a *args) reply { return value(s.MSetNX(repeated(a, a.keyValue)...)) },
	"STRLEN":   func(s keyspace.Store, a *args) reply { return value(s.StrLen(a.str())) },
	"GETRANGE": func(s keyspace.Store, a *args) reply { return value(s.GetRange(a.str(), a.int(), a.int())) },
	"APPEND":   func(s keyspace.Store, a *args) reply { return value(s.Append(a.str(), a.str())) },
	"SETRANGE": func(s keyspace.Store, a *args) reply { return value(s.SetRange(a.str(), a.int(), a.str())) },

	"INCR":        func(s keyspace.Store, a *args) reply { return value(s.Incr(a.str())) },
	"DECR":        func(s keyspace.Store, a *args) reply { return value(s.Decr(a.str())) },
	"INCRBY":      func(s keyspace.Store, a *args) reply { return value(s.IncrBy(a.str(), a.int64())) },
	"DECRBY":      func(s keyspace.Store, a *args) reply { return value(s.DecrBy(a.str(), a.int64())) },
	"INCRBYFLOAT": func(s keyspace.Store, a *args) reply { return value(s.IncrByFloat(a.str(), a.float())) },
}

func set(s keyspace.Store, a *args) reply {
	key, val := a.str(), a.str()
	var o keyspace.SetOptions
	a.options(a.expiryOptions(&o.TTL, &o.Deadline), a.comparisons(&o.IfEqual, &o.IfNotEqual, &o.IfDigest, &o.IfNotDigest), options{
		"NX": on(&o.NX), "XX": on(&o.XX), "KEEPTTL": on(&o.KeepTTL), "GET": on(&o.Get),
	})
	switch o {
	case keyspace.SetOptions{TTL: o.TTL}:
		return status(s.Set(key, val, o.TTL))
	case keyspace.SetOptions{TTL: o.TTL, NX: true}:
		written, err := s.SetNX(key, val, o.TTL)
		return optional("OK", written, err)
	}
	r, err := s.SetWith(key, val, o)
	if o.Get {
		return optional(r.Old.Value, r.Old.OK, err)
	}
	return optional("OK", r.Written, err)
}

func setEx(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		key, ttl := a.str(), a.ttl(unit)
		return status(s.Set(key, a.str(), ttl))
	}
}

func (a *args) getExOptions() (o keyspace.GetExOptions) {
	a.options(a.expiryOptions(&o.TTL, &o.Deadline), options{"PERSIST": on(&o.Persist)})
	return o
}

func (a *args) keyValue() keyspace.KeyValue { return keyspace.KeyValue{Key: a.str(), Value: a.str()} }

var _ = register(family{commands: bitmapCommands, themes: []theme{
	{name: "bitmap", forms: `
		+ SETBIT $key $bit 1
		- SETBIT $key $bit 0
		GETBIT $key $bit
		(GET | GETBITMAP | STRLEN | DIGEST) $key
		GETRANGE $key $index $index
		+ (SET $key | SETBITMAP $key | APPEND $key | SETRANGE $key $offset) $blob
		- SETRANGE $key $offset $zeros
		BITCOUNT $key [$index $index [BYTE] | $bitindex $bitindex BIT]
		BITPOS $key (0 | 1) [$index | $index $index [BYTE] | $bitindex $bitindex BIT]
		(BITOP $bitop $key | BITOPCOUNT $bitop) $key [$key [$key [$key]]]
		BITFIELD $key {[OVERFLOW (WRAP | SAT | FAIL)] (GET $field | SET $field $int | INCRBY $field $int)}
		BITFIELD_RO $key {GET $field}`},
}})

var bitmapCommands = map[string]command{
	"SETBIT": func(s keyspace.Store, a *args) reply { return value(s.SetBit(a.str(), a.bitOffset(1), a.bit())) },
	"GETBIT": func(s keyspace.Store, a *args) reply { return value(s.GetBit(a.str(), a.bitOffset(1))) },
	"BITCOUNT": func(s keyspace.Store, a *args) reply {
		key := a.str()
		if a.more() {
			return value(s.BitCountWith(key, a.bitRange()))
		}
		return value(s.BitCount(key))
	},
	"BITPOS": func(s keyspace.Store, a *args) reply {
		key, bit := a.str(), a.bit()
		if a.more() {
			return position(s.BitPosWith(key, bit, a.bitRange()))
		}
		return position(s.BitPos(key, bit))
	},
	"BITOP":       func(s keyspace.Store, a *args) reply { return value(s.BitOp(oneOf(a, bitOps), a.str(), a.rest()...)) },
	"BITFIELD":    bitField,
	"BITFIELD_RO": bitField,
}

var bitOps = map[string]bitmap.Op{
	"AND": bitmap.OpAnd, "OR": bitmap.OpOr, "XOR": bitmap.OpXor, "NOT": bitmap.OpNot,
	"DIFF": bitmap.OpDiff, "DIFF1": bitmap.OpDiff1, "ANDOR": bitmap.OpAndOr, "ONE": bitmap.OpOne,
}

func (a *args) bit() bool { return oneOf(a, map[string]bool{"0": false, "1": true}) }

// bitOffset reads an offset, which counts fields of this width after a "#".
func (a *args) bitOffset(width int) uint32 {
	word, scaled := strings.CutPrefix(a.str(), "#")
	offset := (&args{[]string{word}}).int64()
	if scaled {
		offset *= int64(width)
	}
	if offset < 0 || offset > math.MaxUint32 {
		panic(refusal{errNoSuchValue})
	}
	return uint32(offset)
}

func (a *args) bitRange() keyspace.BitRange {
	start := a.int64()
	if !a.more() {
		return keyspace.BitRange{Start: start, NoStop: true}
	}
	return keyspace.BitRange{Start: start, Stop: a.int64(), InBits: !a.flag("BYTE") && a.flag("BIT")}
}

func position(offset int64, ok bool, err error) reply {
	if !ok {
		offset = -1
	}
	return value(offset, err)
}

func bitField(s keyspace.Store, a *args) reply {
	key := a.str()
	var ops []keyspace.BitFieldOp
	var overflow keyspace.BitFieldOverflow
	step := func(action keyspace.BitFieldAction) func() {
		return func() {
			word := a.str()
			field := &args{[]string{word[:min(1, len(word))], word[min(1, len(word)):]}}
			op := keyspace.BitFieldOp{Action: action, Overflow: overflow}
			op.Signed, op.Width = oneOf(field, map[string]bool{"I": true, "U": false}), field.int()
			if op.Offset = a.bitOffset(op.Width); action != keyspace.BitFieldGet {
				op.Value = a.int64()
			}
			ops = append(ops, op)
		}
	}
	a.options(options{
		"GET": step(keyspace.BitFieldGet), "SET": step(keyspace.BitFieldSet), "INCRBY": step(keyspace.BitFieldIncrBy),
		"OVERFLOW": func() {
			overflow = oneOf(a, map[string]keyspace.BitFieldOverflow{
				"WRAP": keyspace.OverflowWrap, "SAT": keyspace.OverflowSat, "FAIL": keyspace.OverflowFail,
			})
		},
	})
	return maybes(s.BitField(key, ops...))
}
