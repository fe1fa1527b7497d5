package geo_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

var anywhere = geo.Distance(math.Inf(1))

// nearest returns the first count hits of Nearby, or all of them if count is 0.
func nearest(t testing.TB, g *geo.Index[int], c geo.Circle, count int) (hits []geo.Hit[int]) {
	t.Helper()
	walk, err := g.Nearby(c.Center, c.Radius)
	if err != nil {
		t.Error(err)
		return nil
	}
	for hit := range walk {
		if hits = append(hits, hit); len(hits) == count {
			break
		}
	}
	return hits
}

func checkSearch(t *testing.T, g *geo.Index[int], model *spheretest.Model, shape geo.Shape) {
	t.Helper()
	want := model.Search(shape)
	hits, err := g.Within(shape)
	if err == nil {
		err = want.Check(hits, spheretest.Unsorted, 0)
	}
	if err != nil {
		t.Errorf("Within(%#v): %v", shape, err)
	}
	if c, ok := shape.(geo.Circle); ok {
		for _, count := range []int{0, 10} {
			if err := want.Check(nearest(t, g, c, count), spheretest.Ascending, count); err != nil {
				t.Errorf("the nearest %d in %#v: %v", count, c, err)
			}
		}
	}
}

func TestSearchesMatchScan(t *testing.T) {
	for seed, n := range []int{0, 1, 60, 70, 500, 6000} {
		gen := spheretest.NewGenerator(uint64(seed), 90)
		points := gen.Points(n)
		g, model := indexOf(t, points), spheretest.NewModel(points)
		for i := 0; i < 500 && !t.Failed(); i++ {
			checkSearch(t, g, model, gen.Shape(gen.Point(), gen.Extent(50_000*geo.Kilometer)))
		}
		p := gen.Point()
		checkSearch(t, g, model, geo.Circle{Center: p, Radius: anywhere})
		checkSearch(t, g, model, geo.Box{Center: p, Width: anywhere, Height: anywhere})
		checkSearch(t, g, model, geo.Box{Center: p, Width: anywhere, Height: geo.Kilometer})
		checkSearch(t, g, model, gen.Star(p, 3000*geo.Kilometer, 300))
		// A band most of the way round the Earth fits in no hemisphere.
		checkSearch(t, g, model, geo.Polygon{at(30, -9), at(130, -9), at(-130, -9), at(-30, -9), at(-30, 9), at(-130, 9), at(130, 9), at(30, 9)})
	}
}

func TestCitiesMatchScan(t *testing.T) {
	cities := spheretest.Cities(t, "..")
	g, model := indexOf(t, cities), spheretest.NewModel(cities)
	var readers sync.WaitGroup
	for seed := range uint64(2) {
		readers.Go(func() {
			gen := spheretest.NewGenerator(seed, 90)
			for i := 0; i < 80 && !t.Failed(); i++ {
				size := []geo.Distance{5, 25, 200, 700}[i%4] * geo.Kilometer
				checkSearch(t, g, model, gen.Shape(cities[gen.IntN(len(cities))], size))
			}
		})
	}
	readers.Wait()
	checkSearch(t, g, model, geo.Circle{Center: geo.Point{Lng: -140, Lat: -50}, Radius: 5000 * geo.Kilometer})
}

func TestBoundariesAreIncluded(t *testing.T) {
	gen := spheretest.NewGenerator(1, 90)
	points := gen.Points(400)
	g := indexOf(t, points)
	finds := func(shape geo.Shape, member int) bool {
		hits, err := g.Within(shape)
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(hits, func(h geo.Hit[int]) bool { return h.Member == member })
	}
	for member, p := range points {
		center := gen.Point()
		radius := center.DistanceTo(p)
		for _, shape := range []geo.Shape{
			geo.Circle{Center: center, Radius: radius}, geo.Circle{Center: p}, geo.Box{Center: p},
			geo.Polygon{p, spheretest.Offset(p, gen.Float64(), geo.Mile), spheretest.Offset(p, 2, geo.Mile)},
		} {
			if !finds(shape, member) {
				t.Fatalf("%#v misses %v", shape, p)
			}
		}
		if less := geo.Distance(math.Nextafter(float64(radius), 0)); radius > 0 && finds(geo.Circle{Center: center, Radius: less}, member) {
			t.Fatalf("a circle around %v that stops short of %v finds it", center, p)
		}
	}

	g = indexOf(t, []geo.Point{at(10, 0), at(20, 5), at(15, 0), at(10, 7.7)})
	if hits, err := g.Within(geo.Polygon{at(10, 0), at(20, 0), at(20, 10), at(10, 10)}); len(hits) != 4 {
		t.Errorf("of 4 points on the edges, a polygon holds %v, %v", hits, err)
	}
}

func TestCrowdedSpots(t *testing.T) {
	gen := spheretest.NewGenerator(1, 90)
	depot := geo.Point{Lng: 113.92, Lat: 22.54}
	spots := make([]geo.Point, 8)
	for i := range spots {
		spots[i] = spheretest.Offset(depot, float64(i), 0.001*geo.Distance(i*i))
	}
	points := make([]geo.Point, 4000)
	for i := range points {
		points[i] = spots[gen.IntN(len(spots))]
	}
	g, model := indexOf(t, points), spheretest.NewModel(points)
	for range 30 {
		checkSearch(t, g, model, geo.Circle{Center: spots[gen.IntN(len(spots))], Radius: gen.Extent(geo.Meter)})
	}
}

func TestWritingDuringNearby(t *testing.T) {
	for seed, n := range []int{20, 64, 100, 2000, 2000} {
		gen := spheretest.NewGenerator(uint64(seed), 90)
		points := gen.Points(n)
		g := indexOf(t, points)
		walk, err := g.Nearby(gen.Point(), anywhere)
		if err != nil {
			t.Fatal(err)
		}
		due := map[int]bool{} // the members that have neither come nor left their place
		for member := range points {
			due[member] = true
		}
		var last geo.Distance
		for hit := range walk {
			if !due[hit.Member] || hit.Point != points[hit.Member] || hit.Distance < last {
				t.Fatalf("hit %+v is not due after %v", hit, last)
			}
			delete(due, hit.Member)
			last = hit.Distance
			other, to := gen.IntN(n), spheretest.Offset(hit.Point, 1, geo.Meter)
			switch gen.IntN(2 + 2*(seed%2)) { // with an even seed, g only shrinks
			case 0:
				g.Remove(hit.Member)
			case 1:
				g.Remove(other)
				delete(due, other)
			case 2:
				_, err = g.Add(other, to)
				delete(due, other)
			case 3:
				_, err = g.Add(n+hit.Member, hit.Point)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if len(due) > 0 {
			t.Errorf("the walk misses %v", due)
		}
	}
}

func TestClearDuringNearby(t *testing.T) {
	g := indexOf(t, spheretest.NewGenerator(1, 90).Points(500))
	walk, err := g.Nearby(geo.Point{}, anywhere)
	if err != nil {
		t.Fatal(err)
	}
	for _, limit := range []int{0, 100} { // the second walk is cleared after 100 hits
		hits := 0
		for range walk {
			if hits++; hits == limit {
				g.Clear()
			}
		}
		if want := map[int]int{0: 500, 100: 100}[limit]; hits != want {
			t.Errorf("%d hits, want %d", hits, want)
		}
	}
}
