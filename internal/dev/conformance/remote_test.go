package conformance

import (
	"errors"
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

var remoteRounds = flag.Int("remote.rounds", 2, "how many rounds of each theme TestRemote compares")

// serverQuirks are the scenarios in which package remote passes on the server's
// answers. docs/scaling.md lists them.
var serverQuirks = []string{
	"quirk/intersection-with-infinity-times-zero-depends-on-input-size",
	"quirk/points-on-the-upper-limits-overflow-the-grid",
	"quirk/a-circle-over-the-pole-can-miss-members",
}

// TestRemote runs the scenarios through package remote, and compares it with a DB
// on random commands.
func TestRemote(t *testing.T) {
	single := func(kind testserver.Kind) func(*testing.T) redis.UniversalClient {
		return func(t *testing.T) redis.UniversalClient {
			return redis.NewClient(&redis.Options{Addr: testserver.Start(t, kind).Addr})
		}
	}
	for name, start := range map[string]func(*testing.T) redis.UniversalClient{
		"Redis":  single(testserver.Redis),
		"Valkey": single(testserver.Valkey),
		"RedisCluster": func(t *testing.T) redis.UniversalClient {
			return redis.NewClusterClient(&redis.ClusterOptions{Addrs: testserver.StartCluster(t, testserver.Redis).Addrs})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rdb := start(t)
			defer rdb.Close()
			client, err := remote.New(rdb)
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			_, cluster := rdb.(*redis.ClusterClient)
			runOnEmpty := func(name string, run func(*testing.T)) {
				if err := client.FlushDB(); err != nil {
					t.Fatal(err)
				}
				t.Run(name, run)
			}
			for _, sc := range scenarios(t) {
				runOnEmpty(sc.Name, func(t *testing.T) { runRemotely(t, sc, client, rdb, cluster) })
			}
			for round := range *remoteRounds * len(themes) {
				if !isChosen(t, round) {
					continue
				}
				runOnEmpty("round"+strconv.Itoa(round), func(t *testing.T) {
					compareWithDB(t, client, open(t, keyspace.Options{CheckSlots: cluster}), generate(*seed, round))
				})
			}
		})
	}
}

func runRemotely(t *testing.T, sc scenario, client *remote.Client, rdb redis.UniversalClient, cluster bool) {
	l := leeway{clock: 30 * time.Second}
	for i, st := range sc.Steps {
		if slices.Contains(st.line, "STOREDIST") {
			l.scores = 1e-9
		}
		if want, differs := ourAnswers[sc.Name][i]; differs && !slices.Contains(serverQuirks, sc.Name) {
			st.want = want
		}
		line := st.line
		if cluster {
			line = inOneSlot(t, rdb, line)
		}
		if got := withoutTags(do(client, line...)); !l.accepts(st, got) {
			t.Errorf("step %d: %q\n got %.2000s\nwant %.2000s", i, line, show(got), show(st.want))
		}
	}
}

const hashTag = "{slot}"

// inOneSlot puts hashTag before each key of line, and before a pattern for keys.
func inOneSlot(t *testing.T, rdb redis.UniversalClient, line []string) []string {
	tagged := slices.Clone(line)
	keysOf := func(line []string) []string { return rdb.CommandGetKeys(t.Context(), each(line, plain)...).Val() }
	keys := keysOf(line)
	for i := 1; i < len(line); i++ {
		isKey := i == 1 && (line[0] == "KEYS" || scripts[line[0]] != "") || line[0] == "SCAN" && line[i-1] == "MATCH"
		if line[0] == "BITOPCOUNT" {
			isKey = i > 1
		}
		if slices.Contains(keys, line[i]) { // but a value may look the same
			marked := slices.Clone(line)
			marked[i] = hashTag
			isKey = slices.Contains(keysOf(marked), hashTag)
		}
		if isKey {
			tagged[i] = hashTag + line[i]
		}
	}
	return tagged
}

func withoutTags(r reply) reply {
	switch r := r.(type) {
	case []reply:
		return each(r, withoutTags)
	case string:
		return strings.TrimPrefix(r, hashTag)
	}
	return r
}

// compareWithDB runs lines on both stores, and then reads all that they hold.
func compareWithDB(t *testing.T, client *remote.Client, db *keyspace.DB, lines [][]string) {
	local := txStore{Commands: &db.Commands} // which never waits
	// Where a DB is right and Redis is not, remote follows the DB in these.
	corrected := []string{"GETRANGE", "BITCOUNT", "BITPOS", "BITFIELD", "LSET", "HEXPIRE", "HPEXPIRE"}
	agree := func(line []string) bool {
		if undefined(local, line) && !slices.Contains(corrected, line[0]) || differsByServer(local, line) {
			return true
		}
		want := try(local, line)
		switch {
		case want.got == nil && line[0] == "XREADGROUP" && want.ask[0] == "EVAL":
			line = want.ask[3:] // which does not wait, but adds the consumer
		case want.got == nil && want.ask[0] == "EVAL" && want.ask[1] == noWaitScript:
			return true // the server would wait
		case line[0] == "SPOP" && len(elements(want.got)) > 0: // each would draw its own
			line = append([]string{"SREM", line[1]}, texts(elements(want.got))...)
			want = trial{got: int64(len(line) - 2)}
		}
		got := try(client, line).got
		if !sameReply(got, want) {
			t.Errorf("seed %d: %.100q\n got %.1000s\nwant %.1000s", *seed, line[:min(len(line), 40)], show(got), show(want.got))
		}
		return !t.Failed()
	}
	for _, line := range lines {
		if !agree(line) {
			return
		}
	}
	for _, line := range contentsQueries(local) {
		agree(line)
	}
}

func texts(items []reply) (all []string) {
	for _, item := range items {
		all = append(all, leading(item))
	}
	return all
}

func sameReply(got reply, want trial) bool {
	gotErr, gotFailed := got.(error)
	if wantErr, failed := want.got.(error); failed || gotFailed {
		for _, s := range sentinels {
			if errors.Is(gotErr, s.err) != errors.Is(wantErr, s.err) {
				return false
			}
		}
		return failed == gotFailed && errors.Is(gotErr, keyspace.ErrCrossSlot) == errors.Is(wantErr, keyspace.ErrCrossSlot)
	}
	if want.random {
		return len(elements(got)) == len(elements(want.got))
	}
	want.want = asRedisReply(want.got)
	return leeway{clock: 20 * time.Minute, scores: 1e-9}.accepts(want.step, got)
}

// asRedisReply gives one of our replies the form that a step wants.
func asRedisReply(r reply) reply {
	switch r := r.(type) {
	case []reply:
		return each(r, asRedisReply)
	case float64:
		return strconv.FormatFloat(r, 'g', -1, 64)
	case distance:
		return asRedisReply(float64(r))
	case moment:
		return r.count
	}
	return r
}
