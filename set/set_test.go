package set_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/cinnabar/cinnabar/set"
)

func upTo(n int) *set.Set[int] {
	s := new(set.Set[int])
	for v := range n {
		s.Add(v)
	}
	return s
}

func TestSetMatchesMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	s, model := new(set.Set[int]), map[int]bool{}
	for _, size := range []int{9, 2, 300, 0, 5000, 100, 2000, 0} {
		for len(model) != size {
			v := rng.IntN(2*max(size, len(model)) + 1)
			had := model[v]
			if s.Contains(v) != had || s.Len() != len(model) {
				t.Fatalf("Contains(%d) or Len differs from the model of %d", v, len(model))
			}
			var right bool
			switch grow := (len(model) < size) == (rng.IntN(5) > 0); {
			case grow:
				right, model[v] = s.Add(v) != had, true
			case rng.IntN(2) == 0:
				right = s.Remove(v) == had
				delete(model, v)
			default:
				v, ok := s.Pop()
				right = ok == (len(model) > 0) && ok == model[v]
				delete(model, v)
			}
			if !right {
				t.Fatalf("a write to a set of %d gives the wrong answer", len(model))
			}
		}
		old := s
		s = old.Clone()
		old.Pop()
		old.Clear()
		if err := s.Check(); err != nil || old.Len() != 0 {
			t.Fatalf("Check() = %v, and Clear leaves %d", err, old.Len())
		}
		var indexed, scanned []int
		for i := -1; i <= size; i++ {
			if v, ok := s.At(i); ok {
				indexed = append(indexed, v)
			}
		}
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			cursor = s.Scan(cursor, 10, func(v int) { scanned = append(scanned, v) })
		}
		for name, got := range map[string]iter.Seq[int]{
			"All": s.All(), "Sample": s.Sample(math.MaxInt), "At": slices.Values(indexed), "Scan": slices.Values(scanned),
		} {
			if !slices.Equal(slices.Sorted(got), slices.Sorted(maps.Keys(model))) {
				t.Fatalf("%s differs from the model of %d", name, size)
			}
		}
	}
}

func TestMove(t *testing.T) {
	a, b := set.Of(1, 2, 3), set.Of(2)
	got := []bool{set.Move(a, b, 1), set.Move(a, b, 2), set.Move(a, b, 1), set.Move(a, a, 3), set.Move(a, nil, 3), set.Move(nil, a, 3)}
	if !slices.Equal(got, []bool{true, true, false, true, false, false}) || !a.Equal(set.Of(3)) || !b.Equal(set.Of(1, 2)) {
		t.Errorf("the moves give %v, %v and %v", got, slices.Sorted(a.All()), slices.Sorted(b.All()))
	}
}

func TestPicksAreUniform(t *testing.T) {
	const n, each = 20, 500
	s := upTo(2000)
	for v := n; v < 2000; v++ { // a history of removals must leave no bias
		s.Remove(v)
	}
	for name, pick := range map[string]func() int{
		"Random":            func() int { v, _ := s.Random(); return v },
		"Pop":               func() int { v, _ := s.Clone().Pop(); return v },
		"Sample":            func() int { return slices.Collect(s.Sample(2))[1] },
		"SampleWithRepeats": func() int { return slices.Collect(s.SampleWithRepeats(n + 1))[n] },
	} {
		var counts [n]float64
		for range n * each {
			counts[pick()]++
		}
		for v, count := range counts {
			if math.Abs(count-each) > 7*math.Sqrt(each) { // by chance, under once in 10^10
				t.Errorf("%s picks %d %v times, want about %d", name, v, count, each)
			}
		}
	}
}

func TestEmptyInputsYieldNothing(t *testing.T) {
	s := set.Collect[int](nil)
	if _, ok := s.Random(); ok || slices.Collect(s.SampleWithRepeats(math.MaxInt)) != nil ||
		slices.Collect(upTo(3).Sample(math.MinInt)) != nil || upTo(30).Scan(0, 1, nil) != 0 {
		t.Error("something came of nothing")
	}
}

func TestWalksEndWhenTheSetChanges(t *testing.T) {
	const n = 500
	type ints = *set.Set[int]
	for name, walk := range map[string]func(ints) iter.Seq[int]{
		"All":               ints.All,
		"Sample":            func(s ints) iter.Seq[int] { return s.Sample(math.MaxInt) },
		"SampleWithRepeats": func(s ints) iter.Seq[int] { return s.SampleWithRepeats(n) },
		"UnionSeq":          func(s ints) iter.Seq[int] { return set.UnionSeq(s, upTo(5)) },
		"InterSeq":          func(s ints) iter.Seq[int] { return set.InterSeq(s, s) },
		"DiffSeq":           func(s ints) iter.Seq[int] { return set.DiffSeq(s, upTo(5)) },
	} {
		for _, change := range []func(ints){ints.Clear, func(s ints) { s.Pop() }, func(s ints) { s.Add(s.Len()) }} {
			s, steps := upTo(n), 0
			for range walk(s) {
				if change(s); steps > n+5 {
					t.Fatalf("%s goes on past %d steps", name, steps)
				}
				steps++
			}
		}
	}
}

func TestReadsDoNotAllocate(t *testing.T) {
	for _, n := range []int{3, 3000} {
		var s set.Set[string]
		for i := range n {
			s.Add(strconv.Itoa(i))
		}
		if allocs := testing.AllocsPerRun(100, func() { s.Contains("2"); s.Add("2"); s.Remove("x"); s.Random() }); allocs != 0 {
			t.Errorf("%v allocations in a set of %d", allocs, n)
		}
	}
}

func live() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryIsSmallAndComesBack(t *testing.T) {
	const n = 250_000
	before := live()
	s := upTo(n)
	peak := live() - before
	for s.Len() > n/100 {
		s.Pop()
	}
	if left := live() - before; peak > 20*n || left > peak/20 {
		t.Errorf("%d members take %d bytes, and %d take %d", n, peak, s.Len(), left)
	}
	runtime.KeepAlive(s)
}

func TestManyShortStringsAreCopied(t *testing.T) {
	const n, length = 250_000, 14
	before, s := live(), new(set.Set[string])
	for i := range n {
		s.Add(fmt.Sprintf("user:%09d", i))
	}
	for _, left := range []int{n, n / 2, n / 100} {
		for s.Len() > left {
			s.Pop()
		}
		// A string's header and its own allocation take 32 bytes, and an index 8 or more.
		held := live() - before
		if left == n && held > n*(length+21) || held > left*55 || math.Abs(float64(s.MemoryUsage())/float64(held)-1) > 0.15 {
			t.Errorf("%d members take %d bytes, estimated as %d", left, held, s.MemoryUsage())
		}
	}
}

func TestReadsOfStringsDoNotAllocate(t *testing.T) {
	for _, n := range []int{100, 10_000} {
		var s set.Set[string]
		for i := range n {
			s.Add(strconv.Itoa(i))
		}
		if allocations := testing.AllocsPerRun(20, func() {
			member, _ := s.Random()
			s.Contains(member)
			s.Add(member)
			s.Scan(0, 10, func(string) {})
		}); allocations != 0 {
			t.Errorf("%v allocations on %d members", allocations, n)
		}
	}
}

func TestJSON(t *testing.T) {
	s := set.Of[any]("old")
	for text, want := range map[string]string{`[]`: `[]`, `["a",1,"a",null]`: `["a",1,null]`} {
		if err := json.Unmarshal([]byte(text), s); err != nil {
			t.Fatal(err)
		}
		for other, valid := range map[string]bool{`null`: true, `["x",[1]]`: false, `{}`: false} {
			if err := s.UnmarshalJSON([]byte(other)); (err == nil) != valid {
				t.Errorf("%s gives %v", other, err)
			}
		}
		if got, err := json.Marshal(s); err != nil || string(got) != want {
			t.Errorf("%s comes back as %s, %v", text, got, err)
		}
	}
	if got, err := json.Marshal(set.Of("\xff")); err == nil {
		t.Errorf("a binary string is encoded as %s", got)
	}
}
