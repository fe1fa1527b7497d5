package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// longestPoll is the most time between two looks at another process's lease.
const longestPoll = 50 * time.Millisecond

// A loadID names a load by its lease, which is empty if the store could not give one.
type loadID struct{ key, lease string }

// A load is a loader that is running, and then its outcome.
type load[T any] struct {
	loadID
	until time.Time // when its lease ends
	done  chan struct{}

	value   T
	encoded *string // nil if there is no value, or it does not encode
	err     error
}

// GetOrLoad returns the value of id. If there is none it calls loader and stores
// the result, or waits for another caller that is doing so, in any process. If
// the store is down or full it still returns the loaded value, and tells OnError.
//
// loader runs on a goroutine of its own. If ctx ends, this call returns but the
// load goes on for the others, until its lease ends. An error from loader, or a
// panic as an error, goes to the callers that waited for it in this process, and
// is not stored, apart from [ErrNotFound].
func (c *Cache[T]) GetOrLoad(ctx context.Context, id string, loader func(ctx context.Context) (T, error)) (v T, err error) {
	if ctx == nil || loader == nil {
		return v, invalid("the context or the loader is nil")
	}
	key := c.opts.Prefix + id
	for pause := time.Millisecond; ; pause = min(2*pause, longestPoll) {
		text, exists, err := c.store.Get(key)
		if exists {
			if v, ok := c.decode(key, text); ok {
				return v, nil
			}
		}
		if text == notFoundMark {
			return v, ErrNotFound
		} else if ctx.Err() != nil {
			return v, ctx.Err()
		}
		l, mine := c.enter(key, text, exists, err)
		if mine {
			return c.lead(ctx, l, loader)
		}
		if l == nil {
			l = &load[T]{until: time.Now().Add(pause)} // another process has it
		}
		select {
		case <-l.done:
			if l.err != errLeaseTaken { //nolint:errorlint // never wrapped
				return c.share(l)
			}
		case <-time.After(time.Until(l.until) + time.Millisecond):
		case <-ctx.Done():
			return v, ctx.Err()
		}
	}
}

var errLeaseTaken = errors.New("another caller has the lease")

// enter returns the load for a key in which Get found no value, if this Cache has
// one, and whether the caller must run it.
func (c *Cache[T]) enter(key, text string, exists bool, err error) (l *load[T], mine bool) {
	if strings.HasPrefix(text, leaseMark) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if l = c.loads[loadID{key, text}]; l != nil && time.Now().After(l.until) {
			return nil, false
		}
		return l, false
	}
	if err == nil {
		// It is known here before it is in the store, so that whoever sees it there can wait for it.
		l, _ = c.register(loadID{key, leaseMark + rand.Text()})
		replace := keyspace.SetOptions{NX: !exists, TTL: c.opts.Lease}
		if exists {
			replace.IfEqual = &text
		}
		var r keyspace.SetResult
		if r, err = c.store.SetWith(key, l.lease, replace); r.Written {
			return l, true
		}
		l.err = errLeaseTaken
		c.end(l)
		if err == nil {
			return l, false
		}
	}
	c.opts.OnError(err)
	return c.register(loadID{key: key})
}

// register returns the load of that name, which it starts if none is within its lease.
func (c *Cache[T]) register(id loadID) (l *load[T], isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l = c.loads[id]; l != nil && !time.Now().After(l.until) {
		return l, false
	}
	l = &load[T]{loadID: id, until: time.Now().Add(c.opts.Lease), done: make(chan struct{})}
	c.loads[id] = l
	return l, true
}

// forget keeps later callers from joining l, or any load of that name if l is nil.
func (c *Cache[T]) forget(id loadID, l *load[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l == nil || c.loads[id] == l {
		delete(c.loads, id)
	}
}

func (c *Cache[T]) end(l *load[T]) {
	c.forget(l.loadID, l)
	close(l.done)
}

// lead runs l and waits for it.
func (c *Cache[T]) lead(ctx context.Context, l *load[T], loader func(context.Context) (T, error)) (v T, err error) {
	loading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer cancel()
		defer c.end(l)
		defer c.settle(l)
		defer func() {
			if problem := recover(); problem != nil {
				l.err = fmt.Errorf("the loader of key %.100q panicked: %v\n%s", l.key, problem, debug.Stack())
			}
		}()
		l.err = errors.New("the loader exited its goroutine")
		if l.value, l.err = loader(loading); l.err == nil {
			if text, err := c.encode(l.key, l.value); err == nil {
				l.encoded = &text
			} else {
				c.opts.OnError(err)
			}
		}
	}()
	select {
	case <-l.done:
		return l.value, l.err
	case <-ctx.Done():
		time.AfterFunc(time.Until(l.until), cancel)
		return v, ctx.Err()
	}
}

// settle replaces l's lease, if that is still there, with what should be kept.
func (c *Cache[T]) settle(l *load[T]) {
	if l.lease == "" {
		return
	}
	text, ttl := l.encoded, c.opts.TTL
	if errors.Is(l.err, ErrNotFound) && c.opts.NotFoundTTL > 0 {
		text, ttl = new(notFoundMark), c.opts.NotFoundTTL
	}
	var err error
	if text != nil {
		if _, err = c.store.SetWith(l.key, *text, keyspace.SetOptions{IfEqual: &l.lease, TTL: c.jittered(ttl)}); err == nil {
			return
		}
	}
	_, releaseErr := c.store.DelIfEqual(l.key, l.lease)
	if err = errors.Join(err, releaseErr); err != nil {
		c.opts.OnError(err)
	}
}

// share returns the outcome of l to a caller that waited for it. That decodes a
// value of its own, as it would have on a hit.
func (c *Cache[T]) share(l *load[T]) (T, error) {
	if l.encoded != nil {
		if v, ok := c.decode(l.key, *l.encoded); ok {
			return v, nil
		}
	}
	return l.value, l.err
}
