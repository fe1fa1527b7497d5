package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const pauseLimit = 5 * time.Millisecond

// A pause is the longest of many waits, and the command that had it if there were several.
type pause struct {
	time.Duration
	command string
}

// A pauseTrial sets up a measurement, which is then told if the collector is on.
type pauseTrial = func() func(collecting bool) pause

// pauseRow repeats a trial that is over the limit with the collector off. A pause
// that our own work causes comes back, and one that the machine causes does not.
func (b *bench) pauseRow(work string, collecting bool, trial pauseTrial) {
	state := map[bool]string{false: "off", true: "on"}[collecting]
	b.row("pause: "+work+", collector "+state, func() result {
		try := func() pause {
			measure := trial()
			if !collecting {
				runtime.GC()
				defer debug.SetGCPercent(debug.SetGCPercent(-1))
			}
			return measure(collecting)
		}
		res, p := result{unit: nanoseconds}, try()
		if p.Duration > pauseLimit && !collecting {
			other := try()
			if other.Duration < p.Duration {
				p, other = other, p
			}
			res = res.noting("the better of two; the other took %s", nanoseconds(float64(other.Duration)))
		}
		if p.command != "" {
			res = res.noting("in %s", p.command)
		}
		res.ours = single("cinnabar", atMost(float64(pauseLimit), nanoseconds), float64(p.Duration))
		return res
	})
}

func (b *bench) pauseRows(work string, trial pauseTrial) {
	b.pauseRow(work, false, trial)
	b.pauseRow(work, true, trial)
}

// longestWork returns an upper bound on the time of any of n writes: that of the
// slowest few in a row, since the clock costs more than a write does. It is CPU
// time, unless there is the collector to wait for.
func longestWork(n int, collecting bool, write func(i int)) (longest pause) {
	const few = 32
	clock, start := threadTime, time.Now()
	if collecting {
		clock = func() time.Duration { return time.Since(start) }
	} else {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	last := clock()
	for from := 0; from < n; from += few {
		for i := from; i < min(from+few, n); i++ {
			write(i)
		}
		now := clock()
		longest.Duration, last = max(longest.Duration, now-last), now
	}
	return longest
}

type namedWrite struct {
	name string
	run  func(db *keyspace.DB, i int)
}

// longestWait takes turns among writes, with random numbers below n, until done.
// It returns the longest that one took by the wall clock.
func longestWait(b *bench, db *keyspace.DB, n int, writes []namedWrite, done func() bool) (longest pause) {
	for i := 0; i%1000 != 1 || !done(); i++ {
		w, at := writes[i%len(writes)], b.rand.IntN(n)
		start := time.Now()
		w.run(db, at)
		if took := time.Since(start); took > longest.Duration {
			longest = pause{took, w.name}
		}
	}
	return longest
}

// scaleRows take a container to 10M elements, compare it there with one of 1M,
// and empty it.
func scaleRows(b *bench, c container) {
	n, fewer := b.n(tenMillion), b.n(million)
	var large *containerOps // nil unless it is full
	small := sync.OnceValue(func() *containerOps { return new(c.filled(b, fewer)) })
	needLarge := func() {
		if large == nil {
			large = new(c.filled(b, n))
		}
	}
	grow := func() func(bool) pause {
		large = new(c.open(b))
		return func(collecting bool) pause {
			return longestWork(n, collecting, func(i int) { large.add(c.element(i)) })
		}
	}
	shrink := func() func(bool) pause {
		needLarge()
		order, ops := b.rand.Perm(n), large
		large = nil
		return func(collecting bool) pause {
			return longestWork(n, collecting, func(i int) { ops.remove(c.element(order[i])) })
		}
	}
	growthRow := func(work string, do func(*containerOps, element) int) {
		b.row(fmt.Sprintf("growth: %s, %s at 10M", c.name, work), func() result {
			needLarge()
			small := small()
			draw := picks(b, 30*thousand, n, func(i int) [2]element { return [2]element{c.element(i), c.element(i % fewer)} })
			return newRace(b, draw, each(func(e [2]element) int { return do(large, e[0]) })).
				against("at 1M", times(0.5), each(func(e [2]element) int { return do(small, e[1]) })).run()
		})
	}

	b.pauseRow(c.name+", growing to 10M", true, grow)
	growthRow("read", func(ops *containerOps, e element) int { return count(ops.find(e)) })
	growthRow("remove and add", func(ops *containerOps, e element) int {
		ops.remove(e)
		ops.add(e)
		return 0
	})
	b.pauseRow(c.name+", shrinking from 10M", true, shrink)
	b.pauseRow(c.name+", growing to 10M", false, grow)
	b.pauseRow(c.name+", shrinking from 10M", false, shrink)
}

func expiryRows(b *bench) {
	n, lasting := b.n(million), b.n(10*thousand)
	b.pauseRows("a write, while 1M keys expire together", func() func(bool) pause {
		start := time.Now()
		db := fill(plainDB(), lasting+n, setExpiring)
		loading := time.Since(start)
		return func(bool) pause {
			defer db.Close()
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
			return longestWait(b, db, lasting, []namedWrite{{"Set", setString}}, reclaimed(db, due))
		}
	})
}
