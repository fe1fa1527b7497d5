package cache_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/cache"
)

func Example() {
	db, err := keyspace.New(keyspace.Options{MaxMemory: 64 << 20, Eviction: keyspace.AllKeysLRU})
	if err != nil {
		log.Fatal(err)
	}

	type User struct{ Name string }
	users, err := cache.New(db, cache.Options[User]{Prefix: "user:", TTL: time.Hour, Jitter: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		fmt.Println(users.GetOrLoad(context.Background(), "7", func(context.Context) (User, error) {
			fmt.Println("loading")
			return User{"ana"}, nil
		}))
	}
	// Output:
	// loading
	// {ana} <nil>
	// {ana} <nil>
}
