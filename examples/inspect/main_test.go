package main

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func errOf[T any](_ T, err error) error { return err }

func TestInspect(t *testing.T) {
	dir, snapshot := t.TempDir(), filepath.Join(t.TempDir(), "snapshot")
	db, err := keyspace.Open(dir, keyspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := run(io.Discard, dir, "*", false); !errors.Is(err, keyspace.ErrLocked) {
		t.Errorf("an open directory gives %v", err)
	}
	deadline := time.Date(2200, 1, 2, 3, 4, 5, 0, time.UTC)
	_, _, addErr := db.XAddWith("stream", keyspace.XAddOptions{ID: keyspace.StreamID{Millis: 5, Seq: 1}}, keyspace.Field{Name: "f", Value: "v"})
	if err := errors.Join(
		db.Set("bytes\n", "\xff\x00", 0),
		errOf(db.HSet("hash", keyspace.Field{Name: "b", Value: "2"}, keyspace.Field{Name: "a"})),
		errOf(db.HExpireAt("hash", deadline, "b")),
		errOf(db.RPush("list", "y", "x")),
		errOf(db.ExpireAt("list", deadline)),
		errOf(db.SAdd("set", "y", "x")),
		errOf(db.SExpireAt("set", deadline, "x")),
		addErr,
		errOf(db.ZAdd("zset", keyspace.Z{Member: "top", Score: math.Inf(1)}, keyspace.Z{Member: "nil"})),
		db.SaveFile(snapshot),
		db.Close(),
	); err != nil {
		t.Fatal(err)
	}

	const table = `TYPE    LENGTH  MEMORY  DEADLINE              KEY
list    2       N       2200-01-02T03:04:05Z  "list"
set     2       N       none                  "set"
`
	const lines = `{"key":"bytes\n","type":"string","length":2,"memory":N,"contents":{"base64":"/wA="}}
{"key":"hash","type":"hash","length":2,"memory":N,"contents":[{"name":"a","value":""},{"name":"b","value":"2","deadline":"2200-01-02T03:04:05Z"}]}
{"key":"list","type":"list","length":2,"memory":N,"deadline":"2200-01-02T03:04:05Z","contents":["y","x"]}
{"key":"set","type":"set","length":2,"memory":N,"contents":[{"name":"x","deadline":"2200-01-02T03:04:05Z"},{"name":"y"}]}
{"key":"stream","type":"stream","length":1,"memory":N,"contents":[{"id":"5-1","fields":[{"name":"f","value":"v"}]}]}
{"key":"zset","type":"zset","length":2,"memory":N,"contents":[{"name":"nil","score":0},{"name":"top","score":"+Inf"}]}
`
	for _, path := range []string{dir, snapshot} {
		var out strings.Builder
		if err := errors.Join(run(&out, path, "[ls][ie]*", false), run(&out, path, "*", true)); err != nil {
			t.Fatal(err)
		}
		got := regexp.MustCompile(`( |"memory":)[1-9]\d+( |,)`).ReplaceAllString(out.String(), "${1}N$2")
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(table+lines), " ") {
			t.Errorf("got:\n%s\nwant:\n%s", got, table+lines)
		}
	}
	if err := run(io.Discard, filepath.Join(dir, "missing"), "*", false); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing path gives %v", err)
	}
}
