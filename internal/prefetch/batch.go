package prefetch

import "unsafe"

// A Batch gathers addresses to fetch together. With no prefetch instruction, one
// tight loop of loads still lets their misses overlap.
type Batch struct {
	n  int
	at [128]*byte
}

// Add puts the start of *p, which is not empty, in the batch.
func Add[T any](b *Batch, p *T) { b.add((*byte)(unsafe.Pointer(p))) }

// AddText is Add for the bytes of *p, if that is a string.
func AddText[T any](b *Batch, p *T) {
	if s, ok := any(p).(*string); ok && *s != "" {
		b.add(unsafe.StringData(*s))
	}
}

func (b *Batch) add(p *byte) {
	if b.n < len(b.at) { // it is only a hint, so any more can be left out
		b.at[b.n] = p
		b.n++
	}
}

// Fetch starts to bring the batch into the cache, and empties it.
func (b *Batch) Fetch() {
	each(b.at[:b.n])
	b.n = 0
}
