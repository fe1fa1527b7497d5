package main

import (
	"errors"
	"time"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/set"
	"github.com/cinnabar/cinnabar/zset"
)

const (
	staleAfter = time.Minute
	maxPickup  = 10 * geo.Kilometer
)

var errNoCourier = errors.New("no free courier in range")

// A fleet belongs to one goroutine, such as a dispatcher that reads a channel.
type fleet struct {
	positions geo.Index[string]
	lastSeen  zset.Set[string, int64] // in Unix milliseconds
	busy      set.Set[string]
}

// report adds a courier or moves one.
func (f *fleet) report(courier string, p geo.Point, now time.Time) error {
	if _, err := f.positions.Add(courier, p); err != nil {
		return err
	}
	_, err := f.lastSeen.Add(courier, now.UnixMilli())
	return err
}

// dispatch finds the nearest free courier, who is then busy until release. The
// search goes outwards, and reads no further than it has to.
func (f *fleet) dispatch(pickup geo.Point, now time.Time) (geo.Hit[string], error) {
	f.dropStale(now)
	nearest, err := f.positions.Nearby(pickup, maxPickup)
	if err != nil {
		return geo.Hit[string]{}, err
	}
	for hit := range nearest {
		if f.busy.Add(hit.Member) { // false if already busy
			return hit, nil
		}
	}
	return geo.Hit[string]{}, errNoCourier
}

func (f *fleet) release(courier string) { f.busy.Remove(courier) }

// dropStale forgets where silent couriers were. A busy one stays busy.
func (f *fleet) dropStale(now time.Time) {
	stale := zset.AtMost(now.Add(-staleAfter).UnixMilli())
	for courier := range f.lastSeen.RangeByScore(stale, 0) {
		f.positions.Remove(courier)
	}
	f.lastSeen.RemoveRangeByScore(stale)
}
