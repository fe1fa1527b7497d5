// Shortlink is a link shortener on loopback, with its handlers in service.go.
// If it has no links yet, it makes a few requests to itself. With -serve it goes
// on serving until it is interrupted. With -dir its links survive a kill.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

var dir = flag.String("dir", "", "keep the links in this `folder` (default: in memory)")

func main() {
	keepServing := flag.Bool("serve", false, "keep serving until interrupted")
	port := flag.Int("port", 0, "the `port` on 127.0.0.1 (default: any free one)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Stdout, *port, *keepServing)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func openLinks() (*keyspace.DB, error) {
	// With no eviction policy, a full DB refuses new links and keeps the old.
	opts := keyspace.Options{MaxMemory: 64 << 20}
	if *dir == "" {
		return keyspace.New(opts)
	}
	return keyspace.Open(*dir, opts)
}

func run(ctx context.Context, w io.Writer, port int, keepServing bool) error {
	db, err := openLinks()
	if err != nil {
		return err
	}
	defer db.Close()

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	host := listener.Addr().String()
	server := &http.Server{
		Handler:        newHandler(db, host),
		ReadTimeout:    5 * time.Second,
		WriteTimeout:   5 * time.Second,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 16 << 10,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	fmt.Fprintf(w, "Listening on http://%s\n", host)

	keys, err := db.DBSize()
	if err == nil && keys == 0 {
		err = demonstrate(w, host)
	}
	if err == nil && keepServing {
		fmt.Fprintf(w, "\nServing until Ctrl-C. Try: curl -d https://go.dev/doc http://%s/links\n", host)
		select {
		case <-ctx.Done():
		case err = <-stopped:
		}
	}

	// Requests in progress finish before the DB closes.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	if err := errors.Join(err, server.Shutdown(grace), db.Close()); err != nil {
		return err
	}
	fmt.Fprintln(w, "\nShut down cleanly")
	return nil
}

func demonstrate(w io.Writer, host string) error {
	client := &http.Client{
		Timeout: 5 * time.Second,
		// Show a redirect instead of following it.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	defer client.CloseIdleConnections()

	for _, step := range []struct{ title, method, path, body string }{
		{"A link to another site redirects", "POST", "/links", "https://example.com/a/long/path?page=2"},
		{"", "GET", "/" + code(firstID), ""},
		{"A link to one of our own pages is forwarded inside the server", "POST", "/links", "http://" + host + "/pages/about"},
		{"", "GET", "/" + code(firstID+1), ""},
		{"Anything else is refused", "POST", "/links", "ftp://example.com/file"},
		{"", "GET", "/none", ""},
	} {
		request, err := http.NewRequest(step.method, "http://"+host+step.path, strings.NewReader(step.body))
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		answer, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil {
			return err
		}
		if step.title != "" {
			fmt.Fprintf(w, "\n%s\n", step.title)
		}
		fmt.Fprintln(w, " ", strings.TrimSpace(step.method+" "+step.path+" "+step.body))
		fmt.Fprintf(w, "    %s: %s%s\n", response.Status, response.Header.Get("Location"), strings.TrimSpace(string(answer)))
	}
	return nil
}
