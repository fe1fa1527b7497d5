package remote_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

func subscribe(t *testing.T, s keyspace.Store, opts keyspace.SubscribeOptions) keyspace.Subscription {
	t.Helper()
	sub, err := s.Subscribe(opts)
	check(t, err)
	t.Cleanup(func() { sub.Close() })
	return sub
}

func receive(t *testing.T, sub keyspace.Subscription) (keyspace.Message, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return sub.Receive(ctx)
}

// chatter publishes at random to random subscribers, and describes who got what.
func chatter(t *testing.T, s keyspace.Store) (counts []int, got [][]string) {
	g := arguments{rand.New(rand.NewPCG(*paritySeed, 0))}
	some := func(from ...string) (names []string) {
		for range g.IntN(4) {
			names = append(names, pick(g, from...))
		}
		return names
	}
	channels := []string{"{c}a", "{c}ab", "{c}b", "{c}*", "{c}\x00\xff"}
	var subs []keyspace.Subscription
	for range 8 {
		subs = append(subs, subscribe(t, s, keyspace.SubscribeOptions{
			Channels: append(some(channels...), "{c}!end"), Patterns: some("{c}a*", "{c}?", "*b", "{c}[^a!]*", `{c}\*`),
		}))
	}
	for i := range 50 {
		counts = append(counts, must(s.Publish(pick(g, channels...), strconv.Itoa(i)+pick(g, "", "\r\n"))))
	}
	must(s.Publish("{c}!end", ""))
	for _, sub := range subs {
		var all []string
		for m := must(receive(t, sub)); m.Channel != "{c}!end"; m = must(receive(t, sub)) {
			all = append(all, fmt.Sprintf("%q", m))
		}
		got = append(got, slices.Sorted(slices.Values(all))) // patterns match in no order
	}
	return counts, got
}

func TestMessagesMatchADB(t *testing.T) {
	wantCounts, want := chatter(t, local(t, keyspace.Options{}))
	for _, on := range []target{redisServer, redisRESP2, valkeyServer, redisCluster} {
		t.Run(on.name, func(t *testing.T) {
			counts, got := chatter(t, on.connect(t))
			if !slices.Equal(counts, wantCounts) || !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("got %v %v\nwant %v %v", counts, got, wantCounts, want)
			}
		})
	}
}

func TestALostConnectionIsAGap(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		sub := subscribe(t, c, keyspace.SubscribeOptions{Channels: []string{"news"}, Patterns: []string{"x*"}})
		for round := range 3 {
			must(c.Publish("news", strconv.Itoa(round)))
			m, err := receive(t, sub)
			if m.Payload != strconv.Itoa(round) {
				t.Fatalf("round %d: got %+v, %v", round, m, err)
			}
			check(t, on.nodeOf(t, "news").ClientKillByFilter(t.Context(), "type", "pubsub").Err())
			if m, err := receive(t, sub); !errors.Is(err, keyspace.ErrLagged) {
				t.Fatalf("after the connection was cut: %+v, %v", m, err)
			}
		}
	})
}

// A faultyConn loses what is written to it while its link is down.
type faultyConn struct {
	net.Conn
	down *atomic.Bool
}

func (c faultyConn) Write(p []byte) (int, error) {
	if c.down.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func TestAnOutageIsReportedAtBothEnds(t *testing.T) {
	for name, silent := range map[string]bool{"hung up": false, "silent": true} {
		t.Run(name, func(t *testing.T) {
			if silent && !*long {
				t.Skip("it takes 15 s; run it with -long")
			}
			var down atomic.Bool
			c := redisServer.connect(t, func(opts *redis.UniversalOptions) {
				opts.Dialer = func(_ context.Context, network, addr string) (net.Conn, error) {
					if down.Load() {
						return nil, errors.New("the link is down")
					}
					conn, err := net.Dial(network, addr)
					return faultyConn{conn, &down}, err
				}
			})
			opts := keyspace.SubscribeOptions{Channels: []string{"outage"}}
			sub := subscribe(t, c, opts)
			if down.Store(true); !silent {
				check(t, redisServer.nodeOf(t, "").ClientKillByFilter(t.Context(), "type", "pubsub").Err())
			}
			for _, end := range []string{"start", "end"} {
				if m, err := receive(t, sub); !errors.Is(err, keyspace.ErrLagged) {
					t.Fatalf("at its %s: %+v, %v", end, m, err)
				}
				if down.Load() && errOf(c.Subscribe(opts)) == nil {
					t.Error("Subscribe succeeds with no server")
				}
				down.Store(false)
			}
			must(c.Publish("outage", "over"))
			if m, err := receive(t, sub); m.Payload != "over" {
				t.Errorf("afterwards: %+v, %v", m, err)
			}
		})
	}
}

func TestARemoteTransactionPublishesOnCommit(t *testing.T) {
	eachTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		sub := subscribe(t, c, keyspace.SubscribeOptions{Channels: []string{"k"}})
		for _, outcome := range []error{errors.New("abandoned"), nil} {
			err := c.Update([]string{"k"}, func(tx *keyspace.Tx) error {
				return errors.Join(errOf(tx.Publish("k", fmt.Sprint(outcome))), outcome)
			})
			if !errors.Is(err, outcome) {
				t.Fatal(err)
			}
		}
		if m, err := receive(t, sub); m.Payload != "<nil>" {
			t.Errorf("got %+v, %v", m, err)
		}
	})
}

func TestClosingEndsSubscriptions(t *testing.T) {
	c := redisServer.connect(t)
	opts := keyspace.SubscribeOptions{Channels: []string{"closing"}}
	first, second := subscribe(t, c, opts), subscribe(t, c, opts)
	check(t, errors.Join(first.Close(), c.Close()))
	for _, err := range []error{errOf(receive(t, first)), errOf(receive(t, second)), errOf(c.Subscribe(opts))} {
		if !errors.Is(err, keyspace.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
	}
	other, stacks := redisServer.connect(t), make([]byte, 1<<20)
	eventually(t, "their goroutines and connections are gone", func() bool {
		return !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "(*subscription)") && must(other.Publish("closing", "")) == 0
	})
}
