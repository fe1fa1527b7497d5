package project

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pages returns the text of each page of the manual, by file name.
func pages() map[string]string {
	texts := map[string]string{}
	for _, file := range append(must(filepath.Glob(root+"/*.md")), must(filepath.Glob(root+"/docs/*.md"))...) {
		texts[file] = strings.ReplaceAll(string(must(os.ReadFile(file))), "\r\n", "\n")
	}
	return texts
}

var importable = []string{
	"context", "errors", "expvar", "fmt", "io/fs", "log", "time", "github.com/redis/go-redis/v9",
	module + "bitmap", module + "geo", module + "hashmap", module + "list", module + "set", module + "zset",
	module + "keyspace", module + "keyspace/cache", module + "keyspace/queue", module + "keyspace/remote",
}

// asFile makes a fragment the body of a function that has ctx, db and store.
func asFile(code string) string {
	if strings.HasPrefix(code, "package ") {
		return code
	}
	code = "func _(ctx context.Context, db *keyspace.DB, store keyspace.Store) error {\n{\n" + code + "}\nreturn nil\n}\n"
	header := "package doc\n"
	for _, pkg := range importable {
		name := strings.TrimPrefix(path.Base(strings.TrimSuffix(pkg, "/v9")), "go-")
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(code) {
			header += fmt.Sprintf("import %q\n", pkg)
		}
	}
	return header + code
}

func TestCodeInTheManualCompiles(t *testing.T) {
	dir, overlay, packages := t.TempDir(), map[string]string{}, []string{}
	for page, text := range pages() {
		for i, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			name := fmt.Sprint(strings.TrimSuffix(filepath.Base(page), ".md"), i+1)
			file := filepath.Join(dir, name+".go")
			if err := os.WriteFile(file, []byte(asFile(block[1])), 0o600); err != nil {
				t.Fatal(err)
			}
			overlay["docs/"+name+"/code.go"] = file
			packages = append(packages, "./docs/"+name)
		}
	}
	if len(packages) < 2 {
		t.Fatalf("found only %v", packages)
	}
	config := filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(config, must(json.Marshal(map[string]any{"Replace": overlay})), 0o600); err != nil {
		t.Fatal(err)
	}
	goTool(t, append([]string{"build", "-overlay", config}, packages...)...)
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for page, text := range pages() {
		for _, link := range regexp.MustCompile(`\[[^\[\]]+\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
