package geo_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

func at(lng, lat float64) geo.Point { return geo.Point{Lng: lng, Lat: lat} }

func TestInvalidShapes(t *testing.T) {
	nan := geo.Distance(math.NaN())
	for _, tc := range []struct {
		shape geo.Shape
		cause string
	}{
		{nil, "nil"},
		{(*geo.Circle)(nil), "nil"},
		{geo.Circle{Radius: -1}, "radius -1"},
		{geo.Circle{Radius: nan}, "radius NaN"},
		{geo.Circle{Center: geo.Point{Lat: 91}}, "center: invalid point: latitude 91"},
		{geo.Box{Width: -1}, "width -1"},
		{&geo.Box{Height: nan}, "height NaN"},
		{geo.Box{Center: geo.Point{Lng: 181}}, "center: invalid point: longitude 181"},
		{geo.Polygon{}, "3 distinct vertices"},
		{geo.Polygon{at(0, 0), at(1, 1), at(1, 1), at(0, 0)}, "3 distinct vertices"},
		{geo.Polygon{at(0, 90), at(50, 90), at(1, 1)}, "3 distinct vertices"},
		{geo.Polygon{at(0, 0), at(1, 1), at(1, math.NaN())}, "vertex 2: invalid point"},
		{geo.Polygon{at(0, 0), at(180, 0), at(1, 1)}, "opposite side"},
		{geo.Polygon{at(7, 1), at(7, 2), at(7, 3)}, "no area"},
		{geo.Polygon{at(4, -1), at(6, 1), at(6, -1), at(4, 1)}, "crosses itself at (5, "},
		{geo.Polygon{at(0, 0), at(1, 1), at(2, 0), at(2, 2), at(1, 1), at(0, 2)}, "touches itself at (1, 1)"},
	} {
		hits, err := new(geo.Index[int]).Within(tc.shape)
		if hits != nil || !errors.Is(err, geo.ErrInvalidShape) || !strings.Contains(err.Error(), tc.cause) ||
			errors.Is(err, geo.ErrInvalidPoint) != strings.Contains(tc.cause, "invalid point") {
			t.Errorf("Within(%#v) = %v, %v, want an error about %q", tc.shape, hits, err, tc.cause)
		}
	}
	if _, err := new(geo.Index[int]).Nearby(geo.Point{}, -1); !errors.Is(err, geo.ErrInvalidShape) {
		t.Errorf("Nearby with a negative distance gives %v", err)
	}
}

func TestPolygonIsTheSameHoweverWritten(t *testing.T) {
	// The square is around the north pole, which is therefore its centroid.
	square := geo.Polygon{at(0, 80), at(90, 80), at(180, 80), at(-90, 80)}
	reversed := slices.Clone(square)
	slices.Reverse(reversed)
	g := indexOf(t, []geo.Point{at(0, 90), at(45, 81), at(0, -90)})
	for _, ring := range []geo.Polygon{square, reversed, append(square[:4:4], square[0]), slices.Insert(square[:4:4], 3, at(-180, 80))} {
		before := slices.Clone(ring)
		hits, err := g.Within(&ring)
		if err != nil || len(hits) != 1 || hits[0].Member != 0 || hits[0].Distance > 1e-6 || !slices.Equal(ring, before) {
			t.Errorf("Within(%v) = %v, %v, want only the pole", ring, hits, err)
		}
	}
}

// The spikes' bounds all overlap, so a check that pruned pairs of edges by their
// bounds would take minutes.
func TestPolygonOfManySpikes(t *testing.T) {
	center := geo.Point{Lng: 10, Lat: 50}
	star := make(geo.Polygon, 40_000)
	for i := range star {
		star[i] = spheretest.Offset(center, 2*math.Pi*float64(i)/float64(len(star)), geo.Distance(1+i%2*100)*geo.Kilometer)
	}
	g := indexOf(t, []geo.Point{center, {Lng: 13, Lat: 50}})
	if hits, err := g.Within(star); err != nil || len(hits) != 1 || hits[0].Member != 0 {
		t.Errorf("Within = %v, %v, want only the center", hits, err)
	}
	star[1001], star[1003] = star[1003], star[1001]
	if _, err := g.Within(star); !errors.Is(err, geo.ErrInvalidShape) {
		t.Errorf("crossed spikes give %v", err)
	}
}

// images visits ring in several mirrors, in each winding and from each first vertex,
// with the point that p becomes. The equator becomes itself or a meridian.
func images(ring geo.Polygon, p geo.Point, visit func(geo.Polygon, geo.Point)) {
	for _, move := range []func(geo.Point) geo.Point{
		func(p geo.Point) geo.Point { return p },
		func(p geo.Point) geo.Point { return at(p.Lng, -p.Lat) },
		func(p geo.Point) geo.Point { return at(100-p.Lng, p.Lat) },
		func(p geo.Point) geo.Point { return at(7+p.Lat, 30+p.Lng) },
		func(p geo.Point) geo.Point { return at(7-p.Lat, 30+p.Lng) },
		func(p geo.Point) geo.Point { return at(113.9+p.Lat/1e4, 22.5+p.Lng/1e4) },
	} {
		for first := range ring {
			image := slices.Concat(ring[first:], ring[:first])
			for i := range image {
				image[i] = move(image[i])
			}
			visit(image, move(p))
			slices.Reverse(image)
			visit(image, move(p))
		}
	}
}

func TestPolygonMayTouchAnEdge(t *testing.T) {
	for name, c := range map[string]struct {
		ring    geo.Polygon
		in, out geo.Point
	}{
		"a vertex, from inside":  {geo.Polygon{at(0, 0), at(4, 0), at(4, 2), at(2, 0), at(0, 2)}, at(3.5, 1), at(2, 1)},
		"a vertex, from outside": {geo.Polygon{at(0, 0), at(4, 0), at(4, 2), at(2, 0), at(3, 4), at(6, 4), at(6, -2), at(0, -2)}, at(5, 1), at(3.5, 1)},
		"part of an edge":        {geo.Polygon{at(0, 0), at(4, 0), at(4, 2), at(3, 0), at(1, 0), at(0, 2)}, at(3.8, 1), at(2, 1)},
	} {
		for p, want := range map[geo.Point]int{c.in: 1, c.out: 0} {
			images(c.ring, p, func(ring geo.Polygon, p geo.Point) {
				if hits, err := indexOf(t, []geo.Point{p}).Within(ring); err != nil || len(hits) != want {
					t.Errorf("%s: %v finds %d at %v, want %d; error %v", name, ring, len(hits), p, want, err)
				}
			})
		}
	}
	images(geo.Polygon{at(0, 0), at(4, 0), at(4, 2), at(2, 0), at(0, -3)}, geo.Point{}, func(ring geo.Polygon, _ geo.Point) {
		if _, err := new(geo.Index[int]).Within(ring); err == nil || !strings.Contains(err.Error(), "crosses itself") {
			t.Errorf("%v, which crosses an edge at a vertex, gives %v", ring, err)
		}
	})
}

func TestPolygonOfAboutAHemisphere(t *testing.T) {
	g := indexOf(t, []geo.Point{at(0, 45), at(0, -45)})
	for _, turn := range []float64{120, -120} {
		if _, err := g.Within(geo.Polygon{at(0, 0), at(turn, 0), at(-turn, 0)}); err == nil || !strings.Contains(err.Error(), "in half") {
			t.Errorf("the equator gives %v", err)
		}
		for lat, want := range map[float64]int{1e-7: 0, -1e-7: 1} {
			if got := members(g, geo.Polygon{at(0, lat), at(turn, 0), at(-turn, 0)}); !slices.Equal(got, []int{want}) {
				t.Errorf("with a vertex at latitude %v, the search finds %v", lat, got)
			}
		}
	}
}

func TestSmallPolygonMeasuresFromItsCentroid(t *testing.T) {
	gen := spheretest.NewGenerator(1, 80)
	for range 300 {
		center, turn := gen.Point(), gen.Float64()
		length, width := geo.Meter/100+gen.Extent(10*geo.Kilometer), geo.Meter/100+gen.Extent(10*geo.Kilometer)
		var rhombus geo.Polygon
		for i, reach := range []geo.Distance{length, width, length, width} {
			rhombus = append(rhombus, spheretest.Offset(center, turn+float64(i)*math.Pi/2, reach))
		}
		if hits := must(indexOf(t, []geo.Point{center}).Within(rhombus)); len(hits) != 1 || hits[0].Distance > max(length, width)/1e5 {
			t.Errorf("the center of %v by %v is found as %v", length, width, hits)
		}
	}
}
