package remote

import (
	"context"
	"math"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A valued is a go-redis command whose reply is one V, in RESP2 or RESP3.
type valued[V any] interface {
	redis.Cmder
	Val() V
}

// optional sends r, and returns its reply or false if that is nil.
func optional[V any, C valued[V]](r *request, newCmd func(context.Context, ...any) C) (V, bool, error) {
	cmd, ok, err := send(r, newCmd)
	return cmd.Val(), ok, err
}

// value is optional with a nil reply as the zero V.
func value[V any, C valued[V]](r *request, newCmd func(context.Context, ...any) C) (V, error) {
	v, _, err := optional(r, newCmd)
	return v, err
}

// values is value for an array, with f applied to each element.
func values[E, R any, C valued[[]E]](r *request, newCmd func(context.Context, ...any) C, f func(E) R) ([]R, error) {
	elements, err := value(r, newCmd)
	return convert(elements, f), err
}

func convert[E, R any](elements []E, f func(E) R) []R {
	if elements == nil {
		return nil
	}
	results := make([]R, len(elements))
	for i, element := range elements {
		results[i] = f(element)
	}
	return results
}

// first unwraps the result of a command with a count of 1.
func first[E any](elements []E, err error) (element E, ok bool, _ error) {
	if len(elements) == 0 {
		return element, false, err
	}
	return elements[0], true, err
}

func (r *request) done() error {
	_, _, err := send(r, redis.NewCmd)
	return err
}

func (r *request) bool() (bool, error)           { return value(r, redis.NewBoolCmd) }
func (r *request) int64() (int64, error)         { return value(r, redis.NewIntCmd) }
func (r *request) text() (string, bool, error)   { return optional(r, redis.NewStringCmd) }
func (r *request) float() (float64, bool, error) { return optional(r, redis.NewFloatCmd) }
func (r *request) texts() ([]string, error)      { return value(r, redis.NewStringSliceCmd) }
func (r *request) array() ([]any, error)         { return value(r, redis.NewSliceCmd) }

func (r *request) int() (int, error) {
	n, err := r.int64()
	return int(n), err
}

func (r *request) index() (int, bool, error) {
	n, ok, err := optional(r, redis.NewIntCmd)
	return int(n), ok, err
}

func (r *request) maybeTexts() ([]keyspace.Maybe[string], error) {
	return values(r, redis.NewSliceCmd, maybe[string])
}

func (r *request) members() ([]keyspace.Z, error) { return values(r, redis.NewZSliceCmd, toZ) }

func toZ(z redis.Z) keyspace.Z { return keyspace.Z{Member: as[string](z.Member), Score: z.Score} }

// as returns the T in a part of a reply, or zero if that is nil.
func as[T any](part any) T {
	v, _ := part.(T)
	return v
}

func maybe[T any](part any) keyspace.Maybe[T] {
	v, ok := part.(T)
	return keyspace.Maybe[T]{Value: v, OK: ok}
}

// at returns a part of an array, or zero if there is none.
func at[T any](array []any, i int) (part T) {
	if i < len(array) {
		part = as[T](array[i])
	}
	return part
}

// toScore reads a score, which is text in RESP2 and in scripts.
func toScore(part any) float64 {
	switch part := part.(type) {
	case float64:
		return part
	case int64:
		return float64(part)
	case string:
		if score, err := strconv.ParseFloat(part, 64); err == nil {
			return score
		}
	}
	return math.NaN()
}

// pairs applies f to the pairs of a flat array.
func pairs[E, R any](flat []E, f func(a, b E) R) []R {
	results := make([]R, len(flat)/2)
	for i := range results {
		results[i] = f(flat[2*i], flat[2*i+1])
	}
	return results
}

// toMembers reads a script's array of members and scores in turn.
func toMembers[E any](flat []E) []keyspace.Z {
	return pairs(flat, func(member, score E) keyspace.Z {
		return keyspace.Z{Member: as[string](member), Score: toScore(score)}
	})
}
