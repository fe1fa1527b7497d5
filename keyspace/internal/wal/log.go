package wal

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Log is an open directory. It is safe for concurrent use.
type Log struct {
	config    Config
	dir       directory
	state     State
	lock      io.Closer
	closeOnce sync.Once
	overdue   atomic.Bool // the disk is not keeping up with a lazy log

	// mu guards all that follows. No sync runs under it.
	mu sync.Mutex
	// Between calls, vouched <= synced <= end <= reserved, and segments hold
	// the positions from synced to reserved.
	progress
	synced, reserved uint64
	segments         []*segment
	failed           error // refuses every further write
	stats            Stats
	scratch          [maxHeader + maxMarkBody]byte

	syncing, syncDue bool
	contended        bool // someone has waited for another's sync
	syncEnded        sync.Cond
	syncTimer        *time.Timer

	reserving    bool
	reserveEnded sync.Cond
	segmentSize  uint64 // the latest that was asked for
	extendAt     uint64 // the end at which to prepare the next segment

	compactAt uint64 // the end at which to start a compaction
	compactor
}

// Stats are a log's totals since it was opened.
type Stats struct {
	Bytes                    int64 // after the snapshot
	LastSync, LastCompaction time.Time
	CompactionError          error // of the last attempt
	Refused                  int64 // calls of Append that failed
}

// Stats returns the totals, or zeros after Close.
func (l *Log) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(l.failed, ErrClosed) {
		return Stats{}
	}
	stats := l.stats
	stats.Bytes = int64(l.end - l.snapshot.start)
	return stats
}

// Append adds a commit, which from then on survives the process, and returns
// the position to give to [Log.Await]. After an error it will never be replayed.
func (l *Log) Append(commit []byte) (position uint64, err error) {
	h := newHeader(commit, true)
	l.mu.Lock()
	defer l.mu.Unlock()
	// Two marks may follow the last commit that fits: that of a sync which is
	// running, and its own.
	if err = l.reserve(maxHeader + h.bodySize() + 2*uint64(maxMark)); err == nil {
		err = l.appendRecord(h, commit)
	}
	if err != nil {
		l.stats.Refused++
		return 0, err
	}
	l.committed = l.end
	if !l.syncDue {
		l.scheduleSync()
	}
	if l.end >= l.extendAt {
		l.extendAhead()
	}
	if l.end >= l.compactAt {
		l.compactInBackground()
	}
	return l.end, nil
}

// appendRecord writes the header last, so that a failed write leaves no record.
func (l *Log) appendRecord(h header, body []byte) error {
	head := l.dir.id.appendHeader(l.scratch[:0], h, l.end)
	if err := l.write(body, l.end+uint64(len(head))); err != nil {
		return err
	}
	if err := l.write(head, l.end); err != nil {
		return err
	}
	l.end += uint64(len(head) + len(body))
	return nil
}

// mark vouches for what is synced, if that takes in a commit that ends at
// committed and that no mark covers yet. Failing to loses no data.
func (l *Log) mark(committed uint64) {
	if committed <= l.vouched || l.reserved-l.end < uint64(maxMark) {
		return
	}
	body := l.dir.id.appendMark(l.scratch[maxHeader:maxHeader], l.end, l.synced)
	if l.appendRecord(newHeader(body, false), body) == nil {
		l.vouched = l.synced
	}
}
