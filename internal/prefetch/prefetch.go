// Package prefetch asks the processor for memory ahead of its use.
//
// An ordinary load can overlap only the few hundred instructions around it. A
// prefetch instruction waits for nothing, so a whole search can run meanwhile.
package prefetch

import "unsafe"

// Of starts to bring all of *p into the cache. It changes no result.
func Of[T any](p *T) { lines(unsafe.Pointer(p), unsafe.Sizeof(*p)) }

// Slice is Of for the elements of s.
func Slice[T any](s []T) {
	if len(s) > 0 {
		lines(unsafe.Pointer(&s[0]), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
}

// Text is Of for the first bytes of *p, if that is a string.
func Text[T any](p *T) {
	if s, ok := any(p).(*string); ok {
		lines(unsafe.Pointer(unsafe.StringData(*s)), 1)
	}
}
