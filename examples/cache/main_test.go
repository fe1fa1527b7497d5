package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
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
It restarts, and does the same again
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
