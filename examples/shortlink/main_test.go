package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, 0, false); err != nil {
		t.Fatal(err)
	}
	// 1,000,000 is 4×62³ + 12×62² + 9×62 + 2.
	const want = `Listening on http://HOST

A link to another site redirects
  POST /links https://example.com/a/long/path?page=2
    201 Created: http://HOST/4c92
  GET /4c92
    302 Found: https://example.com/a/long/path?page=2

A link to one of our own pages is forwarded inside the server
  POST /links http://HOST/pages/about
    201 Created: http://HOST/4c93
  GET /4c93
    200 OK: A link shortener built on cinnabar.

Anything else is refused
  POST /links ftp://example.com/file
    400 Bad Request: send an http or https URL
  GET /none
    404 Not Found: no such link

Shut down cleanly
`
	if got := regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(out.String(), "HOST"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestServesUntilInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(run(ctx, w, 0, true)) }()

	var base, last string
	status := 0
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		last = lines.Text()
		if address, ok := strings.CutPrefix(last, "Listening on "); ok {
			base = address
		}
		if strings.HasPrefix(last, "Serving until") {
			// RoundTrip follows no redirect.
			request := httptest.NewRequest("GET", base+"/4c92", nil)
			response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			status = response.StatusCode
			interrupt()
		}
	}
	if status != http.StatusFound || last != "Shut down cleanly" || lines.Err() != nil {
		t.Errorf("status %d, last line %q, error %v", status, last, lines.Err())
	}
}

// newCaller returns a way to call the handlers with no network.
func newCaller(t *testing.T, opts keyspace.Options) func(method, path, body string) *httptest.ResponseRecorder {
	db, err := keyspace.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	handler := newHandler(db, "short.test")
	return func(method, path, body string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(method, path, strings.NewReader(body)))
		return response
	}
}

func TestTargets(t *testing.T) {
	longest := "https://a.test/" + strings.Repeat("x", maxURLBytes-len("https://a.test/"))
	for _, c := range []struct {
		target         string
		create, follow int
	}{
		{"http://a.test", 201, 302},
		{"https://a.test/?q=<b>", 201, 302},
		{longest, 201, 302},
		{longest + "x", 413, 404},
		{"http://short.test/pages/about", 201, 200},
		{"http://short.test/4c92", 201, 404}, // itself
		{"", 400, 404},
		{"a.test", 400, 404},
		{"//a.test", 400, 404},
		{"https://", 400, 404},
		{"javascript:void(0)", 400, 404},
		{"https://a.test@b.test", 400, 404},
		{`https://a.test/\b`, 400, 404},
		{"https://a.test/#\r\nX-Extra: 1", 400, 404},
	} {
		call := newCaller(t, keyspace.Options{})
		created, followed := call("POST", "/links", c.target), call("GET", "/4c92", "")
		if created.Code != c.create || followed.Code != c.follow {
			t.Errorf("%.40q: %d then %d, want %d then %d", c.target, created.Code, followed.Code, c.create, c.follow)
		}
		if location := followed.Header().Get("Location"); c.follow == 302 && location != c.target {
			t.Errorf("%.40q redirects to %.40q", c.target, location)
		}
		if pages := created.Body.String() + followed.Body.String(); strings.Contains(pages, "a.test") {
			t.Errorf("%.40q is repeated in a page: %q", c.target, pages)
		}
	}
}

func TestFullServiceKeepsItsLinks(t *testing.T) {
	call := newCaller(t, keyspace.Options{MaxMemory: 1 << 20})
	status := 0
	for range 1100 { // of 1000 bytes each
		status = call("POST", "/links", "https://a.test/"+strings.Repeat("x", 985)).Code
	}
	if first := call("GET", "/4c92", "").Code; status != 507 || first != 302 {
		t.Errorf("the last link got %d and the first gives %d, want 507 and 302", status, first)
	}
}
