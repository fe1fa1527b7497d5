// Package killtest runs part of a test in another process, and kills it.
package killtest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const variable = "CINNABAR_KILLTEST"

// Child reports whether [Run] started this process, and with what argument.
// Such a process ends when its parent does.
func Child() (arg string, ok bool) {
	if arg, ok = os.LookupEnv(variable); ok {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
	}
	return arg, ok
}

// Run starts the current top-level test again as a [Child]. Once ready has
// accepted a line of its output, it waits for delay and kills it. It returns
// every whole line that the child printed.
func Run(t *testing.T, arg string, delay time.Duration, ready func(line string) bool) (lines []string) {
	t.Helper()
	test, _, _ := strings.Cut(t.Name(), "/")
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")
	cmd.Env = append(os.Environ(), variable+"="+arg)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		_, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var kill *time.Timer
	for out := bufio.NewReader(stdout); ; {
		line, err := out.ReadString('\n')
		if err != nil {
			break
		}
		line = line[:len(line)-1]
		if lines = append(lines, line); kill == nil && ready(line) {
			kill = time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		}
	}
	if err := cmd.Wait(); kill == nil || kill.Stop() || stderr.Len() > 0 {
		t.Fatalf("the child failed or ended by itself: %v\n%s\n%s", err, strings.Join(lines[max(0, len(lines)-20):], "\n"), &stderr)
	}
	return lines
}

// Lines is a condition for [Run] that accepts the n'th line.
func Lines(n int) func(string) bool {
	return func(string) bool {
		n--
		return n == 0
	}
}
