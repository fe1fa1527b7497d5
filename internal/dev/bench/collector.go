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

// meter starts a turn.
func (c *collectorCost) meter() (owed func() time.Duration) {
	before := readHeap()
	return func() time.Duration { return c.charge(before, readHeap()) }
}

// tidy collects what others have left, if that is much.
func (c *collectorCost) tidy() {
	if h := readHeap(); h.held-h.live > c.room/2 || c.resized(h) {
		c.collect()
	}
}

func (c *collectorCost) resized(h heapState) bool { return h.live > 1.5*c.live || h.live < c.live/1.5 }

// collect keeps the shortest time for a heap, since the machine can only add to it.
func (c *collectorCost) collect() {
	took, h := timeCollection(), readHeap()
	if c.resized(h) {
		c.took, c.live = took, h.live
		for spent := took; spent < 20*time.Millisecond; spent += took {
			took = timeCollection()
			c.took = min(c.took, took)
		}
	}
	c.took, c.room = min(c.took, took), h.goal-h.live
}

// charge returns the share of a collection for what a turn allocated since the last one.
func (c *collectorCost) charge(before, after heapState) time.Duration {
	left := after.allocated - before.allocated
	if after.cycles > before.cycles {
		left = min(left, max(0, after.held-after.live))
	}
	return time.Duration(min(1, left/c.room) * float64(c.took))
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
