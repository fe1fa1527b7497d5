package value

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

type timedMember struct {
	name     string
	score    float64
	deadline int64
}

type zsetModel struct {
	*testing.T
	r       *rand.Rand
	padding string
	scores  int // how many different ones are drawn
	z       *ZSet
	members map[string]timedMember
}

func sortedMembers(members map[string]timedMember) []timedMember {
	return slices.SortedFunc(maps.Values(members), func(a, b timedMember) int {
		return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.name, b.name))
	})
}

func (m *zsetModel) name() string {
	i := m.r.IntN(3000)
	if i < len(numberLookalikes) {
		return numberLookalikes[i]
	}
	return []string{"", "user:", "\xffx"}[i%3] + strconv.Itoa(i) + m.padding
}

func (m *zsetModel) score() float64 {
	i := m.r.IntN(m.scores)
	return []float64{float64(i), float64(-i) / 8, float64(i) / 7, math.Inf(i%8 - 4)}[i%4]
}

// step makes one kind of change to the set and the model, heading for a length.
func (m *zsetModel) step(j *Journal, goal int, timed bool) {
	r, n := m.r, len(m.members)
	batch := 1 + max(goal-n, n-goal)>>r.IntN(5)
	switch action := r.IntN(8); {
	case n == 0 || action < 3 && n <= goal:
		for range batch {
			m.set(j, m.name())
		}
	case action < 3:
		from := r.IntN(n)
		to := min(from+batch, n)
		for _, gone := range sortedMembers(m.members)[from:to] {
			delete(m.members, gone.name)
		}
		m.z.RemoveRanks(j, from, to)
	case action == 3:
		want := sortedMembers(m.members)[(n-1)*(batch%2)]
		if name, score := m.z.Pop(j, batch%2 == 1); name != want.name || score != want.score {
			m.Fatalf("Pop gave %.20q and %v, want %v", name, score, want)
		}
		delete(m.members, want.name)
	case action == 4:
		for range batch {
			name := m.name()
			if _, want := m.members[name]; m.z.Remove(j, name) != want {
				m.Fatalf("Remove(%.20q) is not %t", name, want)
			}
			delete(m.members, name)
		}
	case action == 5 || !timed:
		m.set(j, sortedMembers(m.members)[r.IntN(n)].name)
	case action == 6:
		for _, member := range sortedMembers(m.members)[r.IntN(n):] {
			member.deadline = []int64{Never, 1 + r.Int64N(100)}[r.IntN(2)]
			m.members[member.name] = member
			m.z.SetDeadline(j, member.name, member.deadline)
		}
	default:
		now := r.Int64N(20)
		maps.DeleteFunc(m.members, func(_ string, member timedMember) bool { return member.deadline < now })
		if got := m.z.Expire(j, now, n); got != n-len(m.members) {
			m.Fatalf("%d members expired, want %d", got, n-len(m.members))
		}
	}
}

func (m *zsetModel) set(j *Journal, name string) {
	member, ok := m.members[name]
	if !ok {
		member = timedMember{name: name, deadline: Never}
	}
	member.score = m.score()
	m.members[name] = member
	m.z.Set(j, name, member.score)
}

func (m *zsetModel) verify(what string, v Value, members map[string]timedMember) {
	m.Helper()
	z, want := v.(*ZSet), sortedMembers(members)
	var got []timedMember
	first, last := int64(Never), int64(0)
	for name, score := range z.All() {
		deadline, _ := z.Deadline(name)
		rank, _ := z.Rank(name)
		if found, _ := z.Score(name); rank != len(got) || found != score {
			m.Fatalf("%s: member %d has the rank %d and the scores %v and %v", what, len(got), rank, score, found)
		}
		got, first, last = append(got, timedMember{name, score, deadline}), min(first, deadline), max(last, deadline)
	}
	if !slices.Equal(got, want) || z.Len() != len(want) {
		m.Fatalf("%s: %d members, which are not the %d wanted", what, z.Len(), len(want))
	}
	if a, b := z.Deadlines(); len(want) > 0 && (a != first || b != last) {
		m.Fatalf("%s: the deadlines run from %d to %d, want %d to %d", what, a, b, first, last)
	}
	if z.large != nil {
		if err := z.large.Check(); err != nil {
			m.Fatalf("%s: %v", what, err)
		}
	}
	from, to := z.RanksByScore(zset.Between(-1.0, 3))
	wantRanks(m, from, to, want, func(member timedMember) bool { return member.score >= -1 && member.score <= 3 })
	if m.scores == 1 {
		low, high := m.name(), m.name()
		from, to = z.RanksByMember(zset.Interval[string]{Min: low, Max: high, ExcludeMin: true})
		wantRanks(m, from, to, want, func(member timedMember) bool { return member.name > low && member.name <= high })
	}
}

func wantRanks(m *zsetModel, from, to int, members []timedMember, inside func(timedMember) bool) {
	for rank, member := range members {
		if inside(member) != (rank >= from && rank < to) {
			m.Fatalf("the ranks from %d to %d are wrong about %d", from, to, rank)
		}
	}
}

// edit runs a step as the engine does, and returns a function that takes it back.
func (m *zsetModel) edit(j *Journal, goal int, timed bool) (rollBack func()) {
	old, firstUndo := m.z, len(j.Undos)
	m.step(j, goal, timed)
	if replacement := j.Replacement(); replacement != nil {
		m.z = replacement.(*ZSet)
	}
	return func() {
		m.z = old
		j.RollBack(old, firstUndo)
	}
}

var zsetCases = []struct{ padding, scores, length int }{{0, 50, 2 * zsetPageMembers}, {0, 1, 2 * zsetPageMembers}, {900, 1000, 80}, {200, 1000, 100}}

func newZSetModel(t *testing.T, padding, scores int) *zsetModel {
	return &zsetModel{t, rand.New(rand.NewPCG(uint64(scores), 3)), strings.Repeat("-", padding), scores, new(ZSet), map[string]timedMember{}}
}

func TestZSetMatchesMap(t *testing.T) {
	for _, c := range zsetCases {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			m, replica, changesOfForm := newZSetModel(t, c.padding, c.scores), new(ZSet), 0
			for round := range 90 {
				j, before, wasLarge := &Journal{Listened: true, Undoable: round%3 > 0}, maps.Clone(m.members), m.z.large != nil
				var rollBacks []func()
				for range 8 {
					rollBacks = append(rollBacks, m.edit(j, c.length*(1-round/5%2), round/10%2 == 1))
				}
				m.verify("edited", m.z, m.members)
				if wasLarge != (m.z.large != nil) {
					changesOfForm++
				}
				if round%3 == 1 {
					for _, rollBack := range slices.Backward(rollBacks) {
						rollBack()
					}
					m.members = before
					m.verify("rolled back", m.z, m.members)
					continue
				}
				for e := range j.Effects.All {
					applyTo(t, replica)(e)
				}
				m.verify("replica", replica, m.members)
				m.z = m.z.Clone().(*ZSet)
			}
			if changesOfForm < 8 {
				t.Errorf("the form changed only %d times", changesOfForm)
			}
		})
	}
}

// This is also the promise of a scan: a member that no edit touches has no undo to bring it in.
func TestZSetEncodesBetweenEdits(t *testing.T) {
	m := newZSetModel(t, 0, 50)
	for round := range 20 {
		for len(m.members) < 3*zsetPageMembers {
			m.edit(new(Journal), 4*zsetPageMembers, true)
		}
		j, before, held, built := &Journal{Undoable: true}, maps.Clone(m.members), m.z, new(ZSet)
		for cursor := held.Encode(0, applyTo(t, built)); cursor != 0; cursor = held.Encode(cursor, applyTo(t, built)) {
			// Single removals set nothing aside, which would end the edits to held.
			for i, member := range sortedMembers(m.members) {
				if i%10 < round%11 {
					m.z.Remove(j, member.name)
					delete(m.members, member.name)
				}
			}
			for range m.r.IntN(2) * m.r.IntN(2*zsetPageMembers) {
				m.set(j, m.name())
			}
		}
		j.RollBack(built, 0)
		m.verify("snapshot", built, before)
	}
}

func TestRemovingManyRanksSetsTheSetAside(t *testing.T) {
	const n = 10_000
	for _, removed := range []int{n / 4, n - 300, n} {
		z, j := new(ZSet), &Journal{Undoable: true}
		for i := range n {
			z.Set(nil, strconv.Itoa(i), float64(i))
		}
		last := strconv.Itoa(n - 1)
		z.SetDeadline(nil, last, 5)
		z.RemoveRanks(j, 0, removed)
		rest := j.Replacement().(*ZSet)
		if len(j.Undos) > 0 || z.Len() != n || rest.Len() != n-removed {
			t.Fatalf("removing %d left %d undos, and sets of %d and %d", removed, len(j.Undos), z.Len(), rest.Len())
		}
		if deadline, _ := rest.Deadline(last); removed < n && (deadline != 5 || rest.ScoreAt(0) != float64(removed)) {
			t.Errorf("removing %d left the deadline %d and the lowest score %v", removed, deadline, rest.ScoreAt(0))
		}
	}
}

func TestZSetRefusesBadEffects(t *testing.T) {
	var z ZSet
	z.Set(nil, "a", 1)
	for _, e := range []Effect{
		{Verb: Put, M: ScoreBits(math.NaN())}, {Verb: RemoveRanks, M: 2}, {Verb: RemoveRanks, N: -1}, {Verb: RemoveRanks, N: 1}, {Verb: Push},
	} {
		if err := z.Apply(e); !errors.Is(err, ErrBadEffect) || z.Len() != 1 {
			t.Errorf("%+v gave %v", e, err)
		}
	}
}

func TestZSetSizeIsTheHeap(t *testing.T) {
	for _, c := range []struct{ added, kept, width int }{{100, 100, 9}, {600, 600, 9}, {20_000, 20_000, 9}, {20_000, 400, 9}, {3000, 1000, 900}} {
		wantTrueSize(t, fmt.Sprint(c), 1+15_000/c.added, func() Value {
			z, r := new(ZSet), rand.New(rand.NewPCG(1, 2))
			name := func(i int) string { return fmt.Sprintf("m%0*d", c.width, i) }
			for i := range c.added {
				z.Set(nil, name(i), r.Float64())
			}
			for _, i := range r.Perm(c.added)[c.kept:] {
				z.Remove(nil, name(i))
			}
			return z
		})
	}
}
