package remote_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// afterEach is a go-redis hook that sees each command once it has its reply.
type afterEach func(cmd redis.Cmder)

func (afterEach) DialHook(next redis.DialHook) redis.DialHook { return next }
func (afterEach) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (f afterEach) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		defer f(cmd)
		return next(ctx, cmd)
	}
}

func (on target) observed(t *testing.T, f afterEach) *remote.Client {
	rdb := on.dial(t)
	check(t, rdb.Ping(t.Context()).Err())
	rdb.AddHook(f)
	return must(remote.New(rdb))
}

func TestCopyIsWholeWheneverItsScratchKeyIsEvicted(t *testing.T) {
	on, src := redisServer.emptied(t), local(t, keyspace.Options{})
	other := on.connect(t)
	for i := range 1500 {
		must(src.RPush("list", strconv.Itoa(i)))
		must(src.HSet("hash", keyspace.Field{Name: strconv.Itoa(i)}))
	}
	must(src.HExpireAt("hash", farOff, "1", "2", "3", "4", "5", "6"))
	must(src.ExpireAt("list", farOff))
	mishaps := []struct {
		key    string
		happen func(scratch string) error
	}{
		{"hash", func(scratch string) error { return errOf(other.Del(scratch)) }},
		{"list", func(scratch string) error { return errOf(other.Del(scratch)) }},
		{"list", func(scratch string) error { return errOf2(other.RPop(scratch)) }}, // as a failover might
	}
	for i, mishap := range mishaps {
		want := local(t, keyspace.Options{})
		must(remote.Copy(t.Context(), want, src, remote.CopyOptions{Match: mishap.key}))
		for step, reached := 1, true; reached; step++ {
			check(t, other.FlushDB())
			commands := 0
			c := on.observed(t, func(cmd redis.Cmder) {
				if cmd.Name() == "llen" && i == 2 { // nothing can notice a loss after the last check
					return
				}
				if commands++; commands == step {
					for _, scratch := range must(other.Keys("*:cinnabar:scratch:*")) {
						must(0, mishap.happen(scratch))
					}
				}
			})
			stats, err := remote.Copy(t.Context(), c, src, remote.CopyOptions{Match: mishap.key})
			if reached = commands >= step; err != nil || stats.Copied != 1 || exactly(other) != exactly(want) {
				t.Fatalf("with mishap %d after command %d, Copy() = %+v, %v, and left %.200s", i, step, stats, err, exactly(other))
			}
		}
	}
}

func TestCopyKeepsItsRequestsSmall(t *testing.T) {
	const size, count = 100 << 10, 40
	on, src, back := redisServer.emptied(t), local(t, keyspace.Options{}), local(t, keyspace.Options{})
	for i := range count {
		large := fmt.Sprint(i, strings.Repeat("x", size))
		must(src.RPush("list", large))
		must(src.HSet("hash", keyspace.Field{Name: strconv.Itoa(i), Value: large}))
	}
	c := on.observed(t, func(cmd redis.Cmder) {
		if n := len(cmd.String()); n > 2<<20 { // its arguments and its reply
			t.Errorf("%s carried %d bytes", cmd.Name(), n)
		}
	})
	must(remote.Copy(t.Context(), c, src, remote.CopyOptions{}))
	stats := must(remote.Copy(t.Context(), back, c, remote.CopyOptions{}))
	if stats.Bytes < 2*count*size || must(back.LLen("list")) != count || must(back.HLen("hash")) != count {
		t.Errorf("Copy() = %+v", stats)
	}
}

func TestCopyDropsFieldsThatExpireOnTheWay(t *testing.T) {
	c, src := redisServer.emptied(t).connect(t), local(t, keyspace.Options{})
	deadline := time.Now().Add(50 * time.Millisecond)
	check(t, errOf(src.HSetExWith("hash", keyspace.HSetExOptions{Deadline: deadline}, keyspace.Field{Name: "a"})))
	_, err := remote.Copy(t.Context(), c, src, remote.CopyOptions{Progress: func(remote.CopyStats) {
		time.Sleep(time.Until(deadline) + 2*time.Millisecond)
	}})
	if err != nil || must(c.DBSize()) != 0 {
		t.Errorf("Copy() = %v, and left %q", err, must(c.Keys("*")))
	}
}

func TestCopyKeepsTheDeadlinesOfMembersOrRefusesTheKey(t *testing.T) {
	src, dst := local(t, keyspace.Options{}), local(t, keyspace.Options{})
	fillSet(src, "guests")
	must(src.SExpireAt("guests", farOff, "m1500"))
	must(src.ZAdd("scores", keyspace.Z{Member: "a"}, keyspace.Z{Member: "b"}))
	must(src.ZExpireAt("scores", farOff, "a"))
	must(remote.Copy(t.Context(), dst, src, remote.CopyOptions{}))
	for _, got := range [][]keyspace.FieldDeadline{must(dst.SExpireTime("guests", "m1500", "m1")), must(dst.ZExpireTime("scores", "a", "b"))} {
		if !got[0].Deadline.Equal(farOff) || got[1].State != keyspace.Persistent {
			t.Errorf("the deadlines are %v", got)
		}
	}

	must(src.SAdd("plains", "a"))
	for key, match := range map[string]string{"guests": "[gp]*", "scores": "[sp]*"} {
		c := redisServer.emptied(t).connect(t)
		stats, err := remote.Copy(t.Context(), c, src, remote.CopyOptions{Match: match})
		if keys := must(c.Keys("*")); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), strconv.Quote(key)) ||
			stats.Skipped != 1 || fmt.Sprint(keys) != "[plains]" {
			t.Errorf("Copy() = %+v, %v, and left %q", stats, err, keys)
		}
	}
}
