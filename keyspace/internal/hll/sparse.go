package hll

import (
	"iter"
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
func runAt[B Bytes](v B, at int) run {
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

// skipRuns passes the runs that end before register index. It returns the offset
// of the next one, and how many registers it has passed.
func skipRuns[B Bytes](v B, index int) (at, passed int) { return skipRunsFrom(v, HeaderLen, 0, index) }

func skipRunsFrom[B Bytes](v B, at, passed, index int) (_, _ int) {
	const ones = 0x0101010101010101
	for at < len(v) {
		// Eight runs at a time, until one takes two bytes.
		for ; at+8 <= len(v); at += 8 {
			w := load64(v[at:])
			if w&^(w>>1)&(longFlag*ones) != 0 {
				break
			}
			lengths := w & (0x3f * ones) &^ (w >> 7 & ones * 0x3c)
			n := 8 + int((lengths+lengths>>8)&0x00ff00ff00ff00ff*0x0001000100010001>>48)
			if passed+n > index {
				break
			}
			passed += n
		}
		for size := 1; size == 1 && at < len(v); {
			r := runAt(v, at)
			if passed+r.n > index {
				return at, passed
			}
			at, passed, size = at+r.size, passed+r.n, r.size
		}
	}
	return at, passed
}

// sparseUpdates yields the registers that are not zero, in order.
func sparseUpdates[B Bytes](v B) iter.Seq[Update] {
	return func(yield func(Update) bool) {
		for at, index := HeaderLen, 0; at < len(v); {
			r := runAt(v, at)
			for i := 0; r.rank > 0 && i < r.n; i++ {
				if !yield(Update{index + i, r.rank}) {
					return
				}
			}
			at, index = at+r.size, index+r.n
		}
	}
}

// addSparse applies u to v, unless the result would not fit a sparse value.
func addSparse(v []byte, u Update) (_ []byte, changed, fits bool) {
	if u.rank > maxSparseRank {
		return v, false, false
	}
	// Stop a run early, since joining starts from the one before the change.
	previous, first := skipRuns(v, u.index-1)
	at, first := skipRunsFrom(v, previous, first, u.index)
	old := runAt(v, at)
	if old.rank >= u.rank {
		return v, false, true
	}
	if previous == at && first > 0 {
		previous, _ = skipRuns(v, first-1)
	}
	split := appendRun(make([]byte, 0, 5), u.index-first, old.rank)
	split = appendRun(split, 1, u.rank)
	split = appendRun(split, first+old.n-1-u.index, old.rank)
	if growth := len(split) - old.size; growth > 0 && len(v)+growth > maxSparseLen {
		return v, false, false
	}
	return joinRuns(slices.Replace(v, at, at+old.size, split...), previous), true, true
}

// joinRuns joins neighbours of equal rank. It takes five steps from at, as Redis
// does, so that both arrive at the same bytes.
func joinRuns(v []byte, at int) []byte {
	for step := 0; step < 5 && at+1 < len(v); step++ {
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
