package engine

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const shardCount = 256

// shardIndex uses bits of a hash that a store's index does not.
func shardIndex(hash uint64) uint8 { return uint8(hash >> 8) }

// A shard is a store and its lock. It fills two cache lines.
type shard struct {
	mu           sync.RWMutex
	hits, misses atomic.Int64
	store        *store
	waiters      map[string][]*line // by key
	version      uint32             // changes with any key
	transactions atomic.Int32       // those that hold mu

	// The store's totals as last committed, for those who hold no lock. Only
	// earliest falls at once, and bytes waits until it has drifted.
	keys, bytes, earliest atomic.Int64
	unswept               atomic.Bool // the sweep had to pass it over
	_                     [36]byte
}

// drifted reports whether bytes is too far from the store's. Keeping it exact would slow most writes by a twentieth.
func (s *shard) drifted() bool {
	const most = 1 << 10
	return uint64(s.store.bytes-s.bytes.Load()+most) > 2*most
}

// showBytes makes bytes exact, for one who holds the lock and has nothing left to undo.
func (s *shard) showBytes() {
	if s.store.bytes != s.bytes.Load() {
		s.bytes.Store(s.store.bytes)
	}
}

// weigh returns the store's bytes, as committed. They are exact unless a command keeps the lock.
func (s *shard) weigh() int64 {
	if s.spin(reading) {
		s.showBytes()
		s.unlock(reading)
	}
	return s.bytes.Load()
}

type mode uint8

const (
	reading mode = iota
	writing
)

func (s *shard) try(m mode) bool {
	if m == writing {
		return s.mu.TryLock()
	}
	return s.mu.TryRLock()
}

func (s *shard) block(m mode) {
	if m == writing {
		s.mu.Lock()
	} else {
		s.mu.RLock()
	}
}

func (s *shard) unlock(m mode) {
	if m == writing {
		s.mu.Unlock()
	} else {
		s.mu.RUnlock()
	}
}

// spin tries for about as long as most commands hold a lock.
func (s *shard) spin(m mode) bool {
	for range 200 {
		if s.try(m) {
			return true
		}
	}
	return false
}

// lockIfFree never gets in line, where a transaction could be ahead of it. It is
// for work that many keys wait for, and that can go on elsewhere.
func (s *shard) lockIfFree(m mode) bool {
	for i := 0; i < 4 && s.transactions.Load() == 0; i++ {
		if s.spin(m) {
			return true
		}
		runtime.Gosched()
	}
	return false
}

// lockUnlessBusy locks s unless a transaction has it. That may take any time, and
// whoever waits for it to write keeps the readers out meanwhile. Nor does it wait
// inside a transaction, for which the holder may be waiting.
func (s *shard) lockUnlessBusy(m mode) bool {
	if s.spin(m) {
		return true
	}
	if s.transactions.Load() > 0 || inAnyCallback() {
		return false
	}
	s.block(m)
	return true
}

// poll tries to lock s for a while, without getting in line.
func (s *shard) poll(m mode, limit time.Duration) bool {
	for pause, start := 10*time.Microsecond, time.Now(); time.Since(start) < limit; pause = min(2*pause, limit/50) {
		if time.Sleep(pause); s.lockUnlessBusy(m) {
			return true
		}
	}
	return false
}

// deadlockAfter is how long a call inside a transaction's callback waits for a lock.
const deadlockAfter = 500 * time.Millisecond

// lock waits for s, unless that could be waiting for the caller itself.
func (e *Engine) lock(s *shard, m mode) error {
	switch {
	case s.spin(m):
	case !e.inCallback():
		s.block(m)
	case !s.poll(m, deadlockAfter):
		return ErrDeadlock
	}
	return nil
}

// callBack runs a transaction's callback. Its frame, with e as its argument, is
// how a goroutine finds out that it is inside one.
//
//go:noinline
func callBack(e *Engine, f func() error) error {
	err := f()
	runtime.KeepAlive(e)
	return err
}

// callBackPC is where a callback returns to.
var callBackPC = func() uintptr {
	var pc [1]uintptr
	_ = callBack(nil, func() error {
		runtime.Callers(2, pc[:])
		return nil
	})
	return pc[0]
}()

func inAnyCallback() bool {
	var pcs [64]uintptr
	for skip, n := 0, len(pcs); n == len(pcs); skip += n {
		if n = runtime.Callers(skip, pcs[:]); slices.Contains(pcs[:n], callBackPC) {
			return true
		}
	}
	return false
}

// inCallback tells e's callbacks from those of other engines, unless the stack is
// too deep to be printed whole.
func (e *Engine) inCallback() bool {
	if !inAnyCallback() { // which is much quicker to find out
		return false
	}
	stack := debug.Stack()
	return bytes.Contains(stack, fmt.Appendf(nil, "callBack(%p", e)) || bytes.Contains(stack, []byte("frames elided"))
}
