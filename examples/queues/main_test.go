package main

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) { // fails if a worker is left waiting
		if err := run(&out); err != nil {
			t.Fatal(err)
		}
	})
	const want = `Stack and queue: a, b and c are pushed
  a stack pops c
  a queue pops a

Circular: three people share seven shifts
  [ana bo cy ana bo cy ana]

Undo history
  one    [one]
  two    [one two]
  three  [one two three]
  UNDO   [one two]
  UNDO   [one]
  REDO   [one two]
  four   [one two four]
  REDO   [one two four]

Bounded: 1 to 7 arrive, with room for five
  keeps [1 2 3 4 5] and refuses [6 7]

Evicting: the same, but the oldest make way
  keeps [3 4 5 6 7] and drops the first 2

Priority: the most urgent first
  9  put out the fire
  5  answer the phone
  1  tidy the desk

Blocking: three workers wait for jobs
  [ant bee cat dog eel] become [ANT BEE CAT DOG EEL]
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
