package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
)

// A loop does the work once for each input, and returns a sum of what it read.
// The sum keeps the reads alive, and must be the same for every entrant.
type loop[T any] func(inputs []T) (sum int)

type entrant[T any] struct {
	name      string
	goal      goal
	prepare   func(inputs []T) // not timed; may be nil
	run       func(inputs []T) (elapsed time.Duration, sum int)
	unchecked bool // its sum is not comparable with ours
}

// A race times us and our peers in turn, on new inputs for each round.
type race[T any] struct {
	b        *bench
	draw     func() []T
	entrants []entrant[T] // ours first
	hurry    bool
}

// patience is the time after which a hurried race starts no new round.
const patience = 1500 * time.Millisecond

func newRace[T any](b *bench, draw func() []T, ours loop[T]) *race[T] {
	return (&race[T]{b: b, draw: draw}).against("cinnabar", goal{}, ours)
}

func (r *race[T]) against(name string, g goal, work loop[T]) *race[T] {
	run := func(inputs []T) (elapsed time.Duration, sum int) {
		pprof.Do(context.Background(), pprof.Labels("entrant", name), func(context.Context) {
			start := time.Now()
			sum = work(inputs)
			elapsed = time.Since(start)
		})
		return elapsed, sum
	}
	r.entrants = append(r.entrants, entrant[T]{name: name, goal: g, run: run})
	return r
}

// againstServers adds the servers, which run one command for each input. sum
// reads a reply as our loop does; if it is nil, their answers go unchecked.
func (r *race[T]) againstServers(g goal, sum func(reply any) int, cmd func(T) command) *race[T] {
	for _, s := range r.b.servers {
		run := func(inputs []T) (time.Duration, int) {
			return s.time(len(inputs), func(i int) command { return cmd(inputs[i]) }, sum)
		}
		r.entrants = append(r.entrants, entrant[T]{name: s.name, goal: g, run: run, unchecked: sum == nil})
	}
	return r
}

// after has the latest entrant run prepare, untimed, before each of its turns.
func (r *race[T]) after(prepare func(inputs []T)) *race[T] {
	r.entrants[len(r.entrants)-1].prepare = prepare
	return r
}

// hurried lets a slow race end early, unless the run is patient.
func (r *race[T]) hurried() *race[T] {
	r.hurry = !r.b.patient
	return r
}

// run returns the time for one input in each round. A first round warms up, and
// counts only if a hurried race ends with it.
func (r *race[T]) run() result {
	all := make([]series, len(r.entrants))
	for i, e := range r.entrants {
		all[i] = series{name: e.name, goal: e.goal}
	}
	var spent time.Duration
	for round := 0; round <= r.b.rounds; round++ {
		inputs := r.draw()
		start := time.Now()
		times := r.round(round, inputs)
		spent += time.Since(start)
		late := r.hurry && spent > patience
		if round > 0 || late {
			for i, t := range times {
				all[i].figures = append(all[i].figures, t)
			}
		}
		if late {
			break
		}
	}
	res := result{unit: nanoseconds, ours: all[0], peers: all[1:]}
	if n := len(res.ours.figures); n < r.b.rounds {
		res.remark = fmt.Sprintf("%d of %d rounds", n, r.b.rounds)
	}
	return res
}

func (r *race[T]) round(number int, inputs []T) []float64 {
	n := len(r.entrants)
	times, sums := make([]float64, n), make([]int, n)
	for turn := range n {
		i := (turn + number) % n // each in turn goes first
		e := r.entrants[i]
		if e.prepare != nil {
			e.prepare(inputs)
		}
		collectIfDue()
		elapsed, sum := e.run(inputs)
		times[i], sums[i] = float64(elapsed)/float64(len(inputs)), sum
	}
	for i, e := range r.entrants {
		if !e.unchecked && sums[i] != sums[0] {
			check(fmt.Errorf("our answers sum to %d, and those of %s to %d", sums[0], e.name, sums[i]))
		}
	}
	return times
}

// collectIfDue keeps one entrant from paying for another's garbage. Collecting
// before every turn would take longer than the races do.
func collectIfDue() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	if live, held := samples[0].Value.Uint64(), samples[1].Value.Uint64(); held > live+live/3 {
		runtime.GC()
	}
}

// onEveryCore shares the inputs of work among one goroutine for each core.
func onEveryCore[T any](work loop[T]) loop[T] {
	return func(inputs []T) int {
		var sum atomic.Int64
		var wg sync.WaitGroup
		cores := runtime.GOMAXPROCS(0)
		for c := range cores {
			wg.Go(func() { sum.Add(int64(work(inputs[c*len(inputs)/cores : (c+1)*len(inputs)/cores]))) })
		}
		wg.Wait()
		return int(sum.Load())
	}
}

// read touches the bytes of a result, as its user would.
func read(s string) int {
	if s == "" {
		return 0
	}
	return int(s[len(s)-1])
}

func count(ok bool) int {
	if ok {
		return 1
	}
	return 0
}
