package table_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/table"
)

func randomValue(r *rand.Rand) table.Value {
	switch r.IntN(200) {
	case 0:
		return table.Value{Text: strings.Repeat("long", r.IntN(2000))}
	case 1, 2, 3:
		return table.Value{Text: strings.Repeat("x", 116+r.IntN(5))}
	case 4, 5, 6:
		return table.Value{}
	}
	if n := int64(r.Uint64()) >> r.IntN(64); r.IntN(2) == 0 {
		return table.Value{N: n, IsInt: true}
	}
	return table.Value{Text: fmt.Sprint("v", r.Uint64()>>r.IntN(64))}
}

type textEntry struct {
	value    table.Value
	note     byte
	deadline int64
}

// A textsModel drives a Texts beside a map, and follows its ids as an owner would.
type textsModel struct {
	*testing.T
	*rand.Rand
	texts   table.Texts
	entries map[string]textEntry
	names   []string
	ids     map[int]string
	lent    map[*string]string // what readers were given, and a copy
}

func newTextsModel(t *testing.T) *textsModel {
	m := &textsModel{T: t, Rand: rand.New(rand.NewPCG(1, 2)), entries: map[string]textEntry{}, ids: map[int]string{}, lent: map[*string]string{}}
	m.texts.Shape, m.texts.Owner = table.Shape{Values: true, Notes: 1}, m
	return m
}

func (m *textsModel) Moved(from, to [table.BatchLen]uint32, n int) {
	for i := range n {
		m.ids[int(to[i])] = m.ids[int(from[i])]
		delete(m.ids, int(from[i]))
	}
}

// step makes a change, which more often than not takes the length towards size.
func (m *textsModel) step(size int) {
	defer m.texts.Tidy()
	if at := m.IntN(max(len(m.names), 1)); len(m.names) > 0 && (m.IntN(4) == 0) == (len(m.names) < size) {
		name, id := m.names[at], m.texts.Find(m.names[at])
		m.lent[new(m.texts.Name(id))] = name
		m.texts.Remove(id)
		m.names[at], m.names = m.names[len(m.names)-1], m.names[:len(m.names)-1]
		delete(m.entries, name)
		delete(m.ids, id)
		return
	}
	name, v := fmt.Sprintf("%0*d", []int{0, 30, 61, 62, 200}[m.IntN(5)], m.IntN(5000)), randomValue(m.Rand)
	e := m.entries[name]
	id, added := m.texts.Add(name, v)
	if added {
		e = textEntry{v, byte(m.Uint32()), table.Never}
		m.texts.Notes(id)[0], m.ids[id], m.names = e.note, name, append(m.names, name)
	}
	switch m.IntN(8) {
	case 0:
		_, held := m.texts.Peek(id)
		m.texts.Lend(id)
		m.lent[&held.Text] = e.value.Text
	case 1, 2, 3:
		e.deadline = []int64{table.Never, 1 + m.Int64N(1000)}[m.IntN(2)]
		id = m.texts.SetDeadline(id, e.deadline)
	}
	if m.IntN(2) == 0 {
		id, e.value = m.texts.SetValue(id, v), v
	}
	if m.entries[name] = e; m.ids[id] != name {
		m.Fatalf("%q was given the id of %q", name, m.ids[id])
	}
}

func (m *textsModel) verify(texts *table.Texts) {
	found := make([]int, len(m.names)+1)
	texts.FindEach(append(slices.Clone(m.names), "absent"), found)
	if err := texts.Check(); err != nil || texts.Len() != len(m.names) || found[len(m.names)] != -1 {
		m.Fatalf("%d entries, want %d; an absent one is at %d; %v", texts.Len(), len(m.names), found[len(m.names)], err)
	}
	first, last := int64(table.Never), int64(0)
	for i, want := range m.names {
		name, v := texts.Peek(found[i])
		got := textEntry{v, texts.Notes(found[i])[0], texts.Deadline(found[i])}
		if name != want || m.ids[found[i]] != want || got != m.entries[want] {
			m.Fatalf("%q is %q, %v; want %v", want, name, got, m.entries[want])
		}
		first, last = min(first, got.deadline), max(last, got.deadline)
	}
	if a, b := texts.Deadlines(); a != first || first != table.Never && (b != last || texts.Deadline(texts.Earliest()) != first) {
		m.Fatalf("the deadlines run from %d to %d, want %d to %d", a, b, first, last)
	}
	var scanned, walked []uint32
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		scanned, cursor = texts.Scan(scanned, cursor, 50)
	}
	for cursor := 1; cursor != 0; {
		var batch []uint32
		batch, cursor = texts.Read(cursor, make([]uint32, 7))
		walked = append(walked, batch...)
	}
	want := slices.Sorted(maps.Keys(m.ids))
	for _, got := range [][]uint32{scanned, walked, texts.Sample(nil, math.MaxInt)} {
		if slices.Sort(got); !slices.EqualFunc(got, want, func(a uint32, b int) bool { return int(a) == b }) {
			m.Fatalf("a pass met %d ids, which are not the %d that there are", len(got), len(want))
		}
	}
}

func (m *textsModel) run(sizes ...int) {
	for _, size := range sizes {
		for len(m.names) != size {
			m.step(size)
		}
		m.verify(&m.texts)
		m.verify(new(m.texts.Clone()))
	}
	for got, want := range m.lent {
		if *got != want {
			m.Fatalf("a result changed from %q to %q", want, *got)
		}
	}
}

func TestTextsMatchesMap(t *testing.T) { newTextsModel(t).run(9000, 2000, 5000, 0, 40) }

func TestTextsPastTheFineChunks(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no collection is that large with 32-bit addresses")
	}
	m := newTextsModel(t)
	a, ballast := m.texts.Arena(), []byte{arena.Filler | 1, 0, 0} // a record that was freed
	for a.Len() < arena.FineChunks-20 {                           // in use, as if they were full
		ref, _ := a.Alloc(2049)
		a.Chunk(ref.Chunk()).Data = ballast
	}
	if m.run(9000, 7000, 9000); a.Len() <= arena.FineChunks {
		t.Error("no entry reached a coarse chunk")
	}
}

func TestATextThatNobodyHoldsIsOverwrittenWhereItLies(t *testing.T) {
	texts := table.Texts{Shape: table.Shape{Values: true}}
	id, _ := texts.Add("name", table.Value{Text: "first"})
	texts.Add("next", table.Value{})
	for _, text := range []string{"other", "few", "again"} {
		if texts.SetValue(id, table.Value{Text: text}) != id {
			t.Fatalf("the entry moved to take %q", text)
		}
	}
	if texts.Lend(id); texts.SetValue(id, table.Value{Text: "later"}) == id {
		t.Error("a text was overwritten after it was lent")
	}
}

func TestTextsDrawsEachEntryAsOften(t *testing.T) {
	var texts table.Texts
	add := func(n int) {
		for i := texts.Len(); i < n; i++ {
			texts.Add(fmt.Sprint(i), table.Value{})
		}
	}
	add(9200) // the segments differ in depth just as they start to split
	drawsEvenly(t, &texts)
	add(80_000)
	for cursor := uint64(0); texts.Len() > 3000; { // which leaves most positions empty
		var ids []uint32
		ids, cursor = texts.Scan(nil, cursor, 100)
		for _, id := range ids {
			texts.Remove(int(id))
		}
	}
	drawsEvenly(t, &texts)
}

func drawsEvenly(t *testing.T, texts *table.Texts) {
	const draws = 60
	n := texts.Len()
	counts := map[int]float64{}
	for range n * draws {
		counts[texts.Random()]++
	}
	chiSquare := 0.0
	for _, count := range counts {
		chiSquare += (count - draws) * (count - draws) / draws
	}
	if deviations := (chiSquare - float64(n)) / math.Sqrt(2*float64(n)); len(counts) != n || deviations > 6 {
		t.Errorf("%d of %d were drawn, and chi-square is %.1f deviations too high", len(counts), n, deviations)
	}
}

func TestTextsMemoryFollowsItsContents(t *testing.T) {
	var texts table.Texts
	for i := range uint32(60000) {
		texts.Add(fmt.Sprintf("acct/%09x", i*2654435761), table.Value{})
		if n := texts.Len(); n > 5000 && texts.MemoryUsage() > 29*n+15*n/12 { // Redis takes 30, and the estimate allows for waste
			t.Fatalf("%d names of 14 bytes take %d", n, texts.MemoryUsage())
		}
	}
	for n := texts.Len(); n > 0; n-- {
		if texts.MemoryUsage() > 35*n+2500 {
			t.Fatalf("the %d names that are left take %d bytes", n, texts.MemoryUsage())
		}
		texts.Remove(texts.Random())
		texts.Tidy()
	}
}
