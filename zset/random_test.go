//nolint:errcheck // the writes that go unchecked cannot fail
package zset_test

import (
	"math"
	"slices"
	"testing"
)

func TestPicksAreUniform(t *testing.T) {
	const each = 1000
	for _, n := range []int{10, 100} {
		s := numbered(n)
		counts := map[string][]int{"Random": make([]int, n), "Sample": make([]int, n), "SampleWithRepeats": make([]int, n)}
		for range n * each / 2 {
			for _, score := range s.Sample(2) {
				counts["Sample"][int(score)]++
			}
			for _, score := range s.SampleWithRepeats(2) {
				counts["SampleWithRepeats"][int(score)]++
				_, score, _ = s.Random()
				counts["Random"][int(score)]++
			}
		}
		for method, counts := range counts { // a quarter is eight standard deviations
			if low, high := slices.Min(counts), slices.Max(counts); low < each*3/4 || high > each*5/4 {
				t.Errorf("%s picks members of %d from %d to %d times, want about %d", method, n, low, high, each)
			}
		}
	}
}

func TestSampleSizes(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, n int) {
		for count, want := range map[int]int{math.MinInt: 0, 0: 0, 3: 3, n: n, math.MaxInt: n} {
			got := pairs(s.Sample(count))
			slices.SortFunc(got, entry.compare)
			if len(got) != want || len(slices.Compact(got)) != want {
				t.Errorf("Sample(%d) does not yield %d distinct members", count, want)
			}
		}
		if many, none := len(pairs(s.SampleWithRepeats(2*n))), len(pairs(s.SampleWithRepeats(-1))); many != 2*n || none != 0 {
			t.Errorf("SampleWithRepeats yields %d and %d, want %d and 0", many, none, 2*n)
		}
		for member := range s.Sample(n) {
			if !s.Remove(member) {
				t.Fatalf("Sample yields %q after its removal", member)
			}
		}
		s.Clear()
		if _, _, ok := s.Random(); ok || len(pairs(s.Sample(1)))+len(pairs(s.SampleWithRepeats(1))) > 0 {
			t.Error("an empty set yields a member")
		}
	})
}

func TestScanVisitsEveryLastingMember(t *testing.T) {
	const lasting = 8
	for change, write := range map[string]func(s *board, step int){
		"growing":   func(s *board, step int) { s.Add(name(-step), 1e6) },
		"shrinking": func(s *board, _ int) { s.RemoveRange(max(lasting, s.Len()-40), -1) },
		"rebuilt":   func(s *board, _ int) { s.RemoveRange(max(lasting, s.Len()/3), -1) },
		"small and large again": func(s *board, _ int) {
			s.RemoveRange(lasting, -1)
			for i := lasting; i < 100; i++ {
				s.Add(name(i), float64(i))
			}
		},
	} {
		t.Run(change, func(t *testing.T) {
			eachForm(t, func(t *testing.T, s *board, _ int) {
				seen := map[string]float64{}
				visit := func(member string, score float64) { seen[member] = score }
				for cursor, step := s.Scan(0, 10, visit), 1; cursor != 0; cursor, step = s.Scan(cursor, 10, visit), step+1 {
					write(s, step)
				}
				for i := range lasting {
					if score, ok := seen[name(i)]; !ok || score != float64(i) {
						t.Errorf("the scan has member %d as %v, %t", i, score, ok)
					}
				}
			})
		})
	}
}

func TestScanSurvivesAWritingVisitor(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, _ int) {
		for cursor := uint64(0); s.Len() > 0; {
			cursor = s.Scan(cursor, math.MaxInt, func(member string, _ float64) {
				if !s.Remove(member) {
					t.Fatalf("Scan visits %q after its removal", member)
				}
			})
		}
	})
}
