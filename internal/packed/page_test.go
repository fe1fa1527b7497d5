package packed_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/table"
)

var awkward = []string{
	"", "0", "-0", "+1", "007", "-1", "127", "128", "-128", "-129", "9223372036854775807", "9223372036854775808",
	"-9223372036854775808", "-9223372036854775809", "user:", "user:0", "user:00", "user:F", "f", "seven!\x00", "eight!!\x00",
	"123e4567-e89b-12d3-a456-426614174000", "123E4567-e89b-12d3-a456-426614174000", "\xff\xfe long enough",
	strings.Repeat("a", 64), strings.Repeat("z", 63), strings.Repeat("z", 64), strings.Repeat("\x80", 63),
}

func randomText(r *rand.Rand, longest int) string {
	switch r.IntN(6) {
	case 0:
		return awkward[r.IntN(len(awkward))]
	case 1:
		return strconv.FormatInt(int64(r.Uint64())>>r.IntN(64), 10)
	case 2:
		return fmt.Sprintf("%s%x", []string{"user:", "user:", ""}[r.IntN(3)], r.Uint64()>>r.IntN(64))
	}
	text, limit := make([]byte, r.IntN(1+longest)>>r.IntN(3)), 128<<r.IntN(2)
	for i := range text {
		text[i] = byte(r.IntN(limit))
	}
	return string(text)
}

func TestPageMatchesSlice(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		width, keyed, longest := 1+int(1-seed%2)*r.IntN(3), seed%2 == 0, []int{40, 40, 70, 300, 300, 20000}[seed/2%6]
		var p packed.Page
		var model [][]string
		deadlines := map[string]int64{}
		find := func(key string) int { return slices.IndexFunc(model, func(row []string) bool { return row[0] == key }) }
		for step := range 200 {
			from, to, text := r.IntN(len(model)+1), r.IntN(len(model)+1), randomText(r, longest)
			switch action := r.IntN(10); {
			case action < 5 && find(text) < 0:
				row, items := []string{text}, []packed.Item{packed.Text(text)}
				for len(row) < width {
					row = append(row, randomText(r, longest))
					items = append(items, packed.Text(row[len(row)-1]))
				}
				if model = slices.Insert(model, from, row); keyed {
					p.InsertKeyed(from, items...)
				} else {
					p.Insert(from, items...)
				}
			case max(from, to) == len(model):
			case action == 9 && keyed && seed%4 == 0:
				deadlines[model[from][0]] = []int64{table.Never, packed.MaxDeadline, 1 + r.Int64N(1<<46)}[r.IntN(3)]
				p.SetDeadline(from, deadlines[model[from][0]])
			case action == 9 && !keyed && step > 150:
				p = p.Loosened().Clone()
			case action < 7 && (width > 1 || !keyed):
				p.Set(from, width-1, packed.Text(text))
				model[from][width-1] = text
			case action == 7:
				p.Move(from, to)
				row := model[from]
				model = slices.Insert(slices.Delete(model, from, from+1), to, row)
			case action == 8:
				to = min(from+1+r.IntN(3), len(model))
				p.Delete(from, to)
				for _, row := range model[from:to] {
					delete(deadlines, row[0])
				}
				model = slices.Delete(model, from, to)
			}
			if p.Search(text, 0, p.Len(), false) != find(text) || keyed && p.Find(text) != find(text) {
				t.Fatalf("seed %d: %q is not found at %d", seed, text, find(text))
			}
			checkDeadlines(t, p, model, deadlines)
			if step%8 == 0 {
				check(t, p, model, keyed)
			}
		}
	}
}

func checkDeadlines(t *testing.T, p packed.Page, model [][]string, deadlines map[string]int64) {
	t.Helper()
	first, last := int64(table.Never), int64(0)
	for i, row := range model {
		want := cmp.Or(deadlines[row[0]], table.Never)
		if first, last = min(first, want), max(last, want); p.Deadline(i) != want {
			t.Fatalf("row %d has the deadline %d, want %d", i, p.Deadline(i), want)
		}
	}
	a, b := p.Deadlines()
	if a != first || p.Timed() != (first != table.Never) || p.Timed() && (b != last || p.Deadline(p.Earliest()) != first) {
		t.Fatalf("the deadlines run from %d to %d, want %d to %d", a, b, first, last)
	}
}

func seek(p packed.Page, row, column int) (c packed.Cursor) {
	c.Seek(p, row, column)
	return c
}

func check(t *testing.T, p packed.Page, model [][]string, keyed bool) {
	t.Helper()
	if p.Len() != len(model) || cap(p) > 1024 && len(p) < cap(p)*3/4 {
		t.Fatalf("%d rows in %d of %d bytes, want %d rows", p.Len(), len(p), cap(p), len(model))
	}
	var block packed.Block
	var got []string
	c, size := seek(p, 0, 0), 0
	for i, row := range model {
		if keyed && p.Find(row[0]) != i {
			t.Fatalf("Find(%q) = %d, want %d", row[0], p.Find(row[0]), i)
		}
		for j, want := range row {
			sought := seek(p, i, j)
			n, isInt := c.Int()
			parsed, err := strconv.ParseInt(want, 10, 64)
			if sought.String() != want || !c.Equal(want) || c.Equal(want+"0") || c.Compare("user:5") != strings.Compare(want, "user:5") ||
				isInt != (err == nil && strconv.FormatInt(parsed, 10) == want) || isInt && n != parsed {
				t.Fatalf("item %d of row %d is %q (%d, %t), want %q", j, i, sought.String(), n, isInt, want)
			}
			got, size = append(got, c.Read(&block)), size+len(want)
		}
	}
	if !slices.Equal(got, slices.Concat(model...)) || p.TextSize(0, p.Len()) < size {
		t.Fatalf("the page is %q in at most %d bytes, want %q", got, p.TextSize(0, p.Len()), model)
	}
	for i, want := range slices.Backward(got) {
		far := seek(p, p.Len(), 0)
		far.Skip(i - len(got))
		if c.Prev(); !c.Equal(want) || !far.Equal(want) {
			t.Fatalf("going back gave %q and %q, want %q", c.String(), far.String(), want)
		}
	}
}

func TestFloatsComeBackExactly(t *testing.T) {
	floats := []float64{0, math.Copysign(0, -1), 1, -1.5, 19.99, 0.1 + 0.2, 1 << 53, 1<<53 - 1, 1e300, 5e-324, -5e-324, math.Inf(1), math.Inf(-1)}
	var p packed.Page
	for i, f := range floats {
		p.Insert(i, packed.Float(f))
	}
	for i, want := range floats {
		if c := seek(p, i, 0); math.Float64bits(c.Float()) != math.Float64bits(want) {
			t.Errorf("got %v, want %v", c.Float(), want)
		}
	}
}

func TestCommonTextShrinks(t *testing.T) {
	for format, want := range map[string]int{
		"1000%03d": 3, "acct/%09x": 5, "%08x-e89b-12d3-a456-426614174000": 16, "name%04d@example.com": 18,
		strings.Repeat("long", 19) + "%04d": 71, // with a longer tag
	} {
		var p packed.Page
		items := make([]packed.Item, 100)
		for i := range items {
			items[i] = packed.Text(fmt.Sprintf(format, i))
		}
		if p.Insert(0, items...); len(p)/100 != want+1 {
			t.Errorf("100 of %s take %d bytes, want %d each and a tag", format, len(p), want)
		}
	}
}

func TestOnlyResultsAllocate(t *testing.T) {
	var p packed.Page
	for i := range 50 {
		p.InsertKeyed(i, packed.Text(fmt.Sprint("name:", i)), packed.Text(awkward[i%len(awkward)]))
	}
	allocs := testing.AllocsPerRun(10, func() {
		p.Set(p.Find("name:7"), 1, packed.Int(7))
		p.Move(3, 40)
		p.InsertKeyed(9, packed.Text("another"), packed.Int(1))
		p.Delete(9, 10)
		var block packed.Block
		block.Grow(p.TextSize(0, 50))
		for c, i := seek(p, 0, 0), 0; i < 100; i++ {
			c.Compare("name:7")
			c.Read(&block)
		}
	})
	if allocs != 1 {
		t.Errorf("%v allocations, want 1 for the text", allocs)
	}
}
