package keyspace

import (
	"errors"
	"fmt"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// FieldOutcome is what a change of deadline did to a field or member.
type FieldOutcome uint8

// The outcomes.
const (
	FieldMissing FieldOutcome = iota // there is no such field
	FieldSkipped                     // the condition failed, or there was no deadline to remove
	FieldUpdated                     // its deadline was set or removed
	FieldDeleted                     // the deadline had passed
)

// FieldTTL is how long a field or member has left.
type FieldTTL struct {
	TTL   time.Duration // 0 unless State is [Expiring]
	State TTLState
}

// FieldDeadline is when a field or member expires.
type FieldDeadline struct {
	Deadline time.Time // zero unless State is [Expiring]
	State    TTLState
}

// An expirable is a collection whose elements may have deadlines.
type expirable[T any] interface {
	editable[T]
	Find(name string) (at int, deadline int64)
	SetDeadlineAt(j *value.Journal, at int, name string, deadline int64)
	Remove(j *value.Journal, name string) bool
}

// editEach returns f of each name, or zero values if the key is missing.
func editEach[T any, V editable[T], R any](c *Commands, key string, how intent, names []string, f func(v V, k *engine.Key, name string) R) ([]R, error) {
	results := make([]R, len(names))
	_, err := editTimed(c.forNames(names...), key, how, func(v V, k *engine.Key) (none struct{}, _ error) {
		for i, name := range names {
			results[i] = f(v, k, name)
		}
		return none, nil
	})
	return result(results, err)
}

// expireElement is applyTo for a field or member.
func expireElement[T any, V expirable[T]](x expiry, v V, k *engine.Key, name string, opts ExpireOptions) FieldOutcome {
	at, old := v.Find(name)
	if at < 0 {
		return FieldMissing
	}
	deadline, passed := x.resolve(k, old)
	switch {
	case !opts.allow(old, deadline):
		return FieldSkipped
	case passed:
		v.Remove(k.Journal(), name)
		return FieldDeleted
	}
	v.SetDeadlineAt(k.Journal(), at, name, deadline)
	return FieldUpdated
}

func expireEach[T any, V expirable[T]](c *Commands, key string, x expiry, opts ExpireOptions, names []string) ([]FieldOutcome, error) {
	if count([]bool{opts.NX, opts.XX, opts.GT, opts.LT}, func(set bool) bool { return set }) > 1 {
		return nil, badArgument(key, invalidOptions("more than one of NX, XX, GT and LT"))
	}
	if c.source != nil && x.how != noDeadline && V(nil).Form() != value.HashForm {
		return nil, badArgument(key, fmt.Errorf("%w: a server has no deadlines for members", errors.ErrUnsupported))
	}
	return editEach(c, key, modify, names, func(v V, k *engine.Key, name string) FieldOutcome {
		return expireElement(x, v, k, name, opts)
	})
}

func expireEachAfter[T any, V expirable[T]](c *Commands, key string, ttl time.Duration, opts ExpireOptions, names []string) ([]FieldOutcome, error) {
	if ttl < 0 {
		return nil, badArgument(key, positive(ttl))
	}
	return expireEach[T, V](c, key, after(ttl), opts, names)
}

func expireEachAt[T any, V expirable[T]](c *Commands, key string, deadline time.Time, opts ExpireOptions, names []string) ([]FieldOutcome, error) {
	x, err := at(deadline, maxFieldDeadline)
	if deadline.Unix() < 0 {
		err = fmt.Errorf("%w: the deadline is before 1970", ErrInvalidTTL)
	}
	if err != nil {
		return nil, badArgument(key, err)
	}
	return expireEach[T, V](c, key, x, opts, names)
}

func persistEach[T any, V expirable[T]](c *Commands, key string, names []string) ([]FieldOutcome, error) {
	return expireEach[T, V](c, key, expiry{how: noDeadline}, ExpireOptions{XX: true}, names)
}

// eachDeadline returns f of each element's deadline, or a zero value if it is missing.
func eachDeadline[R any](c *Commands, key string, kind value.Kind, names []string, f func(deadline, now int64) R) ([]R, error) {
	results := make([]R, len(names))
	var r engine.Reading
	if found, err := c.forNames(names...).access.Read(&r, key, kind); !found {
		return result(results, err)
	}
	for i, name := range names {
		if deadline, ok := value.DeadlineOf(&r.Stored, name); ok {
			results[i] = f(deadline, r.Now)
		}
	}
	r.Close()
	return results, nil
}

func eachTTL(c *Commands, key string, kind value.Kind, names []string) ([]FieldTTL, error) {
	return eachDeadline(c, key, kind, names, func(deadline, now int64) (f FieldTTL) {
		f.TTL, f.State = timeLeft(deadline, now)
		return f
	})
}

func eachExpireTime(c *Commands, key string, kind value.Kind, names []string) ([]FieldDeadline, error) {
	return eachDeadline(c, key, kind, names, func(deadline, _ int64) (f FieldDeadline) {
		f.Deadline, f.State = deadlineTime(deadline)
		return f
	})
}
