package remote_test

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// BenchmarkBesideGoRedis makes each call both ways in turn, on one go-redis
// client. It reports the median time of each, and ours divided by theirs.
func BenchmarkBesideGoRedis(b *testing.B) {
	for _, on := range []target{redisServer, redisCluster} {
		ctx, rdb := context.Background(), on.emptied(b).dial(b)
		c := must(remote.New(rdb))
		check(b, c.Set("text", "0123456789abcdef", 0))
		for i := range 100 {
			must(c.ZAdd("zset", keyspace.Z{Member: strconv.Itoa(i), Score: float64(i)}))
			must(c.HSet("hash", keyspace.Field{Name: strconv.Itoa(i % 10), Value: "value"}))
		}
		calls := []struct {
			name         string
			ours, theirs func() error
		}{
			{"Get", func() error { return errOf2(c.Get("text")) }, func() error { return rdb.Get(ctx, "text").Err() }},
			{"Set", func() error { return c.Set("k", "value", time.Hour) }, func() error { return rdb.Set(ctx, "k", "value", time.Hour).Err() }},
			{"Incr", func() error { return errOf(c.Incr("n")) }, func() error { return rdb.Incr(ctx, "n").Err() }},
			{"ZAdd",
				func() error { return errOf(c.ZAdd("zset", keyspace.Z{Member: "1", Score: 1})) },
				func() error { return rdb.ZAdd(ctx, "zset", redis.Z{Member: "1", Score: 1}).Err() }},
			{"ZRange100", func() error { return errOf(c.ZRange("zset", 0, 99)) }, func() error { return rdb.ZRangeWithScores(ctx, "zset", 0, 99).Err() }},
			{"HGetAll10", func() error { return errOf(c.HGetAll("hash")) }, func() error { return rdb.HGetAll(ctx, "hash").Err() }},
			{"BLMove",
				func() error { return errOf(c.BLMove(ctx, "list", "list", 0, 0)) },
				func() error { return rdb.BLMove(ctx, "list", "list", "left", "left", 0).Err() }},
		}
		must(c.RPush("list", "a"))
		for _, call := range calls {
			b.Run(on.name+"/"+call.name, func(b *testing.B) { compare(b, call.ours, call.theirs) })
		}
		c.Close()
	}
}

func compare(b *testing.B, calls ...func() error) {
	var times [2][]time.Duration
	for round := 0; b.Loop(); round++ {
		for _, i := range [2]int{round % 2, 1 - round%2} {
			start := time.Now()
			check(b, calls[i]())
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 {
		slices.Sort(times[i])
		return float64(times[i][len(times[i])/2])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "ns/remote")
	b.ReportMetric(median(1), "ns/go-redis")
	b.ReportMetric(median(0)/median(1), "ratio")
}
