package main

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestTour(t *testing.T) {
	var out strings.Builder
	synctest.Test(t, func(*testing.T) { run(&out) })

	rest := out.String()
	for _, want := range []string{
		`greeting is "hello"`, "make 42", "later: 0 found", "ErrWrongType: true",
		"called Ana", "turns 20",
		"[wash dry fold]", "first is wash", `pushed "ping"`,
		"both like [go tea]", "only Ana likes [jazz]",
		"has 60", "[{cy 70} {ana 60}]", "bo has 2 players ahead",
		"online: true", "3 users", "500 MB", // 4e9 bits
		"21598.0950 m", // Redis's GEODIST
		"are [Luohu Nanshan]",
		"3: sold", "3: too few", "2 in stock, 1 order",
		"bo's 1m19s", "[3 4 5]", "[3 5 7]", "6 different letters, and n 2 times", "free one is 3",
		"Longyearbyen is 1310 km", "Oslo is 3347 km", // 11.78° and 30.09°, at 111.226 km each
	} {
		var ok bool
		if _, rest, ok = strings.Cut(rest, want); !ok {
			t.Fatalf("%q is missing or out of order in:\n%s", want, &out)
		}
	}
}
