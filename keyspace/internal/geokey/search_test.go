package geokey_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
	"github.com/cinnabar/cinnabar/keyspace/internal/geokey"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

type hit struct {
	Member   string
	Point    geo.Point
	Distance geo.Distance
	Score    float64
}

// A fixture is a geo key whose members are numbers, and a model of it.
type fixture struct {
	set    value.ZSet
	scores []float64
	model  *spheretest.Model
}

func newFixture(t testing.TB, points []geo.Point) *fixture {
	t.Helper()
	f := &fixture{scores: make([]float64, len(points))}
	positions := make([]geo.Point, len(points))
	for i, p := range points {
		score, err := geokey.Encode(p)
		if i%7 == 0 && score < 1<<52 {
			score += 0.5 // which is read as the same position
		}
		if err != nil {
			t.Fatal(err)
		}
		f.set.Set(nil, strconv.Itoa(i), score)
		f.scores[i], positions[i] = score, geokey.Decode(score)
	}
	f.model = spheretest.NewModel(positions)
	return f
}

// check searches shape with every kind of query.
func (f *fixture) check(t *testing.T, shape geo.Shape, count int) {
	t.Helper()
	want := f.model.Search(shape)
	for q, order := range map[geokey.Query]spheretest.Order{
		{}:                               spheretest.Unsorted,
		{Sorted: true}:                   spheretest.Ascending,
		{Count: count}:                   spheretest.Ascending,
		{Count: count, Descending: true}: spheretest.Descending,
		{Count: count, Any: true}:        spheretest.Unsorted,
	} {
		if err := want.Check(f.search(t, shape, q), order, q.Count); err != nil {
			t.Errorf("Search(%#v, %+v): %v", shape, q, err)
		}
	}
	some := f.search(t, shape, geokey.Query{Count: count, Any: true, Sorted: true})
	if err := want.Check(some, spheretest.Unsorted, count); err != nil ||
		!slices.IsSortedFunc(some, func(a, b geo.Hit[int]) int { return cmp.Compare(a.Distance, b.Distance) }) {
		t.Errorf("any %d in %#v, sorted, are %v: %v", count, shape, some, err)
	}
}

func (f *fixture) search(t *testing.T, shape geo.Shape, q geokey.Query) []geo.Hit[int] {
	t.Helper()
	found, err := geokey.Search[hit](&f.set, shape, q)
	if err != nil {
		t.Errorf("Search(%#v): %v", shape, err)
	}
	hits := make([]geo.Hit[int], len(found))
	for i, h := range found {
		member, err := strconv.Atoi(h.Member)
		if err != nil || h.Score != f.scores[member] {
			t.Errorf("Search(%#v) finds %+v", shape, h)
		}
		hits[i] = geo.Hit[int]{Member: member, Point: h.Point, Distance: h.Distance}
	}
	return hits
}

func TestSearchesMatchScan(t *testing.T) {
	anywhere := geo.Distance(math.Inf(1))
	for seed, n := range []int{0, 1, 20, 60, 500, 4000} {
		gen := spheretest.NewGenerator(uint64(seed), maxLat)
		f := newFixture(t, gen.Points(n))
		for _, score := range []float64{-0.5, -7, 1<<52 + 4, 1<<53 + 8, 1 << 54, 1e19, math.Inf(1), math.Inf(-1)} {
			f.set.Set(nil, "off the grid at "+strconv.FormatFloat(score, 'g', -1, 64), score)
		}
		for i := 0; i < 400 && !t.Failed(); i++ {
			f.check(t, gen.Shape(gen.Point(), gen.Extent(50_000*geo.Kilometer)), 1+gen.IntN(1+gen.IntN(200)))
		}
		for _, count := range []int{3, math.MaxInt} {
			f.check(t, geo.Circle{Center: gen.Point(), Radius: anywhere}, count)
			f.check(t, geo.Circle{Center: geo.Point{Lng: -180, Lat: -maxLat}, Radius: geo.Mile}, count)
			f.check(t, geo.Box{Center: gen.Point(), Width: anywhere, Height: geo.Mile}, count)
			f.check(t, geo.Box{Center: geo.Point{Lng: 180}, Width: geo.Mile, Height: 18_000 * geo.Kilometer}, count)
			f.check(t, gen.Star(geo.Point{Lat: 90}, 4000*geo.Kilometer, 30), count)
		}
	}
}

func TestCitiesMatchScan(t *testing.T) {
	cities := spheretest.Cities(t, "../../..")
	f := newFixture(t, cities)
	var readers sync.WaitGroup
	for seed := range uint64(2) {
		readers.Go(func() {
			gen := spheretest.NewGenerator(seed, maxLat)
			for i := 0; i < 60 && !t.Failed(); i++ {
				size := []geo.Distance{5, 25, 200, 500}[i%4] * geo.Kilometer
				f.check(t, gen.Shape(cities[gen.IntN(len(cities))], size), 10)
			}
		})
	}
	readers.Wait()
	f.check(t, geo.Circle{Center: geo.Point{Lng: -140, Lat: -50}, Radius: 5000 * geo.Kilometer}, 10)
}

func TestEachMemberIsFoundAtItsPosition(t *testing.T) {
	f := newFixture(t, spheretest.NewGenerator(1, maxLat).Points(1000)) // many are on the upper limits
	for member, score := range f.scores {
		for _, shape := range []geo.Shape{geo.Circle{}, &geo.Box{}} {
			shape, err := geokey.Recenter(shape, geokey.Decode(score))
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(f.search(t, shape, geokey.Query{}), func(h geo.Hit[int]) bool { return h.Member == member }) {
				t.Fatalf("%#v misses the member with score %.0f", shape, score)
			}
		}
	}
}

func TestInvalidShapes(t *testing.T) {
	triangle := geo.Polygon{{Lng: 1}, {Lat: 1}, {}}
	for _, shape := range []geo.Shape{nil, (*geo.Box)(nil), geo.Circle{Radius: -1}, triangle[:2]} {
		_, err := geokey.Search[hit](nil, shape, geokey.Query{})
		if !errors.Is(err, geo.ErrInvalidShape) || !errors.Is(geokey.Validate(shape), geo.ErrInvalidShape) {
			t.Errorf("Search(%#v) gives %v, and Validate %v", shape, err, geokey.Validate(shape))
		}
	}
	for _, shape := range []geo.Shape{nil, triangle} {
		if _, err := geokey.Recenter(shape, geo.Point{}); !errors.Is(err, geo.ErrInvalidShape) {
			t.Errorf("Recenter(%#v) gives %v", shape, err)
		}
	}
	if hits, err := geokey.Search[hit](nil, triangle, geokey.Query{}); hits != nil || err != nil {
		t.Errorf("a nil set has %v, %v", hits, err)
	}
}
