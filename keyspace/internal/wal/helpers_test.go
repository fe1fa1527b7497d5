package wal

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs/simfs"
)

var long = flag.Bool("long", false, "run the stress tests at full size")

func sized(quick, full int) int {
	if *long {
		return full
	}
	return quick
}

var (
	testDir     = must(filepath.Abs("/var/db"))
	errInjected = errors.New("injected failure")
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func wantErr(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: error is %v, want %v", what, got, want)
	}
}

// small has segments of a few records, and does nothing by the clock.
func small(fsys vfs.FS) Config {
	return Config{FS: fsys, Interval: time.Hour, MinSegment: 64, MaxSegment: 128, CompactAfter: 1 << 40}
}

// A diary is a State that is simply its commits, none of which holds a newline.
type diary struct {
	*Log
	mu      sync.Mutex
	commits []string
}

func openDiary(config Config) (*diary, error) {
	d := &diary{}
	var err error
	if d.Log, err = Open(testDir, config, d); err != nil {
		return nil, err
	}
	d.StartCompacting()
	return d, nil
}

func (d *diary) Save(w io.Writer, atInstant func() error) error {
	d.mu.Lock()
	commits, err := d.commits, atInstant()
	d.mu.Unlock()
	if err != nil {
		return err
	}
	var text []byte
	for _, commit := range commits {
		text = append(append(text, commit...), '\n')
	}
	_, err = w.Write(binary.BigEndian.AppendUint32(text, crc32.ChecksumIEEE(text)+1))
	return err
}

func (d *diary) Load(r io.Reader) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	n := len(text) - 4
	if n < 0 || binary.BigEndian.Uint32(text[n:]) != crc32.ChecksumIEEE(text[:n])+1 {
		return ErrCorrupt
	}
	for line := range strings.Lines(string(text[:n])) {
		d.commits = append(d.commits, line[:len(line)-1])
	}
	return nil
}

func (d *diary) Replay(commit []byte) error {
	d.commits = append(d.commits, string(commit))
	return nil
}

func (d *diary) append(commit string) (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	position, err := d.Append([]byte(commit))
	if err == nil {
		d.commits = append(d.commits, commit)
	}
	return position, err
}

func (d *diary) write(commit string) error {
	position, err := d.append(commit)
	if err != nil {
		return err
	}
	return d.Await(position)
}

// fill writes n commits.
func (d *diary) fill(n int) {
	for range n {
		check(d.write(fmt.Sprint("commit ", len(d.commits))))
	}
}

func (d *diary) shut() error {
	d.StopCompacting()
	return d.Close()
}

func wantCommits(t *testing.T, fsys vfs.FS, want []string) {
	t.Helper()
	d, err := openDiary(small(fsys))
	if err != nil {
		t.Fatal(err)
	}
	check(d.shut())
	if !slices.Equal(d.commits, want) {
		t.Fatalf("recovered %d commits, want %d:\n%.20q\n%.20q", len(d.commits), len(want), d.commits, want)
	}
}

// pathsOf returns the files of a kind, in order.
func pathsOf(fsys vfs.FS, kind string) (paths []string) {
	for _, name := range must(fsys.List(testDir)) {
		if strings.HasSuffix(name, "."+kind) {
			paths = append(paths, filepath.Join(testDir, name))
		}
	}
	return paths
}

// failing makes the operations of one name fail on the files of a kind.
func failing(fsys *simfs.FS, name, kind string) {
	fsys.Before(func(op simfs.Op) error {
		if op.Name == name && strings.HasSuffix(op.Path, kind) {
			return errInjected
		}
		return nil
	})
}
