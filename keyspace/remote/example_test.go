package remote_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

func ExampleNew() {
	rdb := redis.NewClient(&redis.Options{Addr: "localhost:6379"})
	defer rdb.Close()
	db, err := remote.New(rdb)
	if err != nil {
		log.Print(err)
		return
	}
	defer db.Close()

	var store keyspace.Store = db // as a *keyspace.DB is
	fmt.Println(store.Incr("visits"))
}

func ExampleCopy() {
	// Either side may be a remote.Client.
	src, _ := keyspace.New(keyspace.Options{})
	dst, _ := keyspace.New(keyspace.Options{})
	_ = src.MSet(keyspace.KeyValue{Key: "a", Value: "new"}, keyspace.KeyValue{Key: "b", Value: "new"})
	_ = dst.Set("a", "old", 0) // stays, without Replace

	stats, err := remote.Copy(context.Background(), dst, src, remote.CopyOptions{})
	fmt.Println(stats.Copied, stats.Skipped, err)
	fmt.Println(dst.Get("a"))
	// Output:
	// 1 1 <nil>
	// old true <nil>
}
