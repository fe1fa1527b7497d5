package engine

import (
	"sync"
	"sync/atomic"
)

// rwLock is a read-write lock that also counts hits. Atomic instructions are a
// third of a short command's time, and it takes two for a read or a write,
// where sync.RWMutex and a counter take three and four.
//
// Whoever cannot have it at once queues on turnstile. The head of that queue
// sets queued, which keeps newcomers out, and waits for the holders to leave.
type rwLock struct {
	state     atomic.Uint64
	turnstile sync.Mutex
	wake      sync.Mutex // a semaphore: the head sleeps on it, and whoever clears sleeping unlocks it
}

// The fields of state.
const (
	oneReader  = 1
	readerMask = 1<<28 - 1
	writer     = 1 << 28
	queued     = 1 << 29
	sleeping   = 1 << 30
	hitShift   = 32
	oneHit     = 1 << hitShift

	// What keeps a reader or a writer from entering.
	readerBlockers = writer
	writerBlockers = writer | readerMask

	// spins is how often a caller looks again before it queues, and before it
	// sleeps. Most commands hold the lock for less time than that takes.
	spins = 1000
)

// Lock locks l for writing.
func (l *rwLock) Lock() {
	if s := l.state.Load(); s&(writerBlockers|queued) != 0 || !l.state.CompareAndSwap(s, s+writer) {
		l.wait(writer, writerBlockers)
	}
}

// Unlock undoes Lock.
func (l *rwLock) Unlock() { l.leave(1<<64 - writer) }

// RLock locks l for reading.
func (l *rwLock) RLock() {
	if l.state.Add(oneReader)&(readerBlockers|queued) != 0 {
		l.backOut()
	}
}

func (l *rwLock) backOut() {
	l.RUnlock()
	l.wait(oneReader, readerBlockers)
}

// RUnlock undoes RLock.
func (l *rwLock) RUnlock() { l.leave(1<<64 - oneReader) }

// leave gives up a hold by a change to the state, and returns the new state.
func (l *rwLock) leave(change uint64) (s uint64) {
	if s = l.state.Add(change); s&sleeping != 0 {
		l.wakeHead(s)
	}
	return // bare, so that Unlock is just small enough to inline
}

func (l *rwLock) wakeHead(s uint64) {
	if s&writerBlockers == 0 && l.state.And(^uint64(sleeping))&sleeping != 0 {
		l.wake.Unlock()
	}
}

// wait takes a hold once none of blockers is set.
func (l *rwLock) wait(hold, blockers uint64) {
	for range spins {
		if s := l.state.Load(); s&(blockers|queued) == 0 && l.state.CompareAndSwap(s, s+hold) {
			return
		}
	}
	l.turnstile.Lock()
	defer l.turnstile.Unlock()
	l.wake.TryLock() // it stays locked, so this does something only the first time
	l.state.Or(queued)
	for tries := 0; ; tries++ {
		s := l.state.Load()
		if s&blockers == 0 {
			if l.state.CompareAndSwap(s, s+hold-queued) {
				return
			}
		} else if tries >= spins && l.state.CompareAndSwap(s, s|sleeping) {
			l.wake.Lock()
		}
	}
}

// hits returns the hits counted since they were last taken.
func (l *rwLock) hits() int64 { return int64(l.state.Load() >> hitShift) }

// takeHits is hits, and starts the count again.
func (l *rwLock) takeHits() int64 { return int64(l.state.And(oneHit-1) >> hitShift) }
