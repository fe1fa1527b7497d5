package keyspace_test

import (
	"fmt"
	"os"

	"github.com/cinnabar/cinnabar/keyspace"
)

func ExampleOpen() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	for range 2 {
		db, err := keyspace.Open(dir, keyspace.Options{})
		if err != nil {
			panic(err)
		}
		fmt.Println(db.Incr("runs")) // on the disk from here on, with or without Close
		db.Close()
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
}
