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

// pattern returns nil if every name matches.
func (o ScanOptions) pattern() *glob.Pattern {
	if o.Match == "" || o.Match == "*" {
		return nil
	}
	return glob.Compile(o.Match)
}

// A finding gathers the results of a step within a key.
type finding[T any] struct {
	pattern *glob.Pattern
	found   []T
}

func (f *finding[T]) expect(n int) {
	if f.pattern == nil {
		f.found = make([]T, 0, n)
	}
}

func (f *finding[T]) offer(name string, x T) {
	if f.pattern == nil || f.pattern.Match(name) {
		f.found = append(f.found, x)
	}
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
	var filter func(string, value.Kind) bool
	if pattern := opts.pattern(); pattern != nil || opts.Type != TypeNone {
		filter = func(key string, kind value.Kind) bool {
			return (opts.Type == TypeNone || opts.Type == Type(kind)) && (pattern == nil || pattern.Match(key))
		}
	}
	keys, next, err = c.access.Scan(cursor, opts.step(), filter)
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
	f := finding[Field]{pattern: opts.pattern()}
	err = readHash(c, key, func(h value.Hash) {
		next = h.Scan(cursor, opts.step(), value.NamesAndTexts, f.expect, func(_ int, name, val string) { f.offer(name, Field{name, val}) })
	})
	return f.found, next, err
}

// SScan is [Commands.Scan] over the members of a set. A small one comes whole.
//
// Cost: O(Count). Redis: SSCAN.
func (c *Commands) SScan(key string, cursor uint64, opts ScanOptions) (members []string, next uint64, err error) {
	if err := opts.validateFor(key); err != nil {
		return nil, 0, err
	}
	f := finding[string]{pattern: opts.pattern()}
	err = readSet(c, key, func(s value.Set) {
		next = s.Scan(cursor, opts.step(), value.Names, f.expect, func(_ int, member, _ string) { f.offer(member, member) })
	})
	return f.found, next, err
}

// ZScan is [Commands.Scan] over the members of a sorted set. A small one comes whole.
//
// Cost: O(Count). Redis: ZSCAN.
func (c *Commands) ZScan(key string, cursor uint64, opts ScanOptions) (members []Z, next uint64, err error) {
	if err := opts.validateFor(key); err != nil {
		return nil, 0, err
	}
	f := finding[Z]{pattern: opts.pattern()}
	err = readZSet(c, key, func(z value.ZSet) {
		next = z.Scan(cursor, opts.step(), f.expect, func(member string, score float64) { f.offer(member, Z{member, score}) })
	})
	return f.found, next, err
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
