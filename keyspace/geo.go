package keyspace

import (
	"cmp"
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/ranked"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/geokey"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Place is a member of a geo key and its position.
type Place struct {
	Member string
	Point  geo.Point
}

// GeoAddOptions are the options of [Commands.GeoAddWith]. NX excludes XX.
type GeoAddOptions struct {
	NX bool // only add new members
	XX bool // only move existing ones
	CH bool // count moved members as well as new ones
}

// GeoAdd adds or moves members, and returns how many are new. A geo key is a
// sorted set with geohashes for scores, so ZRem removes a member. Positions snap
// to a grid of about 60 cm, and latitudes past ±85.05112878 are refused.
//
// Cost: O(m log n). Redis: GEOADD.
func (c *Commands) GeoAdd(key string, places ...Place) (added int, err error) {
	return c.GeoAddWith(key, GeoAddOptions{}, places...)
}

// GeoAddWith is [Commands.GeoAdd] with options.
//
// Cost: O(m log n). Redis: GEOADD.
func (c *Commands) GeoAddWith(key string, opts GeoAddOptions, places ...Place) (counted int, err error) {
	members := make([]Z, 0, 4)
	for _, place := range places {
		score, err := geokey.Encode(place.Point)
		if err != nil {
			return 0, badArgument(key, err)
		}
		members = append(members, Z{place.Member, score})
	}
	return c.ZAddWith(key, ZAddOptions{NX: opts.NX, XX: opts.XX, CH: opts.CH}, members...)
}

// GeoPos returns the positions of members.
//
// Cost: O(m). Redis: GEOPOS.
func (c *Commands) GeoPos(key string, members ...string) ([]Maybe[geo.Point], error) {
	return readScores(c, key, members, geokey.Decode)
}

// GeoHash returns the 11-character geohashes of members.
//
// Cost: O(m). Redis: GEOHASH.
func (c *Commands) GeoHash(key string, members ...string) ([]Maybe[string], error) {
	return readScores(c, key, members, geokey.Hash)
}

// GeoDist returns the distance between two members, or false if either is missing.
//
// Cost: O(1). Redis: GEODIST.
func (c *Commands) GeoDist(key, a, b string) (distance geo.Distance, ok bool, err error) {
	err = readZSet(c, key, func(z value.ZSet) {
		scoreA, okA := z.Score(a)
		scoreB, okB := z.Score(b)
		if ok = okA && okB; ok {
			distance = geokey.Distance(geokey.Decode(scoreA), geokey.Decode(scoreB))
		}
	})
	return distance, ok, err
}

// GeoHit is a member that a search found.
type GeoHit struct {
	Member   string
	Point    geo.Point
	Distance geo.Distance // from the center of the shape
	Score    float64      // its 52-bit geohash
}

// GeoOrder is the order of a search's results.
type GeoOrder uint8

// The orders.
const (
	Unordered GeoOrder = iota
	NearestFirst
	FarthestFirst
)

// GeoSearchOptions are the options of [Commands.GeoSearchWith].
type GeoSearchOptions struct {
	// FromMember moves the center of a circle or box to this member. If the
	// key exists without it, that is [ErrNoSuchMember].
	FromMember *string
	Order      GeoOrder
	// Count, unless 0, keeps only that many: the nearest, found without reading
	// the whole shape, or the farthest under [FarthestFirst].
	Count int
	// Any lets Count keep the first that are found instead.
	Any bool
}

// GeoSearch returns the members within a circle, box, polygon or region, in no order.
//
// Cost: O(log n + m). Redis: GEOSEARCH.
func (c *Commands) GeoSearch(key string, shape geo.Shape) ([]GeoHit, error) {
	return c.GeoSearchWith(key, shape, GeoSearchOptions{})
}

// GeoSearchWith is [Commands.GeoSearch] with options.
//
// Cost: O(log n + m log m). Redis: GEOSEARCH.
func (c *Commands) GeoSearchWith(key string, shape geo.Shape, opts GeoSearchOptions) ([]GeoHit, error) {
	if err := opts.validate(); err != nil {
		return nil, badArgument(key, err)
	}
	var hits []GeoHit
	var searchErr error
	err := readZSet(c, key, func(z value.ZSet) { hits, searchErr = search(&z, shape, opts) })
	if hits != nil { // so the shape is valid, and a second look at it would only cost time
		return hits, nil
	}
	return nil, badArgument(key, opts.validateShape(shape), err, searchErr)
}

func (o GeoSearchOptions) validate() error {
	switch {
	case o.Order > FarthestFirst:
		return invalidOptions("unknown Order")
	case o.Any && o.Count == 0:
		return invalidOptions("Any needs a Count")
	}
	return atLeast("Count", o.Count, 0)
}

func (o GeoSearchOptions) validateShape(shape geo.Shape) (err error) {
	if o.FromMember != nil {
		if shape, err = geokey.Recenter(shape, geo.Point{}); err != nil {
			return err
		}
	}
	return geokey.Validate(shape)
}

func search(z *value.ZSet, shape geo.Shape, o GeoSearchOptions) (hits []GeoHit, err error) {
	if o.FromMember != nil {
		score, ok := z.Score(*o.FromMember)
		if !ok {
			return nil, fmt.Errorf("%w: %.100q", ErrNoSuchMember, *o.FromMember)
		}
		if shape, err = geokey.Recenter(shape, geokey.Decode(score)); err != nil {
			return nil, err
		}
	}
	return geokey.Search[GeoHit](z, shape, geokey.Query{
		Sorted: o.Order != Unordered, Descending: o.Order == FarthestFirst, Count: o.Count, Any: o.Any,
	})
}

// GeoSearchStoreOptions are the options of [Commands.GeoSearchStoreWith].
type GeoSearchStoreOptions struct {
	GeoSearchOptions
	// StoreDist, unless 0, stores as each score the distance in this unit, such
	// as geo.Kilometer. The result is then no geo key.
	StoreDist geo.Distance
}

// GeoSearchStore replaces dst with the result of [Commands.GeoSearch] on src,
// and returns its size.
//
// Cost: O(log n + m log m). Redis: GEOSEARCHSTORE.
func (c *Commands) GeoSearchStore(dst, src string, shape geo.Shape) (int, error) {
	return c.GeoSearchStoreWith(dst, src, shape, GeoSearchStoreOptions{})
}

// GeoSearchStoreWith is [Commands.GeoSearchStore] with options.
//
// Cost: O(log n + m log m). Redis: GEOSEARCHSTORE.
func (c *Commands) GeoSearchStoreWith(dst, src string, shape geo.Shape, opts GeoSearchStoreOptions) (int, error) {
	err := cmp.Or(opts.validate(), opts.validateShape(shape))
	if !(opts.StoreDist >= 0) { // or NaN
		err = invalidOptions("StoreDist is not a unit")
	}
	if err != nil {
		return 0, badArgument(src, err)
	}
	return c.storePairs(dst, []string{src}, func(op *engine.Op) ([]value.Pair, error) {
		z, err := lookupZSet(op, src)
		if z == nil {
			return nil, err
		}
		hits, err := search(z, shape, opts.GeoSearchOptions)
		if err != nil {
			return nil, badArgument(src, err)
		}
		pairs := make([]value.Pair, len(hits))
		for i, hit := range hits {
			if opts.StoreDist != 0 {
				hit.Score = float64(hit.Distance / opts.StoreDist)
			}
			if math.IsNaN(hit.Score) {
				return nil, ErrNaN
			}
			pairs[i] = value.Pair{Member: hit.Member, Score: hit.Score}
		}
		return ranked.Sorted(pairs), nil
	})
}
