package geo_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

func indexOf(t testing.TB, points []geo.Point) *geo.Index[int] {
	t.Helper()
	g := new(geo.Index[int])
	for i, p := range points {
		if added, err := g.Add(i, p); !added || err != nil {
			t.Fatalf("Add(%d, %v) = %t, %v", i, p, added, err)
		}
	}
	return g
}

func checkContents[M comparable](t *testing.T, g *geo.Index[M], want map[M]geo.Point) {
	t.Helper()
	if err := g.Check(); err != nil {
		t.Fatal(err)
	}
	if got := maps.Collect(g.All()); g.Len() != len(want) || !maps.Equal(got, want) {
		t.Fatalf("Len() = %d and All() = %v, want %v", g.Len(), got, want)
	}
}

func TestIndexMatchesMap(t *testing.T) {
	gen := spheretest.NewGenerator(1, 90)
	g, model := new(geo.Index[int]), map[int]geo.Point{}
	for _, size := range []int{10, 0, 80, 20, 700, 30, 300, 0} {
		for step := 0; len(model) != size; step++ {
			member := gen.IntN(5000)
			if len(model) > size || gen.IntN(4) == 0 && len(model) > 0 {
				members := slices.Sorted(maps.Keys(model))
				member = members[gen.IntN(len(members))]
			}
			old, had := model[member]
			if got, ok := g.Position(member); got != old || ok != had || g.Contains(member) != had {
				t.Fatalf("Position(%d) = %v, %t, want %v, %t", member, got, ok, old, had)
			}
			if shrinking := len(model) > size; shrinking == (gen.IntN(4) > 0) {
				if delete(model, member); g.Remove(member) != had {
					t.Fatalf("Remove(%d) = %t", member, !had)
				}
			} else {
				if model[member] = gen.Point(); had && gen.IntN(2) == 0 {
					model[member] = spheretest.Offset(old, gen.Float64(), gen.Extent(geo.Kilometer))
				}
				if added, err := g.Add(member, model[member]); added == had || err != nil {
					t.Fatalf("Add(%d) = %t, %v", member, added, err)
				}
			}
			if len(model) < 100 || step%20 == 0 {
				checkContents(t, g, model)
			}
		}
		clone := g.Clone()
		g.Clear()
		checkContents(t, g, nil)
		g = clone
		checkContents(t, g, model)
	}
}

func TestCloneSharesNothing(t *testing.T) {
	for _, n := range []int{5, 500} {
		g := indexOf(t, spheretest.NewGenerator(1, 90).Points(n))
		want, clone := maps.Collect(g.All()), g.Clone()
		for member := range g.All() {
			if member%2 == 0 {
				g.Remove(member)
			} else if _, err := g.Add(member, geo.Point{}); err != nil {
				t.Fatal(err)
			}
		}
		checkContents(t, clone, want)
	}
}

func TestArrivalsWrap(t *testing.T) {
	g, want := new(geo.Index[int]), map[int]geo.Point{}
	for member := range 300 {
		if member%100 == 99 {
			g.SkipArrivals(1<<32 - 50)
		}
		want[member] = geo.Point{Lng: 1, Lat: 2}
		if _, err := g.Add(member, want[member]); err != nil {
			t.Fatal(err)
		}
	}
	checkContents(t, g, want)
}

func TestInvalidPointChangesNothing(t *testing.T) {
	want := map[int]geo.Point{0: {Lng: 1, Lat: 2}}
	g := indexOf(t, []geo.Point{want[0]})
	for cause, p := range map[string]geo.Point{
		"longitude 180.1": {Lng: 180.1}, "longitude NaN": {Lng: math.NaN()}, "longitude -Inf": {Lng: math.Inf(-1)},
		"latitude -90.1": {Lat: -90.1}, "latitude NaN": {Lat: math.NaN()},
	} {
		for member := range 2 {
			if added, err := g.Add(member, p); added || !errors.Is(err, geo.ErrInvalidPoint) || !strings.Contains(err.Error(), cause) {
				t.Errorf("Add(%v) = %t, %v", p, added, err)
			}
		}
		if d := p.DistanceTo(geo.Point{}); !math.IsNaN(float64(d)) {
			t.Errorf("%v.DistanceTo = %v, want NaN", p, d)
		}
	}
	checkContents(t, g, want)
}

func TestDistance(t *testing.T) {
	points := spheretest.NewGenerator(1, 90).Points(300)
	g := indexOf(t, points)
	for a, p := range points {
		for b, q := range points[:a+1] {
			got, ok := g.Distance(a, b)
			want := spheretest.Distance(p, q)
			if !ok || got != q.DistanceTo(p) || max(got-want, want-got) > spheretest.Tolerance(want) {
				t.Fatalf("from %v to %v is %.9f, %t, and back is %.9f, want %.9f", p, q, got, ok, q.DistanceTo(p), want)
			}
		}
	}
	if d, ok := g.Distance(0, -1); ok {
		t.Errorf("the distance to a missing member is %v", d)
	}
}

func TestDistanceString(t *testing.T) {
	for d, want := range map[geo.Distance]string{
		0: "0 m", geo.Foot: "0.305 m", 12.5: "12.5 m", 999.9999: "1 km", geo.Mile: "1.609 km", -25 * geo.Kilometer: "-25 km",
	} {
		if got := d.String(); got != want {
			t.Errorf("Distance(%g) prints as %q, want %q", float64(d), got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	for _, n := range []int{0, 5, 200} {
		g := indexOf(t, spheretest.NewGenerator(1, 90).Points(n))
		want, into := maps.Collect(g.All()), indexOf(t, make([]geo.Point, 300))
		data, err := json.Marshal(g)
		if err := errors.Join(err, json.Unmarshal(data, into), json.Unmarshal([]byte("null"), into)); err != nil {
			t.Fatal(err)
		}
		for _, bad := range []string{`{}`, `[{"member":1,"lng":2}]`, `[{"member":1,"lng":2,"lat":3},{"member":2,"lng":2,"lat":91}]`} {
			if json.Unmarshal([]byte(bad), into) == nil {
				t.Errorf("%s is accepted", bad)
			}
		}
		checkContents(t, into, want)
	}

	var binary geo.Index[string]
	if _, err := binary.Add("\xff", geo.Point{}); err != nil {
		t.Fatal(err)
	}
	if data, err := json.Marshal(&binary); err == nil {
		t.Errorf("a binary member is encoded as %s", data)
	}
	if json.Unmarshal([]byte(`[{"member":[1],"lng":2,"lat":3}]`), new(geo.Index[any])) == nil {
		t.Error("a member that cannot be compared is accepted")
	}
}

func TestMemoryIsGivenBack(t *testing.T) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	points := spheretest.NewGenerator(1, 90).Points(50_000)
	empty := live()
	g := indexOf(t, points)
	peak := live() - empty
	for member := range points {
		if member%100 != 0 {
			g.Remove(member)
		}
	}
	if left := live() - empty; left > peak/20 {
		t.Errorf("1%% of the members keep %d of %d bytes", left, peak)
	}
	runtime.KeepAlive(g)
	runtime.KeepAlive(points)
}
