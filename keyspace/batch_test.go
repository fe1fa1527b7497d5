package keyspace_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func ExampleBatch() {
	db, _ := keyspace.New(keyspace.Options{})
	defer db.Close()

	var order keyspace.Batch
	order.RPush("orders", "order 7")
	order.Set("seen:7", "yes", time.Hour)
	order.IfMissing("seen:7") // guards look before any write, wherever they stand
	fmt.Println(db.Apply(&order))
	fmt.Println(db.Apply(&order))
	fmt.Println(db.LLen("orders"))
	// Output:
	// <nil>
	// key "seen:7": conflict with another write
	// 1 <nil>
}

func TestApplyIsAllOrNothing(t *testing.T) {
	type batch = *keyspace.Batch
	for i, c := range []struct {
		last func(b batch)
		want error
	}{
		{func(b batch) { b.IfExists("text"); b.IfMissing("list"); b.IfEqual("text", "a") }, nil},
		{func(b batch) {
			b.IfFieldEqual("hash", "f", "1")
			b.IfFieldMissing("hash", "g")
			b.IfScore("zset", "m", 2)
		}, nil},
		{func(b batch) { b.IfExists("list") }, keyspace.ErrConflict},
		{func(b batch) { b.IfMissing("text") }, keyspace.ErrConflict},
		{func(b batch) { b.IfEqual("text", "b") }, keyspace.ErrConflict},
		{func(b batch) { b.IfEqual("none", "") }, keyspace.ErrConflict},
		{func(b batch) { b.IfFieldEqual("hash", "g", "") }, keyspace.ErrConflict},
		{func(b batch) { b.IfFieldMissing("hash", "f") }, keyspace.ErrConflict},
		{func(b batch) { b.IfScore("zset", "none", 0) }, keyspace.ErrConflict},
		{func(b batch) { b.IfScore("text", "m", 0) }, keyspace.ErrWrongType},
		{func(b batch) { b.SAdd("list", "a") }, keyspace.ErrWrongType},
		{func(b batch) { b.HIncrBy("hash", "f", math.MaxInt64) }, keyspace.ErrOverflow},
		{func(b batch) { b.ZIncrBy("zset", "m", math.NaN()) }, keyspace.ErrNaN},
		{func(b batch) { b.Set("text", "", -1) }, keyspace.ErrInvalidTTL},
		{func(b batch) { b.Set("text", strings.Repeat("x", 2<<20), 0) }, keyspace.ErrOutOfMemory},
	} {
		db := newDB(t, keyspace.Options{MaxMemory: 1 << 20})
		check(db.Set("text", "a", 0))
		must(db.HSet("hash", keyspace.Field{Name: "f", Value: "1"}))
		must(db.ZAdd("zset", keyspace.Z{Member: "m", Score: 2}))
		before := dump(db)

		var b keyspace.Batch
		values := []string{"first"}
		b.RPush("list", values...)
		values[0] = "changed"
		b.Del("zset")
		c.last(&b)
		wantErr(t, name("batch ", i), db.Apply(&b), c.want)
		if c.want != nil {
			sameKeys(t, dump(db), before)
		} else {
			equal(t, "the list", must(db.LRange("list", 0, -1)), []string{"first"})
			equal(t, "the sorted set", must(db.Exists("zset")), 0)
		}
	}
}
