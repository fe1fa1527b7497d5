// Package pubsub passes messages from publishers to the subscribers of a channel
// or a pattern.
package pubsub

import (
	"slices"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace/internal/glob"
)

// A Message is shared by all who get it for the same channel or pattern.
type Message struct{ Channel, Pattern, Payload string }

// A Subscriber is called under the Broker's lock, so it must not wait.
type Subscriber interface {
	Deliver(m *Message)
	// End says that the Broker has closed.
	End()
}

// A Broker knows who subscribes to what.
type Broker struct {
	// mu is held to deliver too, so that all subscribers see one order.
	mu                 sync.Mutex
	channels, patterns audience
	all                map[Subscriber]struct{} // nil once it is closed
}

// New returns a Broker with no subscribers.
func New() *Broker {
	return &Broker{channels: audience{}, patterns: audience{}, all: map[Subscriber]struct{}{}}
}

// Close ends every subscription. A nil Broker is a closed one, for this and Subscribe.
func (b *Broker) Close() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for s := range b.all {
		s.End()
	}
	b.all = nil
}

// An audience has a group for each channel, or for each pattern.
type audience map[string]*group

type group struct {
	pattern     *glob.Pattern // nil for a channel
	subscribers []Subscriber
}

func (a audience) join(names []string, arePatterns bool, s Subscriber) {
	for _, name := range names {
		if a[name] == nil {
			if a[name] = new(group); arePatterns {
				a[name].pattern = glob.Compile(name)
			}
		}
		a[name].subscribers = append(a[name].subscribers, s)
	}
}

func (a audience) leave(names []string, s Subscriber) {
	for _, name := range names {
		g := a[name]
		i := slices.Index(g.subscribers, s)
		if g.subscribers = slices.Delete(g.subscribers, i, i+1); len(g.subscribers) == 0 {
			delete(a, name)
		}
	}
}

// Subscribe adds s, and returns the function that removes it, or nil if b is closed.
func (b *Broker) Subscribe(s Subscriber, channels, patterns []string) (leave func()) {
	if b == nil {
		return nil
	}
	channels, patterns = Distinct(channels), Distinct(patterns)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.all == nil {
		return nil
	}
	b.all[s] = struct{}{}
	b.channels.join(channels, false, s)
	b.patterns.join(patterns, true, s)
	return sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.all, s)
		b.channels.leave(channels, s)
		b.patterns.leave(patterns, s)
	})
}

// Distinct returns a copy of names without repeats.
func Distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Publish delivers a message once for each channel or pattern that a subscriber
// has for it, and returns how often that is.
func (b *Broker) Publish(channel, payload string) (n int) {
	b.match(channel, func(pattern string, all []Subscriber) {
		n += len(all)
		m := &Message{channel, pattern, payload}
		for _, s := range all {
			s.Deliver(m)
		}
	})
	return n
}

// Count returns what Publish would, and delivers nothing.
func (b *Broker) Count(channel string) (n int) {
	b.match(channel, func(_ string, all []Subscriber) { n += len(all) })
	return n
}

func (b *Broker) match(channel string, f func(pattern string, all []Subscriber)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if g := b.channels[channel]; g != nil {
		f("", g.subscribers)
	}
	for name, g := range b.patterns {
		if g.pattern.Match(channel) {
			f(name, g.subscribers)
		}
	}
}
