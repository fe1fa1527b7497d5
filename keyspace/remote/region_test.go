package remote_test

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
	"github.com/cinnabar/cinnabar/keyspace"
)

func TestRegionSearches(t *testing.T) {
	t.Run("DB", func(t *testing.T) { checkRegionSearches(t, local(t, keyspace.Options{}), 5000, 100) })
	eachTarget(t, func(t *testing.T, on target) { checkRegionSearches(t, on.connect(t), 500, 20) })
}

func checkRegionSearches(t *testing.T, store keyspace.Store, members, regions int) {
	const key, dst = "{geo}all", "{geo}found"
	gen := spheretest.NewGenerator(1, 85)
	places, names := make([]keyspace.Place, members), make([]string, members)
	for i := range places {
		names[i] = strconv.Itoa(i)
		places[i] = keyspace.Place{Member: names[i], Point: gen.Point()}
	}
	must(store.GeoAdd(key, places...))
	positions := must(store.GeoPos(key, names...))
	for range regions {
		region := must(geo.NewRegion(gen.Parts()...))
		var want, got []string
		for i, p := range positions {
			if region.Contains(p.Value) {
				want = append(want, names[i])
			}
		}
		hits := must(store.GeoSearchWith(key, region, keyspace.GeoSearchOptions{Order: keyspace.NearestFirst}))
		for _, hit := range hits {
			got = append(got, hit.Member)
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) || must(store.GeoSearchStore(dst, key, region)) != len(want) {
			t.Fatalf("the search finds %d members, or stores another number; want %d", len(got), len(want))
		}
		nearest := must(store.GeoSearchWith(key, region, keyspace.GeoSearchOptions{Count: 5}))
		if !slices.EqualFunc(nearest, hits[:min(5, len(hits))], func(a, b keyspace.GeoHit) bool { return a.Distance == b.Distance }) {
			t.Fatalf("the nearest are %v", nearest)
		}
	}
	check(t, store.Set(dst, "text", 0))
	beyondTheMap := must(geo.NewRegion([]geo.Ring{{{Lng: 1, Lat: 88}, {Lng: 2, Lat: 88}, {Lng: 2, Lat: 89}}}))
	if _, err := store.GeoSearch(dst, beyondTheMap); !errors.Is(err, keyspace.ErrWrongType) {
		t.Errorf("a search of a string gives %v", err)
	}
	if _, err := store.GeoSearch(key, (*geo.Region)(nil)); !errors.Is(err, geo.ErrInvalidShape) {
		t.Errorf("a nil region gives %v", err)
	}
}
