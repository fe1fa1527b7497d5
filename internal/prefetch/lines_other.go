//go:build !amd64 || purego

package prefetch

import "unsafe"

// lines does nothing: ordinary loads in its place cost more than they save.
func lines(unsafe.Pointer, uintptr) {}

// each loads the bytes. Inlined, its loads would be dropped.
//
//go:noinline
func each(at []*byte) (sum byte) {
	for _, p := range at {
		sum += *p
	}
	return sum
}
