package zset_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

type pair[M zset.Member, S zset.Score] struct {
	member M
	score  S
}

func (p pair[M, S]) compare(q pair[M, S]) int {
	return cmp.Or(cmp.Compare(p.score, q.score), cmp.Compare(p.member, q.member))
}

func pairs[M zset.Member, S zset.Score](seq iter.Seq2[M, S]) (all []pair[M, S]) {
	for member, score := range seq {
		all = append(all, pair[M, S]{member, score})
	}
	return all
}

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

func inside[T cmp.Ordered](in zset.Interval[T], v T) bool {
	low := in.NoMin || v > in.Min || v == in.Min && !in.ExcludeMin
	return low && (in.NoMax || v < in.Max || v == in.Max && !in.ExcludeMax)
}

// machine applies each operation to a Set and to a sorted slice.
type machine[M zset.Member, S zset.Score] struct {
	*testing.T
	rng    *rand.Rand
	set    *zset.Set[M, S]
	model  []pair[M, S]
	member func(i int) M
	score  func(*rand.Rand) S
	target int // the size that the set is heading for
}

func (m *machine[M, S]) equal(what string, got, want any) {
	if got != want {
		m.Helper()
		m.Fatalf("%s = %v, want %v (with %d members)", what, got, want, len(m.model))
	}
}

func (m *machine[M, S]) yields(what string, seq iter.Seq2[M, S], want []pair[M, S]) {
	if got := pairs(seq); !slices.Equal(got, want) {
		m.Helper()
		m.Fatalf("%s yields %v, want %v", what, got, want)
	}
}

func (m *machine[M, S]) oneIn(n int) bool { return m.rng.IntN(n) == 0 }

// pick returns a member, and its rank or -1.
func (m *machine[M, S]) pick() (M, int) {
	if len(m.model) > 0 && m.oneIn(3) {
		rank := m.rng.IntN(len(m.model))
		return m.model[rank].member, rank
	}
	member := m.member(m.rng.IntN(10_000))
	return member, slices.IndexFunc(m.model, func(p pair[M, S]) bool { return p.member == member })
}

func (m *machine[M, S]) write() {
	member, rank := m.pick()
	arg, relative := m.score(m.rng), m.oneIn(4)
	var opts zset.AddOptions
	if m.oneIn(3) {
		all := []zset.AddOptions{{NX: true}, {XX: true}, {GT: true}, {LT: true}, {XX: true, GT: true}, {XX: true, LT: true}}
		opts = all[m.rng.IntN(len(all))]
	}

	score, want := arg, zset.Added
	if rank >= 0 {
		old := m.model[rank].score
		if relative {
			score += old
		}
		switch {
		case opts.NX, opts.GT && score <= old, opts.LT && score >= old:
			want = zset.Skipped
		case score == old:
			want = zset.Unchanged
		default:
			want = zset.Changed
			m.model = slices.Delete(m.model, rank, rank+1)
		}
	} else if opts.XX {
		want = zset.Skipped
	}
	if p := (pair[M, S]{member, score}); want == zset.Added || want == zset.Changed {
		i, _ := slices.BinarySearchFunc(m.model, p, pair[M, S].compare)
		m.model = slices.Insert(m.model, i, p)
	} else if want == zset.Skipped {
		score = 0
	}

	switch plain := opts == (zset.AddOptions{}); {
	case relative && plain:
		m.equal("IncrBy", fmt.Sprint(m.set.IncrBy(member, arg)), fmt.Sprint(score, nil))
	case relative:
		m.equal("IncrByWith", fmt.Sprint(m.set.IncrByWith(member, arg, opts)), fmt.Sprint(score, want, nil))
	case plain:
		m.equal("Add", fmt.Sprint(m.set.Add(member, arg)), fmt.Sprint(want == zset.Added, nil))
	default:
		m.equal("AddWith", fmt.Sprint(m.set.AddWith(member, arg, opts)), fmt.Sprint(want, nil))
	}
}

func (m *machine[M, S]) removeOne() {
	member, rank := m.pick()
	if m.oneIn(4) {
		pop, end := m.set.PopMin, 0
		if m.oneIn(2) {
			pop, end = m.set.PopMax, len(m.model)-1
		}
		member, score, ok := pop()
		if m.equal("pop's ok", ok, len(m.model) > 0); !ok {
			return
		}
		m.equal("pop", pair[M, S]{member, score}, m.model[end])
		rank = end
	} else {
		m.equal("Remove", m.set.Remove(member), rank >= 0)
	}
	if rank >= 0 {
		m.model = slices.Delete(m.model, rank, rank+1)
	}
}

func (m *machine[M, S]) index() int {
	if m.oneIn(10) {
		return []int{math.MinInt, math.MaxInt, 0, -1}[m.rng.IntN(4)]
	}
	return m.rng.IntN(2*len(m.model)+5) - len(m.model) - 2
}

// between returns the elements of all from start to stop, as Redis counts.
func between[T any](all []T, start, stop int) (some []T) {
	for i, v := range all {
		fromEnd := i - len(all)
		if (start >= 0 && i >= start || start < 0 && fromEnd >= start) && (stop >= 0 && i <= stop || stop < 0 && fromEnd <= stop) {
			some = append(some, v)
		}
	}
	return some
}

func (m *machine[M, S]) readOne() {
	member, rank := m.pick()
	var score S
	revRank := 0
	if rank >= 0 {
		score, revRank = m.model[rank].score, len(m.model)-1-rank
	}
	m.equal("Len", m.set.Len(), len(m.model))
	m.equal("Contains", m.set.Contains(member), rank >= 0)
	m.equal("Score", fmt.Sprint(m.set.Score(member)), fmt.Sprint(score, rank >= 0))
	m.equal("Rank", fmt.Sprint(m.set.Rank(member)), fmt.Sprint(max(rank, 0), rank >= 0))
	m.equal("RevRank", fmt.Sprint(m.set.RevRank(member)), fmt.Sprint(revRank, rank >= 0))
}

// forget follows the removal of a run of members.
func (m *machine[M, S]) forget(what string, removed int, run []pair[M, S]) {
	if m.equal(what, removed, len(run)); removed > 0 {
		from := slices.Index(m.model, run[0])
		m.model = slices.Delete(m.model, from, from+removed)
	}
}

// mayRemove keeps a range removal from undoing the way to the target size.
func (m *machine[M, S]) mayRemove(n int) bool {
	return n < 5 || len(m.model)-n >= m.target && m.oneIn(3)
}

func (m *machine[M, S]) byRank() {
	start, stop := m.index(), m.index()
	want := between(m.model, start, stop)
	m.yields("Range", m.set.Range(start, stop), want)
	m.yields("RevRange", m.set.RevRange(start, stop), between(reversed(m.model), start, stop))

	member, score, ok := m.set.At(start)
	at := between(m.model, start, start)
	if m.equal("At's ok", ok, len(at) == 1); ok {
		m.equal("At", pair[M, S]{member, score}, at[0])
	}
	if m.mayRemove(len(want)) {
		m.forget("RemoveRange", m.set.RemoveRange(start, stop), want)
	}
}

// intervalMethods are the methods that take an interval of scores or of members.
type intervalMethods[M zset.Member, S zset.Score, T cmp.Ordered] struct {
	ranks             func(zset.Interval[T]) (int, int)
	count, remove     func(zset.Interval[T]) int
	forward, backward func(zset.Interval[T], int) iter.Seq2[M, S]
}

func byInterval[M zset.Member, S zset.Score, T cmp.Ordered](m *machine[M, S], of func(pair[M, S]) T, call intervalMethods[M, S, T]) {
	bound := func() T {
		member, rank := m.pick()
		if rank >= 0 {
			return of(m.model[rank])
		}
		return of(pair[M, S]{member, m.score(m.rng)})
	}
	in := zset.Interval[T]{
		Min: bound(), ExcludeMin: m.oneIn(2), NoMin: m.oneIn(8),
		Max: bound(), ExcludeMax: m.oneIn(2), NoMax: m.oneIn(8),
	}
	want := slices.DeleteFunc(slices.Clone(m.model), func(p pair[M, S]) bool { return !inside(in, of(p)) })
	what := fmt.Sprintf("%+v", in)

	from, to := call.ranks(in)
	m.equal("ranks are right for "+what, slices.Equal(m.model[from:to], want), true)
	m.equal("count of "+what, call.count(in), len(want))
	for _, offset := range []int{0, m.index()} {
		skip := min(offset, len(want))
		if offset < 0 {
			skip = len(want)
		}
		m.yields(what, call.forward(in, offset), want[skip:])
		m.yields(what+" in reverse", call.backward(in, offset), reversed(want)[skip:])
	}
	if m.mayRemove(len(want)) {
		m.forget("removal of "+what, call.remove(in), want)
	}
}

func (m *machine[M, S]) ranges() {
	s := m.set
	m.byRank()
	byInterval(m, func(p pair[M, S]) S { return p.score }, intervalMethods[M, S, S]{
		s.RanksByScore, s.CountByScore, s.RemoveRangeByScore, s.RangeByScore, s.RevRangeByScore,
	})
	if slices.IsSortedFunc(m.model, func(p, q pair[M, S]) int { return cmp.Compare(p.member, q.member) }) {
		byInterval(m, func(p pair[M, S]) M { return p.member }, intervalMethods[M, S, M]{
			s.RanksByMember, s.CountByMember, s.RemoveRangeByMember, s.RangeByMember, s.RevRangeByMember,
		})
	}
	m.equal("Check", s.Check(), nil)
	m.yields("All", s.All(), m.model)
	m.yields("Backward", s.Backward(), reversed(m.model))
}

// swap goes on with a copy, and spoils the original in case they share anything.
func (m *machine[M, S]) swap() {
	old := m.set
	var err error
	switch m.rng.IntN(4) {
	case 0:
		m.set, err = zset.Collect(old.Sample(math.MaxInt))
	case 1:
		data, _ := json.Marshal(old)
		m.set = new(zset.Set[M, S])
		err = json.Unmarshal(data, m.set)
	default:
		m.set = old.Clone()
	}
	m.equal("the copy's error", err, nil)
	for old.Len() > 0 {
		old.PopMin()
	}
}

func runMachine[M zset.Member, S zset.Score](t *testing.T, peak int, member func(int) M, score func(*rand.Rand) S) {
	m := &machine[M, S]{T: t, rng: rand.New(rand.NewPCG(1, 2)), set: new(zset.Set[M, S]), member: member, score: score}
	targets := slices.Repeat([]int{2 * zset.SmallMax, zset.SmallAgain / 2, zset.SmallMax, 0}, 3)
	for _, m.target = range append(targets, peak, 200, 400, 0) {
		for len(m.model) != m.target {
			if growing := len(m.model) < m.target; growing != m.oneIn(5) {
				m.write()
			} else {
				m.removeOne()
			}
			m.readOne()
			if m.oneIn(2 + len(m.model)/5) {
				m.ranges()
			}
			if m.oneIn(50 + len(m.model)) {
				m.swap()
			}
		}
		m.ranges()
	}
}

func TestSetMatchesSortedSlice(t *testing.T) {
	name := func(i int) string { return fmt.Sprint("m", i) }
	t.Run("random scores", func(t *testing.T) {
		runMachine(t, 2600, name, (*rand.Rand).NormFloat64)
	})
	t.Run("equal scores", func(t *testing.T) {
		runMachine(t, 700, name, func(*rand.Rand) float32 { return 0 })
	})
	t.Run("few scores", func(t *testing.T) {
		runMachine(t, 700, name, func(r *rand.Rand) int16 { return int16(r.IntN(5) - 2) })
	})
	t.Run("ascending scores", func(t *testing.T) {
		var clock uint64
		runMachine(t, 700, func(i int) int { return i - 5000 }, func(r *rand.Rand) uint64 {
			clock += r.Uint64N(3)
			return clock
		})
	})
	t.Run("descending scores", func(t *testing.T) {
		var clock int64
		runMachine(t, 700, func(i int) uint16 { return uint16(i) }, func(*rand.Rand) int64 {
			clock--
			return clock
		})
	})
}
