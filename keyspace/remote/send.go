package remote

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/slot"
)

// ready returns why r cannot be sent, if it cannot.
func (r *request) ready() error {
	if r.err != nil {
		return r.err
	}
	for _, arg := range r.args {
		if s, ok := arg.(string); ok && len(s) > bitmap.MaxBytes {
			return r.named(keyspace.ErrTooLarge) // a server would hang up
		}
	}
	if r.client.cluster != nil {
		if err := slot.Check(r.keys); err != nil {
			return err
		}
	}
	return r.client.usable()
}

func (r *request) named(err error) error {
	if len(r.keys) == 0 {
		return err
	}
	return engine.KeyError(r.keys[0], err)
}

// once stops go-redis from resending a command. Its MaxRetries option does not
// on a cluster.
type once struct{ redis.Cmder }

func (once) NoRetry() bool { return true }

// send runs r as a command from newCmd, which knows how to read the reply. ok is
// false if the reply is nil or there is an error, and cmd then has zero values.
func send[C redis.Cmder](r *request, newCmd func(context.Context, ...any) C) (cmd C, ok bool, err error) {
	c := r.client
	if err := r.ready(); err != nil {
		return newCmd(c.ctx), false, err
	}
	if r.probe != "" {
		return newCmd(c.ctx), false, c.read(r.probe, r.keys...).done()
	}
	attempt := func(route processor) (err error) {
		cmd, ok, err = sendOnce(r, route, newCmd)
		return err
	}
	switch {
	case c.route != c.rdb: // whoever chose the route knows whether it is still the right one
		err = attempt(c.route)
	case c.noReplicas && len(r.keys) > 0:
		cmd = newCmd(c.ctx)
		err = c.follow(r.keys[0], func(at site) error { return attempt(at) })
	default:
		err = c.retry(func() error { return attempt(c.rdb) })
	}
	return cmd, ok, err
}

func sendOnce[C redis.Cmder](r *request, route processor, newCmd func(context.Context, ...any) C) (cmd C, ok bool, err error) {
	c := r.client
	cmd = newCmd(c.ctx, r.args...)
	err = r.process(route, cmd)
	if err != nil && r.script != nil && repliedWith(err, "NOSCRIPT") {
		cmd = newCmd(c.ctx, append([]any{choose(r.script.writes, "eval", "eval_ro"), r.script.source}, r.args[2:]...)...)
		err = r.process(route, cmd)
	}
	switch {
	case err == nil:
		return cmd, true, nil
	case nilReply(err):
		return cmd, false, nil
	}
	return newCmd(c.ctx), false, r.named(translate(err, r.writes))
}

func (r *request) process(route processor, cmd redis.Cmder) error {
	ctx := r.client.ctx
	if r.patient {
		ctx = context.WithoutCancel(ctx)
	}
	if r.writes {
		cmd = once{cmd}
	}
	return route.Process(ctx, cmd)
}
