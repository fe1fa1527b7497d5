package vfs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/gofrs/flock"
)

// OS is the operating system's [FS].
var OS FS = osFS{}

type osFS struct{}

// classify makes the system's errors for want of space match ErrFull.
func classify(err error) error {
	for _, full := range fullErrors {
		if errors.Is(err, full) {
			return fmt.Errorf("%w: %w", ErrFull, err)
		}
	}
	return err
}

func (osFS) Mkdir(path string) error               { return classify(os.Mkdir(path, 0o700)) }
func (osFS) Rename(from, to string) error          { return classify(os.Rename(from, to)) }
func (osFS) Remove(path string) error              { return classify(os.Remove(path)) }
func (osFS) Open(path string) (File, error)        { return openFile(path, os.O_RDONLY) }
func (osFS) OpenToWrite(path string) (File, error) { return openFile(path, os.O_RDWR) }

func (osFS) Create(path string) (File, error) {
	_ = os.Remove(path) // truncating would follow a link, and keep the old mode
	return openFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL)
}

func (osFS) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (osFS) Size(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (osFS) SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // where os.File cannot sync a folder
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	if err = d.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // nor can some file systems
	}
	return classify(err)
}

func (osFS) Lock(path string, shared bool) (io.Closer, error) {
	// NFS grants an exclusive lock only on a file that is open for writing.
	flag, try := os.O_RDWR|os.O_CREATE, (*flock.Flock).TryLock
	if shared {
		flag, try = os.O_RDONLY, (*flock.Flock).TryRLock
	}
	lock := flock.New(path, flock.SetFlag(flag))
	switch held, err := try(lock); {
	case err != nil:
		return nil, classify(err)
	case !held:
		return nil, ErrLocked
	}
	return lock, nil
}

type osFile struct {
	*os.File
	mapped []byte // the start of the file, or nil
}

func openFile(path string, flag int) (File, error) {
	f, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, classify(err)
	}
	return &osFile{File: f}, nil
}

func (f *osFile) Map(size int64) { f.mapped = mapFile(f.File, size) }

func (f *osFile) WriteAt(b []byte, offset int64) (int, error) {
	if offset+int64(len(b)) <= int64(len(f.mapped)) && copyUnlessFault(f.mapped[offset:], b) {
		return len(b), nil
	}
	n, err := f.File.WriteAt(b, offset)
	return n, classify(err)
}

// copyUnlessFault survives the signal by which a mapping reports a full or
// failing disk. The system call that follows it then names the cause.
func copyUnlessFault(mapped, b []byte) (copied bool) {
	before := debug.SetPanicOnFault(true)
	defer func() {
		debug.SetPanicOnFault(before)
		if !copied {
			_ = recover()
		}
	}()
	copy(mapped, b)
	return true
}

func (f *osFile) Truncate(size int64) error { return classify(f.File.Truncate(size)) }

func (f *osFile) Sync() error { return classify(syncData(f.File)) }

func (f *osFile) Close() error {
	err := unmap(f.mapped)
	f.mapped = nil
	return errors.Join(err, classify(f.File.Close()))
}
