package keyspace

import (
	"cmp"
	"context"
	"strings"

	"github.com/cinnabar/cinnabar/internal/enum"
	"github.com/cinnabar/cinnabar/keyspace/internal/glob"
	"github.com/cinnabar/cinnabar/keyspace/internal/mailbox"
	"github.com/cinnabar/cinnabar/keyspace/internal/pubsub"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Event is a change to a key.
type Event struct {
	Key     string
	Kind    EventKind
	Element string // for EventElementExpired, the field or member
	NewKey  string // for EventRenamed
}

// EventKind says what happened to an [Event]'s key.
type EventKind uint8

// The kinds.
const (
	EventWritten        EventKind = iota // it is new, or its value or deadline has changed
	EventDeleted                         // a command removed it, or its last element
	EventRenamed                         // it is now NewKey, which has an EventWritten
	EventExpired                         // it has expired, or its last element has
	EventEvicted                         // it was dropped to make room
	EventElementExpired                  // its Element has expired
	EventFlushed                         // every key has gone, and Key is ""
)

var eventKindNames = enum.Names[EventKind]{
	EventWritten: "written", EventDeleted: "deleted", EventRenamed: "renamed", EventExpired: "expired",
	EventEvicted: "evicted", EventElementExpired: "element expired", EventFlushed: "flushed",
}

// String returns the kind in words, such as "element expired".
func (k EventKind) String() string { return eventKindNames.String(k) }

// MarshalText returns the name that [EventKind.String] does. An unknown value is an error.
func (k EventKind) MarshalText() ([]byte, error) { return eventKindNames.Marshal(k) }

// UnmarshalText reads the name that [EventKind.String] returns, in either case.
func (k *EventKind) UnmarshalText(text []byte) error { return eventKindNames.Unmarshal(k, text) }

// EventOptions say what a [Feed] receives.
type EventOptions struct {
	Match  string // a Redis glob that keys must match; "" for all
	Buffer int    // as in [SubscribeOptions]
}

// A Feed is a [Subscription] to events.
type Feed interface {
	Receive(ctx context.Context) (Event, error)
	Close() error
}

// Events returns a feed of the changes that are committed from now on, in order
// for each key. Writers never wait for it.
//
// Cost: O(1) for each element that changes while it is open. Redis: none.
func (db *DB) Events(opts EventOptions) (Feed, error) {
	if err := atLeast("Buffer", opts.Buffer, 0); err != nil {
		return nil, err
	}
	f := &feed{receiver[Event]{box: mailbox.New[Event](opts.Buffer)}, glob.Compile(cmp.Or(opts.Match, "*"))}
	leave := db.broker.Subscribe(f, nil, nil) // to be told of Close
	if leave == nil {
		return nil, ErrClosed
	}
	stop := db.engine.Listen(f.hear)
	f.leave = func() {
		stop()
		leave()
	}
	return f, nil
}

type feed struct {
	receiver[Event]
	match *glob.Pattern
}

func (f *feed) Receive(ctx context.Context) (Event, error) { return f.box.Receive(ctx) }

func (*feed) Deliver(*pubsub.Message) {}

// hear turns the effects of a commit into events. A run of writes to one key is one event.
func (f *feed) hear(effects value.Effects) {
	var editing string
	last := Event{Kind: EventFlushed} // anything but a write
	send := func(e Event) {
		if e != last || e.Kind != EventWritten {
			last = e
			f.put(e)
		}
	}
	for e := range effects.All {
		switch e.Verb {
		case value.Edit:
			editing = e.Name
		case value.Create:
			editing = e.Name
			send(Event{Key: e.Name, Kind: EventWritten})
		case value.Rename:
			send(Event{Key: e.Text, Kind: EventRenamed, NewKey: e.Name})
			send(Event{Key: e.Name, Kind: EventWritten})
		case value.Delete:
			send(Event{Key: e.Name, Kind: EventDeleted})
		case value.Expired:
			send(Event{Key: e.Name, Kind: EventExpired})
		case value.Evicted:
			send(Event{Key: e.Name, Kind: EventEvicted})
		case value.ElementExpired:
			send(Event{Key: editing, Kind: EventElementExpired, Element: e.Name})
		case value.Flush:
			send(Event{Kind: EventFlushed})
		case value.PutText, value.PutCounter, value.SetDeadline, value.Copy:
			send(Event{Key: e.Name, Kind: EventWritten})
		default:
			send(Event{Key: editing, Kind: EventWritten})
		}
	}
}

// put copies e's strings, which last only as long as the commit.
func (f *feed) put(e Event) {
	if e.Kind == EventFlushed || f.match.Match(e.Key) {
		e.Key, e.Element, e.NewKey = strings.Clone(e.Key), strings.Clone(e.Element), strings.Clone(e.NewKey)
		f.box.Put(e, len(e.Key)+len(e.Element)+len(e.NewKey))
	}
}
