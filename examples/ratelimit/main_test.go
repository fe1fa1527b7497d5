package main

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(&out); err != nil {
			t.Fatal(err)
		}
		// The fixed windows are 0s to 1s and 1.2s to 2.2s. The sliding one frees
		// a place at 1s and three at 1.8s. The bucket is full at 0.8s, and frees
		// a place at 1.05s, 1.3s, 1.55s and 1.8s.
		const want = `
0.0s   #                     #                     #
0.8s   ###... wait 0.20s     ###... wait 0.20s     ####.. wait 0.25s
1.2s   ####.. wait 1.00s     #..... wait 0.60s     #..... wait 0.10s
1.7s   ...... wait 0.50s     ...... wait 0.10s     ##.... wait 0.10s
`
		if !strings.Contains(out.String(), want) {
			t.Errorf("got:\n%s\nwant it to have:%s", &out, want)
		}
	})
}
