package keyspace_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

var (
	noID     keyspace.StreamID
	oneField = keyspace.Field{Name: "n", Value: "1"}
)

func atMillis(n int) keyspace.StreamID { return keyspace.StreamID{Millis: uint64(n)} }

// addEntries gives a stream the ids from first to last, and a group g that has read none.
func addEntries(c keyspace.Cmds, key string, first, last int) {
	if err := c.XGroupCreateWith(key, "g", keyspace.XGroupOptions{MkStream: true}); !errors.Is(err, keyspace.ErrGroupExists) {
		check(err)
	}
	for i := first; i <= last; i++ {
		must2(c.XAddWith(key, keyspace.XAddOptions{ID: atMillis(i)}, oneField))
	}
}

func millisOf(entries []keyspace.StreamEntry, err error) string {
	if err != nil {
		return err.Error()
	}
	var all []uint64
	for _, e := range entries {
		all = append(all, e.ID.Millis)
	}
	return fmt.Sprint(all)
}

func TestStreamIDsAsText(t *testing.T) {
	for _, text := range []string{"", "-", "1-", "-1", "1-2-3", "+1", "1-*", "18446744073709551616"} {
		wantErr(t, text, errOf(keyspace.ParseStreamID(text)), keyspace.ErrInvalidID)
	}
	var ids []keyspace.StreamID
	check(json.Unmarshal([]byte(`["7", "7-18446744073709551615"]`), &ids))
	equal(t, "ids", string(must(json.Marshal([]keyspace.StreamID{ids[0].Prev(), ids[1].Next(), noID.Prev()}))), `["6-18446744073709551615","8-0","0-0"]`)
	equal(t, "order", []int{ids[0].Compare(ids[1]), ids[1].Compare(ids[1].Prev()), keyspace.MaxStreamID.Next().Compare(keyspace.MaxStreamID)}, []int{-1, 1, 0})
}

func TestIDsNeverGoBack(t *testing.T) {
	dir := t.TempDir()
	db := openDB(t, dir, keyspace.Options{})
	last := must(db.XAdd("s", oneField))
	must(db.XTrim("s", 0))
	check(db.Close())
	for range 2 { // from the log, and then from a snapshot
		synctest.Test(t, func(t *testing.T) { // whose clock is in the year 2000
			db := openDB(t, dir, keyspace.Options{})
			last = last.Next()
			equal(t, "id", must(db.XAdd("s", oneField)), last)
			must(db.XDel("s", last))
			check(db.Compact())
		})
	}
	db = newDB(t, keyspace.Options{})
	must2(db.XAddWith("s", keyspace.XAddOptions{ID: keyspace.StreamID{Millis: math.MaxUint64 - 1, Seq: math.MaxUint64}}, oneField))
	equal(t, "the id after a full millisecond", must(db.XAdd("s", oneField)), keyspace.StreamID{Millis: math.MaxUint64})
	must2(db.XAddWith("s", keyspace.XAddOptions{ID: keyspace.MaxStreamID}, oneField))
	wantErr(t, "XAdd after the last id", errOf(db.XAdd("s", oneField)), keyspace.ErrOverflow)
	equal(t, "entries after the last id", len(must(db.XRead("s", keyspace.MaxStreamID, 0))), 0)
}

func TestLagCountsWhatIsLeftToDeliver(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	lag := func() int { return must(db.XInfoGroups("s"))[0].Lag }
	addEntries(db, "s", 1, 1000)
	must(db.XReadGroup("s", "g", "c", 250))
	equal(t, "lag", lag(), 750)
	must(db.XDel("s", atMillis(100), atMillis(251), atMillis(700)))
	equal(t, "lag after deletions", lag(), 748)
	must(db.XTrimWith("s", keyspace.XTrimOptions{MinID: atMillis(401)}))
	equal(t, "lag after a trim past the group", lag(), 599)
	equal(t, "entries delivered", len(must(db.XReadGroup("s", "g", "c", 0))), 599)
	equal(t, "lag at the end", lag(), 0)
}

// The counts are Redis 8.8's.
func TestApproximateTrimsTakeWholePages(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	addEntries(db, "s", 1, 10_950)
	for i, c := range []struct {
		opts    keyspace.XTrimOptions
		removed int
	}{
		{keyspace.XTrimOptions{MaxLen: new(10_851)}, 0},
		{keyspace.XTrimOptions{MaxLen: new(0), Limit: 250}, 200},
		{keyspace.XTrimOptions{MinID: atMillis(450)}, 200},
		{keyspace.XTrimOptions{MaxLen: new(0)}, 10_000},
		{keyspace.XTrimOptions{MaxLen: new(0)}, 550},
	} {
		c.opts.Approx = true
		equal(t, name("trim ", i), must(db.XTrimWith("s", c.opts)), c.removed)
	}
}

func TestTheWidestEntry(t *testing.T) {
	db, fields := newDB(t, keyspace.Options{}), make([]keyspace.Field, 32_768)
	wantErr(t, "too many fields", errOf(db.XAdd("s", fields...)), keyspace.ErrOutOfRange)
	fields[1].Value = strings.Repeat("long", 50_000)
	for _, n := range []int{1, 32_767, 32_766, 1} {
		must(db.XAdd("s", fields[:n]...))
	}
	var file bytes.Buffer
	check(db.Save(&file))
	for i, e := range must(must(keyspace.Load(&file, keyspace.Options{})).XRange("s", noID, keyspace.MaxStreamID)) {
		equal(t, name("whether it is whole: entry ", i), slices.Equal(e.Fields, fields[:[]int{1, 32_767, 32_766, 1}[i]]), true)
	}
}

// startRead returns a function that tells what it has returned, if it has.
func startRead(read func() ([]keyspace.StreamEntry, error)) func() string {
	result := "waiting"
	go func() { result = millisOf(read()) }()
	synctest.Wait()
	return func() string {
		synctest.Wait()
		return result
	}
}

func TestEveryReaderAndOneConsumerOfEachGroupGetAnEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		addEntries(db, "s", 1, 0)
		check(db.XGroupCreate("s", "", noID))
		ctx, cancel := context.WithCancel(t.Context())
		var waiters []func() string
		consume := func(ctx context.Context, group, consumer string) {
			waiters = append(waiters, startRead(func() ([]keyspace.StreamEntry, error) { return db.BXReadGroup(ctx, "s", group, consumer, 0) }))
		}
		for range 2 {
			waiters = append(waiters, startRead(func() ([]keyspace.StreamEntry, error) { return db.BXRead(t.Context(), "s", noID, 0) }))
		}
		consume(ctx, "g", "cancelled")
		for _, consumer := range []string{"first", "second", "third"} {
			consume(t.Context(), "g", consumer)
		}
		consume(t.Context(), "", "first")
		consume(t.Context(), "", "second")
		want := func(results string) {
			t.Helper()
			var got []string
			for _, result := range waiters {
				got = append(got, result())
			}
			equal(t, "results", strings.Join(got, ", "), results)
		}
		equal(t, "consumers", len(must(db.XInfoConsumers("s", "g"))), 4)
		cancel()
		_ = db.Update([]string{"s"}, func(tx *keyspace.Tx) error { addEntries(tx, "s", 9, 9); return errors.ErrUnsupported })
		want("waiting, waiting, context canceled, waiting, waiting, waiting, waiting, waiting")
		addEntries(db, "s", 1, 1)
		want("[1], [1], context canceled, [1], waiting, waiting, [1], waiting")
		must(db.XGroupDestroy("s", ""))
		addEntries(db, "s", 2, 2)
		want(`[1], [1], context canceled, [1], [2], waiting, [1], key "s": no such consumer group: ""`)
		must(db.Del("s"))
		equal(t, "the third", waiters[5](), `key "s": no such consumer group: "g"`)
	})
}

func TestWaitingOnSeveralStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		addEntries(db, "a", 1, 3)
		addEntries(db, "b", 1, 0)
		of := func(key string, found []keyspace.StreamEntries, err error) ([]keyspace.StreamEntry, error) {
			if err != nil || len(found) != 1 || found[0].Key != key {
				return nil, fmt.Errorf("%v, %w", found, err)
			}
			return found[0].Entries, nil
		}
		reader := startRead(func() ([]keyspace.StreamEntry, error) {
			found, err := db.BXReadWith(t.Context(), keyspace.XReadOptions{}, keyspace.StreamPosition{Key: "later", Last: true}, keyspace.StreamPosition{Key: "a", New: true})
			return of("a", found, err)
		})
		must(db.XReadGroup("a", "g", "c", 0))
		ahead := startRead(func() ([]keyspace.StreamEntry, error) { return db.BXReadGroup(t.Context(), "a", "g", "ahead", 0) })
		consumer := startRead(func() ([]keyspace.StreamEntry, error) {
			found, err := db.BXReadGroupWith(t.Context(), "g", "c", keyspace.XReadGroupOptions{}, keyspace.GroupPosition{Key: "a"}, keyspace.GroupPosition{Key: "b"})
			return of("b", found, err)
		})
		check(db.Set("later", "no stream", 0))
		addEntries(db, "b", 7, 7)
		equal(t, "results", []string{reader(), ahead(), consumer()}, []string{"waiting", "waiting", "[7]"})
		addEntries(db, "a", 4, 4)
		equal(t, "results", []string{reader(), ahead()}, []string{"[4]", "[4]"})

		closed := startRead(func() ([]keyspace.StreamEntry, error) { return db.BXReadGroup(t.Context(), "a", "g", "c", 0) })
		check(db.Close())
		equal(t, "whether Close ended the wait", strings.Contains(closed(), keyspace.ErrClosed.Error()), true)
	})
}

func TestClaimsGoByIdleTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		addEntries(db, "s", 1, 3)
		must(db.XReadGroup("s", "g", "dead", 2))
		time.Sleep(time.Second)
		must(db.XReadGroup("s", "g", "busy", 1))
		equal(t, "claimed too soon", millisOf(db.XClaim("s", "g", "c", time.Second+1, atMillis(1))), "[]")
		must(db.XDel("s", atMillis(2)))
		equal(t, "XAutoClaim", fmt.Sprint(must(db.XAutoClaim("s", "g", "c", time.Second, noID))), "{[{1-0 [{n 1}]}] [2-0] 0-0}")
		time.Sleep(time.Minute)
		equal(t, "pending", fmt.Sprint(must(db.XPendingRange("s", "g", noID, keyspace.MaxStreamID, keyspace.XPendingOptions{}))), "[{1-0 c 1m0s 2} {3-0 busy 1m0s 1}]")
	})
}

func TestAFullDBCanDrainAStream(t *testing.T) {
	db := newDB(t, keyspace.Options{MaxMemory: 256 << 10})
	addEntries(db, "s", 1, 0)
	added := 0
	for errOf(db.XAdd("s", keyspace.Field{Name: "n", Value: name("an order, number ", added)})) == nil {
		added++
	}
	wantErr(t, "XAdd", errOf(db.XAdd("s", keyspace.Field{Value: strings.Repeat("x", 5000)})), keyspace.ErrOutOfMemory)
	equal(t, "length", must(db.XLen("s")), added)
	for ; added > 0; added-- {
		entry := must(db.XReadGroup("s", "g", "c", 1))[0]
		must(db.XClaim("s", "g", "d", 0, entry.ID))
		equal(t, "outcome", must(db.XAckDel("s", "g", keyspace.OnlyAcked, entry.ID))[0], keyspace.EntryDeleted)
	}
	equal(t, "whether the memory came back", db.Stats().Bytes < 4<<10, true)
}

func TestStreamsSurviveReopening(t *testing.T) {
	dir := t.TempDir()
	describe := func(db *keyspace.DB) string {
		return fmt.Sprint(must(db.XInfoStream("s")), must(db.XRange("s", noID, keyspace.MaxStreamID)), must(db.XInfoGroups("s")),
			must(db.XInfoConsumers("s", "g")), must(db.XPendingRange("s", "g", noID, keyspace.MaxStreamID, keyspace.XPendingOptions{})))
	}
	synctest.Test(t, func(t *testing.T) {
		db := openDB(t, dir, keyspace.Options{})
		check(db.Update([]string{"s"}, func(tx *keyspace.Tx) error { addEntries(tx, "s", 1, 700); return nil }))
		before := db.Stats().LogBytes
		addEntries(db, "s", 701, 701)
		equal(t, "whether an entry logs little more than itself", db.Stats().LogBytes-before <= int64(len("sn1")+32), true)
		for i := range 4 {
			check(db.XGroupCreate("s", name("gone", i), noID))
			must(db.XReadGroup("s", "g", name("c", i), 170))
			time.Sleep(time.Second)
			must(db.XClaim("s", "g", "thief", 0, atMillis(50+i)))
			must(db.XAck("s", "g", atMillis(60+i), atMillis(70+i)))
			must(db.XDelEx("s", keyspace.DeleteRefs, atMillis(300+i)))
			must(db.XGroupDestroy("s", name("gone", i)))
			must(db.XTrimWith("s", keyspace.XTrimOptions{MinID: atMillis(65), Refs: keyspace.OnlyAcked}))
			must(db.XGroupDelConsumer("s", "g", name("c", i-3)))
			check(db.XSetID("s", atMillis(1000+i)))
			if i%2 == 1 {
				check(db.Compact())
			}
			want := describe(db)
			check(db.Close())
			db = openDB(t, dir, keyspace.Options{})
			equal(t, "the stream", describe(db), want)
		}
	})
}

func ExampleCommands_XReadGroup() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_ = db.XGroupCreateWith("orders", "billing", keyspace.XGroupOptions{MkStream: true})
	_, _ = db.XAdd("orders", keyspace.Field{Name: "item", Value: "lamp"})

	first, _ := db.XReadGroup("orders", "billing", "ana", 10)
	second, _ := db.XReadGroup("orders", "billing", "bo", 10) // a group delivers an entry once
	pending, _ := db.XPending("orders", "billing")            // and remembers it until XAck
	fmt.Println(first[0].Fields, len(second), pending.Consumers)
	// Output: [{item lamp}] 0 [{ana 1}]
}
