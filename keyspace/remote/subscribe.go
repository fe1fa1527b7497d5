package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/mailbox"
	"github.com/cinnabar/cinnabar/keyspace/internal/pubsub"
)

// Publish is [keyspace.Commands.Publish]. On a cluster it counts only the
// receivers that are connected to the channel's own node.
func (c *Client) Publish(channel, payload string) (receivers int, err error) {
	// go-redis would take the nodes in turn, and a channel's messages could overtake each other.
	routed := *c
	routed.noReplicas = c.cluster != nil
	return routed.write("publish", channel).arg(payload).int()
}

// A subscription pings its server after this much silence, and gives up on the
// connection after as much again.
const quietPeriod = 5 * time.Second

var (
	errSilent       = errors.New("the server has stopped answering")
	errResubscribed = errors.New("the connection was replaced")
)

// A subscription moves messages from a connection of its own to a mailbox.
type subscription struct {
	client             *Client
	channels, patterns []string
	box                *mailbox.Box[keyspace.Message]
	stop               context.CancelFunc
	stopped            chan struct{}
}

// Subscribe is [keyspace.DB.Subscribe], on a connection of its own. If that is
// lost it connects again until it is closed. [keyspace.ErrLagged] marks the gap
// once it is back in force, and also at the start if that takes more than one try.
func (c *Client) Subscribe(opts keyspace.SubscribeOptions) (keyspace.Subscription, error) {
	if _, err := dry.Subscribe(opts); refusal(err) != nil {
		return nil, err
	}
	if err := c.usable(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(c.lines.open)
	s := &subscription{
		client: c, channels: pubsub.Distinct(opts.Channels), patterns: pubsub.Distinct(opts.Patterns),
		box: mailbox.New[keyspace.Message](opts.Buffer), stop: stop, stopped: make(chan struct{}),
	}
	started := make(chan error, 1)
	go s.run(ctx, started)
	var err error
	select {
	case err = <-started:
	case <-c.ctx.Done():
		err = c.ctx.Err()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *subscription) Receive(ctx context.Context) (keyspace.Message, error) {
	return s.box.Receive(ctx)
}

func (s *subscription) Close() error {
	s.stop()
	s.box.Discard(keyspace.ErrClosed)
	<-s.stopped
	return nil
}

// run tells started how the first connection went, and then keeps one open.
func (s *subscription) run(ctx context.Context, started chan<- error) {
	defer close(s.stopped)
	defer s.box.End(keyspace.ErrClosed)
	inForce, lost := s.listen(ctx, func() { started <- nil })
	if !inForce {
		started <- choose(ctx.Err() == nil, translate(lost, false), keyspace.ErrClosed)
		return
	}
	for failures := 0; ctx.Err() == nil && !errors.Is(lost, redis.ErrClosed); {
		gap := fmt.Errorf("the connection was lost: %w", lost)
		if failures == 1 {
			s.box.Interrupt(gap)
		}
		if s.client.cluster != nil {
			s.client.cluster.ReloadState(ctx)
		}
		sleep(ctx, rand.N(10*time.Millisecond<<min(failures, 7)))
		if inForce, lost = s.listen(ctx, func() { s.box.Interrupt(gap) }); inForce {
			failures = 0
		} else {
			failures++
		}
	}
}

// listen subscribes on a new connection, and passes on messages until that fails.
// It calls confirmed, and reports that it has, once every name is in force.
func (s *subscription) listen(ctx context.Context, confirmed func()) (inForce bool, err error) {
	ctx, hangUp := context.WithCancelCause(ctx)
	conn := s.client.rdb.Subscribe(ctx)
	var heard atomic.Bool
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		defer conn.Close()
		hangUp(awaitSilence(ctx, conn, &heard))
	}()
	defer func() {
		hangUp(err)
		<-watched
		err = context.Cause(ctx)
	}()
	if len(s.channels) > 0 {
		err = conn.Subscribe(ctx, s.channels...)
	}
	if len(s.patterns) > 0 && err == nil {
		err = conn.PSubscribe(ctx, s.patterns...)
	}
	for err == nil {
		var reply any
		reply, err = conn.Receive(ctx)
		heard.Store(true)
		switch reply := reply.(type) {
		case *redis.Message:
			m := keyspace.Message{Channel: reply.Channel, Pattern: reply.Pattern, Payload: reply.Payload}
			s.box.Put(m, len(m.Channel)+len(m.Pattern)+len(m.Payload))
		case *redis.Subscription:
			if inForce { // go-redis has reconnected without saying so
				return true, errResubscribed
			}
			if inForce = reply.Count == len(s.channels)+len(s.patterns); inForce {
				confirmed()
			}
		}
	}
	return inForce, err
}

// awaitSilence returns when ctx ends, or when conn stays silent even after a ping.
func awaitSilence(ctx context.Context, conn *redis.PubSub, heard *atomic.Bool) error {
	for pinged := false; ; {
		if sleep(ctx, quietPeriod); ctx.Err() != nil {
			return ctx.Err()
		}
		silent := !heard.Swap(false)
		if silent && pinged {
			return errSilent
		}
		if pinged = silent; silent {
			if err := conn.Ping(ctx); err != nil {
				return err
			}
		}
	}
}
