package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"
	"github.com/paulmach/orb/planar"
	"github.com/tidwall/rtree"

	"github.com/cinnabar/cinnabar/geo"
)

// countriesText returns the real countries as GeoJSON, or as many generated ones.
func (b *bench) countriesText() []byte {
	const file, realCount, vertices = "countries.geojson.gz", 177, 60
	if !b.lacks(file) {
		zipped := must(os.ReadFile(filepath.Join(b.dataDir, file)))
		return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(zipped)))))
	}
	countries := geojson.NewFeatureCollection()
	for range realCount {
		center := b.near(geo.Point{Lat: 10}, 340, 120)
		ring := generate(vertices, func(i int) orb.Point {
			y, x := math.Sincos(2 * math.Pi * float64(i) / vertices)
			radius := 5 + 4*b.rand.Float64()
			return orb.Point{center.Lng + radius*x, center.Lat + radius*y}
		})
		countries.Append(geojson.NewFeature(orb.Polygon{append(ring, ring[0])}))
	}
	return must(countries.MarshalJSON())
}

// An orbPart is one polygon of a country. Orb works out a ring's bounds on every
// call, so we give it the advantage of testing stored ones first.
type orbPart struct {
	bound   orb.Bound
	polygon orb.Polygon
}

func (p *orbPart) contains(at orb.Point) bool {
	return p.bound.Contains(at) && planar.PolygonContains(p.polygon, at)
}

// A world is the same countries and cities in every entrant.
type world struct {
	cities    []geo.Point
	index     geo.Index[string]
	cityTree  rtree.RTreeG[string]
	countries []geo.Feature
	parts     [][]orbPart // by country
	bounds    []orb.Bound // by country
	partTree  rtree.RTreeG[*orbPart]
}

func (b *bench) newWorld() *world {
	text := b.countriesText()
	w := &world{countries: must(geo.ReadGeoJSON(bytes.NewReader(text)))}
	for _, f := range must(geojson.UnmarshalFeatureCollection(text)).Features {
		polygons, ok := f.Geometry.(orb.MultiPolygon)
		if !ok {
			polygons = orb.MultiPolygon{f.Geometry.(orb.Polygon)}
		}
		parts := generate(len(polygons), func(j int) orbPart { return orbPart{polygons[j].Bound(), polygons[j]} })
		for j := range parts {
			w.partTree.Insert(parts[j].bound.Min, parts[j].bound.Max, &parts[j])
		}
		w.parts, w.bounds = append(w.parts, parts), append(w.bounds, polygons.Bound())
	}
	for _, city := range b.cities() {
		at := orb.Point{city.Point.Lng, city.Point.Lat}
		w.cities = append(w.cities, city.Point)
		must(w.index.Add(city.Member, city.Point))
		w.cityTree.Insert(at, at, city.Member)
	}
	return w
}

// These three return 1 if a country holds p, and otherwise 0.

func (w *world) locate(p geo.Point) int {
	for i := range w.countries {
		if w.countries[i].Region.Contains(p) {
			return 1
		}
	}
	return 0
}

func (w *world) locateByOrb(p geo.Point) int {
	at := orb.Point{p.Lng, p.Lat}
	for i := range w.bounds {
		if !w.bounds[i].Contains(at) {
			continue
		}
		for j := range w.parts[i] {
			if w.parts[i][j].contains(at) {
				return 1
			}
		}
	}
	return 0
}

func (w *world) locateByTree(p geo.Point) (found int) {
	at := orb.Point{p.Lng, p.Lat}
	w.partTree.Search(at, at, func(_, _ [2]float64, part *orbPart) bool {
		found = count(part.contains(at))
		return found == 0
	})
	return found
}

// citiesByTree works out no distances, which our search does.
func (w *world) citiesByTree(country int) (hits []geo.Hit[string]) {
	for _, part := range w.parts[country] {
		w.cityTree.Search(part.bound.Min, part.bound.Max, func(at, _ [2]float64, member string) bool {
			if part.contains(at) {
				hits = append(hits, geo.Hit[string]{Member: member, Point: geo.Point{Lng: at[0], Lat: at[1]}})
			}
			return true
		})
	}
	return hits
}

func regionRows(b *bench) {
	fixture := sync.OnceValue(b.newWorld)
	b.row("region: which country holds a city", func() result {
		w := fixture()
		return newRace(b, picks(b, 50*thousand, len(w.cities), func(i int) geo.Point { return w.cities[i] }), each(w.locate)).
			against("orb", times(2), each(w.locateByOrb)).
			against("orb behind an rtree", goal{}, each(w.locateByTree)).run()
	})
	b.row("region: the cities in a country", func() result {
		w := fixture()
		return newRace(b, shuffled(b, len(w.countries), index), each(func(i int) int {
			return readHits(must(w.index.Within(w.countries[i].Region)))
		})).against("orb behind an rtree", times(2), each(func(i int) int { return readHits(w.citiesByTree(i)) })).run()
	})
}
