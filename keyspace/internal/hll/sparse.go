package hll

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A sparse value is a row of runs, each of registers that have the same rank:
//
//	00nnnnnn           n+1 zeros
//	01nnnnnn nnnnnnnn  n+1 zeros
//	1rrrrrnn           n+1 registers of rank r+1
const (
	longFlag, rankFlag = 0x40, 0x80

	maxShortZeros = 64
	maxRanked     = 4
	maxSparseRank = 32

	// maxSparseLen is the default of Redis's hll-sparse-max-bytes.
	maxSparseLen = 3000
)

type run struct {
	n    int // registers
	size int // bytes
	rank byte
}

// runAt decodes the run at an offset. One that is cut short is longer than any value.
func runAt(v []byte, at int) run {
	switch b := v[at]; {
	case b&rankFlag != 0:
		return run{int(b%maxRanked) + 1, 1, b&^rankFlag/maxRanked + 1}
	case b&longFlag == 0:
		return run{int(b) + 1, 1, 0}
	case at+1 == len(v):
		return run{registers + 1, 1, 0}
	default:
		return run{int(b&^longFlag)<<8 + int(v[at+1]) + 1, 2, 0}
	}
}

func appendRun(v []byte, n int, rank byte) []byte {
	switch {
	case n == 0:
		return v
	case rank > 0:
		return append(v, rankFlag+(rank-1)*maxRanked+byte(n-1))
	case n <= maxShortZeros:
		return append(v, byte(n-1))
	}
	return append(v, longFlag|byte((n-1)>>8), byte(n-1))
}

const ones, evenBytes = 0x0101010101010101, 0x00ff00ff00ff00ff

// sumBytes adds up the bytes of w.
func sumBytes(w uint64) int {
	return int((w&evenBytes + w>>8&evenBytes) * 0x0001000100010001 >> 48)
}

// runsIn returns how many registers the runs that lie within w cover, how many of
// its eight bytes they take, and a mask of the bytes that are a long run's second.
func runsIn(w uint64) (n, size int, second uint64) {
	lengths := w & (0x3f * ones) &^ (w >> 7 & ones * 0x3c) // if each byte is a run
	long := w &^ (w >> 1) >> 6 & ones * 0xff
	if long == 0 {
		return 8 + sumBytes(lengths), 8, 0
	}
	// In a row of bytes that look like long runs, every other one is a second byte.
	// Adding 1 where a row starts at an even byte clears that row.
	fromEven := long &^ (long + long&^(long<<8)&evenBytes&ones)
	first := fromEven&evenBytes | long&^fromEven&^evenBytes
	second, size = first<<8, 8-int(first>>63)
	low, high := sumBytes(lengths&^first&^second|w&second), sumBytes(lengths&(second>>8))
	return size - bits.OnesCount64(second)/8 + low + high<<8, size, second
}

// skipRuns goes on from a run at an offset, with passed registers before it, to
// the run that holds register index. It returns the same two numbers for that.
func skipRuns(v []byte, at, passed, index int) (_, _ int) {
	for at+8 <= len(v) {
		n, size, _ := runsIn(binary.LittleEndian.Uint64(v[at:]))
		if passed+n > index {
			break
		}
		at, passed = at+size, passed+n
	}
	for at < len(v) {
		r := runAt(v, at)
		if passed+r.n > index {
			break
		}
		at, passed = at+r.size, passed+r.n
	}
	return at, passed
}

// Marks are where some runs of a sparse value start, so that an Add reads only its
// part of the value. The zero Marks are right for any value.
type Marks [8]struct{ at, first uint16 } // at counts from the end of the header

// before returns the offset and first register of a run before the one that holds
// index, or else of the first run.
func (m *Marks) before(v []byte, index int) (at, first int) {
	const stride = registers / len(m)
	if len(v) <= Short {
		return headerLen, 0
	}
	for i := index / stride; i > 0; i-- {
		at, first = skipRuns(v, headerLen+int(m[i].at), int(m[i].first), i*stride)
		if at < min(len(v), MaxLen) && first+runAt(v, at).n <= index {
			m[i].at, m[i].first = uint16(at-headerLen), uint16(first)
			return at, first
		}
	}
	return headerLen, 0
}

// follow keeps m right for a change to the runs.
func (m *Marks) follow(change Splice) {
	for i := range m {
		if at := headerLen + int(m[i].at); at >= change.At+change.Cut {
			m[i].at += uint16(len(change.With) - change.Cut)
		} else if at > change.At {
			m[i].at, m[i].first = 0, 0
		}
	}
}

func addSparse(v []byte, u Update, marks *Marks, room *Room) (Splice, error) {
	at, first := marks.before(v, u.index)
	// This is skipRuns, but it keeps hold of an earlier run, where joining starts.
	previous := at
	for at+8 <= len(v) {
		n, size, _ := runsIn(binary.LittleEndian.Uint64(v[at:]))
		if first+n > u.index {
			break
		}
		previous, at, first = at, at+size, first+n
	}
	var old run
	for ; at < len(v); at, first = at+old.size, first+old.n {
		if old = runAt(v, at); first+old.n > u.index {
			break
		}
		previous = at
	}
	switch {
	case at == len(v) || first+old.n > registers:
		return Splice{}, ErrCorrupt
	case old.rank >= u.rank:
		return Splice{}, nil
	}
	for previous < at && previous+runAt(v, previous).size < at {
		previous += runAt(v, previous).size
	}
	with := appendRun(append(room[:0], v[previous:at]...), u.index-first, old.rank)
	with = appendRun(appendRun(with, 1, u.rank), first+old.n-1-u.index, old.rank)
	next := at + old.size
	if growth := len(with) - (next - previous); u.rank > maxSparseRank || growth > 0 && len(v)+growth > maxSparseLen {
		dense, err := toDense(v)
		if err != nil {
			return Splice{}, err
		}
		u.raiseIn(dense[u.window():])
		return Splice{0, len(v), dense}, nil
	}
	end := min(next+2*joinSteps, len(v))
	change := Splice{previous, end - previous, joinRuns(append(with, v[next:end]...))}
	marks.follow(change)
	return change, nil
}

// joinSteps is how far Redis looks for runs to join, and so that both arrive at
// the same bytes, how far joinRuns does.
const joinSteps = 5

// joinRuns joins neighbours of equal rank.
func joinRuns(v []byte) []byte {
	for at, step := 0, 0; step < joinSteps && at+1 < len(v); step++ {
		r := runAt(v, at)
		if r.rank > 0 {
			if next := runAt(v, at+1); next.rank == r.rank && r.n+next.n <= maxRanked {
				v[at] += byte(next.n)
				v = slices.Delete(v, at+1, at+2)
				continue
			}
		}
		at += r.size
	}
	return v
}
