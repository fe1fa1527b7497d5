package main

import (
	"fmt"
	"math"
	"sync"

	"github.com/tidwall/rtree"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

// An atlas is the same places, "geo" in the keyspace and on the servers, in every entrant.
type atlas struct {
	b      *bench
	places []keyspace.Place
	db     *keyspace.DB
	index  geo.Index[string]
	tree   rtree.RTreeG[string]
}

func geoAddCommand(p keyspace.Place) command {
	return command{"GEOADD", "geo", p.Point.Lng, p.Point.Lat, p.Member}
}

func (b *bench) newAtlas(places []keyspace.Place) *atlas {
	a := &atlas{b: b, places: places, db: b.newDB(keyspace.Options{})}
	b.flushServers()
	b.sendAll(len(places), func(i int) command { return geoAddCommand(places[i]) })
	for i, p := range places {
		must(a.db.GeoAdd("geo", p))
		// A geo key rounds positions. Everyone takes the rounded ones, so that the answers agree.
		places[i].Point = must(a.db.GeoPos("geo", p.Member))[0].Value
	}
	for _, p := range places {
		must(a.index.Add(p.Member, p.Point))
	}
	for _, p := range places {
		at := [2]float64{p.Point.Lng, p.Point.Lat}
		a.tree.Insert(at, at, p.Member)
	}
	return a
}

func geoRows(b *bench) {
	a := sync.OnceValue(func() *atlas { return b.newAtlas(b.cities()) })
	searchRows(b, "cities", a, 5*geo.Kilometer, 5*thousand, times(4), times(0.8))
	searchRows(b, "cities", a, 25*geo.Kilometer, thousand, times(4), times(1.5))
	searchRows(b, "cities", a, 200*geo.Kilometer, hundred, times(4), times(2))
	nearestRows(b, "cities", a, 25*geo.Kilometer, thousand, times(4), times(2))
	nearestRows(b, "cities", a, 200*geo.Kilometer, 2*hundred, times(4), times(2))
}

// centers draws searches around the places themselves, as users are where places are.
func (a *atlas) centers(ops size) func() []geo.Point {
	return picks(a.b, ops, len(a.places), func(i int) geo.Point { return a.places[i].Point })
}

func searchCommand(radius geo.Distance, options ...any) func(geo.Point) command {
	return func(p geo.Point) command {
		return append(command{"GEOSEARCH", "geo", "FROMLONLAT", p.Lng, p.Lat, "BYRADIUS", float64(radius), "m"}, options...)
	}
}

func readHits(hits []geo.Hit[string]) (sum int) {
	for i := range hits {
		sum += read(hits[i].Member)
	}
	return sum
}

func searchRows(b *bench, data string, fixture func() *atlas, radius geo.Distance, ops size, onServer, onTree goal) {
	row := func(subject string, search func(a *atlas, p geo.Point) int) {
		b.row(fmt.Sprintf("%s %s: within %g km", subject, data, float64(radius/geo.Kilometer)), func() result {
			a := fixture()
			return newRace(b, a.centers(ops), on(a, search)).
				against("rtree", onTree, each(func(p geo.Point) int { return readHits(a.searchTree(p, radius)) })).
				againstServers(onServer, readReply, searchCommand(radius)).run()
		})
	}
	row("geo", func(a *atlas, p geo.Point) int {
		return readHits(must(a.index.Within(geo.Circle{Center: p, Radius: radius})))
	})
	row("keyspace geo", func(a *atlas, p geo.Point) (sum int) {
		for _, hit := range must(a.db.GeoSearch("geo", geo.Circle{Center: p, Radius: radius})) {
			sum += read(hit.Member)
		}
		return sum
	})
}

// nearestRows compare only the number of hits, since places can tie for tenth.
func nearestRows(b *bench, data string, fixture func() *atlas, radius geo.Distance, ops size, onServer, onTree goal) {
	row := func(subject string, nearest func(a *atlas, p geo.Point) (hits int)) {
		b.row(fmt.Sprintf("%s %s: nearest 10 within %g km", subject, data, float64(radius/geo.Kilometer)), func() result {
			a := fixture()
			return newRace(b, a.centers(ops), on(a, nearest)).
				against("rtree (flat map)", onTree, each(func(p geo.Point) int { return a.nearestInTree(p, radius) })).
				againstServers(onServer, replyLength, searchCommand(radius, "ASC", "COUNT", 10)).run().
				noting("a server measures every place in the radius")
		})
	}
	row("geo", func(a *atlas, p geo.Point) (hits int) {
		for hit := range must(a.index.Nearby(p, radius)) {
			if hits += count(read(hit.Member) > 0); hits == 10 {
				break
			}
		}
		return hits
	})
	row("keyspace geo", func(a *atlas, p geo.Point) (hits int) {
		opts := keyspace.GeoSearchOptions{Order: keyspace.NearestFirst, Count: 10}
		for _, hit := range must(a.db.GeoSearchWith("geo", geo.Circle{Center: p, Radius: radius}, opts)) {
			hits += count(read(hit.Member) > 0)
		}
		return hits
	})
}

const earthRadius, radians = 6372797.560856, math.Pi / 180

// nearestInTree ranks places on a flat map around the center. That is cheaper
// than our ranking on the sphere, and a little off.
func (a *atlas) nearestInTree(center geo.Point, radius geo.Distance) (hits int) {
	angle, cosLat := float64(radius)/earthRadius, math.Cos(center.Lat*radians)
	limit, reach := math.Sin(angle/2)*math.Sin(angle/2), 1.3*angle/radians // the reach allows for the map's error
	a.tree.Nearby(func(low, high [2]float64, _ string, _ bool) float64 {
		x, y := gap(center.Lng, low[0], high[0]), gap(center.Lat, low[1], high[1])
		if around := gap(center.Lng-math.Copysign(360, center.Lng), low[0], high[0]); around < x {
			x = around
		}
		return x*x*cosLat*cosLat + y*y
	}, func(at, _ [2]float64, member string, squared float64) bool {
		hits += count(haversine(center, cosLat, at) <= limit && read(member) > 0)
		return hits < 10 && squared <= reach*reach
	})
	return hits
}

// gap returns how far v lies outside a range.
func gap(v, low, high float64) float64 {
	switch {
	case v < low:
		return low - v
	case v > high:
		return v - high
	}
	return 0
}

func haversine(center geo.Point, cosLat float64, at [2]float64) float64 {
	u, v := math.Sin((at[1]-center.Lat)*radians/2), math.Sin((at[0]-center.Lng)*radians/2)
	return u*u + cosLat*math.Cos(at[1]*radians)*v*v
}

// searchTree filters the circle's bounding box by the haversine formula. The
// circle must not hold a pole.
func (a *atlas) searchTree(center geo.Point, radius geo.Distance) (hits []geo.Hit[string]) {
	angle := float64(radius) / earthRadius
	cosLat := math.Cos(center.Lat * radians)
	height, width := angle/radians, math.Asin(min(1, math.Sin(angle)/cosLat))/radians
	limit := math.Sin(angle/2) * math.Sin(angle/2)
	visit := func(at, _ [2]float64, member string) bool {
		if h := haversine(center, cosLat, at); h <= limit {
			distance := geo.Distance(2 * earthRadius * math.Asin(math.Sqrt(h)))
			hits = append(hits, geo.Hit[string]{Member: member, Point: geo.Point{Lng: at[0], Lat: at[1]}, Distance: distance})
		}
		return true
	}
	for _, lng := range [...]float64{center.Lng, center.Lng - math.Copysign(360, center.Lng)} {
		if math.Abs(lng)-width <= 180 {
			a.tree.Search([2]float64{lng - width, center.Lat - height}, [2]float64{lng + width, center.Lat + height}, visit)
		}
	}
	return hits
}
