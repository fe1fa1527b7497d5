package remote

import (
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

// GeoSearchWith is [keyspace.Commands.GeoSearchWith]. For a polygon or a region it
// downloads the members in and near it.
func (c *Client) GeoSearchWith(key string, shape geo.Shape, opts keyspace.GeoSearchOptions) ([]keyspace.GeoHit, error) {
	if _, err := dry.GeoSearchWith(key, shape, opts); refusal(err) != nil {
		return nil, err
	}
	if !onServer(shape) {
		return c.searchLocally(key, shape, opts)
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

// onServer reports whether a server can search for shape. Redis has no polygons,
// and Valkey's have other edges.
func onServer(shape geo.Shape) bool {
	switch shape.(type) {
	case geo.Circle, *geo.Circle, geo.Box, *geo.Box:
		return true
	}
	return false
}

// readRanges returns the members in each range of scores. It starts with ZCARD so
// that a key of another type is an error even if there is no range.
var readRanges = readScript(`
redis.call('zcard', KEYS[1])
local found = {}
for i = 1, #ARGV, 2 do
	found[#found + 1] = redis.call('zrange', KEYS[1], ARGV[i], '(' .. ARGV[i + 1], 'byscore', 'withscores')
end
return found`)

// searchLocally has a DB search the members in the cells that shape overlaps. A
// server's own search of a circle around it would miss some at the map's limits.
func (c *Client) searchLocally(key string, shape geo.Shape, opts keyspace.GeoSearchOptions) ([]keyspace.GeoHit, error) {
	ranges, err := geokey.Ranges(shape)
	if err != nil {
		return nil, err
	}
	r := c.eval(readRanges, key)
	for _, scores := range ranges {
		r.arg(scores.From, scores.To)
	}
	found, err := r.array()
	if err != nil {
		return nil, err
	}
	db := newScratch()
	defer db.Close()
	for _, members := range found {
		if _, err := db.ZAdd(key, toMembers(as[[]any](members))...); err != nil {
			return nil, err
		}
	}
	return db.GeoSearchWith(key, shape, opts)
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

// GeoSearchStoreWith is [keyspace.Commands.GeoSearchStoreWith]. With a polygon or
// a region it runs as a [Client.Update].
func (c *Client) GeoSearchStoreWith(dst, src string, shape geo.Shape, opts keyspace.GeoSearchStoreOptions) (int, error) {
	if _, err := dry.GeoSearchStoreWith(dst, src, shape, opts); refusal(err) != nil {
		return 0, err
	}
	if !onServer(shape) {
		return emulate(c.Update, []string{dst, src}, func(tx *keyspace.Tx) (int, error) {
			return tx.GeoSearchStoreWith(dst, src, shape, opts)
		})
	}
	return c.eval(searchAndStore, dst, src).search(shape, opts.GeoSearchOptions).
		argIf(opts.StoreDist != 0, "storedist").arg(float64(opts.StoreDist)).int()
}
