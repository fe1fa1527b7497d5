package remote_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

var sizedKeys = []string{"hash", "list", "set", "zset", "text"}

// fillSized gives each of sizedKeys n elements, or 100n bytes.
func fillSized(t testing.TB, s keyspace.Store, n int) {
	must(s.Del(sizedKeys...))
	for names := range slices.Chunk(numbered(n), 10_000) {
		fields, members := make([]keyspace.Field, len(names)), make([]keyspace.Z, len(names))
		for i, name := range names {
			fields[i], members[i] = keyspace.Field{Name: name, Value: "1"}, keyspace.Z{Member: name, Score: float64(must(strconv.Atoi(name)))}
		}
		check(t, errors.Join(errOf(s.HSet("hash", fields...)), errOf(s.RPush("list", names...)), errOf(s.SAdd("set", names...)), errOf(s.ZAdd("zset", members...))))
	}
	must(s.SetRange("text", 100*n-1, "x"))
}

// counted is a connection that counts its bytes.
type counted struct {
	net.Conn
	bytes *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

func (c counted) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.Conn.Write(p)
}

func counting(bytes *atomic.Int64) func(*redis.UniversalOptions) {
	return func(o *redis.UniversalOptions) {
		o.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, addr)
			return counted{conn, bytes}, err
		}
	}
}

func TestATransactionFetchesAndWritesOnlyWhatItTouches(t *testing.T) {
	const n = 200_000
	var traffic atomic.Int64
	on := ownServer(t, testserver.Redis)
	c, admin := on.connect(t, counting(&traffic)), on.dial(t)
	fillSized(t, c, n)
	check(t, admin.ConfigResetStat(t.Context()).Err())
	traffic.Store(0)
	var got []any
	check(t, c.Update(sizedKeys, func(tx *keyspace.Tx) error {
		got = []any{
			must(tx.HIncrBy("hash", "7", 1)), must(tx.HDel("hash", "8", "none")), must(tx.HLen("hash")),
			must(tx.RPush("list", "last")), must(tx.LPopCount("list", 2)), must(tx.LRange("list", n-3, -1)),
			must(tx.RPushCapped("list", n-2, list.DropOldest, "capped")), tx.LTrim("list", 1, n-4), must(tx.LLen("list")),
			must(tx.SAdd("set", "7", "new")), must(tx.SCard("set")),
			must(tx.ZIncrBy("zset", "0", 1000)), fmt.Sprint(tx.ZRank("zset", "0")), must(tx.ZPopMaxCount("zset", 1)),
			must(tx.ZCount("zset", keyspace.ScoreRange{Min: 1000, NoMax: true})), must(tx.ZPopDue("zset", 1)),
			must(tx.SetBit("text", 80*n, true)), must(tx.Append("text", "y")), must(tx.Expire("text", time.Hour)),
		}
		return nil
	}))
	if want := "[2 1 199999 200001 [0 1] [199999 last] 199998 <nil> 199996 1 200001 " +
		"1000 999 true <nil> [{199999 199999}] 199000 [{1 1}] false 20000001 true]"; fmt.Sprint(got) != want {
		t.Errorf("got %v\nwant %s", got, want)
	}
	if stats := admin.Info(t.Context(), "commandstats").Val(); traffic.Load() > 64<<10 || strings.Contains(stats, "cmdstat_del:") {
		t.Errorf("it took %d bytes, and these commands: %s", traffic.Load(), stats)
	}
	if ends := slices.Concat(must(c.LRange("list", 0, 0)), must(c.LRange("list", -1, -1))); fmt.Sprint(ends) != "[5 last]" || !must(c.GetBit("text", 80*n)) {
		t.Errorf("the list runs %q", ends)
	}

	t.Run("TheLimitIsOnWhatIsRead", func(t *testing.T) {
		check(t, c.Update(sizedKeys, func(tx *keyspace.Tx) error {
			for key, err := range map[string]error{
				"set": errOf(tx.SMembers("set")), "list": errOf(tx.LRange("list", 0, -1)), "text": errOf2(tx.Get("text")),
				"zset": errOf(tx.ZRangeByScore("zset", keyspace.ScoreRange{Max: math.Inf(1)})),
			} {
				if !errors.Is(err, keyspace.ErrTooLarge) || !strings.Contains(err.Error(), strconv.Quote(key)) {
					t.Errorf("all of %s: %v", key, err)
				}
			}
			must(tx.Del("set"))
			return errOf(tx.SAdd("set", numbered(110_000)...))
		}))
		if n := must(c.SCard("set")); n != 110_000 {
			t.Errorf("the set has %d members", n)
		}
	})

	t.Run("ManyReadsTakeLinearTraffic", func(t *testing.T) {
		traffic.Store(0)
		runs := 0
		check(t, c.Update([]string{"hash"}, func(tx *keyspace.Tx) error {
			runs++
			for i, name := range numbered(1000) {
				if i == 900 && runs == 1 { // long after the sentry has come on watch
					must(c.HIncrBy("hash", "0", 10))
					must(c.HIncrBy("hash", "950", 10))
				}
				if _, err := tx.HIncrBy("hash", name, 1); err != nil {
					return err
				} else if i >= 900 && runs == 1 {
					t.Fatal("a fetch went on after a change")
				}
			}
			return nil
		}))
		if vals := must(c.HMGet("hash", "0", "950")); runs != 2 || vals[0].Value != "12" || vals[1].Value != "12" || traffic.Load() > 3<<20 {
			t.Errorf("%d runs and %d bytes left %v", runs, traffic.Load(), vals)
		}
	})
}

func TestKeysThatAreDeclaredButNotReadUseNoneOfTheLimit(t *testing.T) {
	c, keys := redisServer.emptied(t).connect(t), numbered(1200)
	for _, key := range keys {
		must(c.SetRange(key, 15_000, key))
	}
	check(t, c.Update(keys, func(tx *keyspace.Tx) error { return tx.Rename("999", "0") }))
	if got := must(c.GetRange("0", 14_999, -1)); got != "\x00999" {
		t.Errorf("the renamed string ends %q", got)
	}
}

func TestViewSeesOneInstantOfKeysThatAreNeverStill(t *testing.T) {
	c := redisServer.emptied(t).connect(t)
	fillSized(t, c, 200)
	var tick keyspace.Batch
	tick.HIncrBy("hash", "0", 1)
	tick.ZIncrBy("zset", "1", 1)
	tick.RPush("list", "")
	runs := 0
	check(t, c.View(sizedKeys, func(tx *keyspace.Tx) error {
		runs++
		check(t, c.Apply(&tick))
		field := must(tx.HMGet("hash", "0"))[0].Value // which panics in a run that has lost
		check(t, c.Apply(&tick))
		score := must(tx.ZMScore("zset", "1"))[0].Value
		if n := must(tx.LLen("list")) - 199; field != strconv.Itoa(n) || score != float64(n) {
			t.Errorf("saw %s, %v and %d", field, score, n)
		}
		return nil
	}))
	if runs != 3 {
		t.Errorf("%d runs, want one more than there are fetches", runs)
	}
}

// BenchmarkUpdateBySize reports the time on keys of 200,000 elements, divided by
// that on keys of 10.
func BenchmarkUpdateBySize(b *testing.B) {
	c := redisServer.emptied(b).connect(b)
	fillSized(b, c, 200_000)
	check(b, errors.Join(c.Rename("hash", "large hash"), c.Rename("list", "large list")))
	fillSized(b, c, 10)
	var took [2]time.Duration
	for b.Loop() {
		for i, keys := range [][]string{{"hash", "list"}, {"large hash", "large list"}} {
			start := time.Now()
			check(b, c.Update(keys, func(tx *keyspace.Tx) error {
				return errors.Join(errOf(tx.HIncrBy(keys[0], "7", 1)), errOf(tx.RPush(keys[1], "x")))
			}))
			took[i] += time.Since(start)
			must(c.RPopCount(keys[1], 1))
		}
	}
	b.ReportMetric(float64(took[0].Microseconds())/float64(b.N), "µs/small")
	b.ReportMetric(float64(took[1])/float64(took[0]), "large/small")
}
