// Package testserver runs throwaway Redis and Valkey servers for tests and
// benchmarks. They listen on loopback only and save nothing.
package testserver

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	host         = "127.0.0.1"
	startTimeout = 30 * time.Second
)

var errPortTaken = errors.New("testserver: port is taken")

// A Server is a running server process.
type Server struct {
	Addr string // host:port

	port, busPort string
	process       *os.Process
	exited        chan struct{} // closed once the process and its folder are gone
}

// Start launches a server that stops when the test ends. If none is installed
// it skips the test, or fails it when CINNABAR_REQUIRE_SERVERS is set.
func Start(t testing.TB, kind Kind, args ...string) *Server {
	t.Helper()
	s, err := Launch(kind, args...)
	Check(t, err)
	t.Cleanup(s.Stop)
	return s
}

// Check skips or fails the test, as [Start] does, on an error from [Launch] or
// [LaunchCluster].
func Check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CINNABAR_REQUIRE_SERVERS") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Launch starts a server on a free port, with args added to its command line,
// and waits until it is ready. The caller must call [Server.Stop].
func Launch(kind Kind, args ...string) (*Server, error) {
	path, err := kind.find()
	if err != nil {
		return nil, err
	}
	// Another process can take a free port before the server binds it.
	for retries := 5; ; retries-- {
		s, err := launch(path, args)
		if !errors.Is(err, errPortTaken) || retries == 0 {
			return s, err
		}
	}
}

// Client returns a client for s, which is closed when the test ends.
func (s *Server) Client(t testing.TB) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr})
	t.Cleanup(func() { client.Close() })
	return client
}

// Stop kills the server and waits for it to end. It may be called again.
func (s *Server) Stop() {
	_ = s.process.Kill() // fails only if the process has ended
	<-s.exited
}

func (s *Server) stopped() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// Eventually waits for something that a server does in its own time.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(startTimeout); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func launch(path string, args []string) (*Server, error) {
	s := &Server{exited: make(chan struct{})}
	if err := freePorts(&s.port, &s.busPort); err != nil {
		return nil, err
	}
	s.Addr = net.JoinHostPort(host, s.port)
	dir, err := os.MkdirTemp("", "testserver")
	if err != nil {
		return nil, err
	}
	// A Sentinel insists on a file, in which it keeps its state.
	config := filepath.Join(dir, "server.conf")
	if err := os.WriteFile(config, nil, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	cmd := exec.Command(path, append([]string{
		config, "--bind", host, "--port", s.port, "--cluster-port", s.busPort,
		"--dir", dir, "--save", "", "--appendonly", "no", "--repl-diskless-sync-delay", "0",
	}, args...)...)
	dieWithParent(cmd)

	ready := make(chan error, 1)
	go func() {
		defer close(s.exited)
		defer os.RemoveAll(dir)
		s.run(cmd, ready)
	}()
	if err := <-ready; err != nil {
		<-s.exited
		return nil, err
	}
	return s, nil
}

// run sees the process through its life, and reports once on ready.
func (s *Server) run(cmd *exec.Cmd, ready chan<- error) {
	// Linux signals the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	log, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		ready <- err
		return
	}
	s.process = cmd.Process
	watchdog := time.AfterFunc(startTimeout, s.Stop)
	err = awaitReady(log)
	watchdog.Stop()
	ready <- err
	_, _ = io.Copy(io.Discard, log)
	_ = cmd.Wait() // a server only ever ends by failing or being killed
}

// awaitReady reads the server's log. Probing the port instead could reach
// some other program that won it.
func awaitReady(log io.Reader) error {
	var seen strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ready to accept connections") || strings.Contains(lines.Text(), "Sentinel ID is") {
			return nil
		}
		seen.WriteString(lines.Text() + "\n")
	}
	if strings.Contains(seen.String(), "Address already in use") {
		return errPortTaken
	}
	return fmt.Errorf("testserver: server did not start:\n%s", &seen)
}

// freePorts sets each of ports to a different port that is free just now.
func freePorts(ports ...*string) error {
	for _, port := range ports {
		l, err := net.Listen("tcp", host+":0")
		if err != nil {
			return err
		}
		defer l.Close()
		*port = fmt.Sprint(l.Addr().(*net.TCPAddr).Port)
	}
	return nil
}
