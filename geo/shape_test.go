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
