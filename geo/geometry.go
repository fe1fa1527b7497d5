package geo

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/cinnabar/cinnabar/internal/sphere"
)

// A geometry gathers the points and polygons of GeoJSON's geometry objects.
type geometry struct {
	points   []Point
	polygons [][]Ring
}

// add takes in a geometry object, which is so deep in GeometryCollections.
func (g *geometry) add(text []byte, depth int) error {
	if text == nil || string(text) == "null" {
		return nil
	}
	o, kind, err := parseObject(text)
	if err != nil {
		return err
	}
	switch kind {
	case "Point":
		if none, err := parseArray("coordinates", o.Coordinates); err != nil || len(none) == 0 {
			return err
		}
		return withCoordinates(o, "[lng, lat]", func(p position) error { return g.addPoints([]position{p}) })
	case "MultiPoint":
		return withCoordinates(o, "[[lng, lat], ...]", g.addPoints)
	case "Polygon":
		return withCoordinates(o, "[[[lng, lat], ...], ...]", g.addPolygon)
	case "MultiPolygon":
		return withCoordinates(o, "[[[[lng, lat], ...], ...], ...]", g.addPolygons)
	case "LineString", "MultiLineString":
		return nil
	case "GeometryCollection":
		return g.addCollection(o, depth+1)
	}
	return fmt.Errorf("the type %.40q is misspelled, out of place or not GeoJSON's", kind)
}

func (g *geometry) addCollection(o object, depth int) error {
	if depth > maxNesting {
		return fmt.Errorf("GeometryCollections are nested more than %d deep", maxNesting)
	}
	members, err := parseArray("geometries", o.Geometries)
	for i := 0; err == nil && i < len(members); i++ {
		err = g.add(members[i], depth)
	}
	return err
}

// withCoordinates calls use with o's coordinates, which should have a form.
func withCoordinates[T any](o object, form string, use func(T) error) error {
	var coordinates T
	err := json.Unmarshal(o.Coordinates, &coordinates)
	switch {
	case errors.Is(err, errNotNumber):
		return fmt.Errorf(`a %s needs "coordinates" like %s, but %w`, o.Type, form, err)
	case err != nil:
		return fmt.Errorf(`a %s needs "coordinates" like %s`, o.Type, form)
	}
	return use(coordinates)
}

func (g *geometry) addPoints(positions []position) error {
	points, err := pointsAt(positions)
	g.points = append(g.points, points...)
	return err
}

func (g *geometry) addPolygons(polygons [][][]position) (err error) {
	for i := 0; err == nil && i < len(polygons); i++ {
		err = g.addPolygon(polygons[i])
	}
	return err
}

func (g *geometry) addPolygon(rings [][]position) (err error) {
	if len(rings) == 0 || len(rings) == 1 && len(rings[0]) == 0 { // the two ways to write an empty one
		return nil
	}
	polygon := make([]Ring, len(rings))
	for i, ring := range rings {
		if polygon[i], err = pointsAt(ring); err != nil {
			return fmt.Errorf("part %d: ring %d: %w", len(g.polygons), i, err)
		}
	}
	g.polygons = append(g.polygons, polygon)
	return nil
}

// A position leaves out any numbers after the first two.
type position [2]coordinate

// A coordinate tells a missing number from 0, which encoding/json does not.
type coordinate struct {
	degrees float64
	given   bool
}

var errNotNumber = errors.New("is not a number")

func (c *coordinate) UnmarshalJSON(text []byte) (err error) {
	if c.degrees, err = strconv.ParseFloat(string(text), 64); err != nil {
		return fmt.Errorf("%#.40q %w", text, errNotNumber)
	}
	c.given = true
	return nil
}

func pointsAt(positions []position) ([]Point, error) {
	points := make([]Point, len(positions))
	for i, at := range positions {
		if !at[1].given {
			return nil, fmt.Errorf("position %d needs a longitude and a latitude", i)
		}
		p := Point(sphere.Point{Lng: at[0].degrees, Lat: at[1].degrees}.Snap())
		if err := p.Validate(); err != nil {
			return nil, fmt.Errorf("position %d: %w; %s", i, err, likelyMistake(p))
		}
		points[i] = p
	}
	return points, nil
}

// likelyMistake says how files come to have a point that is out of range.
func likelyMistake(p Point) string {
	switch lng, lat := math.Abs(p.Lng), math.Abs(p.Lat); {
	case lng <= 90 && lat <= 180:
		return "longitude and latitude look swapped, and GeoJSON has longitude first"
	case lng <= 540 && lat <= 90:
		return "wrap longitudes into that range, and cut shapes in two at the antimeridian"
	}
	return "the coordinates look projected, and GeoJSON needs degrees (WGS 84, EPSG:4326)"
}
