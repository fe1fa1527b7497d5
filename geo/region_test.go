package geo_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func rect(west, south, east, north float64) geo.Ring {
	return geo.Ring{at(west, south), at(east, south), at(east, north), at(west, north)}
}

// members returns, in order, the members that Within finds.
func members(g *geo.Index[int], shape geo.Shape) (found []int) {
	for _, hit := range must(g.Within(shape)) {
		found = append(found, hit.Member)
	}
	slices.Sort(found)
	return found
}

// matching returns the indexes of the points that pass a test.
func matching(points []geo.Point, test func(geo.Point) bool) (indexes []int) {
	for i, p := range points {
		if test(p) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func TestRegionContains(t *testing.T) {
	type points = []geo.Point
	for name, c := range map[string]struct {
		parts   [][]geo.Ring
		in, out points
	}{
		"wider than 180°": {[][]geo.Ring{{rect(-100, 40, 100, 49)}},
			points{at(0, 40.001), at(0, 49), at(-100, 40)}, points{at(180, 45), at(0, 49.001), at(0, 80), at(math.NaN(), 45)}},
		"a hole with an island": {[][]geo.Ring{{rect(0, 0, 9, 9), rect(2, 2, 7, 7)}, {rect(4, 4, 5, 5)}},
			points{at(1, 1), at(2, 3), at(7, 7), at(4.5, 4.5)}, points{at(3, 3), at(10, 2)}},
		"parts and holes that overlap": {[][]geo.Ring{{rect(0, 0, 9, 9), rect(1, 1, 3, 3), rect(2, 2, 4, 4)}, {rect(8, 8, 12, 12)}},
			points{at(8.5, 8.5), at(11, 11)}, points{at(2.5, 2.5), at(11, 1)}},
		"rings that touch": {[][]geo.Ring{{rect(0, 0, 4, 4), {at(0, 2), at(2, 1), at(4, 2), at(2, 3)}}, {rect(4, 0, 8, 4)}},
			points{at(0, 2), at(4, 2), at(1, 1), at(5, 2)}, points{at(1, 2), at(-1, 2), at(9, 2)}},
		"a figure of eight": {[][]geo.Ring{{{at(0, 0), at(2, 2), at(2, 0), at(0, 2)}}},
			points{at(0.2, 1), at(1, 1), at(1.8, 1)}, points{at(1, 0.2), at(1, 1.8)}},
		"a sloping edge": {[][]geo.Ring{{{at(113.1, 22.1), at(113.7, 22.4), at(113.1, 22.4)}}},
			points{at(113.3, 22.2), at(113.5, 22.3)}, points{at(113.3, 22.2-1e-9)}},
		"up to the antimeridian": {[][]geo.Ring{{rect(170, 0, 180.00000000000006, 9)}},
			points{at(180, 5), at(-180, 5)}, points{at(-179.999, 5), at(-180, 10), at(181, 5)}},
		"across the antimeridian": {[][]geo.Ring{{rect(170, 0, 180, 9)}, {rect(-180, 0, -170, 9)}},
			points{at(175, 5), at(-175, 5)}, points{at(0, 5)}},
		"around a pole": {[][]geo.Ring{{rect(-180, -90, 180, -60)}},
			points{at(0, -90), at(180, -70), at(33, -60)}, points{at(0, 90), at(0, -59.9), at(0, -91)}},
		"up to a pole": {[][]geo.Ring{{rect(10, 80, 20, 90)}}, points{at(-77, 90), at(15, 89)}, points{at(-77, 89.999)}},
		"everywhere":   {[][]geo.Ring{{rect(-180, -90, 180, 90)}}, points{at(0, 0), at(180, 0), at(5, 90), at(-90, -89)}, nil},
	} {
		for range 2 {
			var region geo.Region
			if err := json.Unmarshal(must(json.Marshal(must(geo.NewRegion(c.parts...)))), &region); err != nil {
				t.Fatal(name, err)
			}
			all := slices.Concat(c.in, c.out)
			want := matching(all, func(p geo.Point) bool { return slices.Contains(c.in, p) })
			if got := matching(all, region.Contains); !slices.Equal(got, want) {
				t.Errorf("%s contains the points %v, want %v", name, got, want)
			}
			valid := slices.DeleteFunc(all, func(p geo.Point) bool { return p.Validate() != nil })
			if got := members(indexOf(t, valid), &region); !slices.Equal(got, want) {
				t.Errorf("a search of %s finds %v, want %v", name, got, want)
			}
			for _, ring := range slices.Concat(c.parts...) {
				slices.Reverse(ring)
			}
		}
	}
	if (*geo.Region)(nil).Contains(at(0, 0)) || new(geo.Region).Contains(at(0, 0)) {
		t.Error("a region that was never made contains a point")
	}
}

func TestInvalidRegions(t *testing.T) {
	square := rect(0, 0, 1, 1)
	for cause, parts := range map[string][][]geo.Ring{
		"no area":                     nil,
		"encloses no area":            {{{at(0, 0), at(1, 1), at(2, 2)}}},
		"part 1: it has no ring":      {{square}, {}},
		"ring 0: a ring needs 3":      {{nil}},
		"ring 1: a ring needs 3":      {{square, {at(0, 0), at(1, 1), at(0, 0), at(1, 1)}}},
		"ring 1 is a hole, but lies":  {{square, rect(5, 5, 6, 6)}},
		"vertex 1: invalid point: lo": {{rect(0, 0, 180.001, 1)}},
		"vertex 2: invalid point: la": {{rect(0, 0, 1, math.NaN())}},
	} {
		if region, err := geo.NewRegion(parts...); region != nil || !errors.Is(err, geo.ErrInvalidShape) || !strings.Contains(err.Error(), cause) {
			t.Errorf("NewRegion(%v) gives %v, want an error about %q", parts, err, cause)
		}
	}
	for _, region := range []*geo.Region{nil, {}} {
		if _, err := new(geo.Index[int]).Within(region); !errors.Is(err, geo.ErrInvalidShape) {
			t.Errorf("a search of %v gives %v", region, err)
		}
	}
}

func TestRegionMeasuresFromItsCentroid(t *testing.T) {
	for centroid, parts := range map[geo.Point][][]geo.Ring{
		at(11, 51): {{{at(10, 50), at(13, 50), at(10, 53)}}},
		at(180, 0): {{rect(170, -5, 180, 5)}, {rect(-180, -5, -170, 5)}},
	} {
		if hits := must(indexOf(t, []geo.Point{centroid}).Within(must(geo.NewRegion(parts...)))); len(hits) != 1 || hits[0].Distance > 1e-6 {
			t.Errorf("at %v the search finds %v", centroid, hits)
		}
	}
}

func TestRegionReachesThePointOppositeItsCentroid(t *testing.T) {
	region := must(geo.NewRegion([]geo.Ring{rect(50, -40, 130, 40)}, []geo.Ring{rect(-110, -20, -70, 20)}))
	var points []geo.Point
	for i := range 3000 {
		points = append(points, at(-91+float64(i%50)/25, -1+float64(i/50)/30))
	}
	if found := members(indexOf(t, points), region); len(found) != len(points) {
		t.Errorf("the search finds %d of %d", len(found), len(points))
	}
}

func TestRegionsMatchRayCasting(t *testing.T) {
	gen := spheretest.NewGenerator(7, 90)
	points := gen.Points(6000)
	g := indexOf(t, points)
	found := 0
	for range 150 {
		parts := gen.Parts()
		region := must(geo.NewRegion(parts...))
		want := matching(points, region.Contains)
		if got := members(g, region); !slices.Equal(got, want) {
			t.Fatalf("a search of %v finds %d members, want %d", parts, len(got), len(want))
		}
		found += len(want)
		for _, p := range gen.Points(200) {
			// This takes p off the edges, which run along the generator's seams.
			p = at(p.Lng*0.9999999+1e-6, p.Lat*0.9999999-1e-6)
			if got := region.Contains(p); got != spheretest.RayCast(parts, p) {
				t.Fatalf("Contains(%v) = %t for %v", p, got, parts)
			}
		}
	}
	if found < 50_000 {
		t.Errorf("the regions hold only %d members, which tests little", found)
	}
}
