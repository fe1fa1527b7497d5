package glob

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var cases = []struct {
	pattern, name string
	want          bool
}{
	{"", "", true},
	{"", "a", false},
	{"*", "", true},
	{"**", "", true},
	{"a*c", "a/b/c", true},
	{"a*c", "abcd", false},
	{"*ab", "aab", true},
	{"*a*b", "xaybzb", true},
	{"?", "", false},
	{"?", "人", false},
	{"???", "人", true},
	{"A", "a", false},
	{"[abc]", "b", true},
	{"[^abc]", "b", false},
	{"[^a]", "", false},
	{"[!a]", "!", true},
	{"[a-c]", "d", false},
	{"[z-a]", "m", true},
	{"[a-\xff]", "\x80", true},
	{"[]", "]", false},
	{"[^]", "a", true},
	{`[\]]`, "]", true},
	{`[a\-c]`, "b", false},
	{"[a-]", "^", true}, // the range from ] to a, in a class left open
	{"[ab", "b", true},
	{"[", "[", false},
	{`\*`, "*", true},
	{`\*`, "a", false},
	{`a\`, `a\`, true},
}

func match(pattern, name string) bool { return Compile(pattern).Match(name) }

func TestMatch(t *testing.T) {
	for _, c := range cases {
		if got := match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}

// Trying every way to share the name among the stars would never end.
func TestManyStars(t *testing.T) {
	pattern, name := strings.Repeat("*a", 200)+"*b", strings.Repeat("a", 100_000)
	if match(pattern, name) || !match(pattern, name+"b") {
		t.Error("the last byte does not decide the match")
	}
}

// Each of these would take 10^10 steps if a match reread the pattern.
func TestLongPatterns(t *testing.T) {
	stars, run := Compile(strings.Repeat("*", 100_000)+"b"), strings.Repeat("a", 100_000)
	for range 100_000 {
		if stars.Match("a") || !stars.Match("ab") {
			t.Fatal("a run of stars is not one star")
		}
	}
	for _, pattern := range []string{"*" + run + "b", "*?" + run + "b", "*" + run + "b*"} {
		if match(pattern, run+run) || !match(pattern, run+run+"b") {
			t.Error("the last byte does not decide the match")
		}
	}
}

func TestMatchAgreesWithTryingEveryWay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(from ...string) (s string) {
		for range r.IntN(7) {
			s += from[r.IntN(len(from))]
		}
		return s
	}
	for range 20_000 {
		pattern, name := draw("a", "b", "*", "*", "?", "[ab]", "[^a]", `\*`, "[*]"), draw("a", "a", "b", "*")
		if got := match(pattern, name); got != matchAllWays(pattern, name) {
			t.Fatalf("Match(%q, %q) = %t", pattern, name, got)
		}
	}
}

// matchAllWays tracks every prefix of name that the pattern so far can match.
func matchAllWays(pattern, name string) bool {
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for pattern != "" {
		next, rest := make([]bool, len(name)+1), pattern[1:]
		if pattern[0] == '*' {
			for n := range next {
				next[n] = reached[n] || n > 0 && next[n-1]
			}
		} else {
			var set byteSet
			set, rest = parseElement(pattern)
			for n := range len(name) {
				next[n+1] = reached[n] && set.has(name[n])
			}
		}
		pattern, reached = rest, next
	}
	return reached[len(name)]
}

func FuzzMatch(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.name)
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if len(pattern)+len(name) > 200 {
			t.Skip("too slow for the model")
		}
		if got, want := match(pattern, name), matchAllWays(pattern, name); got != want {
			t.Errorf("Match(%q, %q) = %t, want %t", pattern, name, got, want)
		}
		var escaped []byte
		for _, b := range []byte(name) {
			escaped = append(escaped, '\\', b)
		}
		if got := match(string(escaped), pattern); got != (name == pattern) || !match(string(escaped), name) {
			t.Errorf("%q matches something other than %q alone", escaped, name)
		}
	})
}
