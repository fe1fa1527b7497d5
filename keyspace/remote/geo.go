package remote

import (
	"math"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/geokey"
)

// Positions and distances are worked out here from scores, as a DB does. A
// server's own are rounded.

// GeoAdd is [keyspace.Commands.GeoAdd].
func (c *Client) GeoAdd(key string, places ...keyspace.Place) (added int, err error) {
	return c.GeoAddWith(key, keyspace.GeoAddOptions{}, places...)
}

// GeoAddWith is [keyspace.Commands.GeoAddWith].
func (c *Client) GeoAddWith(key string, opts keyspace.GeoAddOptions, places ...keyspace.Place) (counted int, err error) {
	r := c.write("geoadd", key).argIf(opts.NX, "nx").argIf(opts.XX, "xx").argIf(opts.CH, "ch")
	for _, place := range places {
		r.arg(place.Point.Lng, place.Point.Lat, place.Member)
	}
	return r.needs(len(places), "zcard").check1(dry.GeoAddWith(key, opts, places...)).int()
}

// GeoPos is [keyspace.Commands.GeoPos].
func (c *Client) GeoPos(key string, members ...string) ([]keyspace.Maybe[geo.Point], error) {
	return readScores(c, key, members, geokey.Decode)
}

// GeoHash is [keyspace.Commands.GeoHash].
func (c *Client) GeoHash(key string, members ...string) ([]keyspace.Maybe[string], error) {
	return readScores(c, key, members, geokey.Hash)
}

// GeoDist is [keyspace.Commands.GeoDist].
func (c *Client) GeoDist(key, a, b string) (distance geo.Distance, ok bool, err error) {
	ends, err := c.GeoPos(key, a, b)
	if len(ends) != 2 || !ends[0].OK || !ends[1].OK {
		return 0, false, err
	}
	return geokey.Distance(ends[0].Value, ends[1].Value), true, nil
}

// GeoSearch is [keyspace.Commands.GeoSearch].
func (c *Client) GeoSearch(key string, shape geo.Shape) ([]keyspace.GeoHit, error) {
	return c.GeoSearchWith(key, shape, keyspace.GeoSearchOptions{})
}

// findCenter starts a script that searches its last key. ARGV starts with the
// search's own arguments.
const findCenter = `
local center = ARGV[1] == 'frommember' and redis.call('zscore', KEYS[#KEYS], ARGV[2])
if ARGV[1] == 'frommember' and not center and redis.call('exists', KEYS[#KEYS]) == 1 then
	return redis.error_reply('NOMEMBER at the center')
end`

var searchFromMember = readScript(findCenter + `
return {center, redis.call('geosearch', KEYS[1], unpack(ARGV))}`)

// GeoSearchWith is [keyspace.Commands.GeoSearchWith]. For a polygon it downloads
// the members in a circle around it.
func (c *Client) GeoSearchWith(key string, shape geo.Shape, opts keyspace.GeoSearchOptions) ([]keyspace.GeoHit, error) {
	if _, err := dry.GeoSearchWith(key, shape, opts); refusal(err) != nil {
		return nil, err
	}
	if polygon, ok := sphere.As[geo.Polygon](shape); ok {
		return c.searchPolygon(key, polygon, opts)
	}
	if opts.FromMember == nil {
		found, err := c.read("geosearch", key).search(shape, opts).arg("withhash").array()
		return toHits(found, centerOf(shape)), err
	}
	reply, err := c.eval(searchFromMember, key).search(shape, opts).arg("withhash").array()
	return toHits(at[[]any](reply, 1), geokey.Decode(toScore(at[string](reply, 0)))), err
}

// search adds the arguments for a valid circle or box.
func (r *request) search(shape geo.Shape, opts keyspace.GeoSearchOptions) *request {
	if opts.FromMember != nil {
		r.arg("frommember", *opts.FromMember)
	} else {
		center := centerOf(shape)
		r.arg("fromlonlat", center.Lng, center.Lat)
	}
	if box, ok := sphere.As[geo.Box](shape); ok {
		r.arg("bybox", float64(box.Width), float64(box.Height), "m")
	} else if circle, ok := sphere.As[geo.Circle](shape); ok {
		r.arg("byradius", float64(circle.Radius), "m")
	}
	return r.argIf(opts.Order == keyspace.NearestFirst, "asc").argIf(opts.Order == keyspace.FarthestFirst, "desc").
		argIf(opts.Count > 0, "count", opts.Count).argIf(opts.Any, "any")
}

func centerOf(shape geo.Shape) geo.Point {
	if box, ok := sphere.As[geo.Box](shape); ok {
		return box.Center
	}
	circle, _ := sphere.As[geo.Circle](shape)
	return circle.Center
}

func toHits(found []any, center geo.Point) []keyspace.GeoHit {
	return convert(found, func(hit any) keyspace.GeoHit {
		score := float64(at[int64](as[[]any](hit), 1))
		point := geokey.Decode(score)
		return keyspace.GeoHit{Member: at[string](as[[]any](hit), 0), Point: point, Distance: geokey.Distance(center, point), Score: score}
	})
}

// searchPolygon has a DB search the candidates, since Redis has no polygons and
// Valkey's have other edges.
func (c *Client) searchPolygon(key string, polygon geo.Polygon, opts keyspace.GeoSearchOptions) ([]keyspace.GeoHit, error) {
	const mapLimit = 85 // degrees of latitude, near which a server's circles miss members
	var region sphere.Region
	if err := sphere.Compile[geo.Circle, geo.Box, geo.Polygon](&region, polygon, 90); err != nil {
		return nil, err
	}
	bound := geo.Circle{Center: geo.Point(region.Center), Radius: geo.Distance(region.Reach)}
	if math.Abs(region.Center.Lat)+region.HalfLat > mapLimit {
		bound = geo.Circle{Radius: geo.Distance(math.Inf(1))}
	}
	candidates, err := c.GeoSearch(key, bound)
	if err != nil {
		return nil, err
	}
	db := newScratch()
	defer db.Close()
	if _, err := db.ZAdd(key, convert(candidates, func(h keyspace.GeoHit) keyspace.Z {
		return keyspace.Z{Member: h.Member, Score: h.Score}
	})...); err != nil {
		return nil, err
	}
	return db.GeoSearchWith(key, polygon, opts)
}

// GeoSearchStore is [keyspace.Commands.GeoSearchStore].
func (c *Client) GeoSearchStore(dst, src string, shape geo.Shape) (int, error) {
	return c.GeoSearchStoreWith(dst, src, shape, keyspace.GeoSearchStoreOptions{})
}

// searchAndStore divides stored distances by its last argument, which may be any unit.
var searchAndStore = writeScript(findCenter + `
local unit = tonumber(table.remove(ARGV))
local count = redis.call('geosearchstore', KEYS[1], KEYS[2], unpack(ARGV))
if unit ~= 0 and unit ~= 1 then
	local stored = redis.call('zrange', KEYS[1], 0, -1, 'withscores')
	for i = 1, #stored, 2 do
		redis.call('zadd', KEYS[1], string.format('%.17g', stored[i + 1] / unit), stored[i])
	end
end
return count`)

// GeoSearchStoreWith is [keyspace.Commands.GeoSearchStoreWith]. With a polygon it
// runs as a [Client.Update].
func (c *Client) GeoSearchStoreWith(dst, src string, shape geo.Shape, opts keyspace.GeoSearchStoreOptions) (int, error) {
	if _, err := dry.GeoSearchStoreWith(dst, src, shape, opts); refusal(err) != nil {
		return 0, err
	}
	if _, ok := sphere.As[geo.Polygon](shape); ok {
		return emulate(c.Update, []string{dst, src}, func(tx *keyspace.Tx) (int, error) {
			return tx.GeoSearchStoreWith(dst, src, shape, opts)
		})
	}
	return c.eval(searchAndStore, dst, src).search(shape, opts.GeoSearchOptions).
		argIf(opts.StoreDist != 0, "storedist").arg(float64(opts.StoreDist)).int()
}
