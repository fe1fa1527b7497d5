package wal

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

const (
	version  = "1"
	lockName = "cinnabar.lock"

	segmentKind  = "log"
	snapshotKind = "snapshot"
	partialKind  = "partial" // a snapshot that is being written
)

// Every release starts its names with a version and an identity. A file with
// any other name is someone else's.
var (
	namePattern = regexp.MustCompile(`^cinnabar([1-9]\d*)-([0-9a-f]{12})-(.*)$`)
	restPattern = regexp.MustCompile(`^([0-7][0-9a-f]{15})\.(log|snapshot|partial)$`)
)

type directory struct {
	fs   vfs.FS
	path string // absolute, since the process may change its working directory
	id   identity
}

// An extent is a file: a segment's first position or a snapshot's instant, and
// its size.
type extent struct{ start, size uint64 }

func (e extent) end() uint64 { return e.start + e.size }

// A listing is a directory's own files, each kind by position.
type listing struct {
	id                  identity
	snapshots, segments []extent // no segment reaches past the start of the next
	partials            []string // paths
}

func (l listing) isEmpty() bool { return len(l.snapshots)+len(l.segments) == 0 }

func newDirectory(fsys vfs.FS, path string) (directory, error) {
	if path == "" {
		return directory{}, fmt.Errorf("%w: the directory's name is empty", fs.ErrInvalid)
	}
	path, err := filepath.Abs(path)
	return directory{fs: fsys, path: path}, err
}

func (d directory) pathOf(kind string, position uint64) string {
	return filepath.Join(d.path, fmt.Sprintf("cinnabar%s-%x-%016x.%s", version, d.id, position, kind))
}

// lock takes the directory for writing, and creates it if it is missing.
func (d directory) lock() (io.Closer, error) {
	if err := vfs.MakeDir(d.fs, d.path); err != nil {
		return nil, err
	}
	return d.fs.Lock(filepath.Join(d.path, lockName), false)
}

func (d directory) list() (listing, error) {
	names, err := d.fs.List(d.path)
	if err != nil {
		return listing{}, err
	}
	var files listing
	for _, name := range names {
		if err := d.classify(name, &files); err != nil {
			return listing{}, err
		}
	}
	return files, nil
}

// classify adds a file to files if it is ours. Names must come in order.
func (d directory) classify(name string, files *listing) error {
	parts := namePattern.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	if parts[1] != version {
		return fmt.Errorf("%w: %s has format %s, and this release reads format %s", ErrVersion, name, parts[1], version)
	}
	rest, path := restPattern.FindStringSubmatch(parts[3]), filepath.Join(d.path, name)
	if rest == nil {
		return nil
	}
	if rest[2] == partialKind {
		files.partials = append(files.partials, path)
		return nil
	}
	// The patterns admit only what parses.
	id, _ := hex.DecodeString(parts[2])
	start, _ := strconv.ParseUint(rest[1], 16, 64)
	if !files.isEmpty() && files.id != identity(id) {
		return fmt.Errorf("%w: %s and the files named %x belong to different DBs", ErrCorrupt, name, files.id)
	}
	files.id = identity(id)
	size, err := d.fs.Size(path)
	if errors.Is(err, fs.ErrNotExist) && rest[2] == segmentKind && d.id == files.id {
		return nil // our own log has just given up on preparing it
	}
	if err != nil {
		return err
	}
	if rest[2] == snapshotKind {
		files.snapshots = append(files.snapshots, extent{start, uint64(size)})
		return nil
	}
	if n := len(files.segments); n > 0 {
		previous := &files.segments[n-1]
		previous.size = min(previous.size, start-previous.start)
	}
	files.segments = append(files.segments, extent{start, uint64(size)})
	return nil
}

// Create makes a directory with the snapshot that save writes. If there is
// already a DB at path, it gives [fs.ErrExist].
func Create(fsys vfs.FS, path string, save func(io.Writer) error) (err error) {
	d, err := newDirectory(fsys, path)
	if err != nil {
		return err
	}
	lock, err := d.lock()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	files, err := d.list()
	if err != nil {
		return err
	}
	if !files.isEmpty() {
		return fmt.Errorf("%w: %s holds a DB", fs.ErrExist, path)
	}
	return d.create(save)
}

// create writes the first snapshot, under a new identity.
func (d directory) create(save func(io.Writer) error) error {
	if err := vfs.SyncPath(d.fs, d.path); err != nil {
		return err
	}
	rand.Read(d.id[:])
	_, err := vfs.Publish(d.fs, d.pathOf(partialKind, 0), func(w io.Writer) (string, error) {
		return d.pathOf(snapshotKind, 0), save(w)
	})
	return err
}

// removeBefore removes what a durable snapshot at position has made obsolete.
func (d directory) removeBefore(position uint64) error {
	files, err := d.list()
	if err != nil {
		return err
	}
	obsolete := files.partials
	for _, s := range files.snapshots {
		if s.start < position {
			obsolete = append(obsolete, d.pathOf(snapshotKind, s.start))
		}
	}
	for _, s := range files.segments {
		if s.start < position && s.end() <= position {
			obsolete = append(obsolete, d.pathOf(segmentKind, s.start))
		}
	}
	for _, path := range obsolete {
		err = errors.Join(err, d.fs.Remove(path))
	}
	return err
}
