package keyspace

import (
	"cmp"
	"iter"

	"github.com/cinnabar/cinnabar/keyspace/internal/cursor"
	"github.com/cinnabar/cinnabar/keyspace/internal/glob"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// ScanOptions are the options of every scan.
type ScanOptions struct {
	Match string // a Redis glob that keys, fields or members must match; "" for all
	Count int    // about how many to look at in a step; 0 for 100
	Type  Type   // for Scan only: the type that keys must have; TypeNone for any
}

func (o ScanOptions) step() int { return cmp.Or(o.Count, 100) }

var everyName = glob.Compile("*")

func (o ScanOptions) pattern() *glob.Pattern {
	if o.Match == "" {
		return everyName
	}
	return glob.Compile(o.Match)
}

// appendFound is append, which starts with room for a usual step's results.
func appendFound[T any](found []T, x T, o ScanOptions) []T {
	if found == nil {
		found = make([]T, 0, min(o.step(), 26)+6)
	}
	return append(found, x)
}

// validateFor checks the options of a scan within key.
func (o ScanOptions) validateFor(key string) error {
	if o.Type != TypeNone {
		return badArgument(key, invalidOptions("only Scan takes a Type"))
	}
	return badArgument(key, atLeast("Count", o.Count, 0))
}

// Scan returns some keys, perhaps none, and the cursor to go on from. A scan
// starts at cursor 0 and ends when that comes back. It returns every key that
// exists throughout, in no order and some perhaps twice.
//
// Cost: O(Count). Redis: SCAN.
func (c *Commands) Scan(cursor uint64, opts ScanOptions) (keys []string, next uint64, err error) {
	if opts.Type > TypeStream {
		return nil, 0, invalidOptions("unknown Type")
	}
	if err := atLeast("Count", opts.Count, 0); err != nil {
		return nil, 0, err
	}
	pattern := opts.pattern()
	next, err = c.access.Scan(cursor, opts.step(), func(key string, kind value.Kind) {
		if (opts.Type == TypeNone || opts.Type == Type(kind)) && pattern.Match(key) {
			keys = appendFound(keys, key, opts)
		}
	})
	if err != nil {
		return nil, 0, err
	}
	return keys, next, nil
}

// HScan is [Commands.Scan] over the fields of a hash. A small one comes whole.
//
// Cost: O(Count). Redis: HSCAN.
func (c *Commands) HScan(key string, cursor uint64, opts ScanOptions) (fields []Field, next uint64, err error) {
	if err := opts.validateFor(key); err != nil {
		return nil, 0, err
	}
	pattern := opts.pattern()
	err = readHash(c, key, func(h value.Hash) {
		if opts.Match == "" {
			fields = make([]Field, 0, h.ScanLen(opts.step()))
		}
		next = h.Scan(cursor, opts.step(), value.NamesAndTexts, func(_ int, name, val string) {
			if pattern.Match(name) {
				fields = appendFound(fields, Field{name, val}, opts)
			}
		})
	})
	return fields, next, err
}

// SScan is [Commands.Scan] over the members of a set. A small one comes whole.
//
// Cost: O(Count). Redis: SSCAN.
func (c *Commands) SScan(key string, cursor uint64, opts ScanOptions) (members []string, next uint64, err error) {
	if err := opts.validateFor(key); err != nil {
		return nil, 0, err
	}
	pattern := opts.pattern()
	err = readSet(c, key, func(s value.Set) {
		if opts.Match == "" {
			members = make([]string, 0, s.ScanLen(opts.step()))
		}
		next = s.Scan(cursor, opts.step(), value.Names, func(_ int, member, _ string) {
			if pattern.Match(member) {
				members = appendFound(members, member, opts)
			}
		})
	})
	return members, next, err
}

// ZScan is [Commands.Scan] over the members of a sorted set. A small one comes whole.
//
// Cost: O(Count). Redis: ZSCAN.
func (c *Commands) ZScan(key string, cursor uint64, opts ScanOptions) (members []Z, next uint64, err error) {
	if err := opts.validateFor(key); err != nil {
		return nil, 0, err
	}
	pattern := opts.pattern()
	err = readZSet(c, key, func(z value.ZSet) {
		next = z.Scan(cursor, opts.step(), func(member string, score float64) {
			if pattern.Match(member) {
				members = appendFound(members, Z{member, score}, opts)
			}
		})
	})
	return members, next, err
}

// ScanSeq is a whole [Commands.Scan] as an iterator, which an error ends. It
// holds no lock while the loop body runs, so the body may call the DB.
//
// Cost: O(n) for n keys. Redis: SCAN.
func (c *Commands) ScanSeq(opts ScanOptions) iter.Seq2[string, error] {
	return cursor.Seq(func(at uint64) ([]string, uint64, error) { return c.Scan(at, opts) })
}

// HScanSeq is [Commands.ScanSeq] for [Commands.HScan].
//
// Cost: O(n). Redis: HSCAN.
func (c *Commands) HScanSeq(key string, opts ScanOptions) iter.Seq2[Field, error] {
	return cursor.Seq(func(at uint64) ([]Field, uint64, error) { return c.HScan(key, at, opts) })
}

// SScanSeq is [Commands.ScanSeq] for [Commands.SScan].
//
// Cost: O(n). Redis: SSCAN.
func (c *Commands) SScanSeq(key string, opts ScanOptions) iter.Seq2[string, error] {
	return cursor.Seq(func(at uint64) ([]string, uint64, error) { return c.SScan(key, at, opts) })
}

// ZScanSeq is [Commands.ScanSeq] for [Commands.ZScan].
//
// Cost: O(n). Redis: ZSCAN.
func (c *Commands) ZScanSeq(key string, opts ScanOptions) iter.Seq2[Z, error] {
	return cursor.Seq(func(at uint64) ([]Z, uint64, error) { return c.ZScan(key, at, opts) })
}
