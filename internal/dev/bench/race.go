package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
)

// A loop does the work once for each input, and returns a sum of what it read.
// The sum keeps the reads alive, and must be the same for every entrant.
type loop[T any] func(inputs []T) (sum int)

// A timedLoop is a loop that reads the clock itself.
type timedLoop[T any] func(inputs []T) (elapsed time.Duration, sum int)

type entrant[T any] struct {
	name      string
	goal      goal
	prepare   func(inputs []T) // not timed; may be nil
	run       timedLoop[T]
	unchecked bool // its sum is not comparable with ours
}

// A race times us and our peers in turn, on new inputs for each round.
type race[T any] struct {
	b        *bench
	draw     func() []T
	entrants []entrant[T] // ours first
	hurry    bool
	cores    []float64 // that were busy, in each of our turns that was long enough to tell
}

// A budget is the time after which a race starts no new round, once it has had the fewest.
type budget struct {
	time   time.Duration
	fewest int
}

var (
	usualBudget   = budget{4 * time.Second, 3}
	hurriedBudget = budget{400 * time.Millisecond, 1}
)

func newRace[T any](b *bench, draw func() []T, ours loop[T]) *race[T] {
	return (&race[T]{b: b, draw: draw}).against("cinnabar", goal{}, ours)
}

func (r *race[T]) against(name string, g goal, work loop[T]) *race[T] {
	turn := r.metered(name, func(inputs []T) (time.Duration, int) {
		start := time.Now()
		sum := work(inputs)
		return time.Since(start), sum
	})
	r.entrants = append(r.entrants, entrant[T]{name: name, goal: g, run: func(inputs []T) (time.Duration, int) {
		r.b.collector.tidy()
		return turn(inputs)
	}})
	return r
}

// metered adds the collector's share to the time of the next entrant's work.
func (r *race[T]) metered(name string, work timedLoop[T]) timedLoop[T] {
	ours := len(r.entrants) == 0
	return func(inputs []T) (elapsed time.Duration, sum int) {
		pprof.Do(context.Background(), pprof.Labels("entrant", name), func(context.Context) {
			owed := r.b.collector.meter()
			busy := processTime()
			elapsed, sum = work(inputs)
			if ours && elapsed > 5*time.Millisecond {
				r.cores = append(r.cores, float64(processTime()-busy)/float64(elapsed))
			}
			elapsed += owed()
		})
		return elapsed, sum
	}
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

// hurried gives a race the small budget, which suits a suite of many rows.
func (r *race[T]) hurried() *race[T] {
	r.hurry = true
	return r
}

// run returns the time for one input in each round. A first round warms up,
// and counts only if the budget ends the race early.
func (r *race[T]) run() result {
	limit := usualBudget
	if r.hurry {
		limit = hurriedBudget
	}
	var rounds [][]float64
	for start := time.Now(); len(rounds) <= r.b.rounds; {
		rounds = append(rounds, r.round(len(rounds), r.draw()))
		if !r.b.patient && len(rounds) >= limit.fewest && time.Since(start) > limit.time {
			break
		}
	}
	rounds = rounds[max(0, len(rounds)-r.b.rounds):]
	all := generate(len(r.entrants), func(i int) series {
		return series{r.entrants[i].name, r.entrants[i].goal, generate(len(rounds), func(j int) float64 { return rounds[j][i] })}
	})
	res := result{unit: nanoseconds, ours: all[0], peers: all[1:]}
	if len(r.cores) >= len(rounds) && median(r.cores) > 1.3 {
		res = res.noting("we use %.1f cores", median(r.cores))
	}
	if len(rounds) < r.b.rounds {
		res = res.noting("%d of %d rounds", len(rounds), r.b.rounds)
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
func read[S string | []byte](s S) int {
	if len(s) == 0 {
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
