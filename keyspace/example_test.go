package keyspace_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/zset"
)

// A missing key is not an error, but a key of the wrong type is.
func Example() {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	_, ok, err := db.Get("jobs")
	fmt.Println(ok, err)

	fmt.Println(db.RPush("jobs", "wash", "dry"))
	_, _, err = db.Get("jobs")
	fmt.Println(errors.Is(err, keyspace.ErrWrongType))
	// Output:
	// false <nil>
	// 2 <nil>
	// true
}

// Set replaces the deadline along with the value, unless it is told to keep it.
func ExampleCommands_SetWith() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_ = db.Set("page", "first", time.Hour)

	_, _ = db.SetWith("page", "second", keyspace.SetOptions{KeepTTL: true})
	_, state, _ := db.TTL("page")
	fmt.Println(state)

	_ = db.Set("page", "third", 0)
	_, state, _ = db.TTL("page")
	fmt.Println(state)
	// Output:
	// expiring
	// persistent
}

// A TTL of 0 means "never" to Set, but "now" to Expire. To remove a deadline,
// call Persist.
func ExampleCommands_Expire() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_ = db.Set("page", "text", 0)

	_, _ = db.Expire("page", 0)
	fmt.Println(db.Exists("page"))
	// Output: 0 <nil>
}

// A collection goes with its last element, and its deadline goes too.
func ExampleCommands_LPop() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.RPush("jobs", "wash")
	_, _ = db.Expire("jobs", time.Hour)

	fmt.Println(db.LPop("jobs"))
	_, _ = db.RPush("jobs", "dry")
	_, state, _ := db.TTL("jobs")
	fmt.Println(state)
	// Output:
	// wash true <nil>
	// persistent
}

// Unlike a slice expression, a range includes its stop, counts from the end
// when negative, and may reach past the end.
func ExampleCommands_LRange() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.RPush("letters", "a", "b", "c", "d")

	fmt.Println(db.LRange("letters", 0, 1))
	fmt.Println(db.LRange("letters", -3, 100))
	// Output:
	// [a b] <nil>
	// [b c d] <nil>
}

// A negative count allows repeats, so it can draw more than the set holds.
func ExampleCommands_SRandMemberCount() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.SAdd("hat", "ana")

	fmt.Println(db.SRandMemberCount("hat", 3))
	fmt.Println(db.SRandMemberCount("hat", -3))
	// Output:
	// [ana] <nil>
	// [ana ana ana] <nil>
}

// The count is of new members. It includes changed scores only under CH.
func ExampleCommands_ZAddWith() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.ZAdd("best", keyspace.Z{Member: "ana", Score: 40})

	fmt.Println(db.ZAddWith("best", keyspace.ZAddOptions{GT: true}, keyspace.Z{Member: "ana", Score: 50}))
	fmt.Println(db.ZAddWith("best", keyspace.ZAddOptions{GT: true, CH: true}, keyspace.Z{Member: "ana", Score: 60}))
	// Output:
	// 0 <nil>
	// 1 <nil>
}

// A bound that is left out is 0, not infinite: an open end needs a constructor
// such as zset.AtLeast.
func ExampleCommands_ZRangeByScore() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.ZAdd("marks", keyspace.Z{Member: "ana", Score: 40}, keyspace.Z{Member: "bo", Score: 75})

	fmt.Println(db.ZRangeByScore("marks", keyspace.ScoreRange{Min: 60}))
	fmt.Println(db.ZRangeByScore("marks", zset.AtLeast(60.0)))
	// Output:
	// [] <nil>
	// [{bo 75}] <nil>
}

// A bitmap is a string, and bit 0 is the top bit of its first byte.
func ExampleCommands_SetBit() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_ = db.Set("word", "Go", 0)

	_, _ = db.SetBit("word", 2, true) // G is 01000111, and g is 01100111
	fmt.Println(db.Get("word"))
	// Output: go true <nil>
}

// A geo key is a sorted set, so there is no GeoRem.
func ExampleCommands_GeoAdd() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.GeoAdd("towns", keyspace.Place{Member: "Oslo", Point: geo.Point{Lng: 10.75, Lat: 59.91}})

	fmt.Println(db.Type("towns"))
	fmt.Println(db.ZRem("towns", "Oslo"))
	// Output:
	// zset <nil>
	// 1 <nil>
}

// Unlike Redis's MULTI, a transaction that fails undoes its writes.
func ExampleDB_Update() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_ = db.Set("stock", "2", 0)

	err := db.Update([]string{"stock"}, func(tx *keyspace.Tx) error {
		left, err := tx.DecrBy("stock", 3) // tx, never db, in here
		if err == nil && left < 0 {
			return errors.New("sold out")
		}
		return err
	})
	fmt.Println(err)
	fmt.Println(db.Get("stock"))
	// Output:
	// sold out
	// 2 true <nil>
}

// A transaction must list the keys that it only reads, too.
func ExampleDB_Update_undeclaredKey() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()

	err := db.Update([]string{"total"}, func(tx *keyspace.Tx) error {
		price, _, err := tx.Get("price")
		if err != nil {
			return err
		}
		return tx.Set("total", price, 0)
	})
	fmt.Println(errors.Is(err, keyspace.ErrUndeclaredKey))
	// Output: true
}

// The order of the keys is their priority, and the timeout is the context's.
func ExampleDB_BLPop() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_, _ = db.RPush("routine", "sweep")
	_, _ = db.RPush("urgent", "fire")
	fmt.Println(db.BLPop(context.Background(), "urgent", "routine"))

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, _, err := db.BLPop(ctx, "urgent")
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output:
	// urgent fire <nil>
	// true
}

// MaxMemory alone does not make a cache. With no Eviction policy, a full DB
// keeps its keys and refuses new ones.
func ExampleOptions() {
	db, _ := keyspace.New(keyspace.Options{MaxMemory: 1 << 20})
	defer db.Close()
	page := strings.Repeat("x", 600<<10)

	fmt.Println(db.Set("first", page, 0))
	fmt.Println(errors.Is(db.Set("second", page, 0), keyspace.ErrOutOfMemory))
	// Output:
	// <nil>
	// true
}

// Deadlines go on running while the data is in a snapshot.
func ExampleLoad() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()
	_ = db.Set("name", "ana", 0)
	_ = db.Set("code", "7421", 20*time.Millisecond)

	var snapshot bytes.Buffer
	if err := db.Save(&snapshot); err != nil {
		fmt.Println(err)
		return
	}
	time.Sleep(50 * time.Millisecond)
	restored, err := keyspace.Load(&snapshot, keyspace.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer restored.Close()
	fmt.Println(restored.Keys("*"))
	// Output: [name] <nil>
}
