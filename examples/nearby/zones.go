package main

import (
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/geo"
)

// The outskirts surround the center, leave out a lake and include an island.
//
//go:embed zones.geojson
var zonesFile string

// zoneAt returns the first zone that holds p, so the file lists cheap ones first.
func zoneAt(zones []geo.Feature, p geo.Point) (geo.Feature, bool) {
	for _, zone := range zones {
		if zone.Region.Contains(p) {
			return zone, true
		}
	}
	return geo.Feature{}, false
}

// deliveries finds the zone of each customer, and the customers in each zone.
func deliveries(w io.Writer) error {
	zones, err := geo.ReadGeoJSON(strings.NewReader(zonesFile))
	if err != nil {
		return err
	}

	fmt.Fprintln(w, "\nDelivery zones")
	var customers geo.Index[string]
	for _, c := range []struct {
		name string
		at   geo.Point
	}{
		{"campus", geo.Point{Lng: 113.93, Lat: 22.53}},
		{"airport", geo.Point{Lng: 113.81, Lat: 22.64}},
		{"island", geo.Point{Lng: 113.80, Lat: 22.41}},
		{"lake", geo.Point{Lng: 113.945, Lat: 22.60}},
		{"Luohu", geo.Point{Lng: 114.12, Lat: 22.60}},
	} {
		if _, err := customers.Add(c.name, c.at); err != nil {
			return err
		}
		if zone, ok := zoneAt(zones, c.at); ok {
			fmt.Fprintf(w, "  %-8s %s, for %v\n", c.name, zone.ID, zone.Properties["fee"])
		} else {
			fmt.Fprintf(w, "  %-8s no delivery\n", c.name)
		}
	}

	for _, zone := range zones {
		hits, err := customers.Within(zone.Region)
		if err != nil {
			return err
		}
		var names []string
		for _, hit := range hits {
			names = append(names, hit.Member)
		}
		slices.Sort(names)
		fmt.Fprintf(w, "  %s has %v\n", zone.ID, names)
	}
	return nil
}
