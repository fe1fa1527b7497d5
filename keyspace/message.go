package keyspace

import (
	"context"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace/internal/mailbox"
	"github.com/cinnabar/cinnabar/keyspace/internal/pubsub"
)

// ErrLagged stands in a [Subscription] or a [Feed] where something is missing,
// because its buffer was full or its connection was lost. It carries on after that.
var ErrLagged = mailbox.ErrLagged

// Message is what a [Subscription] receives.
type Message struct {
	Channel string
	Pattern string // that Channel matched, or "" if it was subscribed to by name
	Payload string
}

// SubscribeOptions say what a [Subscription] receives. It needs a channel or a pattern.
type SubscribeOptions struct {
	Channels []string
	Patterns []string // Redis globs; a message comes once for each that its channel matches
	// Buffer is how many messages may wait to be received, or 0 for 4,096.
	// They may also hold no more than 32 MiB.
	Buffer int
}

// A Subscription receives messages until it is closed. It is safe for concurrent use.
type Subscription interface {
	// Receive waits for the next message. It gives [ErrLagged] where some are
	// missing. Once none is waiting, it gives ctx's error if that has ended, and
	// [ErrClosed] if the store is closed.
	Receive(ctx context.Context) (Message, error)
	// Close drops the messages that are waiting, and makes Receive give [ErrClosed].
	Close() error
}

// Publish sends payload to the subscribers of channel, and returns how many
// there are, counting one again for each pattern that matches. It waits for none
// of them. In a transaction the message goes out on commit, and a remote one
// returns 0.
//
// Cost: O(1) for each receiver, and a match for each pattern. Redis: PUBLISH.
func (c *Commands) Publish(channel, payload string) (receivers int, err error) {
	if len(channel) > bitmap.MaxBytes || len(payload) > bitmap.MaxBytes {
		return 0, ErrTooLarge
	}
	if c.source != nil {
		return 0, c.source.Publish(channel, payload)
	}
	if c.access.IsDirect() {
		return c.broker.Publish(channel, payload), nil
	}
	if err := c.access.AfterCommit(func() { c.broker.Publish(channel, payload) }); err != nil {
		return 0, err
	}
	return c.broker.Count(channel), nil
}

// Subscribe returns a subscription that is already in force.
//
// Cost: O(m). Redis: SUBSCRIBE, PSUBSCRIBE.
func (db *DB) Subscribe(opts SubscribeOptions) (Subscription, error) {
	if len(opts.Channels)+len(opts.Patterns) == 0 {
		return nil, invalidOptions("a subscription needs a channel or a pattern")
	}
	if err := atLeast("Buffer", opts.Buffer, 0); err != nil {
		return nil, err
	}
	s := &subscription{receiver[*pubsub.Message]{box: mailbox.New[*pubsub.Message](opts.Buffer)}}
	if s.leave = db.broker.Subscribe(s, opts.Channels, opts.Patterns); s.leave == nil {
		return nil, ErrClosed
	}
	return s, nil
}

type subscription struct{ receiver[*pubsub.Message] }

func (s *subscription) Deliver(m *pubsub.Message) {
	s.box.Put(m, len(m.Channel)+len(m.Pattern)+len(m.Payload))
}

func (s *subscription) Receive(ctx context.Context) (Message, error) {
	m, err := s.box.Receive(ctx)
	if err != nil {
		return Message{}, err
	}
	return Message(*m), nil
}

// A receiver is the end of a subscription or a feed that its user holds.
type receiver[T any] struct {
	box   *mailbox.Box[T]
	leave func() // stops the senders
}

func (r *receiver[T]) Close() error {
	r.leave()
	r.box.Discard(ErrClosed)
	return nil
}

// End is how the DB says that it has closed.
func (r *receiver[T]) End() { r.box.End(ErrClosed) }
