package main

import (
	"strings"
	"testing"
	"testing/synctest"
)

const want = `A user is online for 1s after each heartbeat
  ana joins              online: [ana]
  bo joins               online: [ana bo]
  ana is still here      online: [ana bo]
  cy joins               online: [ana bo cy]
  bo has gone silent     online: [ana cy]
  ana has gone silent    online: [cy]
  cy has gone silent     online: []
`

func TestStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil || out.String() != want {
			t.Errorf("got %v and\n%s\nwant\n%s", err, &out, want)
		}
	})
}
