package remote_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
	"github.com/cinnabar/cinnabar/list"
)

// as returns a Client for a new user with the given ACL rules.
func (on target) as(t *testing.T, rules string) *remote.Client {
	t.Helper()
	admin := on.dial(t)
	check(t, admin.ACLSetUser(t.Context(), "limited", strings.Fields("reset on >word "+rules)...).Err())
	return on.connect(t, func(o *redis.UniversalOptions) { o.Username, o.Password = "limited", "word" })
}

// wantReadsToWork calls on c each command that a DB allows in a View. c must hold
// what fill puts in.
func wantReadsToWork(t *testing.T, c keyspace.Store) {
	t.Helper()
	db, g := local(t, keyspace.Options{}), arguments{rand.New(rand.NewPCG(*paritySeed, 1))}
	fill(t, db)
	for method := range reflect.TypeFor[keyspace.Cmds]().Methods() {
		if !method.IsExported() || hasOwnTests.MatchString(method.Name) {
			continue
		}
		for range *parityRounds {
			args := g.forMethod(method)
			if writes(db, method, args) {
				continue
			}
			if got, want := call(c, method.Name, args), call(db, method.Name, args); got != want {
				t.Errorf("%s%s\n got %s\nwant %s", method.Name, show(reflect.ValueOf(args)), got, want)
				break
			}
		}
	}
	check(t, c.View([]string{"{k}hash"}, func(tx *keyspace.Tx) error { return errOf(tx.HGetAll("{k}hash")) }))
	copied := local(t, keyspace.Options{})
	if _, err := remote.Copy(t.Context(), copied, c, remote.CopyOptions{}); err != nil || exactly(copied) != exactly(db) {
		t.Errorf("Copy() = %v, and gave %s", err, exactly(copied))
	}
}

// writes reports whether a DB refuses a call in a View, for writing or for its arguments.
func writes(db *keyspace.DB, method reflect.Method, args []reflect.Value) bool {
	err := db.ViewAll(func(tx *keyspace.Tx) error {
		f := reflect.ValueOf(tx).MethodByName(method.Name)
		results := choose(method.Type.IsVariadic(), f.CallSlice, f.Call)(args)
		err, _ := results[len(results)-1].Interface().(error)
		return err
	})
	return err != nil && !errors.Is(err, keyspace.ErrWrongType)
}

// addStream adds a stream of three entries, of which group "g" has read one.
func addStream(t *testing.T, s keyspace.Store, key string) {
	t.Helper()
	for range 3 {
		must(s.XAdd(key, keyspace.Field{Name: "a"}))
	}
	check(t, s.XGroupCreate(key, "g", keyspace.StreamID{}))
	must(s.XReadGroup(key, "g", "first", 1))
}

func wantStreamReadsToWork(t *testing.T, c keyspace.Store, key string) {
	t.Helper()
	start, end := keyspace.StreamID{}, keyspace.MaxStreamID
	copied := local(t, keyspace.Options{})
	check(t, errors.Join(
		errOf(c.XRevRange(key, end, start)),
		errOf(c.XReadWith(keyspace.XReadOptions{}, keyspace.StreamPosition{Key: key, Last: true})),
		errOf(c.BXRead(t.Context(), key, start, 1)),
		errOf(c.XPending(key, "g")),
		errOf(c.XInfoGroups(key)),
		c.View([]string{key}, func(tx *keyspace.Tx) error { return errOf(tx.XLen(key)) }),
		errOf(remote.Copy(t.Context(), copied, c, remote.CopyOptions{Match: key})),
	))
	if n, pending := must(copied.XLen(key)), must(copied.XPending(key, "g")); n != 3 || pending.Count != 1 {
		t.Errorf("the copy has %d entries, and %+v pending", n, pending)
	}
}

func TestAReadOnlyUserCanRead(t *testing.T) {
	for _, on := range []target{redisServer, valkeyServer} {
		for name, rules := range map[string]string{"by keys": "%R~* +@all", "by commands": "~* +@read +@connection +eval_ro +evalsha_ro +time"} {
			t.Run(on.name+" "+name, func(t *testing.T) {
				fill(t, on.connect(t))
				c := on.as(t, rules)
				wantReadsToWork(t, c)
				addStream(t, on.connect(t), "stream")
				wantStreamReadsToWork(t, c, "stream")
				must(on.connect(t).PFAdd("visitors", "a", "b"))
				if n, err := c.PFCount("visitors"); n != 2 || err != nil {
					t.Errorf("PFCount() = %d, %v", n, err)
				}
				if err := c.Set("k", "v", 0); !redis.IsPermissionError(err) || unknown(err) {
					t.Errorf("Set() = %v", err)
				}
			})
		}
	}
}

func TestAUserWithAKeyPrefixCanDoEverything(t *testing.T) {
	on, db := redisServer.emptied(t), local(t, keyspace.Options{})
	c := on.as(t, "~app:* ~{k}* ~elsewhere &* +@all")
	for _, key := range []string{"app:list", "app:{tag}", "app:{", "app:{}", "{k}list"} {
		must(db.RPush(key, "a"))
	}
	if _, err := remote.Copy(t.Context(), c, db, remote.CopyOptions{}); err != nil || exactly(c) != exactly(db) {
		t.Errorf("Copy() = %v, and gave %s", err, exactly(c))
	}
	addStream(t, db, "app:stream")
	must(remote.Copy(t.Context(), c, db, remote.CopyOptions{}))
	wantStreamReadsToWork(t, c, "app:stream")
	g := arguments{rand.New(rand.NewPCG(*paritySeed, 2))}
	admin := on.dial(t)
	check(t, admin.ACLLogReset(t.Context()).Err())
	for method := range reflect.TypeFor[keyspace.Cmds]().Methods() {
		if method.IsExported() && !hasOwnTests.MatchString(method.Name) {
			fill(t, c)
			for range 3 {
				call(c, method.Name, g.forMethod(method))
			}
		}
	}
	made := []string{"a", "b", "c", "", "10", "*", "\x00\xff'\"]]"} // what arguments passes where it takes a key for text
	for _, denial := range must(admin.ACLLog(t.Context(), 128).Result()) {
		if !slices.Contains(made, denial.Object) {
			t.Errorf("the server denied %q", denial.Object)
		}
	}
}

func TestAFullServerCanBeReadAndDrained(t *testing.T) {
	for _, kind := range []testserver.Kind{testserver.Redis, testserver.Valkey} {
		t.Run(kind.String(), func(t *testing.T) {
			server := testserver.Start(t, kind)
			c, ctx := targetAt(server.Addr).connect(t), t.Context()
			fill(t, c)
			check(t, server.Client(t).ConfigSet(ctx, "maxmemory", "1").Err())
			wantErr(t, "Set", c.Set("k", "v", 0), keyspace.ErrOutOfMemory)
			wantReadsToWork(t, c)

			if due, err := c.ZClaimDue("{k}zset", time.Hour, 1); len(due) != 1 || err != nil {
				t.Errorf("ZClaimDue() = %v, %v", due, err)
			}
			if due, err := c.BZPopDue(ctx, "{k}zset"); due.Member != "b" || err != nil {
				t.Errorf("BZPopDue() = %v, %v", due, err)
			}
			check(t, errOf2(c.LMove("{k}list", "{k}taken", list.Front, list.Back)))
			check(t, errOf(c.BLMove(ctx, "{k}list", "{k}taken", list.Front, list.Back)))
			check(t, errOf2(c.BLPop(ctx, "{k}list")))
			if taken := must(c.LRange("{k}taken", 0, -1)); !slices.Equal(taken, []string{"a", "b"}) {
				t.Errorf("the moves took %q", taken)
			}
			brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
			defer cancel()
			wantErr(t, "BLMove from an empty list", errOf(c.BLMove(brief, "{k}none", "{k}taken", list.Front, list.Back)), context.DeadlineExceeded)
			check(t, c.Update([]string{"{k}list"}, func(tx *keyspace.Tx) error { return errOf2(tx.LPop("{k}list")) }))

			check(t, server.Client(t).ConfigSet(ctx, "maxmemory", "0").Err())
			addStream(t, c, "stream")
			check(t, server.Client(t).ConfigSet(ctx, "maxmemory", "1").Err())
			wantStreamReadsToWork(t, c, "stream")
			claimed := must(c.XAutoClaim("stream", "g", "second", 0, keyspace.StreamID{})).Entries
			for _, entry := range append(claimed, must(c.BXReadGroup(ctx, "stream", "g", "second", 2))...) {
				check(t, errOf(c.XAckDel("stream", "g", keyspace.KeepRefs, entry.ID)))
			}
			if n := must(c.XLen("stream")); n != 0 {
				t.Errorf("%d entries are left", n)
			}
		})
	}
}

// givesFieldsDeadlines matches the methods that Redis 7.2 may refuse.
var givesFieldsDeadlines = regexp.MustCompile(`^H(Expire(At)?|GetEx|SetEx)(With)?$`)

func TestRedis72LacksOnlyDeadlinesOfFields(t *testing.T) {
	c, db := redis72.emptied(t).connect(t), local(t, keyspace.Options{})
	g := arguments{rand.New(rand.NewPCG(*paritySeed, 3))}
	refill := func() {
		fill(t, db)
		must(db.HPersist("{k}hash", "a"))
		check(t, c.FlushDB())
		must(remote.Copy(t.Context(), c, db, remote.CopyOptions{}))
	}
	for method := range reflect.TypeFor[keyspace.Cmds]().Methods() {
		if !method.IsExported() || hasOwnTests.MatchString(method.Name) {
			continue
		}
		refill()
		for range *parityRounds * choose(method.Name[0] == 'H' || method.Name == "SetWith", 4, 1) {
			args := g.forMethod(method)
			got := call(c, method.Name, args)
			if strings.Contains(got, errors.ErrUnsupported.Error()) && givesFieldsDeadlines.MatchString(method.Name) {
				continue
			}
			if want := call(db, method.Name, args); got != want {
				t.Errorf("%s%s\n got %s\nwant %s", method.Name, show(reflect.ValueOf(args)), got, want)
				break
			}
		}
		if got, want := describe(t, c), describe(t, db); got != want && !slices.Contains(storeChanceOrTime, method.Name) {
			t.Errorf("after %s, keys are %s\nwant %s", method.Name, got, want)
		}
	}
	refill()
	check(t, errOf(c.HSetExWith("{k}hash", keyspace.HSetExOptions{XX: true}, keyspace.Field{Name: "a", Value: "2"})))
	if got, err := c.HGetExWith("{k}hash", keyspace.GetExOptions{Persist: true}, "a"); err != nil || got[0].Value != "2" {
		t.Errorf("HGetExWith() = %v, %v", got, err)
	}
	fill(t, db)
	check(t, c.FlushDB())
	_, err := remote.Copy(t.Context(), c, db, remote.CopyOptions{Match: "*hash"})
	if !errors.Is(err, errors.ErrUnsupported) || must(c.DBSize()) != 0 {
		t.Errorf("Copy() of a field with a deadline = %v, and left %q", err, must(c.Keys("*")))
	}
}
