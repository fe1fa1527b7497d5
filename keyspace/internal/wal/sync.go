package wal

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// Await returns once the commits so far, up to position, are synced. A lazy log
// returns at once, unless a sync has taken so long that the next is overdue.
func (l *Log) Await(position uint64) error {
	if l.config.Lazy && !l.overdue.Load() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.syncTo(min(position, l.committed))
}

// Sync returns once every commit so far is synced.
func (l *Log) Sync() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failed != nil {
		return l.failed
	}
	return l.syncTo(l.committed)
}

// scheduleSync serves the commits that nobody awaits. An idle log has no timer.
func (l *Log) scheduleSync() {
	l.syncDue = true
	l.syncTimer = time.AfterFunc(l.config.Interval, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.syncDue = false
		l.overdue.Store(l.syncing)
		_ = l.syncTo(l.committed) // the next write reports it
		l.overdue.Store(false)
	})
}

// syncTo shares syncs: one caller runs each, for all that have appended by then.
func (l *Log) syncTo(position uint64) error {
	for l.synced < position {
		switch {
		case l.failed != nil:
			return l.failed
		case l.syncing:
			l.contended = true
			l.syncEnded.Wait()
		default:
			l.syncing = true
			l.failed = l.sync()
			l.syncing = false
			l.syncEnded.Broadcast()
		}
	}
	return nil
}

// sync unlocks mu meanwhile.
func (l *Log) sync() error {
	l.gather()
	end, committed := l.end, l.committed
	written := l.segmentsUntil(func(s *segment) bool { return s.start >= end })
	full := l.segmentsUntil(func(s *segment) bool { return s.end() > end })
	l.mu.Unlock()
	err := l.syncFiles(written)
	if err == nil {
		_ = closeAll(full) // they are synced, and are never written again
	}
	l.mu.Lock()
	if err != nil {
		return fmt.Errorf("%w: %s", ErrFailed, err.Error()) // not wrapped: ErrFull would say that nothing changed
	}
	l.segments = slices.Delete(l.segments, 0, len(full))
	l.synced, l.stats.LastSync = end, time.Now()
	l.mark(committed)
	return nil
}

// gather lets the writers that the last sync released append again. Otherwise
// they form two groups that take turns, and each sync serves half of them.
func (l *Log) gather() {
	if !l.contended {
		return
	}
	l.contended = false
	l.mu.Unlock()
	runtime.Gosched()
	l.mu.Lock()
}

func (l *Log) segmentsUntil(stop func(*segment) bool) []*segment {
	if i := slices.IndexFunc(l.segments, stop); i >= 0 {
		return l.segments[:i]
	}
	return l.segments
}

func (l *Log) syncFiles(segments []*segment) error {
	named := true
	for _, s := range segments {
		if err := s.file.Sync(); err != nil {
			return err
		}
		named, s.named = named && s.named, true
	}
	if named {
		return nil
	}
	return l.dir.fs.SyncDir(l.dir.path)
}
