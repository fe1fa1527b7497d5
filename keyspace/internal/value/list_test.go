package value

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/list"
)

// Check returns an error if an invariant of l is broken.
func (l *List) Check() error {
	r := l.row
	if r == nil {
		if overgrown(l.page) {
			return errors.New("the page is overgrown")
		}
		return nil
	}
	if l.page != nil || r.pages() < 2 || r.start(0) > 0 {
		return fmt.Errorf("a page of %d bytes, and a row of %d that starts at %d", len(l.page), r.pages(), r.start(0))
	}
	var buffer thawBuffer
	defer buffer.release()
	bytes := 0
	for k := range r.pages() {
		n := r.node(k)
		page := n.read(&buffer)
		bytes += n.size()
		if r.start(k+1) <= max(r.start(k), 0) || page.Len() != r.start(k+1)-r.start(k) || overgrown(page) ||
			n.heat == compressed && (k == 0 || k == r.pages()-1) {
			return fmt.Errorf("page %d of %d has %d rows in %d bytes, the heat %d and the indexes %d to %d",
				k, r.pages(), page.Len(), len(page), n.heat, r.start(k), r.start(k+1))
		}
	}
	if bytes != r.nodeBytes {
		return fmt.Errorf("the nodes have %d bytes, and are counted as %d", bytes, r.nodeBytes)
	}
	return nil
}

func (l *List) compressedPages() (n int) {
	for k := 0; l.row != nil && k < l.row.pages(); k++ {
		if l.row.node(k).heat == compressed {
			n++
		}
	}
	return n
}

var numberLookalikes = []string{"", "0", "-0", "+1", "007", "-1", "9223372036854775807", "9223372036854775808", "1.0"}

// drawText returns one of a few hundred texts of up to about longest bytes, so that they repeat.
func drawText(r *rand.Rand, longest int) string {
	switch i := r.IntN(60); r.IntN(8) {
	case 0:
		return numberLookalikes[i%len(numberLookalikes)]
	case 1:
		return strconv.Itoa(i * i * i)
	case 2:
		return fmt.Sprintf("user:%04x", i*i)
	default:
		return strconv.Itoa(i) + strings.Repeat(" and on", longest/7*i/60)
	}
}

type listModel struct {
	*testing.T
	r       *rand.Rand
	longest int
	l       *List
	items   []string
}

// step makes one random change to the list and the model, heading for a length.
func (m *listModel) step(j *Journal, goal int) {
	r, n := m.r, len(m.items)
	end, item, batch := list.End(r.IntN(2)), drawText(r, m.longest), 1+max(goal-n, n-goal)>>r.IntN(8)
	switch action := r.IntN(10); {
	case n == 0 || action < 4 && n <= goal:
		m.push(j, end, batch)
	case action < 4:
		want := slices.Clone(m.items[edge(end, n-min(batch, n)):][:min(batch, n)])
		if m.items = slices.Delete(m.items, edge(end, n-len(want)), edge(end, n-len(want))+len(want)); end == list.Back {
			slices.Reverse(want)
		}
		if got := m.l.PopCount(j, end, batch); !slices.Equal(got, want) {
			m.Fatalf("PopCount(%v, %d) gave other elements", end, batch)
		}
	case action == 4:
		if got := m.l.Pop(j, end); got != m.items[edge(end, n-1)] {
			m.Fatalf("Pop(%v) = %.20q", end, got)
		}
		m.items = slices.Delete(m.items, edge(end, n-1), edge(end, n-1)+1)
	case action < 7:
		for i, left := r.IntN(n+1), min(batch, 20); left > 0; left-- {
			m.l.Insert(j, i, item)
			m.items = slices.Insert(m.items, i, item)
		}
	case action < 9:
		i := r.IntN(n)
		if m.items[i] = item; !m.l.Set(j, i-edge(end, n), item) || m.l.Set(j, n, item) || m.l.Set(j, -n-1, item) {
			m.Fatalf("Set(%d) of %d is wrong about what exists", i, n)
		}
	default:
		m.remove(j, m.items[r.IntN(n)], []int{0, 1, -1, 3, -20, 20, math.MinInt}[r.IntN(7)])
	}
}

func (m *listModel) push(j *Journal, end list.End, n int) {
	items := make([]string, n)
	for i := range items {
		items[i] = drawText(m.r, m.longest)
	}
	if m.l.Push(j, end, items...); end == list.Front {
		slices.Reverse(items)
	}
	m.items = slices.Insert(m.items, edge(end, len(m.items)), items...)
}

func (m *listModel) remove(j *Journal, item string, count int) {
	var plain list.List[string]
	plain.PushBack(m.items...)
	opts := list.FindOptions{Rank: m.r.IntN(7) - 3, MaxLen: m.r.IntN(2 * len(m.items))}
	if got, want := slices.Collect(m.l.Find(item, opts)), slices.Collect(list.Find(&plain, item, opts)); !slices.Equal(got, want) {
		m.Fatalf("Find(%.20q, %+v) = %v, want %v", item, opts, got, want)
	}
	if got, want := m.l.Remove(j, item, count), list.Remove(&plain, item, count); got != want {
		m.Fatalf("Remove(%.20q, %d) = %d, want %d", item, count, got, want)
	}
	m.items = plain.AppendRange(nil, 0, -1)
}

func (m *listModel) verify(what string, v Value, want []string) {
	m.Helper()
	l := v.(*List)
	if err := l.Check(); err != nil || l.Len() != len(want) {
		m.Fatalf("%s: %d elements, want %d: %v", what, l.Len(), len(want), err)
	}
	if !slices.Equal(l.Range(0, l.Len()), want) {
		m.Fatalf("%s: other elements", what)
	}
	for range min(len(want), 5) {
		from := m.r.IntN(len(want))
		to := min(from+m.r.IntN(50), len(want))
		if got, _ := l.At(from); got != want[from] || !slices.Equal(l.Range(from, to), want[from:to]) {
			m.Fatalf("%s: wrong from %d to %d", what, from, to)
		}
	}
}

// applyTo returns a function that applies effects to v.
func applyTo(t *testing.T, v Value) func(Effect) {
	return func(e Effect) {
		if err := v.Apply(e); err != nil {
			t.Fatalf("verb %d, N %d, M %d: %v", e.Verb, e.N, e.M, err)
		}
	}
}

func decoded(t *testing.T, v Value) Value {
	built := v.Form().New()
	for cursor := v.Encode(0, applyTo(t, built)); cursor != 0; {
		cursor = v.Encode(cursor, applyTo(t, built))
	}
	return built
}

func TestListMatchesSlice(t *testing.T) {
	for _, c := range []struct {
		longest, length, rounds int
		compresses              bool
	}{{0, 12_000, 32, false}, {200, 700, 200, false}, {60_000, 20, 40, false}, {9000, compressFrom + 200, 8, true}} {
		t.Run(fmt.Sprint(c.length, " of up to ", c.longest), func(t *testing.T) {
			m := listModel{T: t, r: rand.New(rand.NewPCG(uint64(c.longest), 1)), longest: c.longest, l: new(List)}
			for i := 0; c.compresses && i < c.length; i++ { // a page each
				m.items = append(m.items, strconv.Itoa(i%50)+strings.Repeat("x", fullPage-40))
			}
			m.l.Push(nil, list.Back, m.items...)
			m.push(nil, list.Back, c.length-len(m.items))
			if got := m.l.compressedPages() > 0; got != c.compresses {
				t.Fatalf("compressed pages: %t", got)
			}
			replica, frozen, frozenItems := m.l.Clone(), m.l.Freeze(), slices.Clone(m.items)
			for round := range c.rounds {
				goal := c.length * (1 - round*4/c.rounds%2)
				j, before := &Journal{Listened: true, Undoable: round%3 > 0}, slices.Clone(m.items)
				for range 12 {
					m.step(j, goal)
				}
				m.verify("edited", m.l, m.items)
				if round%3 == 1 {
					j.RollBack(m.l, 0)
					m.items = before
					m.verify("rolled back", m.l, m.items)
				} else {
					for e := range j.Effects.All {
						applyTo(t, replica)(e)
					}
				}
				if round%4 == 3 {
					m.verify("frozen", decoded(t, frozen), frozenItems)
					m.verify("replica", replica, m.items)
					frozen, frozenItems = m.l.Freeze(), slices.Clone(m.items)
				}
			}
		})
	}
}

func TestListRefusesBadEffects(t *testing.T) {
	var l List
	l.Push(nil, list.Back, "a", "b")
	for _, e := range []Effect{
		{Verb: Push, N: 2}, {Verb: Push, N: 256}, {Verb: Drop, M: 3}, {Verb: Drop, M: -1}, {Verb: Drop, N: -1, M: 1},
		{Verb: Insert, N: 3}, {Verb: Insert, N: -1}, {Verb: Overwrite, N: 2}, {Verb: Overwrite, N: -1}, {Verb: Put},
	} {
		if err := l.Apply(e); !errors.Is(err, ErrBadEffect) || !slices.Equal(l.Range(0, l.Len()), []string{"a", "b"}) {
			t.Errorf("%+v gave %v", e, err)
		}
	}
}

func TestListSerialNumbersWrapRound(t *testing.T) {
	m := listModel{T: t, r: rand.New(rand.NewPCG(1, 2)), longest: 500, l: &List{row: &pageRow{first: math.MaxInt - 100}}}
	m.push(nil, list.Back, 300)
	for range 50 {
		m.step(nil, 300)
		m.verify("edited", m.l, m.items)
	}
}

func TestDroppingMuchOfAListIsOneUndo(t *testing.T) {
	var l List
	for i := range 100_000 {
		l.Push(nil, list.Back, strconv.Itoa(i%2))
	}
	j := &Journal{Undoable: true}
	l.Remove(j, "1", 0)
	l.Drop(j, list.Front, 20_000)
	l.PopCount(j, list.Back, 20_000)
	if len(j.Undos) != 3 || l.Len() != 10_000 {
		t.Errorf("%d undos, and %d elements", len(j.Undos), l.Len())
	}
}

// wantTrueSize checks Size against the heap that the values from build hold.
func wantTrueSize(t *testing.T, name string, copies int, build func() Value) (size int) {
	t.Helper()
	liveHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only ages pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	// The runtime now and then keeps a few KiB of its own, which must not pass for an error.
	values, before := make([]Value, 0, copies), liveHeap()
	for len(values) < copies || size < 96<<10 {
		values = append(values, build())
		size += values[len(values)-1].Size()
	}
	copies = len(values)
	if heap := liveHeap() - before; math.Abs(float64(size)/float64(heap)-1) > 0.15 {
		t.Errorf("%s: Size is %d, and the heap %d", name, size/copies, heap/copies)
	}
	runtime.KeepAlive(values)
	return size / copies
}

func TestListGivesMemoryBack(t *testing.T) {
	const n = 10_000
	text := func(i int) string { return strings.Repeat("kept text ", 5) + strconv.Itoa(min(i%100, 1)) }
	filled := func() *List {
		l := new(List)
		for i := range n {
			l.Push(nil, list.Back, text(i))
		}
		return l
	}
	peak := wantTrueSize(t, "filled", 2, func() Value { return filled() })
	for name, shrink := range map[string]func(l *List){
		"dropped":         func(l *List) { l.Drop(nil, list.Front, n-n/100) },
		"removed at once": func(l *List) { l.Remove(nil, text(1), 0) },
		"removed singly": func(l *List) {
			for l.Remove(nil, text(1), 8) > 0 {
			}
		},
	} {
		left := wantTrueSize(t, name, 6, func() Value {
			l := filled()
			shrink(l)
			return l
		})
		if left > peak/60 {
			t.Errorf("%s: a hundredth of the elements take %d of %d bytes", name, left, peak)
		}
	}
}

func TestCompressedPagesStaySoUnlessOverwritten(t *testing.T) {
	var l List
	long := strings.Repeat("\xff", fullPage/2-40) // which packs no smaller
	for range 2 * compressFrom {
		l.Push(nil, list.Front, long, "short", long)
	}
	if left := l.row.pages() - l.compressedPages(); left > 2*plainPages {
		t.Errorf("%d of %d pages are plain", left, l.row.pages())
	}
	size, j := l.Size(), &Journal{Undoable: true}
	for i := range 100 {
		l.Set(j, 30*i, "other")
	}
	if j.RollBack(&l, 0); l.Size() > size {
		t.Errorf("a rollback left %d bytes of %d", l.Size(), size)
	}
	for range 100 {
		l.Remove(nil, "short", 1)
	}
	if l.Remove(nil, "short", 0); l.Size() > size+size/10 {
		t.Errorf("removals left %d bytes of %d", l.Size(), size)
	}
}

func TestNewPagesReuseOnlyArraysThatNothingShares(t *testing.T) {
	var l List
	var items []string
	fillTo := func(pages int) {
		for l.row == nil || l.row.pages() < pages {
			items = append(items, strings.Repeat("line ", 100)+strconv.Itoa(l.Len()))
			l.Push(nil, list.Back, items[len(items)-1])
		}
	}
	fillTo(compressFrom + 4*plainPages)
	frozen, frozenItems := l.Freeze().(*List), slices.Clone(items)
	fillTo(compressFrom + 8*plainPages)
	if l.compressedPages() == 0 || !slices.Equal(l.Range(0, l.Len()), items) || !slices.Equal(frozen.Range(0, frozen.Len()), frozenItems) {
		t.Errorf("with %d pages compressed, the list or its frozen copy has changed", l.compressedPages())
	}
}

func TestPagesThatWouldSaveLittleStayQuickToRead(t *testing.T) {
	var l List
	for i := int64(0); l.row == nil || l.row.pages() < compressFrom+4*plainPages; i++ {
		l.Push(nil, list.Back, strconv.FormatInt(1_800_000_000_000+13*i, 10))
	}
	if n := l.compressedPages(); n > 0 {
		t.Errorf("%d pages of timestamps are compressed", n)
	}
}
