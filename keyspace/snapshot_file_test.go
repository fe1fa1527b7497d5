//go:build linux || darwin

package keyspace_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestSaveFileReplacesTheFileForItsOwner(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "db"), filepath.Join(dir, "link")
	wantErr(t, "LoadFile", errOf(keyspace.LoadFile(path, keyspace.Options{})), fs.ErrNotExist)
	check(os.WriteFile(path, []byte("older"), 0o644))
	check(os.Symlink(path, link))
	db := everyType(t)
	check(db.SaveFile(link))
	equal(t, "mode", must(os.Stat(path)).Mode(), 0o600)
	sameKeys(t, dump(must(keyspace.LoadFile(path, keyspace.Options{}))), dump(db))
	wantErr(t, "SaveFile", db.SaveFile(filepath.Join(dir, "missing", "db")), fs.ErrNotExist)
	equal(t, "files", len(must(os.ReadDir(dir))), 2)
}

func TestSaveFileFollowsALinkToNothingYet(t *testing.T) {
	t.Chdir(t.TempDir())
	check(os.MkdirAll("deep/down", 0o700))
	check(errors.Join(os.Symlink("deep/down", "folder"), os.Symlink("../db", "deep/down/second"), os.Symlink("folder/second", "first")))
	db := everyType(t)
	for _, path := range []string{"first", "folder/../db"} {
		check(db.SaveFile(path))
		sameKeys(t, dump(must(keyspace.LoadFile("deep/db", keyspace.Options{}))), dump(db))
		check(os.Remove("deep/db"))
	}
	equal(t, "link", must(os.Readlink("first")), "folder/second")
	check(os.Symlink("loop", "loop"))
	if db.SaveFile("loop") == nil || db.SaveFile("deep/") == nil || db.SaveFile("") == nil {
		t.Error("SaveFile took a loop of links, a folder or no name")
	}
	equal(t, "files", len(must(os.ReadDir("."))), 4)
}

func TestSaveFileTakesTheLongestName(t *testing.T) {
	db := everyType(t)
	for _, size := range []int{64, 65, 240, 255} {
		path := filepath.Join(t.TempDir(), strings.Repeat("n", size))
		check(db.SaveFile(path))
		sameKeys(t, dump(must(keyspace.LoadFile(path, keyspace.Options{}))), dump(db))
	}
}

const childKeys = 20_000

// child reruns the current test in a process that saves to path.
func child(t *testing.T, path string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "CINNABAR_TEST_SAVE_TO="+path)
	return cmd
}

// asChild returns a DB and where to save it, if this is such a process.
func asChild(t *testing.T) (*keyspace.DB, string) {
	path := os.Getenv("CINNABAR_TEST_SAVE_TO")
	if path == "" {
		return nil, ""
	}
	db := newDB(t, keyspace.Options{})
	for i := range childKeys {
		check(db.Set(name("k", i), "0123456789abcdef", 0))
	}
	return db, path
}

func TestAKillLeavesAWholeSnapshot(t *testing.T) {
	if db, path := asChild(t); db != nil {
		for range 10_000 {
			check(db.SaveFile(path))
			fmt.Println("saved")
		}
		return
	}
	dir, midWrite := t.TempDir(), 0
	path, r := filepath.Join(dir, "db"), rand.New(rand.NewPCG(10, 10))
	for range sized(10, 200) {
		cmd := child(t, path)
		out := must(cmd.StdoutPipe())
		check(cmd.Start())
		must(bufio.NewReader(out).ReadString('\n'))
		time.Sleep(time.Duration(r.IntN(8000)) * time.Microsecond) // picks the moment; no clock can be faked across processes
		check(cmd.Process.Kill())
		_ = cmd.Wait()
		db := must(keyspace.LoadFile(path, keyspace.Options{}))
		equal(t, "keys", must(db.DBSize()), childKeys)
		files := len(must(os.ReadDir(dir)))
		if midWrite += files - 1; files > 2 {
			t.Fatalf("%d files have piled up", files)
		}
	}
	t.Logf("%d kills came in the middle of a file", midWrite)
}

func TestAFullDiskLeavesThePreviousSnapshot(t *testing.T) {
	if db, path := asChild(t); db != nil {
		signal.Ignore(syscall.SIGXFSZ)
		var before syscall.Rlimit
		check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100_000, Max: before.Max}))
		err := db.SaveFile(path)
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("SaveFile: error is %v", err)
		}
		return
	}
	dir, db := t.TempDir(), everyType(t)
	path := filepath.Join(dir, "db")
	check(db.SaveFile(path))
	if out, err := child(t, path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	sameKeys(t, dump(must(keyspace.LoadFile(path, keyspace.Options{}))), dump(db))
	equal(t, "files", len(must(os.ReadDir(dir))), 1)
}
