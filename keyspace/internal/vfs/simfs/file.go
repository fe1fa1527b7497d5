package simfs

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
)

type inode struct {
	isDir         bool
	data, durable []byte
	pending       []edit // since the last sync
}

// An edit is a write, or a truncation at offset.
type edit struct {
	offset   int
	data     []byte
	truncate bool
}

func (e edit) apply(data []byte) []byte {
	data = append(data, make([]byte, max(0, e.offset+len(e.data)-len(data)))...)
	if e.truncate {
		return data[:e.offset]
	}
	copy(data[e.offset:], e.data)
	return data
}

func (n *inode) edit(e edit) {
	n.data = e.apply(n.data)
	n.pending = append(n.pending, e)
}

type file struct {
	fs               *FS
	path             string
	node             *inode
	writable, closed bool
}

func (s *FS) newFile(path string, writable bool) *file {
	s.open++
	return &file{fs: s, path: path, node: s.names[path], writable: writable}
}

// begin is FS.begin. Misuse panics, so that no caller can ignore it.
func (f *file) begin(name string, writes bool) error {
	err := f.fs.begin(name, f.path)
	if f.closed || writes && !f.writable {
		panic(&fs.PathError{Op: name, Path: f.path, Err: fs.ErrInvalid})
	}
	return err
}

func (f *file) Map(int64) {}

func (f *file) ReadAt(b []byte, offset int64) (int, error) {
	err := f.begin("ReadAt", false)
	defer f.fs.mu.Unlock()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(f.node.data).ReadAt(b, offset)
}

func (f *file) WriteAt(b []byte, offset int64) (int, error) {
	err := f.begin("WriteAt", true)
	defer f.fs.mu.Unlock()
	if err != nil {
		b = b[:len(b)/2]
	}
	if f.fs.capacity > 0 {
		free := f.fs.capacity
		for _, node := range f.fs.names {
			free -= len(node.data)
		}
		if room := len(f.node.data) + max(free, 0) - int(offset); room < len(b) {
			b, err = b[:max(room, 0)], vfs.ErrFull
		}
	}
	if len(b) > 0 {
		f.node.edit(edit{offset: int(offset), data: slices.Clone(b)})
	}
	return len(b), err
}

func (f *file) Truncate(size int64) error {
	err := f.begin("Truncate", true)
	defer f.fs.mu.Unlock()
	if err == nil {
		f.node.edit(edit{offset: int(size), truncate: true})
	}
	return err
}

func (f *file) Sync() error {
	err := f.begin("Sync", true)
	defer f.fs.mu.Unlock()
	if errors.Is(err, ErrSkip) {
		return nil
	}
	if err == nil {
		for _, e := range f.node.pending {
			f.node.durable = e.apply(f.node.durable)
		}
	}
	f.node.pending = nil
	return err
}

func (f *file) Close() error {
	err := f.begin("Close", false)
	defer f.fs.mu.Unlock()
	f.closed = true
	f.fs.open--
	return err
}
