// Package conformance checks that the keyspace gives Redis's answers. It is test
// code only: a translator from Redis's command lines to the typed API, recorded
// scenarios, and random commands compared with a running server.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// A command reads its arguments, makes the typed call and returns Redis's form
// of the result. It holds no logic of its own.
type command func(s keyspace.Store, a *args) reply

func merge[V any](tables ...map[string]V) map[string]V {
	all := map[string]V{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

var (
	// errUntranslatable matches no reply of Redis's, so it fails the test.
	errUntranslatable = errors.New("cannot translate")
	// errNoSuchValue stands for an argument that its Go type cannot hold.
	errNoSuchValue = errors.New("the argument's type has no such value")
)

// A refusal is the panic that abandons a translation.
type refusal struct{ error }

func refuse(format string, a ...any) {
	panic(refusal{fmt.Errorf("%w: %s", errUntranslatable, fmt.Sprintf(format, a...))})
}

// do runs one command line on s.
func do(s keyspace.Store, line ...string) (r reply) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			r = p.error
		default:
			panic(p)
		}
	}()
	a := &args{line}
	r = oneOf(a, commands)(s, a)
	if a.more() {
		refuse("unknown option %q", a.words[0])
	}
	return r
}

// args are the words of a command line that are still to be read.
type args struct{ words []string }

func (a *args) more() bool { return len(a.words) > 0 }

func (a *args) take(n int) []string {
	if n < 0 || n > len(a.words) {
		refuse("too few arguments")
	}
	taken := a.words[:n:n]
	a.words = a.words[n:]
	return taken
}

func (a *args) str() string       { return a.take(1)[0] }
func (a *args) rest() []string    { return a.take(len(a.words)) }
func (a *args) counted() []string { return a.take(a.int()) }

func (a *args) int64() int64 {
	n, err := strconv.ParseInt(a.str(), 10, 64)
	if err != nil {
		refuse("%v", err)
	}
	return n
}

// int saturates where an int has 32 bits.
func (a *args) int() int { return int(max(min(a.int64(), math.MaxInt), math.MinInt)) }

func (a *args) float() float64 { return parseFloat(a.str()) }

func parseFloat(word string) float64 {
	f, err := strconv.ParseFloat(word, 64)
	if err != nil {
		refuse("%v", err)
	}
	return f
}

func (a *args) duration(unit time.Duration) time.Duration {
	n := time.Duration(a.int64())
	if n*unit/unit != n {
		refuse("a Duration does not hold %d times %v", int64(n), unit)
	}
	return n * unit
}

// ttl reads a TTL that must be positive. The API takes 0 for no TTL at all, so
// Redis's 0 becomes another TTL that is not positive.
func (a *args) ttl(unit time.Duration) time.Duration {
	if ttl := a.duration(unit); ttl != 0 {
		return ttl
	}
	return -1
}

func (a *args) time(unit time.Duration) time.Time {
	if unit == time.Second {
		return time.Unix(a.int64(), 0)
	}
	return time.UnixMilli(a.int64())
}

// flag reads the next word if it is this one.
func (a *args) flag(word string) bool {
	if !a.more() || !strings.EqualFold(a.words[0], word) {
		return false
	}
	a.str()
	return true
}

// options says what to do for each optional word.
type options = map[string]func()

// options reads the words of tables, in any order, until another comes.
func (a *args) options(tables ...options) {
	all := merge(tables...)
	for a.more() && all[strings.ToUpper(a.words[0])] != nil {
		oneOf(a, all)()
	}
}

func assign[T any](p *T, v T) func()           { return func() { *p = v } }
func on(p *bool) func()                        { return assign(p, true) }
func read[T any](p *T, next func() T) func()   { return func() { *p = next() } }
func point[T any](p **T, next func() T) func() { return func() { *p = new(next()) } }

func oneOf[T any](a *args, table map[string]T) T {
	word := a.str()
	v, ok := table[strings.ToUpper(word)]
	if !ok {
		refuse("unknown word %q", word)
	}
	return v
}

// repeated reads all that is left with next.
func repeated[T any](a *args, next func() T) (all []T) {
	for a.more() {
		all = append(all, next())
	}
	return all
}

// blocking runs a blocking command for at most seconds, or without end for 0.
func blocking(seconds float64, run func(ctx context.Context) reply) reply {
	ctx := context.Background()
	if seconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
		defer cancel()
	}
	r := run(ctx)
	if err, ok := r.(error); ok && errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return r
}

// txStore presents a transaction as a Store. As in MULTI, its blocking commands
// time out at once.
type txStore struct {
	*keyspace.Commands
	absent // a level deeper, so that it supplies only what Commands lacks
}

type absent struct{ keyspace.Store }

func storeOf(tx *keyspace.Tx) keyspace.Store { return txStore{Commands: &tx.Commands} }

func timedOut(found bool, err error) error {
	if err == nil && !found {
		return context.DeadlineExceeded
	}
	return err
}

func first[E any](key string, elements []E, err error) (_ string, e E, _ error) {
	if len(elements) > 0 {
		e = elements[0]
	}
	return key, e, err
}

func (s txStore) BLMPop(_ context.Context, end list.End, count int, keys ...string) (string, []string, error) {
	key, values, err := s.LMPop(end, count, keys...)
	return key, values, timedOut(len(values) > 0, err)
}

func (s txStore) BZMPop(_ context.Context, end keyspace.ZEnd, count int, keys ...string) (string, []keyspace.Z, error) {
	key, members, err := s.ZMPop(end, count, keys...)
	return key, members, timedOut(len(members) > 0, err)
}

func (s txStore) BLMove(_ context.Context, src, dst string, from, to list.End) (string, error) {
	val, ok, err := s.LMove(src, dst, from, to)
	return val, timedOut(ok, err)
}

func (s txStore) BLPop(ctx context.Context, keys ...string) (string, string, error) {
	return first(s.BLMPop(ctx, list.Front, 1, keys...))
}

func (s txStore) BRPop(ctx context.Context, keys ...string) (string, string, error) {
	return first(s.BLMPop(ctx, list.Back, 1, keys...))
}

func (s txStore) BZPopMin(ctx context.Context, keys ...string) (string, keyspace.Z, error) {
	return first(s.BZMPop(ctx, keyspace.Lowest, 1, keys...))
}

func (s txStore) BZPopMax(ctx context.Context, keys ...string) (string, keyspace.Z, error) {
	return first(s.BZMPop(ctx, keyspace.Highest, 1, keys...))
}
