package keyspace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace/internal/snapshot"
)

// Save writes every key as of one instant to w, with deadlines as absolute
// times. Commands go on meanwhile, however slow w is. The first write to a
// collection that is not yet saved copies it.
//
// Cost: O(n) for all the data. Redis: BGSAVE.
func (db *DB) Save(w io.Writer) error {
	if db.engine == nil {
		return ErrClosed
	}
	if w == nil {
		return invalidOptions("the writer is nil")
	}
	return snapshot.Save(db.engine, w)
}

// SaveFile is [DB.Save] to a file that only its owner can read. It replaces the
// file atomically and durably: a failure or a kill at any moment leaves the
// previous snapshot whole. One DB at a time may save to a path.
func (db *DB) SaveFile(path string) error {
	db.savingFile.Lock() // so that an older snapshot never replaces a newer one
	defer db.savingFile.Unlock()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir, partial := filepath.Dir(path), "."+filepath.Base(path)+".partial-"
	removeLeftovers(dir, partial)
	f, err := os.CreateTemp(dir, partial)
	if err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	if err = errors.Join(db.Save(f), f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", path, errors.Join(err, os.Remove(f.Name())))
	}
	return syncDir(dir)
}

// removeLeftovers deletes what killed saves have left. Failing to is no reason
// not to save.
func removeLeftovers(dir, prefix string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if digits, ok := strings.CutPrefix(file.Name(), prefix); ok && strings.Trim(digits, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// syncDir makes a rename durable.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" { // which cannot sync a directory
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// Load reads a snapshot to its end and returns a DB with its keys, less those
// that have expired. It returns a whole DB or none: see [ErrNotSnapshot],
// [ErrSnapshotVersion] and [ErrCorruptSnapshot]. A snapshot over MaxMemory is
// [ErrOutOfMemory], unless the policy can evict; OnRemove does not hear of the
// keys that are left out.
//
// Cost: O(n) for all the data.
func Load(r io.Reader, opts Options) (*DB, error) {
	if r == nil {
		return nil, invalidOptions("the reader is nil")
	}
	db, err := open(opts)
	if err != nil {
		return nil, err
	}
	if err := snapshot.Load(&db.access, r); err != nil {
		db.engine.Close()
		return nil, err
	}
	db.reportTo(opts.OnRemove)
	return db, nil
}

// LoadFile is [Load] from a file. A missing one is [io/fs.ErrNotExist].
func LoadFile(path string, opts Options) (*DB, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	db, err := Load(f, opts)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	return db, nil
}
