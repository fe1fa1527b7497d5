package testserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is a make of server.
type Kind int

// The kinds of server.
const (
	Redis  Kind = iota // Redis 8.8 or later
	Valkey             // Valkey 9.1 or later
)

// ErrNotInstalled means that PATH has no server of the kind, or only an old one.
var ErrNotInstalled = errors.New("testserver: no suitable server on PATH")

// String returns "Redis" or "Valkey".
func (k Kind) String() string {
	if k == Valkey {
		return "Valkey"
	}
	return "Redis"
}

// find returns the first program on PATH that is of this kind and new enough.
// The name alone proves nothing: Valkey also installs itself as redis-server.
func (k Kind) find() (string, error) {
	name, oldest := strings.ToLower(k.String())+"-server", []int{8, 8}
	if k == Valkey {
		oldest = []int{9, 1}
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path := filepath.Join(dir, name)
		out, err := exec.Command(path, "--version").Output()
		if err != nil {
			continue
		}
		var major, minor int
		_, err = fmt.Sscanf(string(out), k.String()+" server v=%d.%d", &major, &minor)
		if err == nil && slices.Compare([]int{major, minor}, oldest) >= 0 {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: want %s from %v %d.%d or later", ErrNotInstalled, name, k, oldest[0], oldest[1])
}
