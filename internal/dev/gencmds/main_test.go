package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate("../../../keyspace")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(path); !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
			t.Errorf("%s is out of date (%v): run go generate ./keyspace", path, err)
		}
	}
}

func methodsOf(t *testing.T, source string) ([]method, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte("package keyspace\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	return readMethods(dir)
}

func TestWhichMethodsAreShared(t *testing.T) {
	methods, err := methodsOf(t, `
		// Cost: O(1). Redis: GET.
		func (c *Commands) Shared() {}
		// Cost: O(1). Redis: none.
		func (c *Commands) Local() {}
		// Cost: O(1).
		// Redis: BLPOP.
		func (db *DB) Waits(ctx context.Context) {}
		// Cost: O(1). Redis: INFO.
		func (db *DB) Stats() {}`)
	if err != nil {
		t.Fatal(err)
	}
	code, err := interfaces(methods)
	cmds, blocking, _ := strings.Cut(string(code), "type BlockingCmds")
	if err != nil || !strings.Contains(cmds, "Shared()") || !strings.Contains(blocking, "Waits(") ||
		strings.Contains(string(code), "Local") || strings.Contains(string(code), "Stats") {
		t.Errorf("got %v and\n%s", err, code)
	}
}

func TestACommandMustStateItsCost(t *testing.T) {
	if _, err := methodsOf(t, "// Get gets.\nfunc (c *Commands) Get() {}"); err == nil || !strings.Contains(err.Error(), "Get") {
		t.Errorf("got %v, want an error that names Get", err)
	}
}
