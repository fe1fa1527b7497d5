package conformance

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
)

var (
	seed         = flag.Uint64("seed", 1, "the seed of the random tests")
	commandCount = flag.Int("commands", 0, "how many commands TestAgainstRedis compares; by default, a round of each theme at each scale")
	onlyTheme    = flag.String("theme", "", "the one theme of random commands to compare")
)

// TestAgainstRedis sends the same random commands to a DB and to Redis, in rounds
// that start empty, and compares every reply and the final contents.
func TestAgainstRedis(t *testing.T) {
	server := redis.NewClient(&redis.Options{
		Addr: testserver.Start(t, testserver.Redis).Addr, Protocol: 2, MaxRetries: -1, ReadTimeout: 5 * time.Minute,
	})
	defer server.Close()
	compared, left, failures := 0, 0, 0
	for round := 0; (compared < *commandCount || round < len(themes)*len(scales)) && failures < 5; round++ {
		if !isChosen(t, round) {
			continue
		}
		d := duel{t, server, round/len(themes) + round%len(themes)}
		lines := generate(*seed, round)
		trials, ran, agreed := d.play(lines)
		compared, left = compared+ran, left+len(lines)-ran
		if !agreed {
			failures++
			trials = d.shrink(trials)
			last := trials[len(trials)-1]
			t.Errorf("seed %d, round %d: %.300q\n got %.1000s\nwant %.1000s\nscenario:\n%s",
				*seed, round, last.line[:min(len(last.line), 40)], show(last.got), show(last.want), scenarioJSON(trials))
		}
	}
	t.Logf("seed %d: compared %d commands, and left out %d that are undefined or listed as different", *seed, compared, left)
}

// isChosen reports whether the -theme flag lets a round run.
func isChosen(t *testing.T, round int) bool {
	t.Helper()
	if *onlyTheme != "" && !slices.ContainsFunc(themes, func(th theme) bool { return th.name == *onlyTheme }) {
		t.Fatalf("there is no theme %q", *onlyTheme)
	}
	subject, _ := setting(round)
	return *onlyTheme == "" || *onlyTheme == subject.name
}

// A duel plays commands on a new DB and on an emptied server.
type duel struct {
	t      *testing.T
	server *redis.Client
	mode   int // picks a plain DB, one with a MaxMemory, or a transaction
}

// play returns the trials up to the first difference, if any, and how many of
// lines it ran.
func (d duel) play(lines [][]string) (trials []trial, ran int, agreed bool) {
	d.withStore(func(s keyspace.Store) {
		for _, line := range lines {
			if !undefined(s, line) {
				trials = append(trials, try(s, line))
			}
		}
		ran = len(trials)
		for _, line := range contentsQueries(s) {
			trials = append(trials, try(s, line))
		}
	})
	for i, answer := range d.ask(trials) {
		if !trials[i].judge(answer, leeway{clock: 20 * time.Minute}) {
			return trials[:i+1], ran, false
		}
	}
	return trials, ran, true
}

// withStore simulates the clock, from the present on, so that no timeout takes time.
func (d duel) withStore(run func(keyspace.Store)) {
	now := time.Now()
	synctest.Test(d.t, func(t *testing.T) {
		time.Sleep(time.Until(now.Round(0)))
		switch d.mode % 3 {
		case 0:
			run(open(t, keyspace.Options{}))
		case 1:
			run(open(t, keyspace.Options{MaxMemory: 1 << 32, Eviction: keyspace.AllKeysLFU}))
		default:
			if err := open(t, keyspace.Options{}).UpdateAll(func(tx *keyspace.Tx) error {
				run(storeOf(tx))
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// contentsQueries returns the commands that read all of s.
func contentsQueries(s keyspace.Store) [][]string {
	lines := [][]string{{"KEYS", "*"}}
	keys, _ := s.Keys("*")
	for _, key := range slices.Sorted(slices.Values(keys)) {
		kind, _ := s.Type(key)
		lines = append(lines, []string{"PEXPIRETIME", key})
		if queries := contents[kind]; queries != nil {
			lines = append(lines, queries(s, key)...)
			continue
		}
		lines = append(lines, map[keyspace.Type][]string{
			keyspace.TypeString: {"GET", key},
			keyspace.TypeHash:   {"HGETALL", key},
			keyspace.TypeList:   {"LRANGE", key, "0", "-1"},
			keyspace.TypeSet:    {"SMEMBERS", key},
			keyspace.TypeZSet:   {"ZRANGE", key, "0", "-1", "WITHSCORES"},
		}[kind])
		if names, _ := s.HKeys(key); len(names) > 0 {
			lines = append(lines, append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(names))}, names...))
		}
	}
	return lines
}

func (d duel) ask(trials []trial) []reply {
	ctx, pipe := d.t.Context(), d.server.Pipeline()
	pipe.FlushDB(ctx)
	asked := make([]*redis.Cmd, len(trials))
	for i, trial := range trials {
		asked[i] = pipe.Do(ctx, each(trial.ask, plain)...)
	}
	_, _ = pipe.Exec(ctx) // each command has its own error
	return each(asked, func(cmd *redis.Cmd) reply {
		answer, err := cmd.Result()
		if err == nil || errors.Is(err, redis.Nil) {
			return answer
		}
		if _, replied := errors.AsType[redis.Error](err); !replied {
			d.t.Fatal(err)
		}
		return redisError(err.Error())
	})
}

// shrink drops ever smaller runs of steps, as long as a difference remains.
func (d duel) shrink(trials []trial) []trial {
	for width := len(trials) / 2; width > 0; width /= 2 {
		for from := 0; from+width < len(trials); {
			var lines [][]string
			for _, trial := range slices.Concat(trials[:from], trials[from+width:]) {
				lines = append(lines, trial.line)
			}
			if shorter, _, agreed := d.play(lines); !agreed && len(shorter) < len(trials) {
				trials = shorter
			} else {
				from += width
			}
		}
	}
	return trials
}

// scenarioJSON returns trials as a line for testdata.
func scenarioJSON(trials []trial) []byte {
	steps := each(trials, func(t trial) reply {
		fields := map[string]any{"cmd": toJSON(each(t.line, plain)), "reply": toJSON(t.want)}
		if _, failed := t.want.(error); failed {
			return fields
		}
		if strings.HasSuffix(t.line[0], "SCAN") || t.random {
			return map[string]any{"cmd": fields["cmd"], "random": true}
		}
		if t.group > 0 {
			fields["unordered"] = []any{true, "pairs"}[t.group-1]
		}
		return fields
	})
	line, _ := json.Marshal(map[string]any{"name": "generated/difference", "steps": steps})
	return line
}

func toJSON(r reply) any {
	switch r := r.(type) {
	case []reply:
		return each(r, toJSON)
	case redisError:
		code, message, _ := strings.Cut(string(r), " ")
		return map[string]string{"error": code, "message": message}
	case string:
		if !utf8.ValidString(r) {
			return map[string]string{"hex": hex.EncodeToString([]byte(r))}
		}
	}
	return r
}

func TestGeneratorHasEveryCommand(t *testing.T) {
	generated := map[string]bool{"MEMORY": true} // each side estimates its own
	for round := range 3 * len(themes) * len(scales) {
		if _, scale := setting(round); scale < 10 {
			for _, line := range generate(1, round) {
				generated[line[0]] = true
			}
		}
	}
	for name, f := range familyOf {
		if !generated[name] && !slices.Contains(f.ungenerated, name) {
			t.Errorf("%s is never generated", name)
		}
	}
}
