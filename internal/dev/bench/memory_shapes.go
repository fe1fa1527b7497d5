package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A filler gives a key its j'th element, in a DB and on a server.
type filler struct {
	name    string
	add     func(db *keyspace.DB, key string, j int, text string)
	command func(key string, j int, text string) command
}

var (
	counterFiller = filler{"counter",
		func(db *keyspace.DB, key string, _ int, _ string) { must(db.Incr(key)) },
		func(key string, _ int, _ string) command { return command{"INCR", key} }}
	monthFiller = filler{"check-in month",
		func(db *keyspace.DB, key string, j int, _ string) { must(db.SetBit(key, uint32(2*j), true)) },
		func(key string, j int, _ string) command { return command{"SETBIT", key, 2 * j, 1} }}
	stringFiller = filler{"string",
		func(db *keyspace.DB, key string, _ int, text string) { check(db.Set(key, text, 0)) },
		func(key string, _ int, text string) command { return command{"SET", key, text} }}
	listFiller = filler{"list",
		func(db *keyspace.DB, key string, _ int, text string) { must(db.RPush(key, text)) },
		func(key string, _ int, text string) command { return command{"RPUSH", key, text} }}
	setFiller = filler{"set",
		func(db *keyspace.DB, key string, _ int, text string) { must(db.SAdd(key, text)) },
		func(key string, _ int, text string) command { return command{"SADD", key, text} }}
	hashFiller = filler{"hash",
		func(db *keyspace.DB, key string, j int, text string) {
			must(db.HSet(key, keyspace.Field{Name: fieldName(j), Value: text}))
		},
		func(key string, j int, text string) command { return command{"HSET", key, fieldName(j), text} }}
	timedHashFiller = filler{"hash with TTLs",
		func(db *keyspace.DB, key string, j int, text string) {
			check(db.HSetEx(key, ttl, keyspace.Field{Name: fieldName(j), Value: text}))
		},
		func(key string, j int, text string) command {
			return command{"HSETEX", key, "EX", int(ttl.Seconds()), "FIELDS", 1, fieldName(j), text}
		}}
	zsetFiller = scoredBy("zset", func(j int) float64 { return float64(j * 37 % 100003) })
)

func fieldName(j int) string { return "f" + strconv.Itoa(j) }

func scoredBy(name string, score func(j int) float64) filler {
	return filler{name,
		func(db *keyspace.DB, key string, j int, text string) {
			must(db.ZAdd(key, keyspace.Z{Member: text, Score: score(j)}))
		},
		func(key string, j int, text string) command { return command{"ZADD", key, score(j), text} }}
}

// A wording makes the i'th of a kind of element.
type wording struct {
	name string
	text func(i int) string
}

var (
	accountNames = wording{"names", func(i int) string { return fmt.Sprintf("acct/%09x", scatter(i)) }}
	shortIDs     = wording{"ids", func(i int) string { return strconv.FormatInt(1_000_000+int64(i)*7919%9_000_000, 10) }}
	logLines     = wording{"JSON log lines", func(i int) string {
		r := drawsOf(i)
		return fmt.Sprintf(`{"time":%d,"level":%q,"path":"/api/%s/%d","status":%d,"ms":%d,"user":"u%d"}`,
			1_800_000_000_000+int64(i)*13, oneOf(r, "info", "info", "info", "warn"), oneOf(r, "orders", "carts", "users", "search"),
			r.IntN(100_000), oneOf(r, 200, 200, 200, 404, 500), r.IntN(900), r.IntN(50_000))
	}}
	uuids = wording{"UUIDs", func(i int) string {
		r := drawsOf(i)
		return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48))
	}}
	addresses = wording{"e-mail addresses", func(i int) string {
		r := drawsOf(i)
		return fmt.Sprintf("%s%d@%s", letters(r, 3+r.IntN(12)), i, oneOf(r, "example.com", "mail.example.org", "example.net"))
	}}
	wordings = []wording{
		accountNames, shortIDs, logLines,
		{"serial numbers", func(i int) string { return strconv.Itoa(i % 30_000) }},
		{"19-digit ids", func(i int) string { return strconv.FormatInt(1e18+drawsOf(i).Int64N(8e18), 10) }},
		uuids, addresses,
	}
)

func tokens(length int) wording {
	return wording{fmt.Sprintf("%d-byte tokens", length), func(i int) string { return letters(drawsOf(i), length) }}
}

func blobs(length int) wording {
	return wording{fmt.Sprintf("%d-byte blobs", length), func(i int) string {
		r := drawsOf(i)
		return string(generate(length, func(int) byte { return byte(r.Uint32()) }))
	}}
}

func drawsOf(i int) *rand.Rand { return rand.New(rand.NewPCG(uint64(scatter(i)), uint64(i))) }

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func letters(r *rand.Rand, n int) string {
	return string(generate(n, func(int) byte { return 'a' + byte(r.IntN(26)) }))
}

// A holding is a shape of data: keys that each hold length elements.
type holding struct {
	filler
	length int
	of     wording
}

func (s holding) String() string {
	if s.of.name == "" {
		return s.name
	}
	return fmt.Sprintf("%s of %d %s", s.name, s.length, s.of.name)
}

// From this length up a shape has one key, and its figures are for an element.
const oneKeyFrom = 100_000

// weighShape adds each element by its own command, to as many keys as make
// about so many elements, or fewer if they are long. It takes a few MiB to hide
// the fixed costs of a DB's shards and of a server's connection.
func (b *bench) weighShape(s holding, elements size) *footprint {
	if s.of.text == nil {
		s.of.text = func(int) string { return "" }
	}
	keys := b.n(size(min(int(elements), 40*int(elements)/(1+len(s.of.text(0)))))) / s.length
	keys = min(max(keys, 1), b.n(100*thousand))
	per, long := keys, s.length >= oneKeyFrom
	if s.length = b.n(size(s.length)); long {
		per *= s.length
	}
	f := b.newFootprint(per, goal{}, inDB(keys*s.length, func(db *keyspace.DB, i int) {
		s.add(db, accountNames.text(i/s.length), i%s.length, s.of.text(i))
	}))
	return f.againstServers(times(1), keys*s.length, func(i int) command {
		return s.command(accountNames.text(i/s.length), i%s.length, s.of.text(i))
	})
}

// A survey gathers our share of the smaller server's memory on each shape.
type survey []surveyed

type surveyed struct {
	holding
	*footprint
	share float64
}

func (v *survey) weigh(b *bench, s holding, elements size) result {
	f := b.weighShape(s, elements)
	if len(f.peers) > 0 {
		least := slices.Min(generate(len(f.peers), func(i int) float64 { return f.peers[i].figures[0] }))
		*v = append(*v, surveyed{s, f, f.ours.figures[0] / least})
	}
	return f.result
}

func (v survey) mean(g goal) result {
	logs := 0.0
	for _, s := range v {
		logs += math.Log(s.share)
	}
	return result{
		unit: percent, ours: single("cinnabar", g, math.Exp(logs/float64(len(v)))),
	}.noting("%d shapes, as a share of the smaller server", len(v))
}

func shapeRows(b *bench) {
	var all survey
	for _, s := range []holding{
		{filler: counterFiller, length: 1}, {filler: monthFiller, length: 15},
		{listFiller, 10, shortIDs}, {listFiller, 200, shortIDs}, {listFiller, 500_000, accountNames},
		{zsetFiller, 10, accountNames}, {zsetFiller, 100, accountNames}, {zsetFiller, 500_000, shortIDs},
		{setFiller, 10, shortIDs}, {setFiller, 100, accountNames}, {setFiller, 400, shortIDs}, {setFiller, 500_000, accountNames},
		{hashFiller, 10, shortIDs}, {hashFiller, 100, shortIDs}, {hashFiller, 500_000, shortIDs},
	} {
		b.row("memory by shape: "+s.String(), func() result { return all.weigh(b, s, 900*thousand) })
	}
	if len(all) > 0 {
		b.row("memory by shape: geometric mean", func() result { return all.mean(atMost(0.75, percent)) })
	}
}

// drawShape favors the lengths and widths at which a server changes its encoding.
func drawShape(r *rand.Rand) holding {
	upTo := func(limit float64) int { return int(math.Pow(limit, r.Float64())) }
	s := holding{
		filler: oneOf(r, stringFiller, listFiller, listFiller, setFiller, setFiller, hashFiller, hashFiller, timedHashFiller, zsetFiller,
			scoredBy("zset by time", func(j int) float64 { return 1.8e12 + score(j) }),
			scoredBy("zset by price", func(j int) float64 { return math.Mod(score(j), 100_000) / 100 })),
		length: oneOf(r, upTo(20_000), upTo(1000), oneOf(r, 128, 512)+r.IntN(2)),
		of:     oneOf(r, wordings...),
	}
	if r.IntN(3) == 0 {
		s.of = oneOf(r, tokens, tokens, blobs)(oneOf(r, 7+upTo(2000), 64+r.IntN(2)))
	}
	if s.name == stringFiller.name {
		s.length = 1
	}
	return s
}

func randomShapeRows(b *bench) {
	const drawn, shown = 60, 10
	var all survey
	b.row("memory at random: geometric mean", func() result {
		for range max(drawn/b.shrink, 2) {
			all.weigh(b, drawShape(b.rand), 400*thousand)
		}
		over := each(func(s surveyed) int { return count(s.share > 1) })(all)
		return all.mean(goal{}).noting("%d are above it", over)
	})
	slices.SortFunc(all, func(x, y surveyed) int { return int(1e6 * (y.share - x.share)) })
	for _, s := range all[:min(shown, len(all))] {
		b.row("memory at random: among the worst, "+s.String(), func() result { return s.result })
	}
}
