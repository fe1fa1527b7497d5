package keyspace_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/cinnabar/cinnabar/keyspace"
)

// counters models three keys that hold positive integers, or 0 when missing.
type counters [3]int64

var counterKeys = []string{"a", "b", "c"}

// A call is a command on keys i and j, written once for the DB and once for the model.
type call struct {
	run   func(db *keyspace.DB, i, j string) counters
	model func(s *counters, i, j int) counters
}

func integer(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

var calls = []call{
	{
		func(db *keyspace.DB, i, _ string) counters { return counters{must(db.Incr(i))} },
		func(s *counters, i, _ int) counters { s[i]++; return counters{s[i]} },
	}, {
		func(db *keyspace.DB, i, _ string) counters { return counters{integer(get(&db.Commands, i))} },
		func(s *counters, i, _ int) counters { return counters{s[i]} },
	}, {
		func(db *keyspace.DB, _, _ string) (out counters) {
			for i, v := range must(db.MGet(counterKeys...)) {
				out[i] = integer(v.Value)
			}
			return out
		},
		func(s *counters, _, _ int) counters { return *s },
	}, {
		func(db *keyspace.DB, i, j string) counters {
			check(db.MSet(keyspace.KeyValue{Key: i, Value: "5"}, keyspace.KeyValue{Key: j, Value: "7"}))
			return counters{}
		},
		func(s *counters, i, j int) counters { s[i], s[j] = 5, 7; return counters{} },
	}, {
		func(db *keyspace.DB, i, j string) counters {
			if errors.Is(db.Rename(i, j), keyspace.ErrNoSuchKey) {
				return counters{}
			}
			return counters{1}
		},
		func(s *counters, i, j int) counters {
			if s[i] == 0 {
				return counters{}
			}
			s[i], s[j] = 0, s[i]
			return counters{1}
		},
	}, {
		func(db *keyspace.DB, _, _ string) counters { return counters{int64(must(db.DBSize()))} },
		func(s *counters, _, _ int) counters { return counters{min(s[0], 1) + min(s[1], 1) + min(s[2], 1)} },
	}, { // moves 3 from i to j, and rolls back if that leaves i with nothing
		func(db *keyspace.DB, i, j string) (out counters) {
			_ = db.Update([]string{i, j}, func(tx *keyspace.Tx) error {
				out[1] = must(tx.IncrBy(j, 3))
				runtime.Gosched()
				if out[0] = must(tx.DecrBy(i, 3)); out[0] <= 0 {
					return errAbort
				}
				return nil
			})
			return out
		},
		func(s *counters, i, j int) counters {
			out := counters{s[i] - 3, s[j] + 3}
			if out[0] > 0 {
				s[i], s[j] = out[0], out[1]
			}
			return out
		},
	},
}

func TestConcurrentHistoriesAreLinearizable(t *testing.T) {
	type input struct{ call, i, j int }
	model := porcupine.Model{
		Init: func() any { return counters{} },
		Step: func(state, in, out any) (bool, any) {
			s, op := state.(counters), in.(input)
			return calls[op.call].model(&s, op.i, op.j) == out, s
		},
	}
	for round := range sized(20, 500) {
		db := newDB(t, keyspace.Options{MaxMemory: int64(round%2) << 20})
		const clients, steps = 5, 200
		history := make([]porcupine.Operation, clients*steps)
		var clock atomic.Int64
		var wg sync.WaitGroup
		for client := range clients {
			wg.Go(func() {
				r := rand.New(rand.NewPCG(uint64(round), uint64(client)))
				for step := range steps {
					in := input{call: r.IntN(len(calls)), i: r.IntN(3)}
					in.j = (in.i + 1 + r.IntN(2)) % 3
					start := clock.Add(1)
					out := calls[in.call].run(db, counterKeys[in.i], counterKeys[in.j])
					history[client*steps+step] = porcupine.Operation{ClientId: client, Input: in, Call: start, Output: out, Return: clock.Add(1)}
				}
			})
		}
		wg.Wait()
		if !porcupine.CheckOperations(model, history) {
			t.Fatalf("round %d is not linearizable", round)
		}
	}
}
