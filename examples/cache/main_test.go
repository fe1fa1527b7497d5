package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestStory(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		if err := run(&out); err != nil {
			t.Fatal(err)
		}
	})
	const want = `A page is cached for 300ms
  read after a pause of 0s     loads so far: 1
  read after a pause of 100ms  loads so far: 1
  read after a pause of 300ms  loads so far: 2

5000 pages of 1 KiB go through a cache of 1024 KiB
  it holds %d in %d KiB, and has evicted %d

A login ends after 500ms without a request
  300ms later, ana is logged in
  300ms later, ana is logged in
  600ms later, nobody is logged in

A service counts 3 visits and reserves 1000 ids
  3 visits in all; ids 1 to 1000
It restarts from its snapshot, and does the same again
  6 visits in all; ids 1001 to 2000
`
	var held, kib, evicted int
	if _, err := fmt.Sscanf(out.String(), want, &held, &kib, &evicted); err != nil {
		t.Fatalf("%v; got:\n%s\nwant:\n%s", err, &out, want)
	}
	// Each page, and the home page, is either held or evicted.
	if held+evicted != 5001 || held < 512 || held > kib || kib > 1024 {
		t.Errorf("%d pages in %d KiB, and %d evicted", held, kib, evicted)
	}
	if left, err := os.ReadDir(tmp); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestValueTooLargeToCache(t *testing.T) {
	cache, err := keyspace.New(keyspace.Options{MaxMemory: 1 << 20, Eviction: keyspace.AllKeysLRU})
	if err != nil {
		t.Fatal(err)
	}
	defer cache.Close()
	large := strings.Repeat("x", 2<<20)
	got, err := readThrough(cache, "k", time.Hour, func(string) (string, error) { return large, nil })
	if got != large || err != nil {
		t.Errorf("got %d bytes, %v; want %d", len(got), err, len(large))
	}
}

func TestCrashNeverRepeatsAnID(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	for _, want := range []int64{1, 11} {
		db, err := open(path)
		if err != nil {
			t.Fatal(err)
		}
		if first, _, err := reserveIDs(db, path, 10); first != want || err != nil {
			t.Errorf("the block starts at %d, %v; want %d", first, err, want)
		}
		db.Close() // with no final save
	}
}

func TestOpenRefusesAnotherFile(t *testing.T) {
	if _, err := open("main.go"); !errors.Is(err, keyspace.ErrNotSnapshot) {
		t.Errorf("got %v, want ErrNotSnapshot", err)
	}
}
