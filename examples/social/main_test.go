package main

import (
	"strings"
	"testing"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	// ana follows bo and cy. Both follow dee and one follows eve; bo's other
	// two, ana and cy, are no strangers.
	const want = `
ana's page
  followers, newest first: [dee bo eve]
  mutual follows: [bo]
  she may know dee, followed by 2 of those she follows
  she may know eve, followed by 1 of those she follows
  bo posts 5 times, and her timeline keeps ["post 5" "post 4" "post 3"]

Likes
  ana likes post 5; counted: true
  cy likes post 5; counted: true
  ana likes post 5; counted: false
  post 5 has 2 likes

Tags
  #food is on posts [1 2 4]
  #travel is on posts [2 3 4 5]
  a search for both finds [2 4]

Visitors today
  views by [ana bo ana cy bo ana] are 3 unique visitors

A beta allows ana and eve, and then denies eve
  ana gets in: true
  bo gets in: false
  eve gets in: false
`
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got:\n%s\nwant it to end with:%s", &out, want)
	}
}
