// Package vfs is the few file operations that the keyspace needs, behind an
// interface, so that tests can fail any of them and lose what was not synced.
package vfs

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"
)

// The keyspace exports and documents these.
var (
	ErrLocked = errors.New("directory is in use")
	ErrFull   = errors.New("disk is full")
)

// FS is a file system. A new, renamed or removed name is sure to survive a
// power cut only after SyncDir. An error for want of space matches [ErrFull].
type FS interface {
	Mkdir(path string) error
	// List returns the names in a folder, sorted.
	List(dir string) ([]string, error)
	Size(path string) (int64, error)
	// Create returns an empty file for its owner alone, in place of any other.
	Create(path string) (File, error)
	Open(path string) (File, error)
	OpenToWrite(path string) (File, error)
	Rename(from, to string) error
	Remove(path string) error
	SyncDir(dir string) error
	// Lock gives [ErrLocked] rather than wait. An exclusive lock creates its
	// file, and a shared one does not.
	Lock(path string, shared bool) (io.Closer, error)
}

// File is an open file. What is written survives the process at once, and a
// power cut after Sync, which may run beside WriteAt.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
	// Map hints that the first size bytes, which exist, will be overwritten in
	// many small pieces.
	Map(size int64)
}

// Publish has write fill a file called partial, and then moves it, atomically
// and durably, to the path in the same folder that write returns.
func Publish(fsys FS, partial string, write func(io.Writer) (path string, err error)) (size int64, err error) {
	f, err := fsys.Create(partial)
	if err != nil {
		return 0, err
	}
	w := io.NewOffsetWriter(f, 0)
	path, err := write(w)
	if err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = fsys.Rename(partial, path)
	}
	if err != nil {
		return 0, errors.Join(err, fsys.Remove(partial))
	}
	if err := fsys.SyncDir(filepath.Dir(path)); err != nil {
		return 0, err
	}
	return w.Seek(0, io.SeekCurrent)
}

// MakeDir creates the folder at an absolute path, and those above it, unless
// they exist.
func MakeDir(fsys FS, dir string) error {
	err := fsys.Mkdir(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = MakeDir(fsys, parent); err == nil {
			err = fsys.Mkdir(dir)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// SyncPath makes each name in an absolute path durable. Any of them may be new,
// apart from those in folders that are closed to us.
func SyncPath(fsys FS, path string) error {
	for dir := filepath.Dir(path); dir != path; dir, path = filepath.Dir(dir), dir {
		if err := fsys.SyncDir(dir); err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return nil
}
