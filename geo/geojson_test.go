package geo_test

import (
	"errors"
	"flag"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cinnabar/cinnabar/geo"
)

var long = flag.Bool("long", false, "also run the tests that take much time or memory")

const triangle = `{"type":"Polygon","coordinates":[[[0,0],[4,0],[0,4],[0,0]]]}`

func polygon(coordinates string) string {
	return `{"type":"Polygon","coordinates":` + coordinates + `}`
}

func feature(geometry string) string {
	return `{"type":"Feature","properties":{"name":"north"},"geometry":` + geometry + `}`
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
}

func nested(depth int, geometries string) string {
	return strings.Repeat(`{"type":"GeometryCollection","geometries":[`, depth) + geometries + strings.Repeat("]}", depth)
}

var triangles = map[string]string{
	"bare":               triangle,
	"feature":            feature(triangle),
	"collection":         collection(feature(triangle)),
	"collected bare":     collection(triangle),
	"byte-order mark":    "\ufeff" + triangle + "\r\n",
	"clockwise":          polygon(`[[[0,0],[0,4],[4,0],[0,0]]]`),
	"altitudes":          polygon(`[[[0,0,12.5],[4,0,null],[0,4,3,1],[0,0,7]]]`),
	"not closed":         polygon(`[[[0,0],[4,0],[0,4]]]`),
	"closed twice":       polygon(`[[[0,0],[4e0,-0.0],[4,0],[0,4],[0,0],[0,0]]]`),
	"an empty part":      `{"coordinates":[[],[[[0,0],[4,0],[0,4]]]],"type":"MultiPolygon"}`,
	"beside a line":      nested(16, `{"type":"LineString","coordinates":[[3,3],[5,5]]},`+triangle),
	"foreign members":    `{"type":"Feature","features":7,"bbox":[0,0,4,4],"crs":null,"geometry":` + triangle + `}`,
	"properties as PHP":  `{"type":"Feature","properties":[],"geometry":` + triangle + `}`,
	"properties as null": `{"type":"Feature","id":null,"properties":null,"geometry":` + triangle + `}`,
}

func TestReadGeoJSONTakesEveryForm(t *testing.T) {
	for form, text := range triangles {
		features, err := geo.ReadGeoJSON(strings.NewReader(text))
		if err != nil || len(features) != 1 || !features[0].Region.Contains(at(1, 2.9)) || features[0].Region.Contains(at(1, 3.1)) {
			t.Errorf("%s gives %v, %v, want the triangle", form, features, err)
		}
	}
}

func TestReadGeoJSONFeatures(t *testing.T) {
	got, err := geo.ReadGeoJSON(strings.NewReader(collection(
		`{"type":"Feature","id":9007199254740993,"properties":{"fee":2.5,"名":["前海"]},"geometry":null}`,
		`{"type":"Feature","id":"a/1","geometry":{"type":"Point","coordinates":[1,2,3]}}`,
		nested(1, `{"type":"MultiPoint","coordinates":[[1,2],[-180.0000000001,4]]},{"type":"Point","coordinates":[]},`+polygon(`[[]]`)),
	)))
	want := []geo.Feature{
		{ID: "9007199254740993", Properties: map[string]any{"fee": 2.5, "名": []any{"前海"}}},
		{ID: "a/1", Points: []geo.Point{at(1, 2)}},
		{Points: []geo.Point{at(1, 2), at(-180, 4)}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

var mistakes = map[string]string{
	"":                             "unexpected end",
	"{\n\n\"type\": 'Point'}":      "line 3: invalid character",
	triangle + "\n" + triangle:     "line 2: invalid character '{' after top-level value",
	"\xff\xfe{\x00}\x00":           "other than UTF-8",
	"null":                         `not an object with a "type"`,
	"[" + triangle + "]":           `not an object with a "type"`,
	collection(triangle, "{}"):     "feature 1: `{}` is not",
	collection(collection()):       `"FeatureCollection" is misspelled, out of place or not`,
	`{"type":"Topology"}`:          `"Topology" is misspelled, out of place or not`,
	`{"type":"FeatureCollection"}`: `"features" is missing`,
	`{"type":"Polygon"}`:           `needs "coordinates"`,
	nested(17, triangle):           "more than 16 deep",
	nested(20_000, triangle):       "exceeded max depth",

	`{"type":"Feature","id":7,"properties":"x"}`: `feature 0 ("7"): "properties"`,

	polygon(`[[0,0],[4,0],[0,4]]`):                                   "like [[[lng, lat], ...], ...]",
	polygon(`[[[[0,0],[4,0],[0,4]]]]`):                               "`[0,0]` is not a number",
	polygon(`[[[0,0],["4",0],[0,4]]]`):                               "`\"4\"` is not a number",
	polygon(`[[[0,0],[4,null],[0,4]]]`):                              "`null` is not a number",
	polygon(`[[[0,0],[4],[0,4]]]`):                                   "position 1 needs a longitude and a latitude",
	polygon(`[[[0,0],[4,0],null]]`):                                  "position 2 needs a longitude and a latitude",
	polygon(`[[[170,0],[190,0],[170,4]]]`):                           "at the antimeridian",
	polygon(`[[[12680000,2570000],[0,0],[1,1]]]`):                    "look projected",
	feature(polygon(`[[[0,0],[4,0],[0,0]]]`)):                        `feature 0 ("north"): invalid shape: part 0: ring 0: a ring needs 3`,
	collection(triangle, feature(polygon(`[[[22.5,113.9],[0,0]]]`))): `feature 1 ("north"): part 0: ring 0: position 0: invalid point: latitude 113.9 is not within ±90; longitude and latitude look swapped`,
}

func TestReadGeoJSONNamesTheMistake(t *testing.T) {
	for text, cause := range mistakes {
		features, err := geo.ReadGeoJSON(strings.NewReader(text))
		if features != nil || !errors.Is(err, geo.ErrInvalidGeoJSON) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.100s gives %v, want an error about %q", text, err, cause)
		}
	}
	broken := io.MultiReader(strings.NewReader(triangle), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := geo.ReadGeoJSON(broken); !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, geo.ErrInvalidGeoJSON) {
		t.Errorf("a reader that fails gives %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReadGeoJSONStopsAtItsLimit(t *testing.T) {
	if !*long {
		t.Skip("takes 1 GiB; run with -long")
	}
	if _, err := geo.ReadGeoJSON(endless{}); !errors.Is(err, geo.ErrInvalidGeoJSON) || !strings.Contains(err.Error(), "512 MiB") {
		t.Errorf("endless text gives %v", err)
	}
}

func FuzzReadGeoJSON(f *testing.F) {
	for _, text := range triangles {
		f.Add(text, 1.0, 1.0)
	}
	for text := range mistakes {
		f.Add(text[:min(len(text), 2000)], 180.0, 90.0)
	}
	f.Fuzz(func(t *testing.T, text string, lng, lat float64) {
		features, err := geo.ReadGeoJSON(strings.NewReader(text))
		if err != nil && !errors.Is(err, geo.ErrInvalidGeoJSON) {
			t.Fatal(err)
		}
		var g geo.Index[int]
		added, _ := g.Add(0, at(lng, lat))
		for _, f := range features {
			if f.Region != nil && f.Region.Contains(at(lng, lat)) != (added && len(members(&g, f.Region)) == 1) {
				t.Error("Contains and Within disagree")
			}
		}
	})
}
