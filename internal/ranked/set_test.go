package ranked_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cinnabar/cinnabar/internal/ranked"
	"github.com/cinnabar/cinnabar/internal/span"
)

// A set too large for the cache takes paths of its own. Its members are the even numbers.
func TestUncachedSetOfEqualScores(t *testing.T) {
	const n = 70_000
	name := func(i int) string { return fmt.Sprintf("%07d", i) }
	s, r := ranked.New[string, float64](), rand.New(rand.NewPCG(1, 2))
	for _, i := range r.Perm(n) {
		s.Put(name(2*i), 0)
	}
	if !s.Order.Cold() {
		t.Fatal("the order fits in the cache")
	}
	for range 2000 {
		low := r.IntN(2*n - 300)
		high, open := low+r.IntN(300), r.IntN(2)
		from, to := s.RanksByMember(&span.Interval[string]{Min: name(low), Max: name(high), ExcludeMin: open == 1})
		if wantFrom := (low + open + 1) / 2; from != wantFrom || to != high/2+1 {
			t.Fatalf("from %d (open: %d) to %d gave the ranks %d to %d", low, open, high, from, to)
		}
	}
	for i := range 300 {
		for rank, want := range map[int]int{0: 2 * i, -1: 2 * (n - 1 - i)} {
			rank = (rank + s.Len()) % s.Len()
			s.ExpectPops(rank)
			id, _ := s.At(rank)
			if s.Member(id) != name(want) {
				t.Fatalf("rank %d is %s, want %d", rank, s.Member(id), want)
			}
			s.Remove(id)
		}
	}
	s.RemoveRanks(1000, 3000)
	if err := s.Check(); err != nil || s.Len() != n-2600 || s.Find(name(2*1300)) >= 0 || s.Rank(s.Find(name(2*3300))) != 1000 {
		t.Errorf("%d members are left, and Check gives %v", s.Len(), err)
	}
}
