package conformance

import (
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// streamRounds runs test on an empty server, with the stream theme's commands on streams and whole keys.
func streamRounds(t *testing.T, rounds int, test func(client *remote.Client, db *keyspace.DB, lines [][]string)) {
	rdb := redis.NewClient(&redis.Options{Addr: testserver.Start(t, testserver.Redis).Addr})
	defer rdb.Close()
	client, err := remote.New(rdb)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	first := slices.IndexFunc(themes, func(th theme) bool { return th.name == "stream" })
	for lap := 0; lap < rounds**remoteRounds && !t.Failed(); lap++ {
		if err := client.FlushDB(); err != nil {
			t.Fatal(err)
		}
		test(client, open(t, keyspace.Options{}), slices.DeleteFunc(generate(*seed, first+lap*len(themes)), func(line []string) bool {
			onKeys := slices.Contains([]string{"DEL", "RENAME", "COPY", "PEXPIREAT"}, line[0]) && slices.Contains(keyNames, line[1])
			return line[0][0] != 'X' && !onKeys || slices.Contains(line, "~")
		}))
	}
}

// sameStreams compares all but whether a consumer was ever active, which no command can set.
func sameStreams(t *testing.T, got, want keyspace.Store, after any) {
	t.Helper()
	var forget func(r reply) reply
	forget = func(r reply) reply {
		parts, _ := r.([]reply)
		for i, part := range parts {
			if parts[i] = forget(part); i > 0 && parts[i-1] == "active-time" {
				parts[i] = nil
			}
		}
		return r
	}
	for _, line := range contentsQueries(want) {
		wanted := try(want, line)
		if got := forget(do(got, line...)); !sameReply(got, trial{step: wanted.step, got: forget(wanted.got)}) {
			t.Fatalf("after %q, %q\n got %.3000s\nwant %.3000s", after, line, show(got), show(wanted.got))
		}
	}
}

func TestRemoteTransactionsOnStreams(t *testing.T) {
	streamRounds(t, 2, func(client *remote.Client, db *keyspace.DB, lines [][]string) {
		for i := 0; len(lines) > 0; i++ {
			some := lines[:min(1+i*7%12, len(lines))]
			lines = lines[len(some):]
			err := client.Update(keyNames, func(tx *keyspace.Tx) error {
				for _, line := range some {
					if differsByServer(db, line) {
						continue
					}
					want := try(txStore{Commands: &db.Commands}, line)
					if got := do(storeOf(tx), line...); !sameReply(got, want) && !slices.Contains(line, "CONSUMERS") && !slices.Contains(line, "FULL") {
						t.Fatalf("in %q, %q\n got %.1000s\nwant %.1000s", some, line, show(got), show(want.got))
					}
				}
				return nil
			})
			if err != nil {
				t.Fatalf("%q: %v", some, err)
			}
			sameStreams(t, client, db, some)
		}
	})
}

func TestStreamsAreCopiedBothWays(t *testing.T) {
	streamRounds(t, 1, func(client *remote.Client, db *keyspace.DB, lines [][]string) {
		for some := range slices.Chunk(lines, 50) {
			for _, line := range some {
				do(txStore{Commands: &db.Commands}, line...)
			}
			back := open(t, keyspace.Options{})
			err := client.FlushDB()
			for _, pair := range [][2]keyspace.Store{{client, db}, {back, client}} {
				if err == nil {
					_, err = remote.Copy(t.Context(), pair[0], pair[1], remote.CopyOptions{})
				}
				if err != nil {
					t.Fatal(err)
				}
				sameStreams(t, pair[0], db, "a copy")
			}
		}
	})
}
