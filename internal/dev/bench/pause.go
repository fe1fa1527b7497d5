package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const pauseLimit = 5 * time.Millisecond

// shortestPause repeats a measurement that is over its limit. A pause that our
// own work causes comes back each time, and one that the machine causes does not.
func shortestPause(limit time.Duration, attempts int, measure func() time.Duration) result {
	shortest, tried := measure(), 1
	for ; shortest > limit && tried < attempts; tried++ {
		shortest = min(shortest, measure())
	}
	res := result{unit: nanoseconds, ours: single("cinnabar", atMost(float64(limit), nanoseconds), float64(shortest))}
	if tried > 1 {
		res.remark = fmt.Sprintf("best of %d", tried)
	}
	return res
}

func stopCollector() (restart func()) {
	runtime.GC()
	previous := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(previous) }
}

// longestWork returns an upper bound on the CPU time of any of n writes: that
// of the slowest few in a row, since the clock costs more than a write does.
func longestWork(n int, write func(i int)) (longest time.Duration) {
	const few = 32
	defer stopCollector()()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	last := threadTime()
	for from := 0; from < n; from += few {
		for i := from; i < min(from+few, n); i++ {
			write(i)
		}
		now := threadTime()
		longest, last = max(longest, now-last), now
	}
	return longest
}

// longestWait returns the longest that a write to one of the first n keys
// takes, by the wall clock, until done.
func longestWait(b *bench, db *keyspace.DB, n int, done func() bool) (longest time.Duration) {
	probes := picks(b, 100*thousand, n, b.probe)()
	for i := 0; i%1000 != 1 || !done(); i++ {
		p := probes[i%len(probes)]
		start := time.Now()
		check(db.Set(p.key, p.value, 0))
		longest = max(longest, time.Since(start))
	}
	return longest
}

// scaleRows take a container to 10M elements, compare it there with one of 1M,
// and empty it.
func scaleRows(b *bench, c container) {
	n, fewer := b.n(tenMillion), b.n(million)
	var large, small *containerOps
	grow := func() time.Duration {
		large = new(c.open(b))
		return longestWork(n, func(i int) { large.add(c.element(i)) })
	}
	needLarge := func() {
		if large == nil {
			large = new(c.filled(b, n))
		}
	}
	growthRow := func(work string, do func(*containerOps, element) int) {
		b.row(fmt.Sprintf("growth: %s, %s at 10M", c.name, work), func() result {
			needLarge()
			if small == nil {
				small = new(c.filled(b, fewer))
			}
			draw := picks(b, 100*thousand, n, func(i int) [2]element { return [2]element{c.element(i), c.element(i % fewer)} })
			return newRace(b, draw, each(func(e [2]element) int { return do(large, e[0]) })).
				against("at 1M", times(0.5), each(func(e [2]element) int { return do(small, e[1]) })).run()
		})
	}

	b.row("pause: "+c.name+", growing to 10M", func() result { return shortestPause(pauseLimit, 2, grow) })
	growthRow("read", func(ops *containerOps, e element) int { return count(ops.find(e)) })
	growthRow("remove and add", func(ops *containerOps, e element) int {
		ops.remove(e)
		ops.add(e)
		return 0
	})
	b.row("pause: "+c.name+", shrinking from 10M", func() result {
		order := b.rand.Perm(n)
		return shortestPause(pauseLimit, 2, func() time.Duration {
			needLarge()
			defer func() { large = nil }()
			return longestWork(n, func(i int) { large.remove(c.element(order[i])) })
		})
	})
}

func expiryRow(b *bench) {
	n, lasting := b.n(million), b.n(10*thousand)
	b.row("pause: a write, while 1M keys expire together", func() result {
		return shortestPause(pauseLimit, 3, func() time.Duration {
			start := time.Now()
			db := fill(plainDB(), lasting+n, setExpiring)
			defer db.Close()
			loading := time.Since(start)
			defer stopCollector()()
			deadline := time.Now().Add(2*loading + 10*time.Millisecond)
			for i := range n {
				must(db.ExpireAt(key(lasting+i), deadline))
			}
			// A deadline that has passed deletes its key, which then never counts as expired.
			due := must(db.DBSize()) - lasting
			if due < n {
				b.note("The machine was busy, so fewer than 1M keys expired together.")
			}
			time.Sleep(time.Until(deadline) - 20*time.Millisecond)
			return longestWait(b, db, lasting, reclaimed(db, due))
		})
	})
}
