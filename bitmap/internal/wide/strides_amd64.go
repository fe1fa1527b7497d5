//go:build !purego

package wide

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// strides returns how many of n words the assembly can take.
func strides(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ 7
}

// Each of these does the whole strides, and returns how many words that is.

func applyStrides(op Op, dst, x, y []uint64) (done int) {
	if done = strides(len(dst)); done > 0 {
		applyAVX2(&dst[0], &x[0], &y[0], done, op)
	}
	return done
}

func countStrides(words []uint64) (done, count int) {
	if done = strides(len(words)); done > 0 {
		count = countAVX2(&words[0], done)
	}
	return done, count
}

func unpackStrides(p []byte, words []uint64) (done int) {
	if done = strides(len(words)); done > 0 {
		mirrorAVX2(&p[0], &words[0], done)
	}
	return done
}

func packStrides(words []uint64, p []byte) (done int) {
	if done = strides(len(words)); done > 0 {
		// Given p, the assembly would count as writing to it, and a caller's string
		// would be copied whole to make it.
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*done)
		copy(bytes, p)
		mirrorAVX2(&bytes[0], &words[0], done)
	}
	return done
}

//go:noescape
func applyAVX2(dst, x, y *uint64, words int, op Op)

//go:noescape
func countAVX2(src *uint64, words int) int

//go:noescape
func mirrorAVX2(dst *byte, src *uint64, words int)
