package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The draws differ from run to run, so this checks the rules that each obeys.
func TestStory(t *testing.T) {
	people := strings.Fields("ana bo cy dee eve fay")
	unseen := strings.Fields("Brazil Casablanca Fargo Rashomon Vertigo")
	brackets := regexp.MustCompile(`\[(.*)\]`)
	for range 100 {
		var out strings.Builder
		run(&out)
		var lists [][]string
		for _, match := range brackets.FindAllStringSubmatch(out.String(), -1) {
			lists = append(lists, strings.Fields(match[1]))
		}
		if len(lists) != 8 {
			t.Fatalf("want 8 lists in:\n%s", &out)
		}
		for _, draw := range []struct {
			name        string
			got, from   []string
			n           int
			allowRepeat bool
		}{
			{"hat", lists[0], people, 6, false},
			{"mugs", lists[1], people, 3, false},
			{"pens", lists[2], people, 8, true},
			{"bicycle", lists[3], people, 1, false},
			{"radios", lists[4], people, 2, false},
			{"winners who leave", slices.Concat(lists[3:6]...), people, 6, false},
			{"films", lists[7], unseen, 3, false},
		} {
			stranger := slices.ContainsFunc(draw.got, func(s string) bool { return !slices.Contains(draw.from, s) })
			repeat := len(slices.Compact(slices.Sorted(slices.Values(draw.got)))) < len(draw.got)
			if len(draw.got) != draw.n || stranger || repeat && !draw.allowRepeat {
				t.Fatalf("%s: got %v, want %d of %v", draw.name, draw.got, draw.n, draw.from)
			}
		}
	}
}
