package table_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScanOfAStillTableVisitsEachOnce(t *testing.T) {
	for _, n := range sizes {
		for _, count := range []int{math.MinInt, 0, 1, 10, math.MaxInt} {
			tab, visits := upTo(n), make([]int, n)
			for cursor, more := uint64(0), true; more; more = cursor != 0 {
				visited := 0
				cursor = tab.Scan(cursor, count, func(id int) { visits[id]++; visited++ })
				if visited-30 > max(count, 0) || cursor != 0 && visited < count || cursor > math.MaxInt64 {
					t.Fatalf("a step of %d visits %d of %d and returns %d", count, visited, n, cursor)
				}
			}
			if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
				t.Fatalf("a scan of %d by %d does not visit each once", n, count)
			}
		}
	}
}

func TestScanVisitsWhatStaysWhileTheTableResizes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for round := range 40 {
		stay := []int{2, 5, 40, 250, 2000}[round%5]
		tab, seen := upTo(stay+rng.IntN(4000)), make([]bool, stay)
		size := tab.Len()
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			cursor = tab.Scan(cursor, 1+tab.Len()/8, func(id int) {
				if key := tab.At(id).Key; key < stay {
					seen[key] = true
				}
			})
			for want := stay + sizes[rng.IntN(len(sizes))]; size != want; {
				if size < want {
					tab.Put(size)
					size++
				} else {
					size--
					tab.Remove(size)
				}
			}
			if key := rng.IntN(stay); seen[key] { // moves another entry to a new id
				tab.Remove(key)
				tab.Put(key)
			}
		}
		if key := slices.Index(seen, false); key >= 0 {
			t.Fatalf("round %d missed %d", round, key)
		}
	}
}

func TestScanWithAnotherTablesCursorMissesNothing(t *testing.T) {
	cursor := upTo(1000).Scan(0, 500, func(int) {})
	visited := 0
	if next := upTo(1000).Scan(cursor, 1, func(int) { visited++ }); next != 0 || visited != 1000 {
		t.Fatalf("visited %d and returned %d", visited, next)
	}
}

func TestScanSurvivesAVisitorThatWrites(t *testing.T) {
	for _, n := range sizes {
		for _, count := range []int{3, math.MaxInt} {
			for _, write := range []string{"remove", "clear", "add", "replace"} {
				tab, next := upTo(n), n
				tab.Scan(0, count, func(id int) {
					if id >= tab.Len() || next > 100*n {
						t.Fatalf("%s: visit %d has id %d of %d", write, next-n, id, tab.Len())
					}
					switch next++; write {
					case "remove":
						tab.RemoveAt(id)
					case "clear":
						tab.Clear()
					case "add":
						for i := range 5 {
							tab.Put(5*next + i)
						}
					case "replace":
						tab.CopyFrom(upTo(20))
					}
				})
				check(t, tab)
			}
		}
	}
}

// Such a scan leaves the ids in one narrow range of positions.
func TestATableStaysEvenWhileAScanEmptiesIt(t *testing.T) {
	tab := upTo(40_000)
	for cursor := uint64(0); tab.Len() > 400; {
		cursor = tab.Scan(cursor, 200, func(id int) { tab.Remove(tab.At(id).Key) })
		if tab.Len() < 6000 && tab.Displaced() > 0.25 {
			t.Fatalf("of %d ids, %.0f%% are away from home", tab.Len(), 100*tab.Displaced())
		}
	}
	if err := tab.Check(); err != nil {
		t.Fatal(err)
	}
}
