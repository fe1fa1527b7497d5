//go:build !purego

package prefetch

import "unsafe"

//go:noescape
func lines(p unsafe.Pointer, size uintptr)

//go:noescape
func each(at []*byte)
