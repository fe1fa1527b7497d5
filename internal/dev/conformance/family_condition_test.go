package conformance

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/cinnabar/cinnabar/keyspace"
)

const comparisons = `IFEQ $few | IFNE $few | IFDEQ $digest | IFDNE $digest`

// These are the writes to strings that have conditions and bounds.
var _ = register(family{
	commands: map[string]command{
		"DIGEST": func(s keyspace.Store, a *args) reply {
			digest, ok, err := s.Digest(a.str())
			return optional(fmt.Sprintf("%016x", digest), ok, err)
		},
		"MSETEX": msetEx,
		"INCREX": incrEx,
	},
	errors: []sentinel{
		{"LBOUND can't be greater", keyspace.ErrInvalidOptions},
		{"ENX flag", keyspace.ErrInvalidOptions},
		{"cannot be Infinity", keyspace.ErrOverflow},
	},
	themes: []theme{{name: "condition", forms: `
		SET $key $few (` + comparisons + `) [` + expiry + ` | KEEPTTL] [GET]
		DELEX $key (` + comparisons + `)
		(SET $key ($few | $int | $blob) | APPEND $key $blob)
		DIGEST $key
		MSETEX #{$key $few} [NX | XX] [` + expiry + ` | KEEPTTL]
		INCREX $key [BYINT $int] [SATURATE] [LBOUND $int] [UBOUND $int] [(` + fieldExpiry + `) [ENX] | PERSIST]
		INCREX $key BYINT $count [SATURATE] [LBOUND -9] [UBOUND 9] [EX $future [ENX]]
		INCREX $key BYFLOAT $amount [SATURATE] [LBOUND $quarters] [UBOUND $quarters] [EX $future [ENX]]`}},
	words: map[string]func(*generator) string{
		"$few":      func(g *generator) string { return pick(g, "1", "2", "", "x") },
		"$digest":   func(g *generator) string { return fmt.Sprintf("%016x", xxh3.HashString(g.word("$few"))) },
		"$quarters": func(g *generator) string { return fmt.Sprint(float64(g.signed(80)) / 4) },
		"$amount":   func(g *generator) string { return g.rarely(4, g.word("$quarters"), g.NormFloat64()) },
	},
	undefined: func(s keyspace.Store, line []string) bool {
		if n := len(line); line[0] == "MSETEX" { // Redis keeps these keys, and counts them, until they are touched
			return strings.HasSuffix(line[n-2], "XAT") && line[n-1] == "1"
		} else if !slices.Contains(line, "BYFLOAT") {
			return false
		}
		text, _, _ := s.Get(line[1])
		old, _ := strconv.ParseFloat(text, 64)
		return math.Abs(old) > 1e12 // where Redis reports how its sum was rounded
	},
})

func (a *args) digest() uint64 {
	digest, err := strconv.ParseUint(a.str(), 16, 64)
	if err != nil {
		refuse("%v", err)
	}
	return digest
}

func (a *args) comparisons(equal, notEqual **string, digest, notDigest **uint64) options {
	return options{
		"IFEQ": point(equal, a.str), "IFNE": point(notEqual, a.str),
		"IFDEQ": point(digest, a.digest), "IFDNE": point(notDigest, a.digest),
	}
}

func delEx(s keyspace.Store, a *args) reply {
	key := a.str()
	var o keyspace.DelExOptions
	a.options(a.comparisons(&o.IfEqual, &o.IfNotEqual, &o.IfDigest, &o.IfNotDigest))
	if o.IfEqual != nil && o == (keyspace.DelExOptions{IfEqual: o.IfEqual}) {
		return value(s.DelIfEqual(key, *o.IfEqual))
	}
	return value(s.DelEx(key, o))
}

func msetEx(s keyspace.Store, a *args) reply {
	given := &args{a.take(2 * a.int())}
	pairs := repeated(given, given.keyValue)
	var o keyspace.MSetExOptions
	a.options(a.expiryOptions(&o.TTL, &o.Deadline), options{"NX": on(&o.NX), "XX": on(&o.XX), "KEEPTTL": on(&o.KeepTTL)})
	if o.TTL != 0 && o == (keyspace.MSetExOptions{TTL: o.TTL}) {
		return value(true, s.MSetEx(o.TTL, pairs...))
	}
	return value(s.MSetExWith(o, pairs...))
}

func incrEx(s keyspace.Store, a *args) reply {
	key := a.str()
	if slices.Contains(a.words, "BYFLOAT") {
		delta, o := incrExOptions(a, "BYFLOAT", a.float)
		sum, added, err := s.IncrExFloat(key, delta, o)
		return unless(err, []reply{sum, distance(added)}) // Redis subtracts to find it, which loses digits
	}
	n, o := incrExOptions(a, "BYINT", a.int64)
	sum, added, err := s.IncrEx(key, n, o)
	return unless(err, []reply{sum, added})
}

func incrExOptions[N int64 | float64](a *args, by string, next func() N) (n N, o keyspace.IncrExOptions[N]) {
	n = 1
	a.options(a.expiryOptions(&o.TTL, &o.Deadline), options{
		by: read(&n, next), "LBOUND": point(&o.Min, next), "UBOUND": point(&o.Max, next),
		"SATURATE": on(&o.Saturate), "PERSIST": on(&o.Persist), "ENX": on(&o.IfNoTTL),
	})
	return n, o
}
