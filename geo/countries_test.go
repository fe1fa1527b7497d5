package geo_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

// plainParts reads each feature's rings without ReadGeoJSON.
func plainParts(t *testing.T, text []byte) (features [][][]geo.Ring) {
	var file struct {
		Features []struct {
			Geometry struct {
				Type        string
				Coordinates json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	for _, f := range file.Features {
		polygons := make([][][][2]float64, 1)
		var into any = &polygons
		if f.Geometry.Type == "Polygon" {
			into = &polygons[0]
		}
		if err := json.Unmarshal(f.Geometry.Coordinates, into); err != nil {
			t.Fatal(err)
		}
		parts := make([][]geo.Ring, len(polygons))
		for i, rings := range polygons {
			parts[i] = make([]geo.Ring, len(rings))
			for j, ring := range rings {
				for _, p := range ring {
					parts[i][j] = append(parts[i][j], at(p[0], p[1]))
				}
			}
		}
		features = append(features, parts)
	}
	return features
}

func TestCountries(t *testing.T) {
	zipped, err := os.ReadFile("../../shared/data/countries.geojson.gz")
	if err != nil {
		t.Skip("no real data:", err)
	}
	text := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(zipped)))))
	countries, plain := must(geo.ReadGeoJSON(bytes.NewReader(text))), plainParts(t, text)
	if len(countries) != 177 {
		t.Fatalf("%d countries, want 177", len(countries))
	}
	for p, want := range map[geo.Point][]string{
		at(180, -16.3): {"Fiji"}, at(-180, -16.3): {"Fiji"}, at(179.9, -16.4): {"Fiji"}, at(-179.95, -16.3): {"Fiji"},
		at(180, 67): {"Russia"}, at(-180, 67): {"Russia"}, at(-175, 66.5): {"Russia"}, at(180, 0): nil,
		at(0, -90): {"Antarctica"}, at(180, -90): {"Antarctica"}, at(-180, -87): {"Antarctica"}, at(0, 90): nil,
		at(28.2, -29.6): {"Lesotho"}, at(26.2, -29.1): {"South Africa"},
	} {
		var got []string
		for _, c := range countries {
			if c.Region.Contains(p) {
				got = append(got, c.Properties["NAME"].(string))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v is in %v, want %v", p, got, want)
		}
	}

	points := spheretest.Cities(t, "..")
	for lat := -89.9; lat < 90; lat += 0.1 {
		points = append(points, at(179.99, lat), at(-179.99, lat), at(2*lat, -89.99), at(28+lat/45, -29.6+lat/90))
	}
	g, placed := indexOf(t, points), 0
	for i, c := range countries {
		lo, hi := at(180, 90), at(-180, -90) // only to save time
		for _, p := range slices.Concat(slices.Concat(plain[i]...)...) {
			lo, hi = at(min(lo.Lng, p.Lng), min(lo.Lat, p.Lat)), at(max(hi.Lng, p.Lng), max(hi.Lat, p.Lat))
		}
		want := matching(points, func(p geo.Point) bool {
			return lo.Lng <= p.Lng && p.Lng <= hi.Lng && lo.Lat <= p.Lat && p.Lat <= hi.Lat && spheretest.RayCast(plain[i], p)
		})
		if held, found := matching(points, c.Region.Contains), members(g, c.Region); !slices.Equal(held, want) || !slices.Equal(found, want) {
			t.Errorf("%s contains %d points and a search finds %d, want %d", c.Properties["NAME"], len(held), len(found), len(want))
		}
		placed += len(want)
	}
	if placed < len(points)*9/10 {
		t.Errorf("only %d of %d points are in a country", placed, len(points))
	}
}
