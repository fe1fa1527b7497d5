package conformance

import (
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
)

var _ = register(family{commands: geoCommands, themes: []theme{
	{name: "geo", fill: "GEOADD $point $next", drain: "ZREM $next", forms: `
		+ GEOADD $key [NX | XX] [CH] {$point $member}
		- ZREM $key {$member}
		(GEOPOS | GEOHASH) $key {$member}
		GEODIST $key $member $member [m | km | mi | ft]
		GEOSEARCH $key ` + area + ` [COUNT $positive] [WITHDIST] [WITHHASH] [WITHCOORD]
		GEOSEARCH $key ` + area + ` COUNT $positive ANY
		GEOSEARCHSTORE $key $key ` + area + ` [COUNT $positive]
		GEOSEARCHSTORE ` + distancesKey + ` $key ` + area + ` [COUNT $positive] STOREDIST`},
}})

var geoCommands = map[string]command{
	"GEOADD": func(s keyspace.Store, a *args) reply {
		key := a.str()
		var o keyspace.GeoAddOptions
		a.options(options{"NX": on(&o.NX), "XX": on(&o.XX), "CH": on(&o.CH)})
		places := repeated(a, func() keyspace.Place { return keyspace.Place{Point: a.point(), Member: a.str()} })
		if o != (keyspace.GeoAddOptions{}) {
			return value(s.GeoAddWith(key, o, places...))
		}
		return value(s.GeoAdd(key, places...))
	},
	"GEOPOS": func(s keyspace.Store, a *args) reply {
		points, err := s.GeoPos(a.str(), a.rest()...)
		return unless(err, eachMaybe(points, coordinates))
	},
	"GEOHASH": func(s keyspace.Store, a *args) reply { return maybes(s.GeoHash(a.str(), a.rest()...)) },
	"GEODIST": func(s keyspace.Store, a *args) reply {
		d, ok, err := s.GeoDist(a.str(), a.str(), a.str())
		if a.more() {
			d /= a.unit()
		}
		return optional(distance(d), ok, err)
	},
	"GEOSEARCH": func(s keyspace.Store, a *args) reply {
		key, q := a.str(), a.search()
		if q.GeoSearchOptions == (keyspace.GeoSearchOptions{}) {
			return q.hits(s.GeoSearch(key, q.shape))
		}
		return q.hits(s.GeoSearchWith(key, q.shape, q.GeoSearchOptions))
	},
	"GEOSEARCHSTORE": func(s keyspace.Store, a *args) reply {
		dst, src, q := a.str(), a.str(), a.search()
		o := keyspace.GeoSearchStoreOptions{GeoSearchOptions: q.GeoSearchOptions}
		if q.storeDist {
			o.StoreDist = q.unit
		}
		if o == (keyspace.GeoSearchStoreOptions{}) {
			return value(s.GeoSearchStore(dst, src, q.shape))
		}
		return value(s.GeoSearchStoreWith(dst, src, q.shape, o))
	},
}

func (a *args) point() geo.Point { return geo.Point{Lng: a.float(), Lat: a.float()} }

func (a *args) unit() geo.Distance {
	return oneOf(a, map[string]geo.Distance{"M": geo.Meter, "KM": geo.Kilometer, "MI": geo.Mile, "FT": geo.Foot})
}

func coordinates(p geo.Point) reply { return []reply{p.Lng, p.Lat} }

// A search is the arguments of GEOSEARCH or GEOSEARCHSTORE.
type search struct {
	keyspace.GeoSearchOptions
	shape                                    geo.Shape
	unit                                     geo.Distance
	withDist, withHash, withCoord, storeDist bool
}

func (a *args) search() (q search) {
	var center geo.Point
	var size []float64
	by := func(dimensions int) func() {
		return func() {
			words := &args{a.take(dimensions)}
			size, q.unit = repeated(words, words.float), a.unit()
		}
	}
	a.options(options{
		"FROMMEMBER": point(&q.FromMember, a.str), "FROMLONLAT": read(&center, a.point),
		"BYRADIUS": by(1), "BYBOX": by(2),
		"ASC": assign(&q.Order, keyspace.NearestFirst), "DESC": assign(&q.Order, keyspace.FarthestFirst),
		"COUNT": read(&q.Count, a.int), "ANY": on(&q.Any),
		"WITHDIST": on(&q.withDist), "WITHHASH": on(&q.withHash), "WITHCOORD": on(&q.withCoord), "STOREDIST": on(&q.storeDist),
	})
	switch len(size) {
	case 1:
		q.shape = geo.Circle{Center: center, Radius: geo.Distance(size[0]) * q.unit}
	case 2:
		q.shape = geo.Box{Center: center, Width: geo.Distance(size[0]) * q.unit, Height: geo.Distance(size[1]) * q.unit}
	default:
		refuse("a search needs BYRADIUS or BYBOX")
	}
	return q
}

func (q search) hits(hits []keyspace.GeoHit, err error) reply {
	return unless(err, each(hits, func(hit keyspace.GeoHit) reply {
		parts := []reply{hit.Member}
		if q.withDist {
			parts = append(parts, distance(hit.Distance/q.unit))
		}
		if q.withHash {
			parts = append(parts, int64(hit.Score))
		}
		if q.withCoord {
			parts = append(parts, coordinates(hit.Point))
		}
		if len(parts) == 1 {
			return hit.Member
		}
		return parts
	}))
}
