package wal

import (
	"errors"
	"math"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

// A segment is open from before its first write until all of it is synced.
type segment struct {
	extent
	file  vfs.File
	named bool // its name is synced; only the running sync uses this
}

func closeAll(segments []*segment) (err error) {
	for _, s := range segments {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

// write puts b at a reserved position.
func (l *Log) write(b []byte, position uint64) error {
	i := len(l.segments) - 1
	for l.segments[i].start > position {
		i--
	}
	for ; len(b) > 0; i++ {
		s := l.segments[i]
		n := min(uint64(len(b)), s.end()-position)
		if _, err := s.file.WriteAt(b[:n], int64(position-s.start)); err != nil {
			return err
		}
		b, position = b[n:], position+n
	}
	return nil
}

// reserve returns once size bytes can be written. It waits only if writers have
// outrun extendAhead, for a very large commit, or on a disk that was full.
func (l *Log) reserve(size uint64) error {
	for l.failed == nil && l.reserved-l.end < size {
		if l.reserving {
			l.reserveEnded.Wait()
		} else if err := l.extend(size - (l.reserved - l.end)); err != nil {
			return err
		}
	}
	return l.failed
}

func (l *Log) extendAhead() {
	l.extendAt = math.MaxUint64
	reserved := l.reserved
	go func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.failed == nil && !l.reserving && l.reserved == reserved {
			_ = l.extend(0) // the commit that needs the space tries again, and reports
		}
	}()
}

// extend adds a segment of at least needed bytes. It unlocks mu meanwhile.
func (l *Log) extend(needed uint64) error {
	start, size := l.reserved, min(max(2*l.segmentSize, l.config.MinSegment), l.config.MaxSegment)
	l.reserving, l.extendAt = true, math.MaxUint64
	l.mu.Unlock()
	s, err := l.prepare(start, max(needed, 1), needed+size)
	l.mu.Lock()
	l.reserving = false
	l.reserveEnded.Broadcast()
	if err != nil {
		return err
	}
	l.segments, l.reserved, l.segmentSize = append(l.segments, s), s.end(), size
	l.extendAt = s.end() - min(s.size, size)*3/4
	return nil
}

var zeros [256 << 10]byte

// prepare takes the space for a segment: wanted bytes, or on a full disk at
// least needed. Writing zeros, unlike fallocate, works everywhere and leaves a
// later sync no metadata to write.
func (l *Log) prepare(start, needed, wanted uint64) (*segment, error) {
	path := l.dir.pathOf(segmentKind, start)
	f, err := l.dir.fs.Create(path)
	if err != nil {
		return nil, err
	}
	s := &segment{extent: extent{start: start}, file: f}
	// The system caches a file in units as large as the writes that made it, and
	// a sync writes whole units. Large ones, though, take fewer page faults.
	unit := uint64(4 << 10)
	if l.config.Lazy {
		unit = uint64(len(zeros))
	}
	for err == nil && s.size < wanted {
		var n int
		n, err = f.WriteAt(zeros[:min(unit, wanted-s.size)], int64(s.size))
		s.size += uint64(n)
	}
	if errors.Is(err, vfs.ErrFull) && s.size >= needed {
		err = nil
	}
	if err == nil && !l.config.Lazy {
		err = f.Sync() // only so that no writer has to wait for the zeros
	}
	if err != nil {
		return nil, errors.Join(err, f.Close(), l.dir.fs.Remove(path))
	}
	f.Map(int64(s.size))
	return s, nil
}
