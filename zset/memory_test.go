//nolint:errcheck // the writes that go unchecked cannot fail
package zset_test

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/cinnabar/cinnabar/zset"
)

func TestReadsAndUpdatesDoNotAllocate(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, n int) {
		member, seen := name(n/2), 0
		scores, members := scoreRange{Min: 2, Max: 200}, zset.Interval[string]{Min: name(2), Max: name(200)}
		allocs := testing.AllocsPerRun(100, func() {
			s.Score(member)
			s.RevRank(member)
			s.At(-2)
			s.Random()
			s.IncrBy(member, 1)
			s.Add(member, float64(n/2))
			seen += s.CountByScore(scores) + s.CountByMember(members)
			for range s.All() {
				seen++
			}
			for range s.RevRange(2, 200) {
				seen++
			}
			for range s.RangeByScore(scores, 0) {
				seen++
			}
			for range s.RevRangeByMember(members, 1) {
				seen++
			}
		})
		if allocs != 0 {
			t.Errorf("%v allocations", allocs)
		}
	})
}

// tracked returns a fresh copy of s, and a pointer that is nil once it is collected.
func tracked(s string) (string, weak.Pointer[byte]) {
	s = strings.Clone(s)
	return s, weak.Make(unsafe.StringData(s))
}

// A large set has its own copy of its members.
func TestOnlyCurrentMembersStayInMemory(t *testing.T) {
	for _, n := range []int{30, 9000} {
		var s board
		long := func(i int) string { return name(i) + " is too long to share an allocation" }
		first, second := make([]weak.Pointer[byte], n), make([]weak.Pointer[byte], n)
		for round, copies := range [][]weak.Pointer[byte]{first, second} {
			for i := range n {
				var member string
				member, copies[i] = tracked(long(i))
				s.Add(member, float64(i*round%7))
			}
		}
		for i := 0; i < n; i += 2 {
			s.Remove(long(i))
		}
		s.RemoveRange(n/10, n/5)
		s.PopMax()
		runtime.GC()
		for i := range n {
			if added, updated := first[i].Value() != nil, second[i].Value() != nil; added != (s.Contains(long(i)) && n <= zset.SmallMax) || updated {
				t.Fatalf("member %d of %d: present %t; the string added is kept %t, the one that updated it %t", i, n, s.Contains(long(i)), added, updated)
			}
		}
	}
}

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryFollowsSize(t *testing.T) {
	const n = 100_000
	rng, base := rand.New(rand.NewPCG(1, 2)), liveHeap()
	var s board
	for i := range n {
		s.Add(name(i), rng.Float64())
	}
	peak := liveHeap() - base
	for i := range n {
		if i%100 != 0 {
			s.Remove(name(i))
		}
	}
	if rest := liveHeap() - base; peak > 68*n || rest > peak/20 || s.Len() != n/100 {
		t.Errorf("%d B for %d members, then %d B for %d; want at most 68 B each, then 5%%", peak, n, rest, s.Len())
	}
}

func TestSmallSetsDoNotKeepALargeOneAlive(t *testing.T) {
	const n, sets = 4000, 20
	base := liveHeap()
	var kept []*board
	for range sets {
		large, spread := new(board), new(board)
		for i := range n {
			large.Add(name(i), 1)
			if i%(n/10) == 0 {
				spread.Add(name(i), 1)
			}
		}
		for member := range large.All() {
			if !spread.Contains(member) {
				large.Remove(member)
			}
		}
		kept = append(kept, large)
	}
	if each := (liveHeap() - base) / sets; each > 1000 {
		t.Errorf("%d B for a set of %d members", each, kept[0].Len())
	}
	runtime.KeepAlive(kept)
}
