package list

import (
	"iter"
	"slices"

	"github.com/cinnabar/cinnabar/internal/span"
)

// Index returns the index of the first element equal to v. It reports false if
// there is none. A nil list counts as empty.
//
// Cost: O(k) for k elements compared. Redis: LPOS.
func Index[T comparable](l *List[T], v T) (int, bool) {
	if l == nil {
		return 0, false
	}
	return search(l, v, 0, l.n, false)
}

// FindOptions adjusts [Find]. The zero value finds every match, front to back.
type FindOptions struct {
	// Rank is the match to start from: 1 (or 0) is the first and 2 the second.
	// A negative rank scans from the back, where -1 is the last match.
	Rank int
	// MaxLen, if positive, is the most elements to compare.
	MaxLen int
}

// Find yields the indexes of the elements equal to v, counted from the front
// whichever way it scans. A nil list counts as empty. If the list changes
// meanwhile, the scan goes on over those of its indexes that still exist.
//
// Cost: O(k) for k elements compared. Redis: LPOS.
func Find[T comparable](l *List[T], v T, opts FindOptions) iter.Seq[int] {
	return func(yield func(int) bool) {
		if l == nil {
			return
		}
		from, to, skip, backward := span.Matches(opts.Rank, opts.MaxLen, l.n)
		for ; ; skip-- {
			i, ok := search(l, v, from, min(to, l.n), backward)
			if !ok || skip <= 0 && !yield(i) {
				return
			}
			if backward {
				to = i
			} else {
				from = i + 1
			}
		}
	}
}

// Remove removes elements equal to v and returns how many: the first count of
// them if count is positive, the last -count if it is negative, and all if it
// is zero. A nil list counts as empty.
//
// Cost: O(k) for k elements compared. Redis: LREM.
func Remove[T comparable](l *List[T], v T, count int) (removed int) {
	if l == nil {
		return 0
	}
	first, ok := search(l, v, 0, l.n, count < 0)
	if !ok {
		return 0
	}
	step := 1
	if count < 0 {
		step = -1
	}
	// The matches so far form a gap, from kept up to but excluding next, which
	// moves along the list as the survivors cross it.
	kept, next := first, first+step
	for ; next-kept != count && next >= 0 && next < l.n; next += step {
		if e := *l.slot(next); e != v {
			*l.slot(kept) = e
			kept += step
		}
	}
	if count < 0 {
		kept, next = next+1, kept+1
	}
	l.cut(kept, next)
	return next - kept
}

// search returns the index of the first element among from..to-1 that equals v,
// or of the last one if backward is set.
func search[T comparable](l *List[T], v T, from, to int, backward bool) (int, bool) {
	for from < to && !backward {
		run := l.firstRun(from, to)
		if i := slices.Index(run, v); i >= 0 {
			return from + i, true
		}
		from += len(run)
	}
	for from < to {
		run := l.lastRun(from, to)
		to -= len(run)
		for i := len(run) - 1; i >= 0; i-- {
			if run[i] == v {
				return to + i, true
			}
		}
	}
	return 0, false
}
