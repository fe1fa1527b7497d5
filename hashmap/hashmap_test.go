package hashmap_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"weak"

	"github.com/cinnabar/cinnabar/hashmap"
)

type counters = hashmap.Map[string, int]

func TestMapMatchesBuiltin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	m, model := new(counters), map[string]int{}
	for _, size := range []int{9, 2, 300, 0, 4000, 100, 2000, 0} {
		for len(model) != size {
			key, value := strconv.Itoa(rng.IntN(2*max(size, len(model))+1)), rng.IntN(1000)
			if len(model) <= size || rng.IntN(8) == 0 {
				write(t, m, model, rng.IntN(5), key, value)
			} else if key, _, ok := m.At(rng.IntN(m.Len())); !ok || !m.Remove(key) {
				t.Fatalf("cannot remove %q", key)
			} else {
				delete(model, key)
			}
		}
		old := m
		m = old.Clone()
		for key := range old.Keys() {
			old.Set(key, -1)
		}
		if old.Clear(); old.Len() != 0 {
			t.Fatalf("Clear leaves %d entries", old.Len())
		}
		compare(t, m, model)
	}
}

// write makes one kind of write to both maps.
func write(t *testing.T, m *counters, model map[string]int, kind int, key string, value int) {
	old, had := model[key]
	if got, ok := m.Get(key); got != old || ok != had || m.Contains(key) != had {
		t.Fatalf("Get(%q) = %d, %t; want %d, %t", key, got, ok, old, had)
	}
	var right bool
	switch kind {
	case 0:
		right, model[key] = m.Set(key, value) != had, value
	case 1:
		if right = m.SetIfAbsent(key, value) != had; !had {
			model[key] = value
		}
	case 2:
		got, ok := m.Replace(key, value)
		if right = got == old && ok == had; had {
			model[key] = value
		}
	case 3:
		got, err := hashmap.IncrBy(m, key, value)
		right, model[key] = got == old+value && err == nil, old+value
	default:
		right = m.Remove(key) == had
		delete(model, key)
	}
	if !right || m.Len() != len(model) {
		t.Fatalf("write %d to %q is wrong, or leaves %d entries for %d", kind, key, m.Len(), len(model))
	}
}

func compare(t *testing.T, m *counters, model map[string]int) {
	if err := m.Check(); err != nil {
		t.Fatal(err)
	}
	indexed, scanned, zipped := map[string]int{}, map[string]int{}, map[string]int{}
	for i := -1; i <= len(model); i++ {
		if key, value, ok := m.At(i); ok {
			indexed[key] = value
		}
	}
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		cursor = m.Scan(cursor, 10, func(key string, value int) { scanned[key] += value })
	}
	values := slices.Collect(m.Values())
	for i, key := range slices.Collect(m.Keys()) {
		zipped[key] = values[i]
	}
	for name, got := range map[string]map[string]int{
		"All": maps.Collect(m.All()), "Sample": maps.Collect(m.Sample(math.MaxInt)),
		"At": indexed, "Scan": scanned, "Keys and Values": zipped,
	} {
		if !maps.Equal(got, model) {
			t.Fatalf("%s differs from the model of %d", name, len(model))
		}
	}
}

func TestPicksReachEveryEntry(t *testing.T) {
	var m counters
	if _, _, ok := m.Random(); ok || len(maps.Collect(m.SampleWithRepeats(math.MaxInt))) != 0 {
		t.Fatal("an empty map has an entry")
	}
	for i := range 20 {
		m.Set(strconv.Itoa(i), i)
	}
	want, picked := maps.Collect(m.All()), map[string]int{}
	for range 1000 { // misses one under once in 10^20
		key, value, _ := m.Random()
		picked[key] = value
	}
	if drawn := maps.Collect(m.SampleWithRepeats(1000)); !maps.Equal(picked, want) || !maps.Equal(drawn, want) {
		t.Errorf("Random gives %v and SampleWithRepeats %v", picked, drawn)
	}
	for range m.SampleWithRepeats(math.MaxInt) {
		if m.Len() == 0 {
			t.Fatal("the sample goes on after Clear")
		}
		m.Clear()
	}
}

func TestFailedIncrByChangesNothing(t *testing.T) {
	var ints hashmap.Map[string, int8]
	ints.Set("n", 127)
	_, err := hashmap.IncrBy(&ints, "n", 1)
	if n, _ := ints.Get("n"); !errors.Is(err, hashmap.ErrOverflow) || n != 127 {
		t.Errorf("127+1 gives %v and leaves %d", err, n)
	}
	var floats hashmap.Map[string, float64]
	floats.Set("inf", math.Inf(1))
	for key, delta := range map[string]float64{"inf": math.Inf(-1), "new": math.NaN()} {
		_, err := hashmap.IncrBy(&floats, key, delta)
		if x, _ := floats.Get("inf"); !errors.Is(err, hashmap.ErrNaN) || floats.Len() != 1 || !math.IsInf(x, 1) {
			t.Errorf("%s%+v gives %v and leaves %v", key, delta, err, maps.Collect(floats.All()))
		}
	}
}

func TestUpdatesKeepTheOldKey(t *testing.T) {
	// Only a float shows which of two equal keys is kept.
	var m hashmap.Map[float64, int]
	m.Set(0, 1)
	minusZero := math.Copysign(0, -1)
	m.Set(minusZero, 2)
	m.SetIfAbsent(minusZero, 3)
	m.Replace(minusZero, 4)
	_, err := hashmap.IncrBy(&m, minusZero, 1)
	if key, value, _ := m.At(0); math.Signbit(key) || value != 5 || m.Len() != 1 || err != nil {
		t.Errorf("the map is %v, and IncrBy gives %v", maps.Collect(m.All()), err)
	}
}

func TestRemovedValuesCanBeFreed(t *testing.T) {
	var m hashmap.Map[int, *[64]byte]
	var removed []weak.Pointer[[64]byte]
	for key := range 1000 {
		m.Set(key, new([64]byte))
	}
	for key, value := range m.All() {
		if key%2 == 0 && m.Remove(key) {
			removed = append(removed, weak.Make(value))
		}
	}
	runtime.GC()
	live := slices.DeleteFunc(removed, func(p weak.Pointer[[64]byte]) bool { return p.Value() == nil })
	if len(live) != 0 || m.Len() != 500 {
		t.Errorf("%d removed values are live, and %d entries are left", len(live), m.Len())
	}
}

func TestReadsAndUpdatesDoNotAllocate(t *testing.T) {
	for _, n := range []int{3, 3000} {
		var m counters
		for i := range n {
			m.Set(strconv.Itoa(i), i)
		}
		allocs := testing.AllocsPerRun(100, func() {
			m.Get("2")
			m.Set("2", 5)
			m.Random()
			_, _ = hashmap.IncrBy(&m, "2", 1)
		})
		if allocs != 0 {
			t.Errorf("%v allocations in a map of %d", allocs, n)
		}
	}
}

func TestJSON(t *testing.T) {
	var m hashmap.Map[int, string]
	for _, text := range []string{`{"1":"a","2":""}`, `{}`, `{"-3":"é"}`} {
		if err := json.Unmarshal([]byte(text), &m); err != nil {
			t.Fatal(err)
		}
		if m.UnmarshalJSON([]byte(`null`)) != nil || m.UnmarshalJSON([]byte(`{"7":"x","y":"z"}`)) == nil {
			t.Error("null must be accepted, and a key that is no integer refused")
		}
		if got, err := json.Marshal(&m); err != nil || string(got) != text {
			t.Errorf("%s comes back as %s, %v", text, got, err)
		}
	}
	for key, value := range map[string]string{"\xff": "text", "text": "\xff"} {
		var binary hashmap.Map[string, string]
		binary.Set(key, value)
		if got, err := json.Marshal(&binary); err == nil {
			t.Errorf("a binary string is encoded as %s", got)
		}
	}
}
