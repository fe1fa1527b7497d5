package wal

import (
	"cmp"
	"errors"
	"io"
	"math"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

// Config says where and how a log is written.
type Config struct {
	FS vfs.FS
	// Lazy lets Await return before the sync, which follows within Interval.
	Lazy     bool
	Interval time.Duration
	// Segments double in size from MinSegment to MaxSegment.
	MinSegment, MaxSegment uint64
	// Compaction starts when the log is this much longer than half the snapshot.
	CompactAfter uint64
}

// Defaults is the configuration of every DB, apart from Lazy. With these sizes
// the files stay within three snapshots and 128 MiB.
var Defaults = Config{FS: vfs.OS, Interval: time.Second, MinSegment: 1 << 20, MaxSegment: 8 << 20, CompactAfter: 48 << 20}

// Open locks a directory, gives state what it holds, and returns its log. A
// missing or empty one is created. It changes no file until all has been read.
func Open(path string, config Config, state State) (*Log, error) {
	d, err := newDirectory(config.FS, path)
	if err != nil {
		return nil, err
	}
	lock, err := d.lock()
	if err != nil {
		return nil, err
	}
	l := &Log{config: config, dir: d, state: state, lock: lock, compactAt: math.MaxUint64}
	l.syncEnded.L, l.reserveEnded.L = &l.mu, &l.mu
	if err := l.recover(); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	l.synced, l.reserved = l.end, l.end
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.extend(0) // a full disk can still be read
	l.mark(l.committed)
	return l, nil
}

func (l *Log) recover() error {
	files, err := l.dir.list()
	if err == nil && files.isEmpty() {
		if err = l.dir.create(func(w io.Writer) error { return l.state.Save(w, noInstant) }); err == nil {
			files, err = l.dir.list()
		}
	}
	if err != nil {
		return err
	}
	l.dir.id, l.found = files.id, files
	if l.progress, err = l.dir.read(files, l.state); err != nil {
		return err
	}
	if err := l.dir.trim(files.segments, l.vouched, l.end); err != nil {
		return err
	}
	// The last process may have died before it synced the names that were read.
	if err := l.dir.fs.SyncDir(l.dir.path); err != nil {
		return err
	}
	return l.dir.removeBefore(l.snapshot.start)
}

func noInstant() error { return nil }

// trim makes the log durable from synced to end, and removes all after it, where
// a stray record could come to follow new ones.
func (d directory) trim(segments []extent, synced, end uint64) (err error) {
	for _, s := range segments {
		switch {
		case err != nil:
		case s.start >= end:
			err = d.fs.Remove(d.pathOf(segmentKind, s.start))
		case s.end() > synced:
			err = d.rewrite(s.start, max(synced, s.start), min(end, s.end()))
		}
	}
	return err
}

// rewrite ends the segment at start with its bytes between from and to, and
// syncs it. They are written again because a sync that failed, in an earlier
// process, leaves bytes that can be read but that no later sync would write.
func (d directory) rewrite(start, from, to uint64) error {
	f, err := d.fs.OpenToWrite(d.pathOf(segmentKind, start))
	if err != nil {
		return err
	}
	offset := int64(from - start)
	if err = f.Truncate(int64(to - start)); err == nil {
		_, err = io.Copy(io.NewOffsetWriter(f, offset), io.LimitReader(io.NewSectionReader(f, offset, math.MaxInt64), int64(to-from)))
	}
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// Close syncs the log, gives back its unused space and unlocks the directory.
// [Log.StopCompacting] and the last Append must have returned. Only the first
// call can fail.
func (l *Log) Close() (err error) {
	l.closeOnce.Do(func() { err = errors.Join(l.close(), l.lock.Close()) })
	return err
}

func (l *Log) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.syncTo(l.committed)
	if err == nil {
		err = l.syncTo(l.end) // the mark that vouches for the last commits
	}
	err = cmp.Or(err, l.failed)
	l.failed = ErrClosed
	if l.syncTimer != nil {
		l.syncTimer.Stop()
	}
	for l.reserving {
		l.reserveEnded.Wait()
	}
	err = errors.Join(err, closeAll(l.segments))
	l.segments = nil
	if err != nil {
		return err
	}
	end := l.end
	if l.committed <= l.snapshot.start {
		end = l.snapshot.start // the log adds nothing
	}
	files, err := l.dir.list()
	if err == nil {
		err = l.dir.trim(files.segments, end, end)
	}
	if err != nil {
		return err
	}
	return l.dir.removeBefore(l.snapshot.start)
}
