package main

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	// Ahead of bo are mei, zoe, ana and the 58,000 players from 42001 up.
	const want = `
      1. mei           2500000
      2. zoe           2500000
      3. ana           2500000
      4. player100000  1000000
      5. player99999    999990

bo is number 58004 of 100004:
  58002. player42002    420020
  58003. player42001    420010
  58004. bo             420005
  58005. player42000    420000
  58006. player41999    419990
`
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got:\n%s\nwant it to end with:%s", &out, want)
	}
}

func TestTiesAtTheGreatestScore(t *testing.T) {
	var b board
	for _, player := range []string{"b", "c", "a"} {
		if err := b.award(player, maxPoints); err != nil {
			t.Fatal(err)
		}
	}
	for _, points := range []int64{1, 0, -1} {
		if err := b.award("a", points); !errors.Is(err, errRange) {
			t.Errorf("award of %d more: %v, want errRange", points, err)
		}
	}
	want := []row{{1, "b", maxPoints}, {2, "c", maxPoints}, {3, "a", maxPoints}}
	for _, player := range []string{"a", "b", "c"} {
		if got := b.around(player, 2); !slices.Equal(got, want) {
			t.Errorf("around %s: %v, want %v", player, got, want)
		}
	}
	if got := b.around("nobody", 2); got != nil {
		t.Errorf("around a stranger: %v", got)
	}
}
