package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	forever = 0 // as a blocking command's timeout

	// How often a waiter makes sure that its keys are still where it waits.
	recheckInterval = time.Second
)

var errNilContext = fmt.Errorf("%w: the context is nil", keyspace.ErrInvalidOptions)

// await sends a blocking request until it has a reply that is not nil. It sends
// it anew whenever the keys move to another server.
func await[C redis.Cmder](ctx context.Context, r *request, newCmd func(context.Context, ...any) C) (cmd C, err error) {
	if ctx == nil {
		return newCmd(r.client.ctx), cmp.Or(r.err, errNilContext)
	}
	c := r.client.WithContext(ctx)
	for ok := false; !ok; {
		r.client = c
		if err := r.ready(); err != nil {
			return newCmd(ctx), err
		}
		err := c.follow(r.keys[0], func(at site) error {
			server, err := c.currentServer()
			if err != nil {
				return cmp.Or(c.usable(), r.named(err))
			}
			l, start := c.lines.take(at.node, server), time.Now()
			defer c.lines.put(l)
			r.client = c.via(at.over(wait{client: c, line: l, at: at, keys: r.keys}))
			cmd, ok, err = send(r, newCmd)
			if err != nil && c.patience(err) > 0 && !unreachable(err) && time.Since(start) > recheckInterval {
				c.reloadSlots()
				return nil // it was turned away after a good wait, so patience starts afresh
			}
			return err
		})
		if err != nil {
			return newCmd(ctx), err
		}
	}
	return cmd, nil
}

// A wait is the route of a blocking command.
type wait struct {
	client *Client
	line   *line
	at     site
	keys   []string
}

// Process runs a blocking command, whose reply is nil if ctx ends, the Client
// closes or the keys move first. go-redis would either ignore ctx or abandon the reply.
func (w wait) Process(ctx context.Context, cmd redis.Cmder) error {
	l := w.line
	pending, answered := context.WithCancel(context.Background())
	interrupt := sync.OnceFunc(func() { l.interrupt(pending) })
	stopCancel, stopClose := context.AfterFunc(ctx, interrupt), context.AfterFunc(w.client.lines.open, interrupt)
	stopRecheck := context.AfterFunc(w.client.lines.nextRecheck(), func() {
		for pending.Err() == nil && !w.misplaced(pending) {
			sleep(pending, recheckInterval)
		}
		interrupt()
	})
	err := l.conn.Process(context.WithoutCancel(ctx), cmd)
	answered()
	if a, b, c := stopCancel(), stopClose(), stopRecheck(); !a || !b || !c {
		interrupt() // waits, so that it cannot hit the line's next command
	}
	switch _, replied := errors.AsType[redis.Error](err); {
	case repliedWith(err, "UNBLOCKED client unblocked"), l.leaving.Load() && errors.Is(err, io.EOF):
		return redis.Nil
	case err == nil || replied || !l.hungUp.Load():
		return err
	case errors.Is(err, redis.ErrClosed): // before it was sent
		return redis.Nil
	}
	return fmt.Errorf("%w: %w", cmp.Or(w.client.usable(), errMasterLost), err)
}

var errMasterLost = errors.New("the master was replaced, and did not end the wait")

// misplaced reports whether pushes now go to another server. A server says so
// late or never: at the end of a migration, or when it learns that it is deposed.
func (w wait) misplaced(ctx context.Context) bool {
	c := w.client.WithContext(ctx)
	if c.cluster == nil {
		now, err := c.currentServer()
		return err == nil && now != w.line.server.Load()
	}
	replaced := func() bool {
		master, err := c.nodeFor(w.keys[0])
		return err == nil && master.Options().Addr != w.at.node.Options().Addr
	}
	if !w.at.asking && replaced() {
		return true
	}
	_, err := c.via(w.at).Exists(w.keys...)
	if disconnected(err) {
		c.reloadSlots()
		return replaced()
	}
	return repliedWith(err, "MOVED ", "ASK ")
}
