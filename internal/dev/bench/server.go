package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
)

// A command is a Redis command's name and arguments.
type command = []any

// A server is a Redis or Valkey that this program started.
type server struct {
	name, version string
	kind          testserver.Kind
	process       *testserver.Server
	client        *redis.Client
}

func (b *bench) startServers() error {
	if b.alone {
		return nil
	}
	for _, s := range []*server{{name: "Redis", kind: testserver.Redis}, {name: "Valkey", kind: testserver.Valkey}} {
		var args []string
		if b.noPrefetch {
			args = []string{"--prefetch-batch-max-size", "0"}
		}
		err := s.start(args...)
		if errors.Is(err, testserver.ErrNotInstalled) {
			b.note("%s is not on the PATH, so no row is compared with it.", s.name)
			continue
		}
		if err != nil {
			return err
		}
		b.servers = append(b.servers, s)
		s.version = s.info("server", strings.ToLower(s.name)+"_version:(.*)\r")
	}
	return nil
}

func (s *server) start(args ...string) (err error) {
	// Latency tracking is a cost that a server tuned for speed can do without.
	if s.process, err = testserver.Launch(s.kind, append(args, "--latency-tracking", "no")...); err != nil {
		return err
	}
	s.client = redis.NewClient(&redis.Options{Addr: s.process.Addr, PoolSize: 1, ReadTimeout: 5 * time.Minute, MaxRetries: -1})
	return nil
}

func (s *server) stop() {
	s.client.Close()
	s.process.Stop()
}

func (b *bench) stopServers() {
	for _, s := range b.servers {
		s.stop()
	}
}

func (b *bench) flushServers() {
	b.onServers(func(_ int, s *server) { s.do("FLUSHALL", "SYNC") })
}

// onServers runs untimed work on all the servers at once.
func (b *bench) onServers(work func(i int, s *server)) {
	causes := make([]any, len(b.servers))
	var wg sync.WaitGroup
	for i, s := range b.servers {
		wg.Go(func() {
			defer func() { causes[i] = recover() }()
			work(i, s)
		})
	}
	wg.Wait()
	for _, cause := range causes {
		if cause != nil {
			panic(cause)
		}
	}
}

// sendAll runs n commands on every server.
func (b *bench) sendAll(n int, cmd func(i int) command) {
	b.onServers(func(_ int, s *server) { s.send(n, cmd, nil) })
}

func (s *server) do(args ...any) any {
	return must(s.client.Do(context.Background(), args...).Result())
}

// send pipelines n commands, and hands each reply to got unless that is nil.
func (s *server) send(n int, cmd func(i int) command, got func(reply any)) {
	const batch = 500
	ctx := context.Background()
	for from := 0; from < n; from += batch {
		pipe := s.client.Pipeline()
		sent := generate(min(batch, n-from), func(i int) *redis.Cmd { return pipe.Do(ctx, cmd(from+i)...) })
		_, _ = pipe.Exec(ctx) // each command carries its own error
		for _, c := range sent {
			if err := c.Err(); err != nil && !errors.Is(err, redis.Nil) {
				check(fmt.Errorf("%s: %s: %w", s.name, c.Name(), err))
			}
			if got != nil {
				got(c.Val())
			}
		}
	}
}

// time returns the server's own time for n commands, and the sum of their
// replies. The server reads a clock of whole microseconds before and after each
// call, so only a total over many calls is accurate.
func (s *server) time(n int, cmd func(i int) command, sum func(reply any) int) (elapsed time.Duration, total int) {
	s.do("CONFIG", "RESETSTAT")
	s.send(n, cmd, func(reply any) {
		if sum != nil {
			total += sum(reply)
		}
	})
	stats := must(s.client.Info(context.Background(), "commandstats").Result())
	for _, m := range commandStat.FindAllStringSubmatch(stats, -1) {
		inTransactions := strings.Contains(stats, "cmdstat_exec:") // whose time includes their commands'
		if m[1] == "multi" || m[1] == "exec" || m[1] != "config|resetstat" && !inTransactions {
			elapsed += time.Duration(must(strconv.Atoi(m[2]))) * time.Microsecond
		}
	}
	return elapsed, total
}

var commandStat = regexp.MustCompile(`cmdstat_(.+):calls=\d+,usec=(\d+)`)

func (s *server) knows(name string) bool {
	return s.do("COMMAND", "INFO", name).([]any)[0] != nil
}

// info returns what the group in pattern matches in a section of INFO.
func (s *server) info(section, pattern string) string {
	text := must(s.client.Info(context.Background(), section).Result())
	m := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if m == nil {
		check(fmt.Errorf("%s: INFO %s has no %q", s.name, section, pattern))
	}
	return m[1]
}

func (s *server) usedMemory() float64 {
	return must(strconv.ParseFloat(s.info("memory", `used_memory:(\d+)`), 64))
}

// bound makes the server evict by policy once it has grown by so many bytes.
func (s *server) bound(policy string, bytes int) (unbound func()) {
	const buffers = 256 << 10 // the connection's, which count towards the bound
	s.do("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", int(s.usedMemory())+bytes+buffers)
	return func() { s.do("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", 0) }
}

// readReply sums a reply as the loops sum their results.
func readReply(reply any) (sum int) {
	switch r := reply.(type) {
	case int64:
		return int(r)
	case float64:
		return int(r)
	case string:
		return read(r)
	case []any:
		return each(readReply)(r)
	}
	return 0
}

func replyLength(reply any) int { return len(reply.([]any)) }
