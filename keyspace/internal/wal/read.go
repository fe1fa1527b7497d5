package wal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

// Damage is an error that matches [ErrCorrupt], and says where reading stopped.
type Damage struct {
	File    string
	Offset  int64
	Skipped int64 // bytes of the snapshot and of the synced log from there on
	cause   error
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%v: %s at offset %d", d.cause, d.File, d.Offset)
}

func (d *Damage) Unwrap() error { return d.cause }

// progress is how far a directory has been read, or a log written.
type progress struct {
	snapshot  extent
	committed uint64 // the end of the last commit
	vouched   uint64 // a mark or the snapshot says that all before this is synced
	end       uint64 // of the last record
}

// Read gives state what a directory holds, and changes no file. After a
// [*Damage], state has what came before it.
func Read(fsys vfs.FS, path string, state State) error {
	d, err := newDirectory(fsys, path)
	if err != nil {
		return err
	}
	switch lock, err := fsys.Lock(filepath.Join(d.path, lockName), true); {
	case err == nil:
		defer lock.Close()
	case !errors.Is(err, fs.ErrNotExist): // a copy may have no lock
		return err
	}
	files, err := d.list()
	if err != nil {
		return err
	}
	if files.isEmpty() {
		return fmt.Errorf("%w: %s holds no DB", fs.ErrNotExist, path)
	}
	d.id = files.id
	_, err = d.read(files, state)
	return err
}

func (d directory) read(files listing, state State) (progress, error) {
	if len(files.snapshots) == 0 {
		return progress{}, fmt.Errorf("%w: it has a log and no snapshot", ErrCorrupt)
	}
	latest := files.snapshots[len(files.snapshots)-1]
	p := progress{latest, latest.start, latest.start, latest.start}
	damage, err := d.load(latest, state)
	if damage == nil && err == nil {
		damage, err = d.replay(files.segments, state, &p)
	}
	if err != nil {
		return p, err
	}
	vouched, err := d.vouchedAfter(files.segments, p.end)
	if err != nil {
		return p, err
	}
	if damage == nil && vouched > p.end {
		damage = d.damageAt(files.segments, p.end, errors.New("a record that was synced is unreadable"))
	}
	if damage == nil {
		return p, nil
	}
	damage.Skipped += int64(max(vouched, p.end) - p.end)
	return p, damage
}

func (d directory) load(snapshot extent, state State) (*Damage, error) {
	path := d.pathOf(snapshotKind, snapshot.start)
	f, err := d.fs.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := io.NewSectionReader(f, 0, int64(snapshot.size))
	if err = state.Load(r); !errors.Is(err, ErrCorrupt) {
		return nil, err
	}
	offset, _ := r.Seek(0, io.SeekCurrent)
	return &Damage{path, offset, r.Size() - offset, err}, nil
}

// replay advances p over every readable record.
func (d directory) replay(segments []extent, state State, p *progress) (*Damage, error) {
	s := d.stream(segments, p.end)
	defer s.close()
	r := recordReader{id: d.id, in: s.buffered(), at: s.at, end: s.end}
	for ; ; p.end = r.at {
		h, record, body, err := r.next()
		if record == nil {
			return nil, err
		}
		if !h.isCommit() {
			p.vouched = max(p.vouched, d.id.parseMark(record, p.end))
			continue
		}
		if err := state.Replay(body); err != nil {
			return d.damageAt(segments, p.end, err), nil
		}
		p.committed = r.at
	}
}

// damageAt names the segment that should hold position.
func (d directory) damageAt(segments []extent, position uint64, cause error) *Damage {
	start := position
	for _, s := range segments {
		if s.start <= position && position < s.end() {
			start = s.start
		}
	}
	return &Damage{File: d.pathOf(segmentKind, start), Offset: int64(position - start), cause: fmt.Errorf("%w: %w", ErrCorrupt, cause)}
}
