// Package spheretest gives the tests of geo searches their points and shapes, and
// a brute-force scan to compare with.
package spheretest

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
	"github.com/cinnabar/cinnabar/geo"
)

// Cities returns the real places in ../shared/data, as seen from the root of the
// repository. It skips the test if they are absent.
func Cities(t testing.TB, root string) []geo.Point {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := os.Open(filepath.Join(root, "..", "shared", "data", "cities.csv.gz"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip(err)
	}
	must(err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(err)
	rows, err := csv.NewReader(text).ReadAll()
	must(err)
	points := make([]geo.Point, len(rows)-1)
	for i, row := range rows[1:] {
		points[i].Lng, err = strconv.ParseFloat(row[2], 64)
		must(err)
		points[i].Lat, err = strconv.ParseFloat(row[3], 64)
		must(err)
	}
	return points
}

// A Generator makes points and shapes around the places where grids have seams.
type Generator struct {
	*rand.Rand
	maxLat float64
	seams  []geo.Point
}

// NewGenerator returns a generator whose points and centers are within ±maxLat.
func NewGenerator(seed uint64, maxLat float64) *Generator {
	return &Generator{rand.New(rand.NewPCG(seed, 0)), maxLat, []geo.Point{
		{Lng: 0, Lat: maxLat}, {Lng: 77, Lat: -maxLat}, {Lng: 180, Lat: maxLat},
		{Lng: 180, Lat: 0}, {Lng: -180, Lat: -16.8}, {Lng: 0, Lat: 0},
		{Lng: 45, Lat: 35.264389682754654}, {Lng: -135, Lat: 10}, // a corner and an edge of S2's cube
		{Lng: 113.92, Lat: 22.54},
	}}
}

// Extent returns a distance from a millimeter to limit, with each order of
// magnitude as likely as any other.
func (g *Generator) Extent(limit geo.Distance) geo.Distance {
	return limit * geo.Distance(math.Pow(0.001/float64(limit), g.Float64()))
}

// Point returns a point on a seam, near one, or anywhere.
func (g *Generator) Point() geo.Point {
	p := g.seams[g.IntN(len(g.seams))]
	switch g.IntN(10) {
	case 0:
		return p
	case 1, 2:
		return geo.Point{Lng: g.Float64()*360 - 180, Lat: (2*g.Float64() - 1) * g.maxLat}
	}
	p = Offset(p, g.Float64()*2*math.Pi, g.Extent(5000*geo.Kilometer))
	p.Lat = min(max(p.Lat, -g.maxLat), g.maxLat)
	return p
}

// Points returns n points.
func (g *Generator) Points(n int) []geo.Point {
	points := make([]geo.Point, n)
	for i := range points {
		points[i] = g.Point()
	}
	return points
}

// Shape returns a circle, a box or a polygon around center, of about that size.
func (g *Generator) Shape(center geo.Point, size geo.Distance) geo.Shape {
	switch g.IntN(3) {
	case 0:
		return geo.Circle{Center: center, Radius: size}
	case 1:
		stretch := geo.Distance(math.Exp(g.NormFloat64()))
		return geo.Box{Center: center, Width: size * stretch, Height: size / stretch}
	}
	return g.Star(center, min(max(size, geo.Meter), 9900*geo.Kilometer), 4+g.IntN(28))
}

// Star returns a polygon of four or more vertices, in either winding, each of
// which can be seen from center.
func (g *Generator) Star(center geo.Point, size geo.Distance, vertices int) geo.Polygon {
	star := make(geo.Polygon, vertices)
	turn := float64(2*g.IntN(2)-1) * 2 * math.Pi / float64(vertices)
	for i := range star {
		star[i] = Offset(center, (float64(i)+0.9*g.Float64())*turn, size*geo.Distance(0.1+0.9*g.Float64()))
	}
	return star
}

// Offset returns the point at a distance from p, in a direction given in radians.
func Offset(p geo.Point, direction float64, distance geo.Distance) geo.Point {
	v := vector(p)
	x := s2.Ortho(v)
	ray := x.Mul(math.Cos(direction)).Add(v.Cross(x.Vector).Mul(math.Sin(direction)))
	ll := s2.LatLngFromPoint(s2.PointOnRay(v, s2.Point{Vector: ray}, s1.Angle(distance/earthRadius)))
	return geo.Point{Lng: ll.Lng.Degrees(), Lat: ll.Lat.Degrees()}
}
