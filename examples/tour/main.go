// Tour goes briefly through every type: first in a keyspace, which goroutines
// share as they would a Redis server, and then as a standalone Go container.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
	"github.com/cinnabar/cinnabar/zset"
)

func main() { run(os.Stdout) }

func run(w io.Writer) {
	db := must(keyspace.New(keyspace.Options{}))
	defer db.Close()
	t := tour{w, db}

	fmt.Fprintln(w, "THE KEYSPACE: Redis's commands, for any number of goroutines")
	t.strings()
	t.hashes()
	t.lists()
	t.sets()
	t.sortedSets()
	t.bitmaps()
	t.places()
	t.transactions()

	fmt.Fprintln(w, "\nTHE STANDALONE PACKAGES: the same structures with your own types, and no locks")
	t.standalone()

	fmt.Fprintln(w, "\nNext: go run ./examples/leaderboard, or any other folder in examples.")
}

type tour struct {
	w  io.Writer
	db *keyspace.DB
}

func (t tour) strings() {
	t.heading("Strings, counters and deadlines")
	check(t.db.Set("greeting", "hello", 0))
	t.show("Get", "greeting is %q", found(t.db.Get("greeting")))

	must(t.db.IncrBy("visits", 41))
	t.show("Incr", "41 visits and one more make %d", must(t.db.Incr("visits")))

	check(t.db.Set("code", "7421", 50*time.Millisecond))
	time.Sleep(100 * time.Millisecond)
	t.show("Exists", "a key set for 50ms, 100ms later: %d found", must(t.db.Exists("code")))

	_, err := t.db.RPush("greeting", "world")
	t.show("RPush", "on a string is ErrWrongType: %t", errors.Is(err, keyspace.ErrWrongType))
}

func (t tour) hashes() {
	t.heading("Hashes: an object's fields")
	must(t.db.HSet("user:1", keyspace.Field{Name: "name", Value: "Ana"}, keyspace.Field{Name: "age", Value: "19"}))
	t.show("HGet", "user:1 is called %s", found(t.db.HGet("user:1", "name")))
	t.show("HIncrBy", "she was 19, and turns %d", must(t.db.HIncrBy("user:1", "age", 1)))
}

func (t tour) lists() {
	t.heading("Lists: queues and stacks")
	must(t.db.RPush("chores", "wash", "dry", "fold"))
	t.show("LRange", "the chores are %v", must(t.db.LRange("chores", 0, -1)))
	t.show("LPop", "the first is %s", found(t.db.LPop("chores")))

	time.AfterFunc(50*time.Millisecond, func() { must(t.db.RPush("inbox", "ping")) })
	_, message, err := t.db.BLPop(context.Background(), "inbox")
	check(err)
	t.show("BLPop", "waited until another goroutine pushed %q", message)
}

func (t tour) sets() {
	t.heading("Sets: Ana likes go, jazz and tea; Bo likes chess, go and tea")
	must(t.db.SAdd("likes:ana", "go", "jazz", "tea"))
	must(t.db.SAdd("likes:bo", "chess", "go", "tea"))
	both := must(t.db.SInter("likes:ana", "likes:bo"))
	slices.Sort(both) // a set has no order
	t.show("SInter", "both like %v", both)
	t.show("SDiff", "only Ana likes %v", must(t.db.SDiff("likes:ana", "likes:bo")))
}

func (t tour) sortedSets() {
	t.heading("Sorted sets: ana has 40 points, bo 55 and cy 70")
	must(t.db.ZAdd("board",
		keyspace.Z{Member: "ana", Score: 40},
		keyspace.Z{Member: "bo", Score: 55},
		keyspace.Z{Member: "cy", Score: 70}))
	t.show("ZIncrBy", "ana wins 20 more, and has %g", must(t.db.ZIncrBy("board", "ana", 20)))
	t.show("ZRevRange", "the top two are %v", must(t.db.ZRevRange("board", 0, 1)))
	t.show("ZRevRank", "bo has %d players ahead", found(t.db.ZRevRank("board", "bo")))
}

func (t tour) bitmaps() {
	t.heading("Bitmaps: users 3, 7 and 4000000000 are online")
	for _, id := range []uint32{3, 7, 4_000_000_000} {
		must(t.db.SetBit("online", id, true))
	}
	t.show("GetBit", "user 7 is online: %t", must(t.db.GetBit("online", 7)))
	t.show("BitCount", "%d users are online", must(t.db.BitCount("online")))
	t.show("MemoryUsage", "a string of %d MB, held in %d bytes",
		must(t.db.StrLen("online"))/1e6, found(t.db.MemoryUsage("online")))
}

func (t tour) places() {
	t.heading("Geo: Nanshan is at (113.92, 22.54), Luohu at (114.12, 22.60)")
	nanshan := geo.Point{Lng: 113.92, Lat: 22.54}
	must(t.db.GeoAdd("places",
		keyspace.Place{Member: "Nanshan", Point: nanshan},
		keyspace.Place{Member: "Luohu", Point: geo.Point{Lng: 114.12, Lat: 22.60}},
		keyspace.Place{Member: "Guangzhou", Point: geo.Point{Lng: 113.26, Lat: 23.13}}))
	t.show("GeoDist", "they are %.4f m apart", found(t.db.GeoDist("places", "Nanshan", "Luohu"))/geo.Meter)

	var names []string
	for _, hit := range must(t.db.GeoSearch("places", geo.Circle{Center: nanshan, Radius: 25 * geo.Kilometer})) {
		names = append(names, hit.Member)
	}
	slices.Sort(names)
	t.show("GeoSearch", "within 25 km of Nanshan are %v", names)
}

func (t tour) transactions() {
	t.heading("Transactions: all or nothing, with 5 in stock")
	check(t.db.Set("stock", "5", 0))
	for range 2 {
		err := t.db.Update([]string{"stock", "orders"}, func(tx *keyspace.Tx) error {
			must(tx.RPush("orders", "3 mugs"))
			if must(tx.DecrBy("stock", 3)) < 0 {
				return errors.New("too few, so both writes are undone")
			}
			return nil
		})
		outcome := "sold"
		if err != nil {
			outcome = err.Error()
		}
		t.show("Update", "an order for 3: %s", outcome)
	}
	t.show("Get, LLen", "%s in stock, %d order", found(t.db.Get("stock")), must(t.db.LLen("orders")))
}

// standalone needs no constructors: each zero value is ready to use.
func (t tour) standalone() {
	fmt.Fprintln(t.w)

	var laps zset.Set[string, time.Duration]
	must(laps.Add("ana", 83*time.Second))
	must(laps.Add("bo", 79*time.Second))
	for name, lap := range laps.Range(0, 0) {
		t.show("zset", "of laps in 1m23s and 1m19s, the best is %s's %v", name, lap)
	}

	var recent list.List[int]
	recent.PushBack(1, 2, 3, 4, 5)
	recent.Trim(-3, -1)
	t.show("list", "the last three of 1 to 5 are %v", slices.Collect(recent.All()))

	oddPrimes := set.Inter(set.Of(1, 3, 5, 7, 9), set.Of(2, 3, 5, 7))
	t.show("set", "the digits that are odd and prime are %v", slices.Sorted(oddPrimes.All()))

	var letters hashmap.Map[rune, int]
	for _, letter := range "cinnabar" {
		must(hashmap.IncrBy(&letters, letter, 1))
	}
	n, _ := letters.Get('n')
	t.show("hashmap", "cinnabar has %d different letters, and n %d times", letters.Len(), n)

	var seats bitmap.Bitmap
	for _, seat := range []uint32{0, 1, 2, 5} {
		seats.SetBit(seat, true)
	}
	free, _ := seats.NextClear(0)
	t.show("bitmap", "with seats %v taken, the first free one is %d", slices.Collect(seats.All()), free)

	var towns geo.Index[string]
	must(towns.Add("Oslo", geo.Point{Lng: 10.75, Lat: 59.91}))
	must(towns.Add("Longyearbyen", geo.Point{Lng: 15.63, Lat: 78.22}))
	for hit := range must(towns.Nearby(geo.Point{Lat: 90}, 5000*geo.Kilometer)) {
		t.show("geo", "%s is %.0f km from the North Pole", hit.Member, hit.Distance/geo.Kilometer)
	}
}

func (t tour) heading(text string) { fmt.Fprintf(t.w, "\n%s\n", text) }

func (t tour) show(name, format string, args ...any) {
	fmt.Fprintf(t.w, "  %-12s %s\n", name, fmt.Sprintf(format, args...))
}

// The tour's inputs are fixed, so an error or a miss would be a bug, and these
// three panic. The other examples handle errors as a service should.

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func found[T any](v T, ok bool, err error) T {
	check(err)
	if !ok {
		panic("not found")
	}
	return v
}
