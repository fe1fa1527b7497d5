package remote_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

func oneOf[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomBatch uses so few keys and names that its steps meet.
func randomBatch(r *rand.Rand) (b *keyspace.Batch, story []string) {
	b = new(keyspace.Batch)
	for range 1 + r.IntN(3) {
		key, name := oneOf(r, "{k}a", "{k}b", "{k}c"), oneOf(r, "x", "")
		names := []string{name, "x", ""}[:r.IntN(4)]
		text := oneOf(r, "0", "-1", "999999999", "-1000000000", "9223372036854775806", "-9223372036854775807", "9223372036854775808", "01", "-0", "")
		n := oneOf[int64](r, 1, -1, 2, -2, 1e9, math.MaxInt64, math.MinInt64)
		score := oneOf(r, 0, 0.1, math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324)
		ttl := oneOf(r, 0, time.Hour, time.Hour)
		start, stop := r.IntN(6)-3, oneOf(r, -3, -1, 0, 1, math.MaxInt, math.MinInt)
		steps := []func(){
			func() { b.IfExists(key) }, func() { b.IfMissing(key) }, func() { b.IfEqual(key, text) },
			func() { b.IfFieldEqual(key, name, text) }, func() { b.IfFieldMissing(key, name) }, func() { b.IfScore(key, name, score) },
			func() { b.Set(key, text, ttl) }, func() { b.Del(key) }, func() { b.Expire(key, ttl) }, func() { b.Persist(key) },
			func() { b.IncrBy(key, n) }, func() { b.IncrBy(key, n); b.IncrBy(key, -n); b.IncrBy(key, n/2) },
			func() { b.HSet(key, keyspace.Field{Name: name, Value: text}) }, func() { b.HSet(key) },
			func() { b.HDel(key, names...) }, func() { b.HIncrBy(key, name, n) },
			func() { b.LPush(key, names...) }, func() { b.RPush(key, names...) }, func() { b.LTrim(key, start, stop) },
			func() { b.SAdd(key, names...) }, func() { b.SRem(key, names...) },
			func() { b.ZAdd(key, keyspace.Z{Member: name, Score: score}) }, func() { b.ZRem(key, names...) }, func() { b.ZIncrBy(key, name, score) },
		}
		// Neighbours in the list work on one type.
		for i, left := r.IntN(len(steps)), r.IntN(3); i < len(steps) && left >= 0; i, left = i+r.IntN(3), left-1 {
			steps[i]()
			story = append(story, fmt.Sprintf("\n\tstep %d: %s %q %q %q %d %g %v %d..%d", i, key, name, names, text, n, score, ttl, start, stop))
		}
	}
	return b, story
}

func TestApplyDoesWhatItDoesOnADB(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c, db, r := on.connect(t), local(t, keyspace.Options{}), rand.New(rand.NewPCG(1, uint64(len(on.name))))
		applied := 0
		for i := range 600 {
			if i%10 == 0 {
				check(t, errors.Join(c.FlushDB(), db.FlushDB()))
			}
			b, story := randomBatch(r)
			before := describe(t, db)
			got, want := c.Apply(b), db.Apply(b)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("on %s%s\ngot %v, want %v", before, story, got, want)
			}
			if got, want := describe(t, c), describe(t, db); got != want {
				t.Fatalf("on %s%s\nkeys are %s\nwant %s", before, story, got, want)
			}
			if want == nil {
				applied++
			}
		}
		if applied < 60 {
			t.Errorf("only %d batches were applied", applied)
		}
	})
}

func TestApplyTakesAnyNumberOfElements(t *testing.T) {
	c := redisServer.emptied(t).connect(t)
	var b keyspace.Batch
	check(t, c.Apply(&b))
	b.LPush("list", numbered(20_000)...)
	check(t, c.Apply(&b))
	if got := must(c.LRange("list", 0, 0)); must(c.LLen("list")) != 20_000 || got[0] != "19999" {
		t.Errorf("the list starts with %q", got)
	}
	b.ZAdd("z", keyspace.Z{Score: math.NaN()})
	wantErr(t, "NaN", c.Apply(&b), keyspace.ErrNaN)
	wantErr(t, "nil", c.Apply(nil), keyspace.ErrInvalidOptions)
}

func numbered(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	return texts
}

func TestSixtyFourWritersOfOneListAllFinish(t *testing.T) {
	const writers, each = 64, 20
	c := redisServer.emptied(t).connect(t)
	together(writers, func(w int) {
		for range each {
			var b keyspace.Batch
			b.RPush("list", strconv.Itoa(w))
			b.HIncrBy("counts", strconv.Itoa(w), 1)
			wantErr(t, "Apply", c.Apply(&b), nil)
		}
	})
	if n, counts := must(c.LLen("list")), must(c.HVals("counts")); n != writers*each || strings.Join(counts, "") != strings.Repeat("20", writers) {
		t.Errorf("%d elements, and counts of %v", n, counts)
	}
}

// ownServer starts a server that the test may reconfigure.
func ownServer(t *testing.T, kind testserver.Kind) target {
	addr := testserver.Start(t, kind).Addr
	return target{name: kind.String(), protocol: 3, addrs: func() ([]string, error) { return []string{addr}, nil }}
}

// bothWays makes the same writes by Apply and by Update.
var bothWays = map[string]func(c *remote.Client, from, to, member string) error{
	"Apply": func(c *remote.Client, from, to, member string) error {
		var b keyspace.Batch
		b.SRem(from, "job")
		b.SAdd(to, member)
		return c.Apply(&b)
	},
	"Update": func(c *remote.Client, from, to, member string) error {
		return c.Update([]string{from, to}, func(tx *keyspace.Tx) error {
			return errors.Join(errOf(tx.SRem(from, "job")), errOf(tx.SAdd(to, member)))
		})
	},
}

func TestAFullServerTakesOnlyWritesThatDoNotGrow(t *testing.T) {
	for _, kind := range []testserver.Kind{testserver.Redis, testserver.Valkey} {
		on := ownServer(t, kind)
		c, admin := on.connect(t), on.dial(t)
		for name, move := range bothWays {
			must(c.SAdd(name, "job"))
			check(t, admin.ConfigSet(t.Context(), "maxmemory", "1").Err())
			wantErr(t, name+" that grows", move(c, name, "done", "a longer job"), keyspace.ErrOutOfMemory)
			if must(c.Exists(name)) != 1 || must(c.Exists("done")) != 0 {
				t.Errorf("a refused %s wrote", name)
			}
			wantErr(t, name+" that moves", move(c, name, "done", "job"), nil)
			if must(c.Exists(name)) != 0 || must(c.Del("done")) != 1 {
				t.Errorf("%s did not write", name)
			}
			check(t, admin.ConfigSet(t.Context(), "maxmemory", "0").Err())
		}
	}
}

func TestADeniedWriteStopsThoseBeforeIt(t *testing.T) {
	on := ownServer(t, testserver.Redis)
	check(t, on.dial(t).Do(t.Context(), "acl", "setuser", "app", "on", ">secret", "~app:*", "+@all", "-sadd").Err())
	c := on.connect(t, func(o *redis.UniversalOptions) { o.Username, o.Password = "app", "secret" })
	must(on.connect(t).SAdd("app:a", "job"))
	for name, move := range bothWays {
		if err := move(c, "app:a", "app:b", "job"); !strings.Contains(fmt.Sprint(err), "NOPERM") || must(c.SCard("app:a")) != 1 {
			t.Errorf("%s gives %v, and leaves %d", name, err, must(c.SCard("app:a")))
		}
	}
}
