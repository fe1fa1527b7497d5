package value

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/table"
)

type modelElement struct {
	text     string
	deadline int64
}

type elementModel map[string]modelElement

// An elementRun drives a hash or a set beside a model.
type elementRun struct {
	*testing.T
	*rand.Rand
	value  Value
	model  elementModel
	names  func(n int) string
	long   bool // whether some texts are long
	timed  bool
	target int
}

func elementsIn(v Value) *elements {
	if h, ok := v.(*Hash); ok {
		return &h.elements
	}
	return &v.(*Set).elements
}

// positionOf returns that of the n'th element.
func positionOf(e *elements, n int) int {
	if e.large == nil {
		return n
	}
	ids, _ := e.large.Read(1, make([]uint32, n+1))
	return int(ids[n])
}

var lookalikes = []string{"", "007", "-0", "+1", "9223372036854775808", "-9223372036854775808", "0"}

var nameKinds = []func(n int) string{
	func(n int) string { return strconv.Itoa(n*n*n - 1000) },
	func(n int) string { return fmt.Sprintf("user:%x", n*7919) },
	func(n int) string {
		if n%100 < 3 {
			return lookalikes[n%len(lookalikes)] + strings.Repeat("x", n/700*n)
		}
		return strconv.Itoa(n)
	},
}

func (r *elementRun) text() string {
	switch n := r.IntN(100); {
	case n < 20:
		return lookalikes[n%len(lookalikes)]
	case n < 25 && r.long:
		return strings.Repeat("long", r.IntN(1200))
	case n < 60:
		return strconv.Itoa(r.IntN(1 << (n / 2)))
	}
	return fmt.Sprint("text ", r.Uint32())
}

func (r *elementRun) deadline() int64 {
	if !r.timed || r.IntN(3) == 0 {
		return Never
	}
	return 1 + r.Int64N(1000)
}

// step makes a change, which more often than not takes the size towards the target.
func (r *elementRun) step(j *Journal) {
	e, name := elementsIn(r.value), r.names(r.IntN(900))
	shrinking := len(r.model) > 0 && (r.IntN(5) > 0) == (len(r.model) > r.target)
	if len(r.model) > 0 && (shrinking || r.IntN(4) == 0) {
		name = e.nameAt(positionOf(e, r.IntN(e.Len())))
	}
	old, existed := r.model[name]
	switch action := r.IntN(8); {
	case action == 0:
		deadline := r.deadline()
		if e.SetDeadline(j, name, deadline); existed {
			r.model[name] = modelElement{old.text, deadline}
		}
	case action == 1 && r.timed:
		before, now := len(r.model), r.Int64N(20)
		maps.DeleteFunc(r.model, func(_ string, m modelElement) bool { return m.deadline < now })
		if n := e.Expire(j, now, math.MaxInt); n != before-len(r.model) {
			r.Fatalf("%d expired, want %d", n, before-len(r.model))
		}
	case shrinking:
		if delete(r.model, name); !existed || !e.Remove(j, name) || e.Remove(j, name) {
			r.Fatalf("%q was not there once", name)
		}
	default:
		r.write(j, name)
	}
}

func (r *elementRun) write(j *Journal, name string) {
	m, existed := r.model[name]
	if !existed {
		m.deadline = Never
	}
	added := !existed
	h, isHash := r.value.(*Hash)
	switch action := r.IntN(4); {
	case !isHash:
		added = r.value.(*Set).Add(j, name)
	case action < 2:
		m = modelElement{r.text(), r.deadline()}
		added = h.Put(j, name, m.text, m.deadline)
	case action == 2:
		m.text = r.text()
		h.Set(j, name, m.text)
	default:
		n, _ := strconv.ParseInt(m.text, 10, 64)
		isInt, delta := !existed || strconv.FormatInt(n, 10) == m.text, r.Int64N(1<<r.IntN(40))
		if sum, err := h.IncrBy(j, name, delta); isInt != (err == nil) || isInt && sum != n+delta {
			r.Fatalf("%q + %d = %d, %v", m.text, delta, sum, err)
		} else if isInt {
			m.text = strconv.FormatInt(sum, 10)
		}
	}
	if r.model[name] = m; added == existed {
		r.Fatalf("%q: added %t, though it existed %t", name, added, existed)
	}
}

func (r *elementRun) check(what string, v Value, want elementModel) {
	r.Helper()
	e, got := elementsIn(v), elementModel{}
	first, last := int64(Never), int64(0)
	e.Each(NamesAndTexts, func(_ int, name, text string) {
		deadline, _ := e.Deadline(name)
		got[name], first, last = modelElement{text, deadline}, min(first, deadline), max(last, deadline)
		if h, ok := v.(*Hash); ok {
			if found, _ := h.Get(name); found != text {
				r.Fatalf("%s: %q is found as %q, and listed as %q", what, name, found, text)
			}
		}
	})
	if !maps.Equal(got, want) || e.Len() != len(want) || e.Contains("absent") {
		r.Fatalf("%s: %d elements differ from the model's %d", what, e.Len(), len(want))
	}
	if gotFirst, gotLast := e.Deadlines(); gotFirst != first || len(want) > 0 && gotLast != last {
		r.Fatalf("%s: deadlines from %d to %d, want %d to %d", what, gotFirst, gotLast, first, last)
	}
}

func (r *elementRun) apply(v Value, effects Effects) {
	for e := range effects.All {
		if err := v.Apply(e); err != nil {
			r.Fatal(err)
		}
	}
}

// round runs a transaction while a snapshot is taken, and now and then rolls it back.
func (r *elementRun) round(replica Value) {
	before, layout, j := maps.Clone(r.model), elementsIn(r.value).layout(), &Journal{Listened: true, Undoable: true}
	var snapshot Effects
	for cursor, started := uint64(0), false; cursor != 0 || !started; started = true {
		for range r.IntN(1 + min(10+len(r.model), 130)) {
			r.step(j)
		}
		cursor = r.value.Encode(cursor, func(e Effect) { snapshot = e.Append(snapshot) })
	}
	for _, undo := range slices.Backward(j.Undos) {
		snapshot = undo.Append(snapshot)
	}
	loaded := r.value.Form().New()
	r.apply(loaded, snapshot)
	r.check("snapshot", loaded, before)
	if r.IntN(4) > 0 {
		r.apply(replica, j.Effects)
	} else if j.RollBack(r.value, 0); elementsIn(r.value).layout() > layout && !r.long {
		r.Fatalf("a rollback left %d elements in layout %d, from %d", len(before), elementsIn(r.value).layout(), layout)
	} else {
		r.model = before
	}
	r.check("value", r.value, r.model)
	if data, ok := r.value.Inline(); ok {
		loaded.Load(data)
		r.value = loaded
	} else {
		r.value = r.value.Clone()
	}
}

func TestElementsMatchModel(t *testing.T) {
	for _, seed := range []int{0, 1, 3, 4, 5, 6, 7, 10, 11} {
		form := []Form{HashForm, SetForm}[seed%2]
		r := elementRun{
			T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), value: form.New(), model: elementModel{},
			names: nameKinds[seed/2%3], timed: seed >= 6, long: seed/2%3 == 2,
		}
		replica, layouts := form.New(), map[layout]bool{}
		for _, r.target = range []int{maxPacked + 30, 3} {
			for start := len(r.model); (len(r.model) < r.target) == (start < r.target); {
				r.round(replica)
				layouts[elementsIn(r.value).layout()] = true
			}
			r.check("replica", replica, r.model)
		}
		if !layouts[tableLayout] || !r.long && elementsIn(r.value).large != nil {
			t.Errorf("seed %d did not go to a table and back", seed)
		}
	}
}

func TestScanAcrossLayouts(t *testing.T) {
	for _, sizes := range [][]int{{2000, 100}, {2000, 100, 2000}, {600, 5000, 600}} {
		var s Set
		seen, cursor := map[string]bool{}, uint64(0)
		for step := 0; step == 0 || cursor != 0; step++ {
			size := sizes[min(step, len(sizes)-1)]
			for s.Len() < size {
				s.Add(nil, strconv.Itoa(s.Len()))
			}
			for s.Len() > size {
				s.Remove(nil, strconv.Itoa(s.Len()-1))
			}
			if step == 1 && len(sizes) == 3 { // changed twice between calls
				continue
			}
			cursor = s.Scan(cursor, 50, Names, func(int) {}, func(_ int, member, _ string) { seen[member] = true })
		}
		for i := range slices.Min(sizes) {
			if !seen[strconv.Itoa(i)] {
				t.Fatalf("sizes %v: the scan missed %d", sizes, i)
			}
		}
	}
}

func TestSetOpsMatchModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 90 {
		op, sets := SetOp(round%3), make([]Set, 1+r.IntN(5))
		holders, inFirst := map[string]int{}, map[string]bool{}
		for i := range sets {
			names := nameKinds[r.IntN(1+round/30)*2%3]
			for range []int{0, 10, 400, 400, 1500}[r.IntN(5)] {
				if member := names(r.IntN(700)); sets[i].Add(nil, member) {
					holders[member]++
					inFirst[member] = inFirst[member] || i == 0
				}
			}
		}
		maps.DeleteFunc(holders, func(member string, n int) bool {
			return op == Inter && n < len(sets) || op == Diff && (n > 1 || !inFirst[member])
		})
		want := slices.Sorted(maps.Keys(holders))
		for _, got := range [][]string{op.Members(sets), op.Collect(sets).Members()} {
			if slices.Sort(got); !slices.Equal(got, want) || op.Count(sets, 0) != len(want) || op.Count(sets, 7) != min(len(want), 7) {
				t.Fatalf("round %d: %d members, counted as %d; want %d", round, len(got), op.Count(sets, 0), len(want))
			}
		}
	}
}

func TestResultsOutliveOverwrites(t *testing.T) {
	for _, size := range []int{5, 2 * maxPacked} {
		var h Hash
		for i := range size {
			h.Set(nil, strconv.Itoa(i), "version 0")
		}
		var results []string
		keep := func(_ int, text string) { results = append(results, text) }
		for _, next := range []string{"version 1", "version 2", "version 3"} {
			text, _ := h.Get("3")
			results = []string{text}
			h.GetEach([]string{"3"}, keep)
			want := strings.Clone(text)
			if h.Set(nil, "3", next); !slices.Equal(results, []string{want, want}) {
				t.Errorf("with %d fields, %q became %q", size, want, results)
			}
		}
	}
}

func TestElementsRefuseOtherEffects(t *testing.T) {
	if new(Hash).Apply(Effect{Verb: Push}) == nil || new(Set).Apply(Effect{Verb: Put, Name: "a", Text: "b"}) == nil {
		t.Error("an effect of another type was applied")
	}
}

func TestElementStructsFitTheirSizes(t *testing.T) {
	if small, large := unsafe.Sizeof(Hash{}), unsafe.Sizeof(table.Texts{}); small > elementsSize || large > tableSize {
		t.Errorf("the structs take %d and %d bytes", small, large)
	}
}
