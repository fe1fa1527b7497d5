package table_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/internal/table"
)

// name is empty for 0, and now and then long.
func name(i int) string {
	if i%50 == 0 {
		return strings.Repeat(fmt.Sprint(i, "/"), min(i, 30))
	}
	return fmt.Sprint("name:", i)
}

func wantKeys[K comparable](t *testing.T, k *table.Keys[K], model []K) {
	t.Helper()
	if check(t, k); k.Len() != len(model) {
		t.Fatalf("%d members, want %d", k.Len(), len(model))
	}
	var read [table.BatchLen]K
	var marks [table.BatchLen]int
	for from := 0; from < len(model); from += table.BatchLen {
		want := model[from:min(from+table.BatchLen, len(model))]
		k.Read(from, read[:len(want)])
		k.ContainsEach(want, marks[:])
		for i, key := range want {
			if k.At(from+i) != key || read[i] != key || k.Find(key) != from+i || !k.Contains(key) || marks[i] < 0 {
				t.Fatalf("%v is not at %d", key, from+i)
			}
		}
	}
}

func TestKeysKeepTheirPositionsInEitherForm(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var k, clone table.Keys[string]
	var model, cloned []string
	next := 0
	for _, goal := range []struct {
		size   int
		copies bool
	}{{table.CopyAbove, false}, {table.CopyAbove + 1, true}, {20_000, true}, {table.KeepAgain + 1, true}, {table.KeepAgain, false}, {6000, true}, {0, false}} {
		for ; len(model) < goal.size; next++ {
			if model = append(model, name(next)); !k.Add(name(next)) || k.Add(name(next)) {
				t.Fatalf("%q was not added just once", name(next))
			}
		}
		for len(model) > goal.size {
			i, last := r.IntN(len(model)), len(model)-1
			if i%2 == 0 {
				k.RemoveAt(i)
			} else if !k.Remove(model[i]) {
				t.Fatalf("%q was not removed", model[i])
			}
			if k.Remove(model[i]) || k.Contains(model[i]) || k.Find(model[i]) >= 0 {
				t.Fatalf("%q is still there", model[i])
			}
			model[i], model = model[last], model[:last]
		}
		if wantKeys(t, &k, model); k.Copies() != goal.copies {
			t.Fatalf("at %d members, copied: %t", goal.size, k.Copies())
		}
		for len(cloned) > goal.size/2 { // which moves the clone's records
			i := r.IntN(len(cloned))
			clone.RemoveAt(i)
			cloned[i], cloned = cloned[len(cloned)-1], cloned[:len(cloned)-1]
		}
		wantKeys(t, &clone, cloned)
		clone.CopyFrom(&k)
		cloned = slices.Clone(model)
	}
}

func TestFill(t *testing.T) {
	var numbers table.Keys[int]
	var short, long table.Keys[string]
	for _, size := range sizes {
		ints := rand.New(rand.NewPCG(3, 4)).Perm(size)
		var names, lines []string
		for _, i := range ints {
			names, lines = append(names, name(i)), append(lines, fmt.Sprintf("%65d", i))
		}
		numbers.Fill(slices.Chunk(ints, 7))
		short.Fill(slices.Chunk(names, 7))
		long.Fill(slices.Chunk(lines, 7))
		numbers.Add(-1)
		short.Add("another")
		wantKeys(t, &numbers, append(ints, -1))
		wantKeys(t, &short, append(names, "another"))
		if wantKeys(t, &long, lines); long.Copies() || short.Copies() != (size > table.CopyAbove) {
			t.Errorf("of %d, long ones are copied: %t, and short ones: %t", size, long.Copies(), short.Copies())
		}
	}
}

func TestScanOfKeysGoesOnAcrossAChangeOfForm(t *testing.T) {
	const staying = table.KeepAgain
	var k table.Keys[string]
	for i := range staying {
		k.Add(name(i))
	}
	seen, steps := map[string]int{}, 0
	for cursor := uint64(0); steps == 0 || cursor != 0; steps++ {
		cursor = k.Scan(cursor, 200, func(i int) { seen[k.At(i)]++ })
		for i := staying; i <= table.CopyAbove; i++ {
			if !k.Remove(name(i)) {
				k.Add(name(i))
			}
		}
	}
	for i := range staying {
		if seen[name(i)] != 1 {
			t.Fatalf("%q was visited %d times in %d steps", name(i), seen[name(i)], steps)
		}
	}
	if steps < 4 {
		t.Errorf("the scan took %d steps", steps)
	}
}

func TestScanOfKeysVisitsAllThoughAVisitChangesTheForm(t *testing.T) {
	for _, size := range []int{3, 100} {
		var k table.Keys[string]
		for i := range size {
			k.Add(name(i))
		}
		seen := map[string]bool{}
		k.Scan(0, math.MaxInt, func(i int) {
			for seen[k.At(i)] = true; k.Len() <= table.CopyAbove; {
				k.Add(name(k.Len()))
			}
		})
		if len(seen) != size || !k.Copies() {
			t.Errorf("it visited %d of %d", len(seen), size)
		}
	}
}
