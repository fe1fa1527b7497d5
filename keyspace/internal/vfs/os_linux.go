package vfs

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// mapFile returns nil if the file cannot be mapped, which only costs time.
func mapFile(f *os.File, size int64) []byte {
	if size > math.MaxInt32 {
		return nil
	}
	mapped, _ := unix.Mmap(int(f.Fd()), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return mapped
}

func unmap(mapped []byte) error {
	if mapped == nil {
		return nil
	}
	return unix.Munmap(mapped)
}

// syncData covers what was written through a mapping too.
func syncData(f *os.File) error {
	for {
		switch err := unix.Fdatasync(int(f.Fd())); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &os.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
