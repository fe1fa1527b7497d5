// Package mailbox is the bounded buffer behind subscriptions and feeds. A sender
// never waits, and a receiver is told of each gap at the place where it is.
package mailbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/cinnabar/cinnabar/list"
)

// ErrLagged stands where items are missing.
var ErrLagged = errors.New("the subscriber missed something")

const (
	// DefaultLen is how many items a Box holds unless it is told otherwise.
	DefaultLen = 4096
	// MaxBytes bounds the text in a Box, though an empty one takes any one item.
	MaxBytes = 32 << 20
)

// A gap is what went missing between two items.
type gap struct {
	dropped int
	cause   error // of a loss that nobody could count
}

func (g *gap) err() error {
	if g.cause != nil {
		return fmt.Errorf("%w: %w", ErrLagged, g.cause)
	}
	return fmt.Errorf("%w: its buffer was full, and dropped %d", ErrLagged, g.dropped)
}

// A slot is an item or a gap. No two gaps are neighbours.
type slot[T any] struct {
	item  T
	bytes int
	gap   *gap
}

// A Box passes items from any number of senders to any number of receivers.
type Box[T any] struct {
	limit int
	ready chan struct{} // has a token if a receiver that waits may find something

	mu           sync.Mutex
	slots        list.List[slot[T]]
	items, bytes int
	waiting      int   // receivers
	end          error // what Receive gives once the slots run out
}

// New returns a Box for limit items, or DefaultLen for 0. It takes memory as it fills.
func New[T any](limit int) *Box[T] {
	return &Box[T]{limit: cmp.Or(limit, DefaultLen), ready: make(chan struct{}, 1)}
}

// Put adds an item that holds so many bytes of text, or drops it if b is full.
func (b *Box[T]) Put(item T, bytes int) {
	b.mu.Lock()
	switch {
	case b.end != nil:
	case b.items == b.limit || b.items > 0 && bytes > MaxBytes-b.bytes:
		b.lastGap().dropped++
	default:
		b.slots.PushBack(slot[T]{item: item, bytes: bytes})
		b.items, b.bytes = b.items+1, b.bytes+bytes
	}
	b.unlock()
}

// Interrupt notes that items may be missing here.
func (b *Box[T]) Interrupt(cause error) {
	b.mu.Lock()
	if b.end == nil {
		b.lastGap().cause = cause
	}
	b.unlock()
}

func (b *Box[T]) lastGap() *gap {
	last, _ := b.slots.At(b.slots.Len() - 1)
	if last.gap == nil {
		last.gap = new(gap)
		b.slots.PushBack(slot[T]{gap: last.gap})
	}
	return last.gap
}

// End takes no more items, and makes Receive give err after those that b holds.
func (b *Box[T]) End(err error) {
	b.mu.Lock()
	b.end = cmp.Or(b.end, err)
	b.unlock()
}

// Discard is End, and drops what b holds.
func (b *Box[T]) Discard(err error) {
	b.mu.Lock()
	b.end, b.items, b.bytes = err, 0, 0
	b.slots.Clear()
	b.unlock()
}

// unlock wakes one receiver if there is something for it. That one wakes the next.
func (b *Box[T]) unlock() {
	wake := b.waiting > 0 && (b.slots.Len() > 0 || b.end != nil)
	b.mu.Unlock()
	if wake {
		select {
		case b.ready <- struct{}{}:
		default:
		}
	}
}

// Receive waits for the next item, or gives [ErrLagged] for a gap. What is
// already there comes even if ctx has ended.
func (b *Box[T]) Receive(ctx context.Context) (item T, err error) {
	if ctx == nil {
		return item, errors.New("the context is nil")
	}
	b.mu.Lock()
	defer b.unlock()
	for b.slots.Len() == 0 {
		if err := cmp.Or(b.end, ctx.Err()); err != nil {
			return item, err
		}
		b.waiting++
		b.mu.Unlock()
		select {
		case <-b.ready:
		case <-ctx.Done():
		}
		b.mu.Lock()
		b.waiting--
	}
	next, _ := b.slots.PopFront()
	if next.gap != nil {
		return item, next.gap.err()
	}
	b.items, b.bytes = b.items-1, b.bytes-next.bytes
	return next.item, nil
}
