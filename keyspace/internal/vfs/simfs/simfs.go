// Package simfs is a [vfs.FS] in memory, for tests. It knows what has been
// synced, so it can show what a kill or a power cut might leave at any moment.
package simfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

// Op is a call of the method of that name, on an FS or a file.
type Op struct{ Name, Path string }

// ErrSkip is what a hook returns to make a sync do nothing and report success.
var ErrSkip = errors.New("skip the sync")

// FS is safe for concurrent use. At first it has only its roots.
type FS struct {
	mu       sync.Mutex
	hook     func(Op) error
	capacity int
	names    map[string]*inode // as the process sees them
	durable  map[string]*inode
	pending  []relink       // what leads from durable to names
	locks    map[string]int // the number of sharers, or -1
	open     int
}

// A relink is an atomic change of a folder. Either path may be empty.
type relink struct {
	dir, from, to string
	node          *inode
}

func (c relink) apply(names map[string]*inode) {
	delete(names, c.from)
	if c.to != "" {
		names[c.to] = c.node
	}
}

// New returns an empty FS.
func New() *FS {
	return &FS{names: map[string]*inode{}, durable: map[string]*inode{}, locks: map[string]int{}}
}

// Before has hook run ahead of each operation, with nothing locked. An error
// from it fails the operation: a write is then short, and a file's sync loses
// the changes for good while they stay readable, as on Linux.
func (s *FS) Before(hook func(Op) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Limit bounds the total size of the files. Zero lifts the bound.
func (s *FS) Limit(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.capacity = bytes
}

// Held returns the number of open files and locks.
func (s *FS) Held() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

// Files returns a copy of every file, by path.
func (s *FS) Files() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := map[string]string{}
	for path, node := range s.names {
		if !node.isDir {
			files[path] = string(node.data)
		}
	}
	return files
}

// Put durably gives a file its contents.
func (s *FS) Put(path, contents string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names[path] = &inode{data: []byte(contents), durable: []byte(contents)}
	s.durable[path] = s.names[path]
}

// begin runs the hook and locks s. The caller unlocks it, even after an error.
func (s *FS) begin(name, path string) (err error) {
	s.mu.Lock()
	if hook := s.hook; hook != nil {
		s.mu.Unlock()
		err = hook(Op{name, path})
		s.mu.Lock()
	}
	return err
}

// do runs an operation that a failure leaves undone.
func (s *FS) do(name, path string, op func() error) error {
	err := s.begin(name, path)
	defer s.mu.Unlock()
	if err == nil {
		err = op()
	}
	if err == nil || errors.Is(err, ErrSkip) {
		return nil
	}
	return &fs.PathError{Op: name, Path: path, Err: err}
}

// on is do for a path that must exist.
func (s *FS) on(name, path string, op func(*inode)) error {
	return s.do(name, path, func() error {
		if !exists(s.names, path) {
			return fs.ErrNotExist
		}
		op(s.names[path])
		return nil
	})
}

func exists(names map[string]*inode, path string) bool {
	parent := filepath.Dir(path)
	return parent == path || names[path] != nil && exists(names, parent)
}

func (s *FS) relink(c relink) {
	c.apply(s.names)
	s.pending = append(s.pending, c)
}

func (s *FS) add(path string, node *inode) error {
	if !exists(s.names, filepath.Dir(path)) {
		return fs.ErrNotExist
	}
	s.relink(relink{dir: filepath.Dir(path), to: path, node: node})
	return nil
}

// Mkdir implements [vfs.FS].
func (s *FS) Mkdir(path string) error {
	return s.do("Mkdir", path, func() error {
		if exists(s.names, path) {
			return fs.ErrExist
		}
		return s.add(path, &inode{isDir: true})
	})
}

// List implements [vfs.FS].
func (s *FS) List(dir string) (names []string, err error) {
	err = s.on("List", dir, func(*inode) {
		for _, path := range slices.Sorted(maps.Keys(s.names)) {
			if filepath.Dir(path) == dir {
				names = append(names, filepath.Base(path))
			}
		}
	})
	return names, err
}

// Size implements [vfs.FS].
func (s *FS) Size(path string) (size int64, err error) {
	err = s.on("Size", path, func(node *inode) { size = int64(len(node.data)) })
	return size, err
}

// Create implements [vfs.FS].
func (s *FS) Create(path string) (f vfs.File, err error) {
	err = s.do("Create", path, func() error {
		err := s.add(path, &inode{})
		if err == nil {
			f = s.newFile(path, true)
		}
		return err
	})
	return f, err
}

// Open implements [vfs.FS].
func (s *FS) Open(path string) (f vfs.File, err error) {
	err = s.on("Open", path, func(*inode) { f = s.newFile(path, false) })
	return f, err
}

// OpenToWrite implements [vfs.FS].
func (s *FS) OpenToWrite(path string) (f vfs.File, err error) {
	err = s.on("OpenToWrite", path, func(*inode) { f = s.newFile(path, true) })
	return f, err
}

// Rename implements [vfs.FS], within one folder.
func (s *FS) Rename(from, to string) error {
	return s.on("Rename", from, func(node *inode) { s.relink(relink{filepath.Dir(to), from, to, node}) })
}

// Remove implements [vfs.FS].
func (s *FS) Remove(path string) error {
	return s.on("Remove", path, func(*inode) { s.relink(relink{dir: filepath.Dir(path), from: path}) })
}

// SyncDir implements [vfs.FS].
func (s *FS) SyncDir(dir string) error {
	return s.on("SyncDir", dir, func(*inode) {
		s.pending = slices.DeleteFunc(s.pending, func(c relink) bool {
			if c.dir == dir {
				c.apply(s.durable)
			}
			return c.dir == dir
		})
	})
}

// Lock implements [vfs.FS].
func (s *FS) Lock(path string, shared bool) (io.Closer, error) {
	held := lock{s, path, -1}
	if shared {
		held.count = 1
	}
	err := s.do("Lock", path, func() error {
		switch {
		case s.locks[path] < 0, s.locks[path] > 0 && !shared:
			return vfs.ErrLocked
		case s.names[path] == nil && shared:
			return fs.ErrNotExist
		case s.names[path] == nil:
			if err := s.add(path, &inode{}); err != nil {
				return err
			}
		}
		s.locks[path] += held.count
		s.open++
		return nil
	})
	if err != nil {
		return nil, err
	}
	return held, nil
}

type lock struct {
	fs    *FS
	path  string
	count int
}

func (l lock) Close() error {
	err := l.fs.begin("Unlock", l.path)
	defer l.fs.mu.Unlock()
	l.fs.locks[l.path] -= l.count
	l.fs.open--
	return err
}
