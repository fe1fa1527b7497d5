package wal

import (
	"io"
	"math"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

// Each run of a program leaves a segment, however little it writes. This many
// bring on a compaction by themselves.
const manySegments = 128

type compactor struct {
	found      listing // by Open
	automatic  bool
	background sync.WaitGroup
	retryTimer *time.Timer
	retryDelay time.Duration

	turn    sync.Mutex // is held throughout a compaction, and is taken before Log.mu
	stopped bool       // guarded by turn alone
}

// StartCompacting lets compactions start by themselves, once the state is ready
// to be saved.
func (l *Log) StartCompacting() {
	l.mu.Lock()
	found := l.found
	l.found, l.automatic = listing{}, true
	allowance := l.allowance()
	allowance -= min(allowance, uint64(len(found.segments))*l.config.CompactAfter/manySegments)
	l.compactAt = l.snapshot.start + allowance
	due := l.end >= l.compactAt
	if due {
		l.compactInBackground()
	}
	l.mu.Unlock()
	if due && len(found.partials) > 0 {
		l.background.Wait() // the last process did not live long enough, and nor may this one
	}
}

// StopCompacting waits for a compaction that has started, so that a program that
// is open only briefly still finishes one.
func (l *Log) StopCompacting() {
	l.mu.Lock()
	l.automatic, l.compactAt = false, math.MaxUint64
	if l.retryTimer != nil {
		l.retryTimer.Stop()
	}
	l.mu.Unlock()
	l.background.Wait()
	l.turn.Lock()
	defer l.turn.Unlock()
	l.stopped = true
}

// allowance is the length of log that is not worth a new snapshot.
func (l *Log) allowance() uint64 { return l.config.CompactAfter + l.snapshot.size/2 }

func (l *Log) compactInBackground() {
	l.compactAt = math.MaxUint64
	l.background.Go(func() { _ = l.Compact() }) // Stats has the error
}

// Compact replaces the snapshot and the log so far with a new snapshot.
func (l *Log) Compact() error {
	l.turn.Lock()
	defer l.turn.Unlock()
	if l.stopped {
		return ErrClosed
	}
	err := l.compact()

	l.mu.Lock()
	defer l.mu.Unlock()
	l.stats.CompactionError = err
	if l.retryTimer != nil {
		l.retryTimer.Stop()
	}
	if err == nil {
		l.stats.LastCompaction, l.retryDelay = time.Now(), 0
	}
	switch {
	case !l.automatic || l.failed != nil:
	case err == nil:
		l.compactAt = l.snapshot.start + l.allowance()
	default:
		l.retryDelay = min(max(2*l.retryDelay, l.config.Interval), time.Minute)
		l.retryTimer = time.AfterFunc(l.retryDelay, l.retry)
	}
	return err
}

func (l *Log) retry() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.automatic {
		l.compactInBackground()
	}
}

func (l *Log) compact() error {
	l.mu.Lock()
	l.compactAt = math.MaxUint64
	snapshot, committed, err := l.snapshot, l.committed, l.failed
	l.mu.Unlock()
	if err == nil && committed > snapshot.start {
		snapshot, err = l.save()
	}
	if err != nil {
		return err
	}
	l.mu.Lock()
	l.snapshot = snapshot
	l.mu.Unlock()
	return l.dir.removeBefore(snapshot.start)
}

func (l *Log) save() (snapshot extent, err error) {
	size, err := vfs.Publish(l.dir.fs, l.dir.pathOf(partialKind, 0), func(w io.Writer) (string, error) {
		err := l.state.Save(w, func() error {
			l.mu.Lock()
			defer l.mu.Unlock()
			snapshot.start = l.end
			return nil
		})
		if err != nil {
			return "", err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		// This closes the segments that the snapshot replaces.
		return l.dir.pathOf(snapshotKind, snapshot.start), l.syncTo(snapshot.start)
	})
	snapshot.size = uint64(size)
	return snapshot, err
}
