// Package project tests the rules that hold for the repository as a whole.
package project

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	root   = "../../.."
	module = "github.com/cinnabar/cinnabar/"
)

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = root
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &stderr)
	}
	return string(out)
}

func TestImportRules(t *testing.T) {
	standalone := []string{"bitmap", "geo", "hashmap", "list", "set", "zset"}
	var linkGoRedis, checked []string
	for line := range strings.Lines(goTool(t, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		fields := strings.Fields(strings.ReplaceAll(line, module, "./"))
		pkg, deps := fields[0][len("./"):], fields[1:]
		if slices.ContainsFunc(deps, func(dep string) bool { return strings.Contains(dep, "go-redis") }) {
			linkGoRedis = append(linkGoRedis, pkg)
		}
		if !slices.Contains(standalone, pkg) {
			continue
		}
		checked = append(checked, pkg)
		for _, dep := range deps {
			if strings.HasPrefix(dep, "./") && !strings.HasPrefix(dep, "./internal/") && !strings.HasPrefix(dep, "./"+pkg+"/internal/") {
				t.Errorf("%s imports %s", pkg, dep)
			}
		}
	}
	if !slices.Equal(checked, standalone) {
		t.Errorf("found the standalone packages %v, want %v", checked, standalone)
	}
	// The example shows remote, and only tests and benchmarks import testserver.
	if want := []string{"examples/lock", "internal/dev/testserver", "internal/dev/teststore", "keyspace/remote"}; !slices.Equal(linkGoRedis, want) {
		t.Errorf("%v link go-redis, want only %v", linkGoRedis, want)
	}
}
