package remote_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
)

var long = flag.Bool("long", false, "run the fault tests at full size")

// eachKind runs test on Redis, and with -long on the other servers too.
func eachKind(t *testing.T, test func(t *testing.T, kind testserver.Kind)) {
	t.Parallel()
	for _, kind := range []testserver.Kind{testserver.Redis, testserver.Valkey, testserver.Redis72}[:choose(*long, 3, 1)] {
		t.Run(kind.String(), func(t *testing.T) { test(t, kind) })
	}
}

func targetAt(addrs ...string) target {
	return target{protocol: 3, addrs: func() ([]string, error) { return addrs, nil }}
}

func ofCluster(c *testserver.Cluster) target {
	on := targetAt(c.Addrs...)
	on.cluster = true
	return on
}

func ofGroup(g *testserver.Group) target {
	on := targetAt(g.Sentinel.Addr)
	on.master = testserver.MasterName
	return on
}

// infoField reads a number from INFO or CLUSTER INFO.
func infoField(info *redis.StringCmd, name string) (n int) {
	_, rest, _ := strings.Cut(must(info.Result()), "\n"+name+":")
	must(fmt.Sscan(rest, &n))
	return n
}

// holdWrites makes master keep writes waiting, and waits until its replicas have
// all that it acknowledged. So replication loses nothing, and any loss is ours.
func holdWrites(t *testing.T, master *testserver.Server, replicas ...*testserver.Server) {
	t.Helper()
	offset := func(c *redis.Client) int { return infoField(c.Info(t.Context(), "replication"), "master_repl_offset") }
	client := master.Client(t)
	check(t, client.Do(t.Context(), "client", "pause", time.Hour.Milliseconds(), "write").Err())
	want := offset(client)
	for _, replica := range replicas {
		client := replica.Client(t)
		eventually(t, "a replica has caught up", func() bool { return offset(client) >= want })
	}
}

// wantPromptRecovery checks that each store can write soon after a promotion.
func wantPromptRecovery(t *testing.T, stores ...keyspace.Store) {
	t.Helper()
	promoted := time.Now()
	together(len(stores), func(i int) {
		_, err := stores[i].Incr("{w}probe")
		if unknown(err) { // go-redis closed the old master's connection under it
			_, err = stores[i].Incr("{w}probe")
		}
		wantErr(t, "Incr after the promotion", err, nil)
	})
	took := time.Since(promoted)
	t.Logf("writes worked %v after the promotion", took.Round(time.Millisecond))
	if limit := choose(*long, 2*time.Second, 15*time.Second); took > limit { // the short form must pass on a busy machine
		t.Errorf("want at most %v", limit)
	}
}

func TestAClusterUnderFaults(t *testing.T) {
	eachKind(t, func(t *testing.T, kind testserver.Kind) {
		cluster := testserver.StartCluster(t, kind, "--cluster-replica-validity-factor", "0")
		on, ctx := ofCluster(cluster), t.Context()
		c := on.connect(t)
		w := startWorkload(t, c)
		reshard := func() {
			m := on.beginMove(t, ledger)
			for _, key := range must(m.from.ClusterGetKeysInSlot(ctx, m.slot, 100).Result()) {
				m.keys(key)
				time.Sleep(20 * time.Millisecond)
			}
			m.finish()
			w.awaitProgress()
		}
		for range choose(*long, 30, 2) {
			reshard()
		}
		w.wantNoFailures("resharding")

		spare := cluster.AddMaster(t)
		for round := range choose(*long, 3, 1) {
			master := cluster.Node(on.nodeOf(t, ledger).Options().Addr)
			replica := cluster.AddReplica(t, master)
			promoted := func(s *testserver.Server) {
				client := s.Client(t)
				eventually(t, "a replica is promoted", func() bool { return client.Incr(ctx, "{w}probe").Err() == nil })
			}
			if *long && round == 0 { // a planned handover fails no call
				check(t, replica.Client(t).ClusterFailover(ctx).Err())
				promoted(replica)
				w.awaitProgress()
				w.wantNoFailures("a planned failover")
				master, replica = replica, master
				testserver.AwaitLink(t, replica)
			}
			idle := on.connect(t) // knows only the old master, and makes no call meanwhile
			must(idle.Exists(ledger))
			holdWrites(t, master, replica)
			master.Stop()
			spare.Stop()
			cluster.SetNodeTimeout(t, 500*time.Millisecond)
			promoted(replica)
			wantPromptRecovery(t, c, idle)
			eventually(t, "DBSize passes over the dead", func() bool { return errOf(c.DBSize()) == nil })
			cluster.SetNodeTimeout(t, time.Minute)
			w.awaitProgress()
		}
		w.audit()
	})
}

func TestSentinelUnderFaults(t *testing.T) {
	eachKind(t, func(t *testing.T, kind testserver.Kind) {
		g := testserver.StartGroup(t, kind, choose(*long, 2, 1))
		c := ofGroup(g).connect(t)
		w := startWorkload(t, c)
		holdWrites(t, g.Servers[0], g.Servers[1:]...)
		g.Switch(t)
		wantPromptRecovery(t, c)
		w.awaitProgress()
		if *long {
			g.Servers[0].Stop()
			master := g.Master(t)
			replica := g.Servers[choose(master == g.Servers[1], 2, 1)]
			testserver.AwaitLink(t, replica)
			holdWrites(t, master, replica)
			g.Crash(t)
			wantPromptRecovery(t, c)
			w.awaitProgress()
		}
		w.audit()
	})
}

func TestPopsFollowASentinelSwitch(t *testing.T) {
	t.Parallel()
	g := testserver.StartGroup(t, testserver.Redis, 1, "--user", "plain", "on", ">word", "~*", "+@all", "-client|info")
	on, old, next := ofGroup(g), g.Servers[0].Client(t), g.Servers[1].Client(t)
	stores := []keyspace.Store{
		on.connect(t),
		on.connect(t, func(o *redis.UniversalOptions) { o.Username, o.Password = "plain", "word" }),
		on.connect(t, func(o *redis.UniversalOptions) { o.IsClusterMode = true }),
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var waiters []<-chan popped
	for i, s := range stores {
		waiters = append(waiters, popLater(t.Context(), s, "later"))
		awaitBlocked(t, old, i+1)
		must(s.RPush(fmt.Sprint("q", i), "first", "second"))
		check(t, (<-popLater(t.Context(), s, fmt.Sprint("q", i))).err) // which leaves an idle connection
	}
	cancelled := popLater(ctx, on.connect(t), "never")
	awaitBlocked(t, old, len(stores)+1)
	eventually(t, "the replica has caught up", func() bool { return next.LIndex(ctx, "q2", 0).Val() == "second" })
	g.Switch(t)

	cancel()
	if got := <-cancelled; got != (popped{err: context.Canceled}) {
		t.Errorf("the cancelled waiter got %v", got)
	}
	for i, s := range stores {
		eventually(t, "go-redis has switched", func() bool {
			return s.Set(fmt.Sprint("at", i), "", 0) == nil && next.Exists(t.Context(), fmt.Sprint("at", i)).Val() == 1
		})
		if got := <-popLater(t.Context(), s, fmt.Sprint("q", i)); got != (popped{val: "second"}) || must(s.LLen(fmt.Sprint("q", i))) != 0 {
			t.Errorf("client %d popped %v, and left it on the new master", i, got)
		}
	}
	awaitBlocked(t, next, len(stores))
	must(stores[0].RPush("later", "job", "job", "job"))
	for i, waiter := range waiters {
		if got := <-waiter; got != (popped{val: "job"}) {
			t.Errorf("client %d's waiter got %v", i, got)
		}
	}
}

func TestAMasterThatSentinelDoesNotKnowIsAnError(t *testing.T) {
	on := targetAt(testserver.Start(t, testserver.Redis, "--sentinel").Addr)
	on.master = "misspelt"
	c := on.connect(t, func(o *redis.UniversalOptions) { o.DialerRetries, o.MaxRetries = 1, -1 })
	for name, err := range map[string]error{
		"Set": c.Set("k", "v", 0), "Get": errOf2(c.Get("k")), "BLPop": errOf2(c.BLPop(t.Context(), "k")), "Update": incrAll(c, "k"),
	} {
		if err == nil || errors.Is(err, keyspace.ErrUnknownOutcome) {
			t.Errorf("%s() = %v", name, err)
		}
	}
}
