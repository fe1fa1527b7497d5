package main

import (
	"runtime"
	"runtime/metrics"
	"time"

	gocache "github.com/patrickmn/go-cache"
)

type heapState struct{ live, held, goal, allocated, cycles float64 }

func readHeap() heapState {
	s := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/goal:bytes"},
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/cycles/total:gc-cycles"},
	}
	metrics.Read(s)
	at := func(i int) float64 { return float64(s[i].Value.Uint64()) }
	return heapState{at(0), at(1), at(2), at(3), at(4)}
}

func timeCollection() time.Duration {
	start := time.Now()
	runtime.GC()
	return time.Since(start)
}

// A collectorCost is what a collection of about the present heap takes.
//
// The collector runs during a turn, but most turns end before their garbage has
// set it off, and a median would drop the few that it does fall in. So a turn is
// also charged for its share of the collection to come.
type collectorCost struct {
	took       time.Duration
	live, room float64 // room is the bytes that can be allocated between collections
}

// meter starts a turn. It first collects what others have left, if that is much.
func (c *collectorCost) meter() (owed func() time.Duration) {
	before := readHeap()
	if before.held-before.live > c.room/2 || before.live > 1.5*c.live || before.live < c.live/1.5 {
		busy := processTime()
		c.took = min(timeCollection(), processTime()-busy) // the less, if other programs held it up
		before = readHeap()
		c.live, c.room = before.live, before.goal-before.live
	}
	return func() time.Duration {
		after := readHeap()
		return c.charge(after.allocated-before.allocated, after.cycles-before.cycles)
	}
}

// charge returns the time of the collections that so many bytes call for, beyond the cycles that ran.
func (c *collectorCost) charge(allocated, cycles float64) time.Duration {
	return time.Duration(max(0, allocated/c.room-cycles) * float64(c.took))
}

// collectorRow cannot interleave its rounds, since a collection marks every
// live store.
func collectorRow(b *bench) {
	n := b.n(tenMillion)
	collection := func(store any, rounds int) float64 {
		defer runtime.KeepAlive(store)
		return median(generate(rounds, func(int) float64 { return float64(timeCollection()) }))
	}
	b.row("collector: one full collection with 10M keys", func() result {
		db := fill(plainDB(), n, setExpiring)
		ours := single("cinnabar", atMost(float64(40*time.Millisecond), nanoseconds), collection(db, b.rounds))
		db.Close()
		theirs := single("go-cache", goal{}, collection(fill(gocache.New(ttl, 0), n, addToGoCache), min(b.rounds, 3)))
		return result{unit: nanoseconds, ours: ours, peers: []series{theirs}}
	})
}
