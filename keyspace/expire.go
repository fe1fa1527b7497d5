package keyspace

import (
	"fmt"
	"math"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/zset"
)

// TTLState says whether a key or field exists and has a deadline.
type TTLState uint8

// The states.
const (
	Missing    TTLState = iota // Redis's -2
	Persistent                 // Redis's -1
	Expiring
)

// String returns the state's name in lower case.
func (s TTLState) String() string {
	if s > Expiring {
		return "unknown"
	}
	return [...]string{"missing", "persistent", "expiring"}[s]
}

// ExpireOptions make a new deadline conditional. No deadline counts as the latest.
type ExpireOptions struct {
	NX bool // only if there is none
	XX bool // only if there is one
	GT bool // only if the new one is later
	LT bool // only if the new one is earlier
}

// validate applies ZADD's rules, which are the same.
func (o ExpireOptions) validate() error { return zset.AddOptions(o).Validate() }

func (o ExpireOptions) allow(old, deadline int64) bool {
	return (!o.NX || old == value.Never) && (!o.XX || old != value.Never) &&
		(!o.GT || deadline > old) && (!o.LT || deadline < old)
}

// The latest deadlines that Redis accepts.
const (
	maxKeyDeadline   = value.Never - 1
	maxFieldDeadline = 1<<46 - 1
)

// An expiry is a deadline as a command was given it.
type expiry struct {
	millis int64
	how    expiryKind
}

type expiryKind uint8

const (
	noDeadline expiryKind = iota
	sameDeadline
	fromNow
	fromEpoch
)

// after returns the expiry of a TTL, rounded up to a millisecond.
func after(ttl time.Duration) expiry {
	millis := ttl.Milliseconds()
	if ttl%time.Millisecond > 0 {
		millis++
	}
	return expiry{millis, fromNow}
}

// at returns the expiry of a deadline, rounded up to a millisecond.
func at(deadline time.Time, latest int64) (expiry, error) {
	seconds, millis := deadline.Unix(), int64(deadline.Nanosecond()+999_999)/1e6
	switch {
	case seconds < 0:
		return expiry{0, fromEpoch}, nil
	case seconds > latest/1000 || millis > latest-1000*seconds:
		return expiry{}, fmt.Errorf("%w: the deadline is too far off", ErrInvalidTTL)
	}
	return expiry{1000*seconds + millis, fromEpoch}, nil
}

// chooseExpiry reads options of which at most one may be set: a TTL, a
// deadline, or a flag that asks for ifFlag.
func chooseExpiry(ttl time.Duration, deadline time.Time, latest int64, flag bool, ifFlag, otherwise expiryKind) (expiry, error) {
	switch {
	case ttl < 0:
		return expiry{}, positive(ttl)
	case ttl != 0 && !deadline.IsZero() || flag && (ttl != 0 || !deadline.IsZero()):
		return expiry{}, invalidOptions("more than one way to expire")
	case ttl != 0:
		return after(ttl), nil
	case !deadline.IsZero():
		return at(deadline, latest)
	case flag:
		return expiry{how: ifFlag}, nil
	}
	return expiry{how: otherwise}, nil
}

func positive(ttl time.Duration) error {
	if ttl <= 0 {
		return fmt.Errorf("%w: %v is not positive", ErrInvalidTTL, ttl)
	}
	return nil
}

// resolve returns the deadline that replaces old, and whether it has passed.
func (x expiry) resolve(k *engine.Key, old int64) (deadline int64, passed bool) {
	switch x.how {
	case sameDeadline:
		return old, false
	case fromNow:
		return k.Now() + x.millis, x.millis <= 0
	case fromEpoch:
		return x.millis, x.millis <= k.Now()
	}
	return value.Never, false
}

// applyTo gives a key that exists its new deadline, if opts allow.
func (x expiry) applyTo(k *engine.Key, opts ExpireOptions) bool {
	old := k.Entry().Deadline()
	deadline, passed := x.resolve(k, old)
	switch {
	case !opts.allow(old, deadline):
		return false
	case passed:
		k.Delete()
	default:
		k.SetDeadline(deadline)
	}
	return true
}

// Expire makes key expire after ttl, and reports whether it exists. A ttl that
// is not positive deletes it.
//
// Cost: O(1). Redis: EXPIRE, PEXPIRE.
func (c *Commands) Expire(key string, ttl time.Duration) (bool, error) {
	return c.expire(key, after(ttl), ExpireOptions{})
}

// ExpireWith is [Commands.Expire] under conditions, and reports whether they held.
//
// Cost: O(1). Redis: EXPIRE, PEXPIRE.
func (c *Commands) ExpireWith(key string, ttl time.Duration, opts ExpireOptions) (bool, error) {
	return c.expire(key, after(ttl), opts)
}

// ExpireAt is [Commands.Expire] at a point in time.
//
// Cost: O(1). Redis: EXPIREAT, PEXPIREAT.
func (c *Commands) ExpireAt(key string, deadline time.Time) (bool, error) {
	return c.ExpireAtWith(key, deadline, ExpireOptions{})
}

// ExpireAtWith is [Commands.ExpireWith] at a point in time.
//
// Cost: O(1). Redis: EXPIREAT, PEXPIREAT.
func (c *Commands) ExpireAtWith(key string, deadline time.Time, opts ExpireOptions) (bool, error) {
	x, err := at(deadline, maxKeyDeadline)
	if err != nil {
		return false, badArgument(key, err)
	}
	return c.expire(key, x, opts)
}

// Persist removes key's deadline, and reports whether it had one.
//
// Cost: O(1). Redis: PERSIST.
func (c *Commands) Persist(key string) (bool, error) {
	return c.expire(key, expiry{how: noDeadline}, ExpireOptions{XX: true})
}

func (c *Commands) expire(key string, x expiry, opts ExpireOptions) (bool, error) {
	if err := opts.validate(); err != nil {
		return false, badArgument(key, err)
	}
	return write(c.forOutline(), key, func(k *engine.Key) (bool, error) {
		return k.Entry() != nil && x.applyTo(k, opts), nil
	})
}

// TTL returns how long key has left, which is 0 unless it is [Expiring].
//
// Cost: O(1). Redis: TTL, PTTL.
func (c *Commands) TTL(key string) (ttl time.Duration, state TTLState, err error) {
	var r engine.Reading
	ok, err := c.forOutline().glance(&r, key)
	if ok {
		ttl, state = timeLeft(r.Deadline(), r.Now)
	}
	return ttl, state, err
}

// ExpireTime returns key's deadline, which is zero unless it is [Expiring].
//
// Cost: O(1). Redis: EXPIRETIME, PEXPIRETIME.
func (c *Commands) ExpireTime(key string) (deadline time.Time, state TTLState, err error) {
	var r engine.Reading
	ok, err := c.forOutline().glance(&r, key)
	if ok {
		deadline, state = deadlineTime(r.Deadline())
	}
	return deadline, state, err
}

// timeLeft stops at the 292 years that a Duration holds.
func timeLeft(deadline, now int64) (time.Duration, TTLState) {
	if deadline == value.Never {
		return 0, Persistent
	}
	return time.Duration(min(deadline-now, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond, Expiring
}

func deadlineTime(deadline int64) (time.Time, TTLState) {
	if deadline == value.Never {
		return time.Time{}, Persistent
	}
	return time.UnixMilli(deadline), Expiring
}
