package testserver

import (
	"errors"
	"fmt"
	"math"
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
	Redis   Kind = iota // Redis 8.8 or later
	Valkey              // Valkey 9.1 or later
	Redis72             // Redis 7.2, the oldest that remote supports
)

// ErrNotInstalled means that PATH has no server of the kind, or only an old one.
var ErrNotInstalled = errors.New("testserver: no suitable server on PATH")

// kinds has each kind's program and versions, from oldest up to but not including tooNew.
var kinds = [...]struct {
	name, product  string
	oldest, tooNew []int
}{
	Redis:   {"Redis", "Redis", []int{8, 8}, []int{math.MaxInt}},
	Valkey:  {"Valkey", "Valkey", []int{9, 1}, []int{math.MaxInt}},
	Redis72: {"Redis72", "Redis", []int{7, 2}, []int{7, 3}},
}

// String returns the name of the constant.
func (k Kind) String() string { return kinds[k].name }

// find returns the first program on PATH that is of this kind and version.
// The name alone proves nothing: Valkey also installs itself as redis-server.
func (k Kind) find() (string, error) {
	want := kinds[k]
	name := strings.ToLower(want.product) + "-server"
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path := filepath.Join(dir, name)
		out, err := exec.Command(path, "--version").Output()
		if err != nil {
			continue
		}
		version := make([]int, 2)
		_, err = fmt.Sscanf(string(out), want.product+" server v=%d.%d", &version[0], &version[1])
		if err == nil && slices.Compare(version, want.oldest) >= 0 && slices.Compare(version, want.tooNew) < 0 {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: want %s from %s %d.%d", ErrNotInstalled, name, want.product, want.oldest[0], want.oldest[1])
}
