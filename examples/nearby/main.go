// Nearby searches a standalone geo index: a position, a distance and the places
// within 25 km. Its fleet, in fleet.go, finds the nearest free courier while
// couriers move and fall silent. zones.go prices deliveries by zones that it
// reads from GeoJSON.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/geo"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	if err := places(w); err != nil {
		return err
	}
	if err := couriers(w); err != nil {
		return err
	}
	return deliveries(w)
}

func places(w io.Writer) error {
	var index geo.Index[string]
	for name, p := range map[string]geo.Point{
		"Nanshan":   {Lng: 113.92, Lat: 22.54},
		"Luohu":     {Lng: 114.12, Lat: 22.60},
		"Airport":   {Lng: 113.81, Lat: 22.64},
		"Guangzhou": {Lng: 113.26, Lat: 23.13},
	} {
		if _, err := index.Add(name, p); err != nil {
			return err
		}
	}

	home, _ := index.Position("Nanshan")
	fmt.Fprintf(w, "Nanshan is at longitude %g, latitude %g\n", home.Lng, home.Lat)
	if d, ok := index.Distance("Nanshan", "Guangzhou"); ok {
		fmt.Fprintf(w, "Guangzhou is %.1f km away\n", d/geo.Kilometer)
	}

	hits, err := index.Within(geo.Circle{Center: home, Radius: 25 * geo.Kilometer})
	if err != nil {
		return err
	}
	slices.SortFunc(hits, func(a, b geo.Hit[string]) int { return cmp.Compare(a.Distance, b.Distance) })
	fmt.Fprintln(w, "Within 25 km:")
	for _, hit := range hits {
		fmt.Fprintf(w, "  %-8s %4.1f km\n", hit.Member, hit.Distance/geo.Kilometer)
	}
	return nil
}

// couriers plays out a minute and a half on a road that runs north from a shop.
func couriers(w io.Writer) error {
	var f fleet
	shop := geo.Point{Lng: 113.92, Lat: 22.54}
	start := time.Now()

	fmt.Fprintf(w, "\nCouriers, who go stale after %.0fs of silence\n", staleAfter.Seconds())
	for _, e := range []struct {
		second        int
		what, courier string
		lat           float64
	}{
		{0, "report", "ana", 22.55},
		{0, "report", "bo", 22.56},
		{0, "report", "cy", 22.59},
		{0, "report", "dee", 22.57},
		{10, "order", "", 0},
		{20, "report", "cy", 22.545},
		{30, "order", "", 0},
		{50, "report", "dee", 22.58},
		{70, "order", "", 0}, // bo was nearer, but has gone stale
		{75, "order", "", 0},
		{80, "report", "ana", 22.56},
		{80, "release", "ana", 0},
		{90, "order", "", 0},
	} {
		now := start.Add(time.Duration(e.second) * time.Second)
		fmt.Fprintf(w, "  %2ds  ", e.second)
		switch e.what {
		case "report":
			p := geo.Point{Lng: shop.Lng, Lat: e.lat}
			if err := f.report(e.courier, p, now); err != nil {
				return err
			}
			fmt.Fprintf(w, "%s is %.1f km from the shop\n", e.courier, p.DistanceTo(shop)/geo.Kilometer)
		case "release":
			f.release(e.courier)
			fmt.Fprintf(w, "%s is free again\n", e.courier)
		case "order":
			switch hit, err := f.dispatch(shop, now); {
			case errors.Is(err, errNoCourier):
				fmt.Fprintln(w, "ORDER waits: everyone is busy or stale")
			case err != nil:
				return err
			default:
				fmt.Fprintf(w, "ORDER goes to %s, %.1f km away\n", hit.Member, hit.Distance/geo.Kilometer)
			}
		}
	}
	return nil
}
