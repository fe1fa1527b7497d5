package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/url"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	maxURLBytes = 2048
	firstID     = 1_000_000 // so that codes start with four characters
)

// code writes id in base 62. Codes are consecutive, so a link is no secret.
func code(id int64) string { return big.NewInt(id).Text(62) }

type service struct {
	db    *keyspace.DB
	host  string       // the service's own host and port
	pages http.Handler // what a link to that host is forwarded to
}

func newHandler(db *keyspace.DB, host string) http.Handler {
	pages := http.NewServeMux()
	pages.HandleFunc("GET /pages/about", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "A link shortener built on cinnabar.")
	})
	s := &service{db, host, pages}

	mux := http.NewServeMux()
	mux.HandleFunc("POST /links", s.create)
	mux.HandleFunc("GET /{code}", s.follow)
	mux.Handle("GET /pages/", pages)
	return http.NewCrossOriginProtection().Handler(mux)
}

// create takes a URL as the body, and answers with its short link. No answer
// repeats what the user sent.
func (s *service) create(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxURLBytes))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		http.Error(w, "the URL is too long", http.StatusRequestEntityTooLarge)
		return
	}
	target := strings.TrimSpace(string(body))
	if err != nil || !isWebURL(target) {
		http.Error(w, "send an http or https URL", http.StatusBadRequest)
		return
	}

	n, err := s.db.Incr("links")
	if err != nil {
		fail(w, err)
		return
	}
	short := code(firstID + n - 1)
	if err := s.db.Set("link:"+short, target, 0); err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, "http://%s/%s\n", s.host, short)
}

// follow redirects to a link's target, or serves it at once if it is one of the
// service's own pages. It never fetches a URL.
func (s *service) follow(w http.ResponseWriter, r *http.Request) {
	target, ok, err := s.db.Get("link:" + r.PathValue("code"))
	if err != nil {
		fail(w, err)
		return
	}
	if !ok {
		http.Error(w, "no such link", http.StatusNotFound)
		return
	}
	if u, err := url.Parse(target); err == nil && u.Host == s.host {
		forward := r.Clone(r.Context())
		forward.URL = u
		s.pages.ServeHTTP(w, forward) // pages has no links, so this cannot loop
		return
	}
	w.Header().Set("Location", target)
	w.WriteHeader(http.StatusFound)
}

// isWebURL accepts only visible ASCII, which is safe in a header. It refuses a
// backslash and a user name, either of which can disguise the host.
func isWebURL(text string) bool {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }) {
		return false
	}
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil
}

func fail(w http.ResponseWriter, err error) {
	if errors.Is(err, keyspace.ErrOutOfMemory) || errors.Is(err, keyspace.ErrDiskFull) {
		http.Error(w, "there is no room for more links", http.StatusInsufficientStorage)
		return
	}
	log.Print(err)
	http.Error(w, "internal error", http.StatusInternalServerError)
}
