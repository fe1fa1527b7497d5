package main

import (
	"fmt"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/cinnabar/cinnabar/keyspace"
)

type policy struct {
	name, onServer string
	eviction       keyspace.Eviction
}

var policies = []policy{{"LRU", "allkeys-lru", keyspace.AllKeysLRU}, {"LFU", "allkeys-lfu", keyspace.AllKeysLFU}}

// serverBytesPerKey is about what a server takes for a key and a value.
const serverBytesPerKey = 80

// A replay is the outcome of asking for each key of a trace, and storing it on
// a miss. The first quarter only warms the cache.
type replay struct {
	hitRate float64
	held    int // keys, on average
}

// replayTrace hands a cache the trace in pieces. serve returns a piece's hits.
func replayTrace(trace []int, serve loop[int], held func() int) replay {
	const pieces, warming = 200, 50
	var hits, keys int
	for i := range pieces {
		got := serve(trace[i*len(trace)/pieces : (i+1)*len(trace)/pieces])
		if i >= warming {
			hits, keys = hits+got, keys+held()
		}
	}
	return replay{float64(hits) / float64(len(trace)-warming*len(trace)/pieces), keys / (pieces - warming)}
}

func hitRateRows(b *bench) {
	n := b.n(million)
	capacity := n / 20
	traces := []struct {
		name   string
		inScan func(request int) bool
	}{
		{"Zipf trace", func(int) bool { return false }},
		{"Zipf trace with scans", func(i int) bool { return i/capacity%4 == 3 }},
	}
	for _, t := range traces {
		for _, p := range policies {
			b.row(fmt.Sprintf("hit rate: %s, %s", t.name, p.name), func() result {
				popular := b.zipf(n)
				return b.hitRates(p, capacity, generate(n, func(i int) int {
					if t.inScan(i) {
						return n + i
					}
					return popular()
				}))
			})
		}
	}
}

// hitRates lets the first server settle how many keys every cache holds.
func (b *bench) hitRates(p policy, held int, trace []int) result {
	res := result{unit: percent, higherIsBetter: true}
	if len(b.servers) > 0 {
		s := b.servers[0]
		theirs := b.replayOnServer(s, p, held, trace)
		held = theirs.held
		res.peers = append(res.peers, single(s.name, noLower, theirs.hitRate))
	}
	ours := replayOnOurs(p, held, trace)
	res.ours = single("cinnabar", goal{}, ours.hitRate)
	res.peers = append(res.peers, single("otter", goal{}, replayOnOtter(held, trace).hitRate))
	return res.noting("holding %d keys; peers %d", ours.held, held)
}

func (b *bench) replayOnServer(s *server, p policy, capacity int, trace []int) replay {
	const getOrSet = `if redis.call('GET', KEYS[1]) then return 1 end redis.call('SET', KEYS[1], ARGV[1]) return 0`
	s.do("FLUSHALL", "SYNC")
	script := s.do("SCRIPT", "LOAD", getOrSet)
	defer s.bound(p.onServer, capacity*serverBytesPerKey)()
	var pace time.Duration
	if p.eviction == keyspace.AllKeysLRU {
		pace = 25 * time.Microsecond
		b.note("The server's LRU clock counts seconds, so it gets its trace slowly, at 40,000 requests a second.")
	}
	return replayTrace(trace, func(ids []int) (hits int) {
		next := time.Now().Add(time.Duration(len(ids)) * pace)
		s.send(len(ids), func(i int) command { return command{"EVALSHA", script, 1, key(ids[i]), value(ids[i])} },
			func(reply any) { hits += readReply(reply) })
		time.Sleep(time.Until(next))
		return hits
	}, func() int { return readReply(s.do("DBSIZE")) })
}

// boundFor returns options under which a DB holds n keys from set.
func boundFor(p policy, n int, set func(*keyspace.DB, int)) keyspace.Options {
	db := fill(must(keyspace.New(keyspace.Options{MaxMemory: 1 << 40, Eviction: p.eviction})), n, set)
	defer db.Close()
	return keyspace.Options{MaxMemory: db.Stats().Bytes, Eviction: p.eviction}
}

// replayOnOurs corrects its bound until it holds as many keys as asked, since a
// DB that evicts is not laid out as one that only grew.
func replayOnOurs(p policy, held int, trace []int) (r replay) {
	opts := boundFor(p, held, setString)
	for range 4 {
		if r = replayOnDB(opts, trace); r.held <= held && r.held >= held-held/200 {
			break
		}
		opts.MaxMemory = int64(float64(opts.MaxMemory) * 0.999 * float64(held) / float64(r.held))
	}
	return r
}

func replayOnDB(opts keyspace.Options, trace []int) replay {
	db := must(keyspace.New(opts))
	defer db.Close()
	return replayTrace(trace, each(func(id int) int {
		_, hit, err := db.Get(key(id))
		check(err)
		if !hit {
			setString(db, id)
		}
		return count(hit)
	}), func() int { return db.Stats().Keys })
}

func replayOnOtter(held int, trace []int) replay {
	// Evicting in the caller keeps it from overshooting its bound or dropping accesses.
	c := otter.Must(&otter.Options[string, string]{MaximumSize: held, Executor: func(fn func()) { fn() }})
	defer c.StopAllGoroutines()
	return replayTrace(trace, each(func(id int) int {
		_, hit := c.GetIfPresent(key(id))
		if !hit {
			c.Set(key(id), value(id))
		}
		return count(hit)
	}), c.EstimatedSize)
}
