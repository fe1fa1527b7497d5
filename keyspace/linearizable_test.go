package keyspace_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
	"github.com/cinnabar/cinnabar/list"
)

// A world is the model: three keys, and a clock that a call moves on by an hour.
type world struct {
	keys [3]cell
	hour int
}

// A cell is a key. A deadline is the last hour of life, or 0 for none.
type cell struct {
	kind     keyspace.Type
	deadline int
	n        int    // a counter, or a stream's length
	items    string // a list, a letter each
	members  [2]struct {
		there    bool
		deadline int
	}
}

var modelKeys, modelElements = []string{"a", "b", "c"}, []string{"x", "y"}

// tidy removes what has expired or is empty.
func (w *world) tidy() {
	gone := func(deadline int) bool { return deadline != 0 && deadline < w.hour }
	for i := range w.keys {
		c := &w.keys[i]
		for e := range c.members {
			if m := &c.members[e]; !m.there || gone(m.deadline) {
				m.there, m.deadline = false, 0
			}
		}
		if gone(c.deadline) || c.n == 0 && c.items == "" && !c.members[0].there && !c.members[1].there {
			*c = cell{}
		}
	}
}

// as runs f on key i if that is missing or of the given kind.
func (w *world) as(i int, kind keyspace.Type, f func(c *cell) any) any {
	if c := &w.keys[i]; c.kind == kind || c.kind == keyspace.TypeNone {
		c.kind = kind
		return f(c)
	}
	return wrongType
}

const wrongType, timedOut = "wrong type", "timed out"

func answer[T any](v T, err error) any {
	if errors.Is(err, keyspace.ErrWrongType) {
		return wrongType
	} else if errors.Is(err, context.DeadlineExceeded) {
		return timedOut
	}
	return must(v, err)
}

// An input is a call on keys i and j and element e, with a deadline in mind.
type input struct{ call, i, j, e, deadline int }

// A subject is the DB, and its clock.
type subject struct {
	*keyspace.DB
	origin time.Time
	mu     sync.Mutex
	hour   atomic.Int64
}

func (s *subject) timeOf(deadline int) time.Time {
	return s.origin.Add(time.Duration(deadline)*time.Hour + 30*time.Minute)
}

// A call is a command, written once for the DB and once for the model.
type call struct {
	run   func(db *subject, i, j, e string, deadline time.Time) any
	model func(w *world, in input) any
}

func integer(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func briefly[T any](wait func(ctx context.Context) (T, error)) any {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Microsecond)
	defer cancel()
	return answer(wait(ctx))
}

var keyCalls = []call{
	{
		func(db *subject, _, _, _ string, _ time.Time) any {
			db.mu.Lock()
			defer db.mu.Unlock()
			seal.EngineOf(db).SetClock(db.origin.Add(time.Duration(db.hour.Add(1)) * time.Hour))
			return nil
		},
		func(w *world, _ input) any { w.hour++; return nil },
	}, {
		func(db *subject, i, _, _ string, deadline time.Time) any { return must(db.ExpireAt(i, deadline)) },
		func(w *world, in input) any {
			w.keys[in.i].deadline = in.deadline
			return w.keys[in.i].kind != keyspace.TypeNone
		},
	}, {
		func(db *subject, i, _, _ string, _ time.Time) any { return must(db.Type(i)) },
		func(w *world, in input) any { return w.keys[in.i].kind },
	}, {
		func(db *subject, i, j, _ string, _ time.Time) any { return must(db.Del(i, j)) },
		func(w *world, in input) any {
			n := min(int(w.keys[in.i].kind), 1) + min(int(w.keys[in.j].kind), 1)
			w.keys[in.i], w.keys[in.j] = cell{}, cell{}
			return n
		},
	}, {
		func(db *subject, i, j, _ string, _ time.Time) any {
			return errors.Is(db.Rename(i, j), keyspace.ErrNoSuchKey)
		},
		func(w *world, in input) any {
			missing := w.keys[in.i] == cell{}
			if !missing {
				w.keys[in.i], w.keys[in.j] = cell{}, w.keys[in.i]
			}
			return missing
		},
	}, {
		func(db *subject, _, _, _ string, _ time.Time) any { return must(db.DBSize()) },
		func(w *world, _ input) any {
			return len(slices.DeleteFunc(slices.Clone(w.keys[:]), func(c cell) bool { return c == cell{} }))
		},
	},
}

var valueCalls = []call{
	{
		func(db *subject, i, _, _ string, _ time.Time) any { return answer(db.Incr(i)) },
		func(w *world, in input) any {
			return w.as(in.i, keyspace.TypeString, func(c *cell) any { c.n++; return int64(c.n) })
		},
	}, {
		func(db *subject, _, _, _ string, _ time.Time) any {
			var out [3]int
			for i, v := range must(db.MGet(modelKeys...)) {
				out[i] = int(integer(v.Value))
			}
			return out
		},
		func(w *world, _ input) any {
			var out [3]int
			for i, c := range w.keys {
				if c.kind == keyspace.TypeString {
					out[i] = c.n
				}
			}
			return out
		},
	}, { // pushes to j and counts in i, and rolls back if that count is odd
		func(db *subject, i, j, e string, _ time.Time) (out any) {
			_ = db.Update([]string{i, j}, func(tx *keyspace.Tx) error {
				if out = answer(tx.RPush(j, e)); out == wrongType {
					return errAbort
				}
				runtime.Gosched()
				n, err := tx.Incr(i)
				if out = answer(n, err); err != nil || n%2 == 1 {
					return errAbort
				}
				return nil
			})
			return out
		},
		func(w *world, in input) any {
			after := *w
			return after.as(in.j, keyspace.TypeList, func(queue *cell) any {
				return after.as(in.i, keyspace.TypeString, func(c *cell) any {
					if queue.items, c.n = queue.items+modelElements[in.e], c.n+1; c.n%2 == 0 {
						*w = after
					}
					return int64(c.n)
				})
			})
		},
	}, {
		func(db *subject, i, _, e string, _ time.Time) any { return answer(db.RPush(i, e)) },
		func(w *world, in input) any {
			return w.as(in.i, keyspace.TypeList, func(c *cell) any { c.items += modelElements[in.e]; return len(c.items) })
		},
	}, {
		func(db *subject, i, j, _ string, _ time.Time) any {
			return briefly(func(ctx context.Context) (string, error) { return db.BLMove(ctx, i, j, list.Front, list.Back) })
		},
		func(w *world, in input) any {
			return w.as(in.i, keyspace.TypeList, func(from *cell) any {
				if from.items == "" {
					return timedOut
				}
				return w.as(in.j, keyspace.TypeList, func(to *cell) any {
					item := from.items[:1]
					from.items, to.items = from.items[1:], to.items+item
					return item
				})
			})
		},
	}, {
		func(db *subject, i, _, _ string, _ time.Time) any {
			return briefly(func(ctx context.Context) (string, error) {
				_, z, err := db.BZPopMin(ctx, i)
				return z.Member, err
			})
		},
		func(w *world, in input) any {
			return w.as(in.i, keyspace.TypeZSet, func(c *cell) any {
				for e := range c.members {
					if c.members[e].there {
						c.members[e].there = false
						return modelElements[e]
					}
				}
				return timedOut
			})
		},
	}, {
		func(db *subject, i, _, e string, _ time.Time) any {
			if _, err := db.XAdd(i, keyspace.Field{Name: e}); err != nil {
				return answer(0, err)
			}
			return nil
		},
		func(w *world, in input) any {
			return w.as(in.i, keyspace.TypeStream, func(c *cell) any { c.n++; return nil })
		},
	}, {
		func(db *subject, i, _, _ string, _ time.Time) any { return answer(db.XLen(i)) },
		func(w *world, in input) any { return w.as(in.i, keyspace.TypeStream, func(c *cell) any { return c.n }) },
	},
}

// elementCalls add, expire and list the elements of one kind of key.
func elementCalls(kind keyspace.Type, add func(db *subject, key, e string) (bool, error),
	expire func(db *subject, key string, deadline time.Time, e ...string) ([]keyspace.FieldOutcome, error),
	all func(db *subject, key string) ([]string, error),
) []call {
	return []call{
		{
			func(db *subject, i, _, e string, _ time.Time) any { return answer(add(db, i, e)) },
			func(w *world, in input) any {
				return w.as(in.i, kind, func(c *cell) any {
					added := !c.members[in.e].there
					c.members[in.e].there = true
					return added
				})
			},
		}, {
			func(db *subject, i, _, e string, deadline time.Time) any {
				outcomes, err := expire(db, i, deadline, e)
				return answer(err == nil && outcomes[0] != keyspace.FieldMissing, err)
			},
			func(w *world, in input) any {
				return w.as(in.i, kind, func(c *cell) any {
					c.members[in.e].deadline = in.deadline
					return c.members[in.e].there
				})
			},
		}, {
			func(db *subject, i, _, _ string, _ time.Time) any {
				elements, err := all(db, i)
				slices.Sort(elements)
				return answer(strings.Join(elements, ""), err)
			},
			func(w *world, in input) any {
				return w.as(in.i, kind, func(c *cell) any {
					elements := ""
					for e, m := range c.members {
						if m.there {
							elements += modelElements[e]
						}
					}
					return elements
				})
			},
		},
	}
}

func isNew(added int, err error) (bool, error) { return added == 1, err }

var calls = slices.Concat(keyCalls, valueCalls,
	elementCalls(keyspace.TypeHash, func(db *subject, key, e string) (bool, error) { return db.HSetNX(key, e, "v") },
		(*subject).HExpireAt, (*subject).HKeys),
	elementCalls(keyspace.TypeSet, func(db *subject, key, e string) (bool, error) { return isNew(db.SAdd(key, e)) },
		(*subject).SExpireAt, (*subject).SMembers),
	elementCalls(keyspace.TypeZSet, func(db *subject, key, e string) (bool, error) { return isNew(db.ZAdd(key, keyspace.Z{Member: e})) },
		(*subject).ZExpireAt, func(db *subject, key string) (members []string, _ error) {
			all, err := db.ZRange(key, 0, -1)
			for _, z := range all {
				members = append(members, z.Member)
			}
			return members, err
		}),
)

func TestConcurrentHistoriesAreLinearizable(t *testing.T) {
	model := porcupine.Model{
		Init: func() any { return world{hour: 1} },
		Step: func(state, in, out any) (bool, any) {
			if out == timedOut { // which takes nothing, and may have been behind another waiter
				return true, state
			}
			w := state.(world)
			want := calls[in.(input).call].model(&w, in.(input))
			w.tidy()
			return want == out, w
		},
	}
	answers := map[string]bool{}
	for round := range sized(30, 1000) {
		db := &subject{DB: newDB(t, keyspace.Options{MaxMemory: int64(round%2) << 20}), origin: time.Now().Add(-time.Hour)}
		db.hour.Store(1)
		const clients, steps = 4, 250
		history := make([]porcupine.Operation, clients*steps)
		var clock atomic.Int64
		var wg sync.WaitGroup
		for client := range clients {
			wg.Go(func() {
				r := rand.New(rand.NewPCG(uint64(round), uint64(client)))
				for step := range steps {
					in := input{call: r.IntN(len(calls)), i: r.IntN(3), e: r.IntN(2), deadline: int(db.hour.Load()) + r.IntN(2)}
					in.j = (in.i + 1 + r.IntN(2)) % 3
					start := clock.Add(1)
					out := calls[in.call].run(db, modelKeys[in.i], modelKeys[in.j], modelElements[in.e], db.timeOf(in.deadline))
					history[client*steps+step] = porcupine.Operation{ClientId: client, Input: in, Call: start, Output: out, Return: clock.Add(1)}
				}
			})
		}
		wg.Wait()
		if !porcupine.CheckOperations(model, history) {
			t.Fatalf("round %d is not linearizable", round)
		}
		for _, op := range history {
			if op.Output != wrongType && op.Output != timedOut {
				answers[fmt.Sprint(op.Input.(input).call)] = true
			}
		}
	}
	equal(t, "calls that succeeded", len(answers), len(calls))
}
