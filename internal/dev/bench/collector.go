package main

import (
	"runtime"
	"time"

	gocache "github.com/patrickmn/go-cache"
)

// collectorRow cannot interleave its rounds, since a collection marks every
// live store.
func collectorRow(b *bench) {
	n := b.n(tenMillion)
	collections := func(store any) []float64 {
		defer runtime.KeepAlive(store)
		runtime.GC()
		return generate(b.rounds, func(int) float64 {
			start := time.Now()
			runtime.GC()
			return float64(time.Since(start))
		})
	}
	b.row("collector: one full collection with 10M keys", func() result {
		db := fill(plainDB(), n, setExpiring)
		ours := series{name: "cinnabar", figures: collections(db)}
		db.Close()
		theirs := series{"go-cache", times(2), collections(fill(gocache.New(ttl, 0), n, addToGoCache))}
		return result{unit: nanoseconds, ours: ours, peers: []series{theirs}}
	})
}
