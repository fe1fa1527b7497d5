package main

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		if err := run(t.Context(), &out); err != nil {
			t.Fatal(err)
		}
	})
	const want = `Three orders, which billing and shipping must both see
  billing   worker-1 handles the lamp
  billing   worker-1 handles the desk
  billing   worker-1 handles the chair
  shipping  worker-2 handles the lamp
  shipping  worker-2 dies holding the desk
billing has 0 pending and 0 unread
shipping has 1 pending and 1 unread
Finished by both, and trimmed: 1

After a restart, an order that is idle for 500ms is claimed
  shipping  worker-3 handles the chair
  shipping  worker-3 handles the desk
billing has 0 pending and 0 unread
shipping has 0 pending and 0 unread
Finished by both, and trimmed: 2
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
