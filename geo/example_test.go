package geo_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/cinnabar/cinnabar/geo"
)

var oslo = geo.Point{Lng: 10.7522, Lat: 59.9139}

func capitals() *geo.Index[string] {
	var g geo.Index[string]
	for name, p := range map[string]geo.Point{
		"Oslo":       oslo,
		"Stockholm":  {Lng: 18.0686, Lat: 59.3293},
		"Copenhagen": {Lng: 12.5683, Lat: 55.6761},
		"Suva":       {Lng: 178.4419, Lat: -18.1416},
	} {
		if _, err := g.Add(name, p); err != nil {
			log.Fatal(err)
		}
	}
	return &g
}

func ExampleIndex_Add() {
	var couriers geo.Index[int]
	fmt.Println(couriers.Add(7, geo.Point{Lng: 113.92, Lat: 22.54}))
	fmt.Println(couriers.Add(7, geo.Point{Lng: 113.93, Lat: 22.54})) // a move
	fmt.Println(couriers.Add(7, geo.Point{Lng: 22.54, Lat: 113.93}))
	// Output:
	// true <nil>
	// false <nil>
	// false invalid point: latitude 113.93 is not within ±90
}

func ExampleIndex_Nearby() {
	walk, err := capitals().Nearby(oslo, 1000*geo.Kilometer)
	if err != nil {
		log.Fatal(err)
	}
	for hit := range walk {
		fmt.Printf("%s, %.0f km\n", hit.Member, hit.Distance/geo.Kilometer)
	}
	// Output:
	// Oslo, 0 km
	// Stockholm, 416 km
	// Copenhagen, 483 km
}

func ExampleIndex_Within() {
	// The circle spans the antimeridian.
	hits, err := capitals().Within(geo.Circle{Center: geo.Point{Lng: -179, Lat: -18}, Radius: 200 * geo.Mile})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Member, hit.Point)
	}
	// Output: Suva {178.4419 -18.1416}
}

func ExamplePolygon() {
	denmark := geo.Polygon{{Lng: 8, Lat: 54.5}, {Lng: 13, Lat: 54.5}, {Lng: 13, Lat: 58}, {Lng: 8, Lat: 58}}
	hits, err := capitals().Within(denmark)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Member)
	}
	// Output: Copenhagen
}

func ExampleNewRegion() {
	// Edges follow parallels, and one may span more than half of the world.
	tropics, err := geo.NewRegion([]geo.Ring{{
		{Lng: -180, Lat: -23.44}, {Lng: 180, Lat: -23.44}, {Lng: 180, Lat: 23.44}, {Lng: -180, Lat: 23.44},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tropics.Contains(geo.Point{Lng: 113.92, Lat: 22.54}), tropics.Contains(geo.Point{Lng: 121.47, Lat: 31.23}))
	// Output: true false
}

func ExampleReadGeoJSON() {
	_, err := geo.ReadGeoJSON(strings.NewReader(`{
		"type": "Feature",
		"properties": {"name": "depot"},
		"geometry": {"type": "Point", "coordinates": [22.54, 113.92]}
	}`))
	fmt.Println(err)
	// Output: invalid GeoJSON: feature 0 ("depot"): position 0: invalid point: latitude 113.92 is not within ±90; longitude and latitude look swapped, and GeoJSON has longitude first
}
