package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(12 * time.Hour) // the bubble starts at midnight
		var out strings.Builder
		if err := run(&out); err != nil {
			t.Fatal(err)
		}
		// Metro: 5×100 + 6×100 + 7×60. Comet: 1×900 + 7×10. Otter: 7×120.
		const want = `
  1. Otter escapes zoo    120
  2. New metro line        60
  3. Comet seen at dawn    10

Hot this week, where a view counts 7 today, 6 yesterday, and 0 after a week:
  1. New metro line      1520
  2. Comet seen at dawn   970
  3. Otter escapes zoo    840
`
		if !strings.HasSuffix(out.String(), want) {
			t.Errorf("got:\n%s\nwant it to end with:%s", &out, want)
		}
	})
}

func TestOldDaysExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := keyspace.New(keyspace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		time.Sleep(12 * time.Hour)
		for range 30 {
			time.Sleep(day)
			if err := record(db, "story", 1, time.Now()); err != nil {
				t.Fatal(err)
			}
		}
		if n, err := db.DBSize(); n != 7 || err != nil {
			t.Errorf("after 30 days there are %d lists, %v; want 7", n, err)
		}
	})
}
