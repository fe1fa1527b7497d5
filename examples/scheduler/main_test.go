package main

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil {
			t.Fatal(err)
		}
		// Retries wait 0.2s and then 0.4s. The photo returns at 0.1s + the lease.
		const want = `Three jobs, each with 3 attempts and a lease of 800ms
  0.1s  resize photo  attempt 1: the process dies
  0.2s  call webhook  attempt 1: no answer
  0.3s  send email    attempt 1: no answer
  0.4s  call webhook  attempt 2: no answer
  0.5s  send email    attempt 2: done
  0.8s  call webhook  attempt 3: no answer
  0.9s  resize photo  attempt 2: done
  given up: call webhook (no answer)

Trials: ana's lasts 0.3s, bo's 0.2s and cy's 0.1s, but bo subscribes
  0.1s  cy's trial runs out
  0.3s  ana's trial runs out
`
		if out.String() != want {
			t.Errorf("got:\n%s\nwant:\n%s", &out, want)
		}
	})
}
