//go:build !amd64 || purego

package prefetch

import "unsafe"

// lines does nothing: ordinary loads in its place cost more than they save.
func lines(unsafe.Pointer, uintptr) {}
