//nolint:errcheck // the writes that go unchecked cannot fail
package zset_test

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

// orderedWalks returns every way to walk the whole of a numbered set in order.
func orderedWalks(s *board) map[string]iter.Seq2[string, float64] {
	scores, members := scoreRange{Min: -inf, Max: inf}, zset.Interval[string]{NoMax: true}
	return map[string]iter.Seq2[string, float64]{
		"All": s.All(), "Range": s.Range(0, -1), "RangeByScore": s.RangeByScore(scores, 0), "RangeByMember": s.RangeByMember(members, 0),
		"Backward": s.Backward(), "RevRange": s.RevRange(0, -1),
		"RevRangeByScore": s.RevRangeByScore(scores, 0), "RevRangeByMember": s.RevRangeByMember(members, 0),
	}
}

func TestWalkSurvivesWrites(t *testing.T) {
	eachForm(t, func(t *testing.T, original *board, n int) {
		for walk, seq := range orderedWalks(original) {
			want := pairs(seq)

			s := original.Clone()
			var got []entry
			for member, score := range orderedWalks(s)[walk] {
				if got = append(got, entry{member, score}); len(got) > n/3 {
					s.Remove(member)
				}
			}
			if !slices.Equal(got, want) || s.Len() != n/3 {
				t.Errorf("%s, removing the current member, yields %d and leaves %d", walk, len(got), s.Len())
			}

			s, got = original.Clone(), nil
			for member, score := range orderedWalks(s)[walk] {
				got = append(got, entry{member, score})
				s.Remove(want[2*len(got)-1].member)
			}
			if len(got) != n/2 || got[len(got)-1] != want[n-2] {
				t.Errorf("%s, removing the next member, yields %d, want every other one", walk, len(got))
			}

			s, got = original.Clone(), nil
			for member, score := range orderedWalks(s)[walk] {
				got = append(got, entry{member, score})
				s.Clear()
			}
			if len(got) != 1 {
				t.Errorf("%s yields %d members of a set that it clears", walk, len(got))
			}

			s, got = original.Clone(), nil
			for member, score := range orderedWalks(s)[walk] {
				if got = append(got, entry{member, score}); len(got) > n {
					t.Fatalf("%s does not end while members are added on both sides", walk)
				}
				s.Add(member+"+", score+0.001)
				s.Add(member+"-", score-0.001)
			}
		}
	})
}

func TestWalkStaysInItsIntervalAfterAWrite(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, _ int) {
		byScore, byMember := s.Clone(), s.Clone()
		for s, seq := range map[*board]iter.Seq2[string, float64]{
			byScore:  byScore.RangeByScore(scoreRange{Min: 2, Max: 5}, 0),
			byMember: byMember.RangeByMember(zset.Interval[string]{Min: name(2), Max: name(5)}, 0),
		} {
			var got []float64
			for _, score := range seq {
				got = append(got, score)
				s.Remove(name(4))
			}
			if want := []float64{2, 3, 5}; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}

func TestWalkStopsWhenAsked(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, _ int) {
		walks := orderedWalks(s)
		walks["Sample"], walks["SampleWithRepeats"] = s.Sample(math.MaxInt), s.SampleWithRepeats(math.MaxInt)
		for walk, seq := range walks {
			for _, writing := range []bool{false, true} {
				calls := 0
				seq(func(string, float64) bool {
					if calls++; writing {
						s.Add(name(0), -float64(calls))
					}
					return calls < 3
				})
				if calls != 3 {
					t.Errorf("%s makes %d calls, want 3", walk, calls)
				}
			}
		}
	})
}

func TestLoopThatChangesItsMemberMeetsEachOnce(t *testing.T) {
	changes := map[string]func(s *board, member string, score float64){
		"a little up":   func(s *board, member string, _ float64) { s.IncrBy(member, 0.01) },
		"a little down": func(s *board, member string, _ float64) { s.IncrBy(member, -0.01) },
		"past others":   func(s *board, member string, _ float64) { s.IncrBy(member, 3) },
		"negate":        func(s *board, member string, score float64) { s.Add(member, 7-score) },
		"remove":        func(s *board, member string, _ float64) { s.Remove(member) },
		"put back":      func(s *board, member string, score float64) { s.Remove(member); s.Add(member, score+2) },
		"mixed": func(s *board, member string, score float64) {
			if s.IncrBy(member, 5); int(score)%3 != 0 {
				s.Remove(member)
			}
		},
	}
	walks := func(s *board) map[string]iter.Seq2[string, float64] {
		all := orderedWalks(s)
		all["Sample"] = s.Sample(math.MaxInt)
		all["Scan"] = func(yield func(string, float64) bool) {
			s.Scan(0, math.MaxInt, func(member string, score float64) { yield(member, score) })
		}
		return all
	}
	for _, n := range []int{10, 33, 300} {
		for change, apply := range changes {
			for walk := range walks(new(board)) {
				s := numbered(n)
				want := pairs(s.All())
				var got []entry
				for member, score := range walks(s)[walk] {
					got = append(got, entry{member, score})
					apply(s, member, score)
				}
				slices.SortFunc(got, func(a, b entry) int { return cmp.Compare(a.score, b.score) })
				if !slices.Equal(got, want) {
					t.Errorf("%s of %d with %q yields %d pairs, not each one once", walk, n, change, len(got))
				}
			}
		}
	}
}

func TestIntervalConstructors(t *testing.T) {
	s := numbered(10) // scores 0 to 9
	for in, want := range map[scoreRange][2]int{
		zset.AtLeast(5.0): {5, 10}, zset.Above(5.0): {6, 10}, zset.AtMost(5.0): {0, 6}, zset.Below(5.0): {0, 5},
		zset.Between(2.0, 4): {2, 5}, zset.All[float64](): {0, 10},
	} {
		if from, to := s.RanksByScore(in); [2]int{from, to} != want {
			t.Errorf("%+v selects the ranks %d to %d, want %v", in, from, to, want)
		}
	}
}
