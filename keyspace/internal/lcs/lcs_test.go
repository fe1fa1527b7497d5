package lcs

import (
	"math/rand/v2"
	"testing"
)

func plainLen(a, b string) int {
	row := make([]int, len(b)+1)
	for i := range len(a) {
		diagonal := 0
		for j := range len(b) {
			best := max(row[j], row[j+1])
			if a[i] == b[j] {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(b)]
}

func TestAgainstThePlainTable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	text := func(letters int) string {
		p := make([]byte, r.IntN(1+r.IntN(300)))
		for i := range p {
			p[i] = byte(r.IntN(letters))
		}
		return string(p)
	}
	for range 1000 {
		letters := 1 << r.IntN(9)
		a, b := text(letters), text(letters)
		total, after := 0, Match{A: len(a), B: len(b)}
		matches, length := AppendMatches(nil, a, b)
		for _, m := range matches {
			if a[m.A:m.A+m.N] != b[m.B:m.B+m.N] || m.A+m.N > after.A || m.B+m.N > after.B {
				t.Fatalf("%+v is no match of %q and %q before %+v", m, a, b, after)
			}
			total, after = total+m.N, m
		}
		if want := plainLen(a, b); total != want || length != want || Len(a, b) != want {
			t.Fatalf("%q and %q: the matches add up to %d, their length is %d and Len is %d, want %d", a, b, total, length, Len(a, b), want)
		}
	}
}
