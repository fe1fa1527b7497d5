//nolint:errcheck // the writes that go unchecked cannot fail
package zset_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

type (
	board      = zset.Set[string, float64]
	entry      = pair[string, float64]
	scoreRange = zset.Interval[float64]
)

var inf, nan = math.Inf(1), math.NaN()

func name(i int) string { return fmt.Sprintf("user:%09d", i) }

// numbered returns the members name(0) to name(n-1), each scored by its number.
func numbered(n int) *board {
	s := new(board)
	for i := range n {
		s.Add(name(i), float64(i))
	}
	return s
}

// eachForm runs a test on a small set, on one with a few pages and on one with many.
func eachForm(t *testing.T, test func(t *testing.T, s *board, n int)) {
	for _, n := range []int{10, 300, 4000} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			s := numbered(n)
			test(t, s, n)
			if err := s.Check(); err != nil {
				t.Error(err)
			}
		})
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestFailedWriteChangesNothing(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, _ int) {
		s.Add("top", inf)
		before := pairs(s.All())
		for i, err := range []error{
			errOf(s.Add("new", nan)), errOf(s.Add("top", nan)), errOf(s.AddWith("top", nan, zset.AddOptions{NX: true})),
			errOf(s.IncrBy("new", nan)), errOf(s.IncrBy("top", -inf)),
		} {
			if !errors.Is(err, zset.ErrNaN) {
				t.Errorf("write %d: got %v, want ErrNaN", i, err)
			}
		}
		for _, opts := range []zset.AddOptions{{NX: true, XX: true}, {NX: true, GT: true}, {NX: true, LT: true}, {GT: true, LT: true}} {
			_, _, incrErr := s.IncrByWith("new", 1, opts)
			if err := errOf(s.AddWith("new", 1, opts)); !errors.Is(err, zset.ErrInvalidOptions) || !errors.Is(incrErr, zset.ErrInvalidOptions) {
				t.Errorf("%+v: got %v and %v, want ErrInvalidOptions", opts, err, incrErr)
			}
		}
		if !slices.Equal(pairs(s.All()), before) {
			t.Error("the set changed")
		}
	})
}

func TestIntegerScoresStayExact(t *testing.T) {
	var s zset.Set[string, int64]
	s.Add("high", math.MaxInt64-1)
	s.Add("low", math.MinInt64)
	if score, err := s.IncrBy("high", 1); score != math.MaxInt64 || err != nil {
		t.Errorf("IncrBy = %d, %v, want MaxInt64", score, err)
	}
	for member, delta := range map[string]int64{"high": 1, "low": -1} {
		if _, err := s.IncrBy(member, delta); !errors.Is(err, zset.ErrOverflow) {
			t.Errorf("IncrBy(%q, %d): got %v, want ErrOverflow", member, delta, err)
		}
	}
	if got := fmt.Sprint(pairs(s.All())); got != "[{low -9223372036854775808} {high 9223372036854775807}]" {
		t.Errorf("the set is %s", got)
	}
}

func TestNegativeZeroEqualsZero(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, _ int) {
		minusZero := math.Copysign(0, -1)
		s.Add("z", minusZero)
		outcome, _ := s.AddWith(name(0), minusZero, zset.AddOptions{})
		if rank, _ := s.Rank("z"); rank != 1 || outcome != zset.Unchanged || s.CountByScore(scoreRange{}) != 2 {
			t.Errorf("rank %d, outcome %v, and %d zeros; want 1, unchanged and 2", rank, outcome, s.CountByScore(scoreRange{}))
		}
	})
}

func TestNonFiniteBounds(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, n int) {
		s.Add("top", inf)
		s.Add("bottom", -inf)
		for _, tc := range []struct {
			in   scoreRange
			want int
		}{
			{scoreRange{Min: -inf, Max: inf}, n + 2},
			{scoreRange{Min: -inf, Max: inf, ExcludeMin: true, ExcludeMax: true}, n},
			{scoreRange{Min: inf, Max: inf}, 1},
			{scoreRange{Min: inf, Max: -inf}, 0},
			{scoreRange{Min: nan, Max: inf}, 0},
			{scoreRange{Max: nan, NoMin: true}, 0},
			{scoreRange{Min: nan, Max: nan, NoMin: true, NoMax: true, ExcludeMin: true}, n + 2},
		} {
			got := []int{
				s.CountByScore(tc.in), s.Clone().RemoveRangeByScore(tc.in),
				len(pairs(s.RangeByScore(tc.in, 0))), len(pairs(s.RevRangeByScore(tc.in, 0))),
			}
			if slices.Min(got) != tc.want || slices.Max(got) != tc.want {
				t.Errorf("%+v selects %v, want %d each time", tc.in, got, tc.want)
			}
		}
	})
}

// A set too big for the cache takes paths of its own.
func TestRangesOfAHugeSet(t *testing.T) {
	const n = zset.UncachedLen + 2000
	var s zset.Set[string, int]
	s.Add("", -1)
	for i := range n {
		s.Add(strconv.Itoa(i), i)
	}
	for i, p := range pairs(s.Range(0, 200))[1:] {
		if p.member != strconv.Itoa(i) || p.score != i {
			t.Fatalf("Range has %v at rank %d", p, i+1)
		}
	}
	s.RemoveRangeByScore(zset.Interval[int]{Min: 1000, Max: 3999})
	if rank, _ := s.Rank("4000"); rank != 1001 || s.Len() != n+1-3000 || s.Contains("1000") || s.Check() != nil {
		t.Errorf("rank %d of %d, want 1001 of %d; Check() = %v", rank, s.Len(), n+1-3000, s.Check())
	}
}

func TestReadersShareASet(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, n int) {
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				union, _ := zset.Union(s, s.Clone())
				rank, _ := s.Rank(name(n - 1))
				if got := len(pairs(s.RangeByScore(scoreRange{Min: 1, NoMax: true}, 0))); got != n-1 || rank != n-1 || union.Len() != n {
					t.Errorf("a reader saw %d members, rank %d and a union of %d", got, rank, union.Len())
				}
			})
		}
		wg.Wait()
	})
}
