package main

import (
	"strings"
	"testing"
)

// The estimates are those of Redis 8.8 for the same visitors.
const want = `5000 people visit each day of April, and 1000 of them are new
  April 1       about  5002, exactly  5000
  April 1 to 7  about 11005, exactly 11000
  all April     about 33962, exactly 34000
The month's count is a string of 12304 bytes
`

func TestStory(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &out, want)
	}
}
