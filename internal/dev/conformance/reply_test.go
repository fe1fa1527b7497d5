package conformance

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A reply is RESP2 in Go: nil, an int64, a string, a []reply or an error. Ours
// may also hold a float64, a distance or a moment, where Redis has text or an
// integer that is not compared digit for digit.
type reply = any

// A distance is compared to four decimals.
type distance float64

// A moment is a TTL or a deadline, as a count of units.
type moment struct {
	count    int64
	unit     time.Duration
	absolute bool
}

// An unspecified reply is a detail of Redis's implementation, and equals any.
type unspecified struct{}

// A lag also equals nil, with which Redis says that it cannot tell.
type lag int64

// plain is the reply for a value that has only one form in RESP2.
func plain[T any](v T) reply {
	switch v := any(v).(type) {
	case int:
		return int64(v)
	case bool:
		if v {
			return int64(1)
		}
		return int64(0)
	}
	return v
}

func unless(err error, r reply) reply {
	if err != nil {
		return err
	}
	return r
}

func nilUnless(ok bool, r reply) reply {
	if !ok {
		return nil
	}
	return r
}

func each[T any](items []T, f func(T) reply) []reply {
	replies := make([]reply, len(items))
	for i, item := range items {
		replies[i] = f(item)
	}
	return replies
}

// eachMaybe is each with nil for the items that are missing.
func eachMaybe[T any](items []keyspace.Maybe[T], f func(T) reply) []reply {
	return each(items, func(m keyspace.Maybe[T]) reply { return nilUnless(m.OK, f(m.Value)) })
}

// These take a call's results as they come.

func status(err error) reply                        { return unless(err, "OK") }
func value[T any](v T, err error) reply             { return unless(err, plain(v)) }
func optional[T any](v T, ok bool, err error) reply { return unless(err, nilUnless(ok, plain(v))) }
func array[T any](items []T, err error) reply       { return unless(err, each(items, plain)) }

func maybes[T any](items []keyspace.Maybe[T], err error) reply {
	return unless(err, eachMaybe(items, plain))
}

// flatten gives the first of each item's two parts, and the second too if both.
func flatten[T any](items []T, both bool, parts func(T) (reply, reply)) []reply {
	replies := make([]reply, 0, len(items))
	for _, item := range items {
		first, second := parts(item)
		if replies = append(replies, first); both {
			replies = append(replies, second)
		}
	}
	return replies
}
