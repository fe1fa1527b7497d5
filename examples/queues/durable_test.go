package main

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/killtest"
	"github.com/cinnabar/cinnabar/keyspace"
)

func TestTheQueueSurvivesAKill(t *testing.T) {
	const jobs = 200
	if dir, ok := killtest.Child(); ok {
		if err := durable(os.Stdout, dir, jobs); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour)
	}
	dir := t.TempDir()
	killtest.Run(t, dir, 0, killtest.Lines(10))
	var rest strings.Builder
	if err := durable(&rest, dir, jobs); err != nil || strings.Contains(rest.String(), "done: 10\n") {
		t.Fatalf("the second run gives %v after:\n%s", err, &rest)
	}
	db, err := keyspace.LoadDir(dir, keyspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	done, _ := db.LRange(doneKey, 0, -1)
	for i := range jobs {
		if len(done) != jobs || done[i] != strconv.Itoa(i+1) {
			t.Fatalf("the jobs done are %v", done)
		}
	}
}
