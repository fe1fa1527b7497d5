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

// sizes crosses every threshold in both directions: the index, the chunks, and
// the splitting and gathering of segments.
var sizes = []int{9, 2, 12, 0, 300, 100, 600, 3, 20_000, 1000, 9000, 200, 1500, 0}

func check(t *testing.T, c interface{ Check() error }) {
	t.Helper()
	if err := c.Check(); err != nil {
		t.Fatal(err)
	}
}

func upTo(n int) *table.Table[int, int] {
	var tab table.Table[int, int]
	for key := range n {
		tab.Put(key)
	}
	return &tab
}

func TestTableMatchesModel(t *testing.T) {
	t.Run("int", func(t *testing.T) { matchModel(t, func(i int) int { return i }) })
	t.Run("int64", func(t *testing.T) { matchModel(t, func(i int) int64 { return int64(i) << 40 }) })
	t.Run("uint64", func(t *testing.T) { matchModel(t, func(i int) uint64 { return -uint64(i) }) })
	t.Run("array", func(t *testing.T) { matchModel(t, func(i int) [2]int { return [2]int{i % 7, i} }) })
	t.Run("string", func(t *testing.T) {
		matchModel(t, func(i int) string { return strings.Repeat("k", i%20) + fmt.Sprint(i/20) })
	})
}

func matchModel[K comparable](t *testing.T, keyOf func(int) K) {
	rng := rand.New(rand.NewPCG(1, 2))
	tab := new(table.Table[K, int])
	var model []table.Entry[K, int] // by id
	ids := map[K]int{}
	removeAt := func(id int) {
		last := model[len(model)-1]
		ids[last.Key] = id
		delete(ids, model[id].Key)
		model[id] = last
		model = model[:len(model)-1]
	}
	for _, size := range sizes {
		for step := 1; len(model) != size; step++ {
			key := keyOf(rng.IntN(2*max(size, len(model)) + 1))
			want, present := ids[key]
			switch grow := (len(model) < size) == (rng.IntN(5) > 0); {
			case grow:
				if !present {
					want, ids[key] = len(model), len(model)
					model = append(model, table.Entry[K, int]{Key: key})
				}
				if id, added := tab.Put(key); id != want || added == present || *tab.At(id) != model[id] {
					t.Fatalf("Put(%v) = %d, %t; want %d, %t", key, id, added, want, !present)
				}
				tab.At(want).Value, model[want].Value = step, step
			case len(model) > 0 && rng.IntN(2) == 0:
				id := rng.IntN(len(model))
				tab.RemoveAt(id)
				removeAt(id)
			default:
				if tab.Remove(key) != present {
					t.Fatalf("Remove(%v) = %t", key, !present)
				}
				if present {
					removeAt(want)
				}
			}
			if len(model) < 20 || step%500 == 0 {
				check(t, tab)
			}
		}
		clone := new(table.Table[K, int])
		clone.CopyFrom(tab)
		for tab.Len() > 0 { // nothing done to the original may reach the clone
			tab.RemoveAt(0)
		}
		tab = clone
		check(t, tab)
		keys, found := make([]K, 2*size+1), make([]int, 2*size+1)
		for i := range keys {
			keys[i] = keyOf(i)
		}
		tab.FindEach(keys, found)
		for i, key := range keys {
			if want, ok := ids[key]; ok && found[i] != want || !ok && found[i] != -1 {
				t.Fatalf("FindEach gives %d for %v; want %d, %t", found[i], key, want, ok)
			}
		}
		var entries []table.Entry[K, int]
		for id := range tab.All() {
			entries = append(entries, *tab.At(id))
		}
		if slices.Reverse(entries); !slices.Equal(entries, model) {
			t.Fatalf("at size %d the entries differ from the model's", size)
		}
	}
}

func TestPatternedKeysSpreadEvenly(t *testing.T) {
	const n = 20_000
	// Even in a full segment, random hashes displace about a tenth of the ids.
	const limit = 0.15
	for _, shift := range []int{0, 8, 24, 32, 48} {
		var tab table.Table[int64, int]
		for i := range int64(n) {
			tab.Put(i << shift)
		}
		if share := tab.Displaced(); share > limit {
			t.Errorf("multiples of 2^%d: %.2f are displaced", shift, share)
		}
	}
	for _, format := range []string{"%d", "%08d", "user:%09d", "%05d:profile:en", "a/long/common/prefix/%d"} {
		var tab table.Table[string, int]
		for i := range n {
			tab.Put(fmt.Sprintf(format, i))
		}
		if share := tab.Displaced(); share > limit {
			t.Errorf("%q: %.2f are displaced", format, share)
		}
	}
}

func TestNaNKeysAreKeptButNeverFound(t *testing.T) {
	for _, n := range []int{2, 10, 3000} {
		var tab table.Table[float64, int]
		for i := range n {
			tab.Put(float64(i))
			if _, added := tab.Put(math.NaN()); !added {
				t.Fatal("a NaN equals an earlier one")
			}
		}
		if tab.Find(math.NaN()) != -1 || tab.Remove(math.NaN()) || tab.Find(math.Copysign(0, -1)) != 0 {
			t.Fatal("keys do not compare as with ==")
		}
		visits := make([]int, tab.Len())
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			cursor = tab.Scan(cursor, 10, func(id int) { visits[id]++ })
		}
		if !slices.Equal(visits, slices.Repeat([]int{1}, 2*n)) {
			t.Fatalf("a scan of %d entries does not visit each once", 2*n)
		}
		for left := 2 * n; left > 0; left-- {
			if left < 30 || left%500 == 0 {
				check(t, &tab)
			}
			tab.RemoveAt(left / 3)
		}
	}
}

func TestAllSurvivesWrites(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	tab, seen := upTo(3000), map[int]bool{}
	for id := range tab.All() {
		seen[tab.At(id).Key] = true
		tab.Remove(rng.IntN(1500)*2 + 1)
		tab.Put(rng.IntN(3000)*2 + 1)
	}
	for key := 0; key < 3000; key += 2 {
		if !seen[key] {
			t.Fatalf("missed %d", key)
		}
	}
}

func TestIndexSurvivesEqualHashes(t *testing.T) {
	const n = 600 // enough to saturate a group's count of ids that passed
	var x table.Index
	hashOf := func([table.BatchLen]uint32, int) (hashes [table.BatchLen]uint64) {
		copy(hashes[:], slices.Repeat([]uint64{42}, len(hashes)))
		return hashes
	}
	for id := range x.Candidates(42) {
		t.Fatalf("an empty index yields %d", id)
	}
	var want []int
	for id := range n {
		x.Insert(42, id, hashOf)
		want = append(want, id)
	}
	for ; len(want) > 0; want = want[1:] {
		if got := slices.Sorted(x.Candidates(42)); !slices.Equal(got, want) {
			t.Fatalf("%d candidates, want %d", len(got), len(want))
		}
		x.Remove(42, want[0], hashOf)
		if err := x.Check(hashOf); err != nil {
			t.Fatal(err)
		}
	}
}

func TestArrayMatchesSlice(t *testing.T) {
	var a table.Array[int]
	for _, size := range sizes {
		for a.Len() != size {
			if a.Len() < size {
				value := a.Len() + 1
				*a.Append() = value
			} else {
				a.Pop()
			}
			check(t, &a)
		}
		for i := range size {
			if *a.At(i) != i+1 {
				t.Fatalf("element %d of %d is %d", i, size, *a.At(i))
			}
		}
	}
}
