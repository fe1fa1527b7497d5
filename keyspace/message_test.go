package keyspace_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// waiting returns what a subscription or feed holds, up to its first error.
func waiting[T any](receive func(context.Context) (T, error)) (all []T, err error) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	for {
		item, err := receive(ended)
		if errors.Is(err, context.Canceled) {
			return all, nil
		} else if err != nil {
			return all, err
		}
		all = append(all, item)
	}
}

func listenTo(db *keyspace.DB, channel string, buffer int) keyspace.Subscription {
	return must(db.Subscribe(keyspace.SubscribeOptions{Channels: []string{channel}, Buffer: buffer}))
}

func TestATransactionPublishesOnCommit(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	sub, abandoned := listenTo(db, "c", 0), errors.New("abandoned")
	for _, outcome := range []error{abandoned, nil} {
		wantErr(t, "Update", db.Update(nil, func(tx *keyspace.Tx) error {
			equal(t, "receivers", must(tx.Publish("c", "1"))+must(tx.Publish("c", "2")), 2)
			equal(t, "before the commit", len(must(waiting(sub.Receive))), 0)
			return outcome
		}), outcome)
	}
	equal(t, "after it", must(waiting(sub.Receive)), []keyspace.Message{{Channel: "c", Payload: "1"}, {Channel: "c", Payload: "2"}})
	wantErr(t, "in View", db.View(nil, func(tx *keyspace.Tx) error { return errOf(tx.Publish("c", "")) }), keyspace.ErrReadOnly)
}

func TestASubscriberThatNeverReadsHoldsLittle(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	few, long, before := listenTo(db, "few", 3), listenTo(db, "long", 1<<30), liveHeap()
	for i := range 100_000 {
		must(db.Publish("few", strconv.Itoa(i)))
	}
	for range 200 {
		must(db.Publish("long", strings.Repeat("x", 1<<20)))
	}
	if held := liveHeap() - before; held > 33<<20 {
		t.Errorf("the subscriptions hold %d bytes", held)
	}
	for sub, want := range map[keyspace.Subscription]int{few: 3, long: 31} {
		got, err := waiting(sub.Receive)
		equal(t, "messages before the gap", len(got), want)
		wantErr(t, "the gap", err, keyspace.ErrLagged)
	}
	must(db.Publish("few", "later"))
	equal(t, "after the gap", must(waiting(few.Receive)), []keyspace.Message{{Channel: "few", Payload: "later"}})
}

func TestSubscribersSeeOneOrder(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	a, b := listenTo(db, "c", 0), listenTo(db, "c", 0)
	var wg sync.WaitGroup
	for publisher := range 4 {
		wg.Go(func() {
			for i := range 500 {
				must(db.Publish("c", name("", 4*i+publisher)))
				check(listenTo(db, "c", 1).Close())
			}
		})
	}
	wg.Wait()
	first := must(waiting(a.Receive))
	equal(t, "messages", len(first), 2000)
	equal(t, "the second's", must(waiting(b.Receive)), first)
}

// A goroutine that was left would fail the bubble.
func TestClosingReleasesReceivers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		own, blocked, unread := listenTo(db, "a", 0), listenTo(db, "b", 0), listenTo(db, "c", 0)
		feed := must(db.Events(keyspace.EventOptions{}))
		var wg sync.WaitGroup
		wg.Go(func() { wantErr(t, "its own Close", errOf(own.Receive(t.Context())), keyspace.ErrClosed) })
		wg.Go(func() { wantErr(t, "the DB's", errOf(blocked.Receive(t.Context())), keyspace.ErrClosed) })
		wg.Go(func() { wantErr(t, "a feed", errOf(feed.Receive(t.Context())), keyspace.ErrClosed) })
		time.Sleep(time.Second)
		check(own.Close())
		equal(t, "receivers", []int{must(db.Publish("a", "")), must(db.Publish("c", ""))}, []int{0, 1})
		check(db.Close())
		wg.Wait()
		got, err := waiting(unread.Receive)
		equal(t, "what was waiting", len(got), 1)
		wantErr(t, "then", err, keyspace.ErrClosed)
		wantErr(t, "Subscribe", errOf(db.Subscribe(keyspace.SubscribeOptions{Patterns: []string{"*"}})), keyspace.ErrClosed)
		wantErr(t, "Events", errOf(db.Events(keyspace.EventOptions{})), keyspace.ErrClosed)
		check(errors.Join(own.Close(), unread.Close(), feed.Close()))
	})
}

func TestMessagesFollowTheOrderOfCommits(t *testing.T) {
	db := must(keyspace.Open(t.TempDir(), keyspace.Options{})) // whose writers finish in any order
	defer db.Close()
	sub := listenTo(db, "c", 0)
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for range 10 {
				check(db.Update([]string{"n"}, func(tx *keyspace.Tx) error { return errOf(tx.Publish("c", fmt.Sprint(must(tx.Incr("n"))))) }))
			}
		})
	}
	wg.Wait()
	for i := range 160 {
		if m := must(sub.Receive(t.Context())); m.Payload != strconv.Itoa(i+1) {
			t.Fatalf("message %d is %s", i+1, m.Payload)
		}
	}
}
