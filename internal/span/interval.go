package span

import (
	"cmp"
	"sort"

	"github.com/cinnabar/cinnabar/internal/number"
)

// Interval has the fields of zset.Interval, which converts to it.
type Interval[T cmp.Ordered] struct {
	Min, Max               T
	ExcludeMin, ExcludeMax bool
	NoMin, NoMax           bool
}

// MeetsMin reports whether v is not below the interval.
func (in *Interval[T]) MeetsMin(v T) bool {
	return v > in.Min || in.NoMin || v == in.Min && !in.ExcludeMin
}

// MeetsMax reports whether v is not above the interval.
func (in *Interval[T]) MeetsMax(v T) bool {
	return v < in.Max || in.NoMax || v == in.Max && !in.ExcludeMax
}

// Contains reports whether v is in the interval.
func (in *Interval[T]) Contains(v T) bool { return in.MeetsMin(v) && in.MeetsMax(v) }

// HasNaN reports whether a bound in use is NaN, which makes the interval empty.
func (in *Interval[T]) HasNaN() bool {
	return !in.NoMin && number.IsNaN(in.Min) || !in.NoMax && number.IsNaN(in.Max)
}

// Bisect returns the half-open range of n sorted values that are in the
// interval. compare is [cmp.Compare] of value i and a bound.
func (in *Interval[T]) Bisect(n int, compare func(i int, bound T) int) (from, to int) {
	if in.HasNaN() {
		return 0, 0
	}
	if !in.NoMin {
		from = sort.Search(n, func(i int) bool {
			order := compare(i, in.Min)
			return order > 0 || order == 0 && !in.ExcludeMin
		})
	}
	if in.NoMax {
		return from, n
	}
	return from, from + Gallop(n-from, func(i int) bool {
		order := compare(from+i, in.Max)
		return order > 0 || order == 0 && in.ExcludeMax
	})
}

// Gallop is [sort.Search] for an answer that is often 0 or 1, as the length of a range is.
func Gallop(n int, f func(i int) bool) int {
	const near = 2
	for i := range near {
		if i == n || f(i) {
			return i
		}
	}
	return near + sort.Search(n-near, func(i int) bool { return f(near + i) })
}
