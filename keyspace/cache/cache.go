// Package cache is a typed read-through cache on a [keyspace.Store], so it runs in
// memory, on disk, or on Redis or Valkey unchanged.
//
// A caller that misses puts a lease in the value's own key, and the loaded value
// replaces only that lease. So callers in all processes share one load, and a
// Set or a Delete during it wins.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/codec"
)

// ErrNotFound is what a loader returns, perhaps wrapped, for an id that has no
// value. See [Options.NotFoundTTL].
var ErrNotFound = errors.New("not found")

// A Codec turns values into bytes and back, by the methods
//
//	Encode(v T) ([]byte, error)
//	Decode(data []byte) (T, error)
//
// It must be safe for concurrent use.
type Codec[T any] = codec.Codec[T]

// Options configure a [Cache]. The zero value has the defaults.
type Options[T any] struct {
	// Prefix and an id make the name of a key.
	Prefix string
	// TTL is how long a value is kept. Zero means until it is deleted or evicted.
	TTL time.Duration
	// Jitter, from 0 to 1, is the most of a TTL that is cut off at random, so that
	// values stored together do not expire together.
	Jitter float64
	// NotFoundTTL is how long to remember that a loader gave [ErrNotFound]. Zero
	// means not at all.
	NotFoundTTL time.Duration
	// Lease is how long others wait for a load before one of them starts another.
	// A load that takes longer is returned but not stored. The default is 10 seconds.
	Lease time.Duration
	// Codec encodes the values. The default is JSON.
	Codec Codec[T]
	// OnError is told, perhaps on several goroutines at once, of the failures that
	// the cache carries on from: a store that is down or full during GetOrLoad, and
	// a value that does not decode. The default logs them with [slog].
	OnError func(error)
}

// Cache holds values of type T by id, and is safe for concurrent use. It needs no
// closing. Create one with [New].
type Cache[T any] struct {
	store keyspace.Store
	opts  Options[T]

	mu    sync.Mutex
	loads map[loadID]*load[T] // those that this Cache is running
}

// New returns a cache in store. It neither reads nor writes.
func New[T any](store keyspace.Store, opts Options[T]) (*Cache[T], error) {
	switch {
	case store == nil:
		return nil, invalid("the store is nil")
	case min(opts.TTL, opts.NotFoundTTL, opts.Lease) < 0:
		return nil, invalid("TTL, NotFoundTTL or Lease is negative")
	case !(opts.Jitter >= 0 && opts.Jitter <= 1):
		return nil, invalid("Jitter is not from 0 to 1")
	}
	if opts.Lease = cmp.Or(opts.Lease, 10*time.Second); opts.Codec == nil {
		opts.Codec = codec.JSON[T]{}
	}
	if opts.OnError == nil {
		opts.OnError = func(err error) { slog.Error("cache", "error", err) }
	}
	return &Cache[T]{store: store, opts: opts, loads: map[loadID]*load[T]{}}, nil
}

func invalid(cause string) error { return fmt.Errorf("%w: %s", keyspace.ErrInvalidOptions, cause) }

// A key holds the codec's bytes as they are, or one of these marks.
const (
	mark         = "\x00cache:"
	leaseMark    = mark + "loading:" // and a token
	notFoundMark = mark + "not found"
	escapeMark   = mark + "value:" // and bytes that start like a mark
)

func (c *Cache[T]) encode(key string, v T) (string, error) {
	data, err := c.opts.Codec.Encode(v)
	if err != nil {
		return "", fmt.Errorf("encode the value of key %.100q: %w", key, err)
	}
	if text := string(data); !strings.HasPrefix(text, mark) {
		return text, nil
	}
	return escapeMark + string(data), nil
}

// decode returns the value in what a key holds, if there is one.
func (c *Cache[T]) decode(key, text string) (v T, ok bool) {
	if strings.HasPrefix(text, mark) {
		if text, ok = strings.CutPrefix(text, escapeMark); !ok {
			return v, false
		}
	}
	decoded, err := c.opts.Codec.Decode([]byte(text))
	if err != nil {
		c.opts.OnError(fmt.Errorf("decode the value of key %.100q: %w", key, err))
		return v, false
	}
	return decoded, true
}

func (c *Cache[T]) jittered(ttl time.Duration) time.Duration {
	if ttl == 0 {
		return 0
	}
	return max(ttl-time.Duration(float64(ttl)*c.opts.Jitter*rand.Float64()), 1)
}

// Get returns the value of id, or false if there is none, it is still being
// loaded, or it no longer decodes.
func (c *Cache[T]) Get(id string) (v T, ok bool, err error) {
	key := c.opts.Prefix + id
	text, ok, err := c.store.Get(key)
	if ok {
		v, ok = c.decode(key, text)
	}
	return v, ok, err
}

// Set stores the value of id. A load in progress will not replace it. If the store
// is full, Set deletes the old value, which is out of date, and returns the error.
func (c *Cache[T]) Set(id string, v T) error {
	key := c.opts.Prefix + id
	text, err := c.encode(key, v)
	if err != nil {
		return err
	}
	defer c.forget(loadID{key: key}, nil)
	if err = c.store.Set(key, text, c.jittered(c.opts.TTL)); errors.Is(err, keyspace.ErrOutOfMemory) {
		return errors.Join(err, c.Delete(id))
	}
	return err
}

// Delete removes the value of id. A load in progress will not bring it back, and
// no later caller gets the result of that load.
func (c *Cache[T]) Delete(id string) error {
	key := c.opts.Prefix + id
	defer c.forget(loadID{key: key}, nil)
	_, err := c.store.Del(key)
	return err
}
