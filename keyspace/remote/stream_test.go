package remote_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

var (
	noID     keyspace.StreamID
	anyField = keyspace.Field{Name: "n", Value: "1"}
)

func atMillis(n int) keyspace.StreamID { return keyspace.StreamID{Millis: uint64(n)} }

// streamOf returns a DB whose stream s has the ids 1 to n, with the first few pending in the group g.
func streamOf(t *testing.T, n, pending int) *keyspace.DB {
	db := local(t, keyspace.Options{})
	for i := range n {
		check(t, errOf2(db.XAddWith("s", keyspace.XAddOptions{ID: atMillis(i + 1)}, anyField, keyspace.Field{Name: "n", Value: strconv.Itoa(i)})))
	}
	check(t, db.XGroupCreate("s", "g", noID))
	must(db.XReadGroup("s", "g", "c", pending))
	return db
}

func eachStreamTarget(t *testing.T, test func(t *testing.T, on target)) {
	eachTarget(t, test)
	for _, on := range []target{redisRESP2, redis72} {
		t.Run(on.name, func(t *testing.T) { test(t, on.emptied(t)) })
	}
}

func TestWaitingOnAStream(t *testing.T) {
	eachStreamTarget(t, func(t *testing.T, on target) {
		c, node := on.connect(t), on.nodeOf(t, "s")
		check(t, c.XGroupCreateWith("s", "g", keyspace.XGroupOptions{MkStream: true}))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		results := make(chan string)
		for _, consumer := range []string{"a", "b"} {
			go func() {
				entries, err := c.BXReadGroup(ctx, "s", "g", consumer, 0)
				results <- fmt.Sprint(entries, errors.Is(err, context.Canceled))
			}()
			go func() {
				results <- fmt.Sprint(c.BXReadWith(ctx, keyspace.XReadOptions{}, keyspace.StreamPosition{Key: "s", New: true}))
			}()
		}
		awaitBlocked(t, node, 4)
		check(t, errOf2(c.XAddWith("s", keyspace.XAddOptions{ID: atMillis(1)}, anyField, anyField)))
		got := map[string]int{}
		for i := range 4 {
			if i == 3 {
				cancel()
			}
			got[<-results]++
		}
		if want := map[string]int{"[{s [{1-0 [{n 1} {n 1}]}]}] <nil>": 2, "[{1-0 [{n 1} {n 1}]}] false": 1, "[] true": 1}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v", got)
		}

		orphan := make(chan error)
		go func() { orphan <- errOf(c.BXReadGroup(t.Context(), "s", "g", "a", 0)) }()
		awaitBlocked(t, node, 1)
		must(c.Del("s"))
		wantErr(t, "a wait on a deleted stream", <-orphan, keyspace.ErrNoSuchGroup)
	})
}

func TestCopyingALongStream(t *testing.T) {
	describe := func(s keyspace.Store) string {
		pending := must(s.XPendingRange("s", "g", noID, keyspace.MaxStreamID, keyspace.XPendingOptions{}))
		for i := range pending {
			pending[i].Idle = pending[i].Idle.Round(time.Hour)
		}
		return fmt.Sprint(must(s.XInfoStream("s")), must(s.XInfoGroups("s")), pending, must(s.XRange("s", noID, keyspace.MaxStreamID)))
	}
	db := streamOf(t, 2500, 1100)
	must(db.XClaimWith("s", "g", "d", keyspace.XClaimOptions{Idle: 2 * time.Hour}, atMillis(3), atMillis(500)))
	must(db.XTrim("s", 2495))
	must(db.XDel("s", atMillis(500), atMillis(2500)))
	eachStreamTarget(t, func(t *testing.T, on target) {
		c, back := on.connect(t), local(t, keyspace.Options{})
		must(remote.Copy(t.Context(), c, db, remote.CopyOptions{}))
		must(remote.Copy(t.Context(), back, c, remote.CopyOptions{}))
		if want := describe(db); describe(c) != want || describe(back) != want {
			t.Errorf("the server has %.300s\nthe copy %.300s\nwant %.300s", describe(c), describe(back), want)
		}
	})
}

func TestATransactionTouchesLittleOfAStream(t *testing.T) {
	const n = 20_000
	var traffic atomic.Int64
	c := redisServer.emptied(t).connect(t, counting(&traffic))
	must(remote.Copy(t.Context(), c, streamOf(t, n, 3), remote.CopyOptions{}))
	traffic.Store(0)
	var got string
	check(t, c.Update([]string{"s"}, func(tx *keyspace.Tx) error {
		id, _, err := tx.XAddWith("s", keyspace.XAddOptions{ID: atMillis(n + 1), Trim: keyspace.XTrimOptions{MaxLen: new(n - 1)}}, anyField)
		got = fmt.Sprint(id, must(tx.XAck("s", "g", atMillis(1), atMillis(9))), must(tx.XDel("s", atMillis(4))), must(tx.XLen("s")),
			must(tx.XReadGroup("s", "g", "d", 1)), must(tx.XRead("s", atMillis(n-1), 0)))
		return err
	}))
	got += fmt.Sprint(must(c.XInfoStream("s")).Len, must(c.XPending("s", "g")))
	if want := "20001-0 1 1 19998 [{5-0 [{n 1} {n 4}]}] [{20000-0 [{n 1} {n 19999}]} {20001-0 [{n 1}]}]19998 {3 2-0 5-0 [{c 2} {d 1}]}"; got != want || traffic.Load() > 64<<10 {
		t.Errorf("%d bytes gave %s\nwant %s", traffic.Load(), got, want)
	}
}

// WATCH would not notice: a server does not count XACK as a change to the key.
func TestOnlyOneTransactionAcknowledgesAnEntry(t *testing.T) {
	eachStreamTarget(t, func(t *testing.T, on target) {
		c := on.connect(t)
		must(remote.Copy(t.Context(), c, streamOf(t, 1, 1), remote.CopyOptions{}))
		var acks []string
		check(t, c.Update([]string{"s", "{s}paid"}, func(tx *keyspace.Tx) error {
			n := must(tx.XAck("s", "g", atMillis(1)))
			acks = append(acks, strconv.Itoa(n), strconv.Itoa(must(c.XAck("s", "g", atMillis(1)))))
			return errOf(tx.IncrBy("{s}paid", int64(n)))
		}))
		if paid := must(c.Incr("{s}paid")) - 1; strings.Join(acks, " ") != "1 1 0 0" || paid != 0 {
			t.Errorf("the acknowledgements were %v, and the transaction paid %d", acks, paid)
		}
	})
}
