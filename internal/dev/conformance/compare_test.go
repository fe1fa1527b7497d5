package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

// A redisError is the text of an error reply.
type redisError string

func (e redisError) Error() string { return string(e) }

// A sentinel is our error for those of Redis's that contain text.
type sentinel struct {
	text string
	err  error
}

// sentinels are tried in order.
var sentinels = []sentinel{
	{"WRONGTYPE", keyspace.ErrWrongType},
	{"Key should be of string type", keyspace.ErrWrongType},
	{"bit offset is not an integer", errNoSuchValue},
	{"value is not an integer", keyspace.ErrNotInteger},
	{"value is not a valid float", keyspace.ErrNotFloat},
	{"hash value is not a float", keyspace.ErrNotFloat},
	{"would overflow", keyspace.ErrOverflow},
	{"NaN or Infinity", keyspace.ErrOverflow},
	{"resulting score is not a number", keyspace.ErrNaN},
	{"min or max is not a float", keyspace.ErrNaN},
	{"weight value is not a float", keyspace.ErrNaN},
	{"string exceeds maximum allowed size", keyspace.ErrTooLarge},
	{"no such key", keyspace.ErrNoSuchKey},
	{"could not decode requested zset member", keyspace.ErrNoSuchMember},
	{"source and destination objects are the same", keyspace.ErrSameKey},
	{"invalid expire time", keyspace.ErrInvalidTTL},
	{"invalid longitude,latitude pair", geo.ErrInvalidPoint},
	{"radius cannot be negative", geo.ErrInvalidShape},
	{"height or width cannot be negative", geo.ErrInvalidShape},
	{"out of range", keyspace.ErrOutOfRange},
	{"can't be negative", keyspace.ErrOutOfRange},
	{"should be greater than 0", keyspace.ErrOutOfRange},
	{"Invalid bitfield type", keyspace.ErrOutOfRange},
	{"not compatible", keyspace.ErrInvalidOptions},
	{"source key", keyspace.ErrInvalidOptions},
	{"list is full", keyspace.ErrFull},
}

// sentinel returns the error that we give where Redis answers line with e.
func (e redisError) sentinel(line []string) error {
	// Redis has one message for a bad stored float and for NaN as an argument.
	if slices.Contains(line, "nan") && (strings.Contains(string(e), "not a valid float") || strings.Contains(string(e), "value is NaN")) {
		if strings.HasPrefix(line[0], "GEO") {
			return geo.ErrInvalidPoint
		}
		return keyspace.ErrNaN
	}
	for _, s := range sentinels {
		if strings.Contains(string(e), s.text) {
			return s.err
		}
	}
	return e
}

// A step is a command line and Redis's reply to it.
type step struct {
	line []string
	want reply
	// group, unless 0, makes the reply a multiset of groups of that many elements.
	group  int
	random bool // any reply but an error will do
}

// leeway is how far a reply may be from Redis's. The zero value is not at all.
type leeway struct {
	clock  time.Duration // in a TTL, or a deadline before exactFrom
	scores float64       // relative
}

// exactFrom is later than any deadline that these tests reach with a TTL.
var exactFrom = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

// accepts reports whether got is the reply that s wants.
func (l leeway) accepts(s step, got reply) bool {
	err, failed := got.(error)
	if want, ok := s.want.(redisError); ok {
		return errors.Is(err, want.sentinel(s.line))
	}
	if s.random {
		return !failed
	}
	return l.equal(sorted(got, s.group), sorted(s.want, s.group))
}

func (l leeway) equal(got, want reply) bool {
	switch got := got.(type) {
	case []reply:
		want, ok := want.([]reply)
		return ok && slices.EqualFunc(got, want, l.equal)
	case float64:
		text, _ := want.(string)
		f, err := strconv.ParseFloat(text, 64)
		return err == nil && (got == f || !math.IsInf(f, 0) && math.Abs(got-f) <= l.scores*math.Abs(f))
	case distance:
		// Half of the last decimal, and a little for the maths library.
		text, _ := want.(string)
		f, err := strconv.ParseFloat(text, 64)
		return err == nil && math.Abs(float64(got)-f) <= 0.00005+1e-12*math.Abs(f)+1e-7
	case string:
		text, ok := want.(string)
		return ok && withoutCachedCount(got) == withoutCachedCount(text)
	case unspecified:
		return true
	case lag:
		return want == nil || want == int64(got) || want == got
	case moment:
		n, ok := want.(int64)
		slack := int64(l.clock / got.unit)
		if got.absolute && n >= exactFrom.UnixMilli()/got.unit.Milliseconds() {
			slack = 0
		}
		return ok && n >= 0 && max(got.count-n, n-got.count) <= slack
	}
	return got == want
}

// sorted returns the groups of an array, ordered by the string that each starts with.
func sorted(r reply, group int) reply {
	items, ok := r.([]reply)
	if !ok || group == 0 {
		return r
	}
	groups := each(slices.Collect(slices.Chunk(items, group)), plain)
	slices.SortStableFunc(groups, func(a, b reply) int { return strings.Compare(leading(a), leading(b)) })
	return groups
}

func leading(r reply) string {
	if items, ok := r.([]reply); ok && len(items) > 0 {
		return leading(items[0])
	}
	text, _ := r.(string)
	return text
}

// show formats a reply for a failure message.
func show(r reply) string {
	switch r := r.(type) {
	case []reply:
		parts := make([]string, len(r))
		for i, item := range r {
			parts[i] = show(item)
		}
		return "[" + strings.Join(parts, " ") + "]"
	case string:
		return strconv.Quote(r)
	case error:
		return "(error) " + r.Error()
	case moment:
		return show(r.count)
	}
	return fmt.Sprint(r)
}
