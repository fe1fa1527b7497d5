package main

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/internal/dev/killtest"
)

func TestLinksSurviveAKill(t *testing.T) {
	defer func() { *dir = "" }()
	if arg, ok := killtest.Child(); ok {
		*dir = arg
		t.Fatal(run(t.Context(), os.Stdout, 0, true))
	}
	*dir = t.TempDir()
	killtest.Run(t, *dir, 0, func(line string) bool { return strings.Contains(line, "201 Created") })

	db, err := openLinks()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	response := httptest.NewRecorder()
	newHandler(db, "short.test").ServeHTTP(response, httptest.NewRequest("GET", "/4c92", nil))
	if got := response.Header().Get("Location"); got != "https://example.com/a/long/path?page=2" {
		t.Errorf("the link gives %d to %q", response.Code, got)
	}
}
