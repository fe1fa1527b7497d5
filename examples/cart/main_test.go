package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestStory(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	// ana buys 2 of the 5 mugs, which leaves 3 for the 20 shoppers.
	const want = `ana has 100 loyalty points and earns 25
  user:ana  {city=Porto points=125}

She fills her cart
  cart:ana  {mug=2 teapot=2}
  stock     {mug=5 teapot=1}

Checkout fails (teapot: not enough in stock), and nothing changes
  cart:ana  {mug=2 teapot=2}
  stock     {mug=5 teapot=1}

She puts a teapot back, and checkout succeeds
  cart:ana  {}
  stock     {mug=3 teapot=0}

20 shoppers want a mug at once, and 17 are refused
  stock     {mug=0 teapot=0}

Orders
  1. ana: {mug=2 teapot=1}
`
	rest, ok := strings.CutPrefix(out.String(), want)
	if !ok || strings.Count(rest, ": {mug=1}\n") != 3 {
		t.Errorf("got:\n%s\nwant:\n%sand 3 orders for a mug", &out, want)
	}
}

func TestNegativeQuantityIsNeverOrdered(t *testing.T) {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := addToCart(db, "bo", "mug", -3); err != nil {
		t.Fatal(err)
	}
	if err := checkout(db, "bo"); !errors.Is(err, errEmptyCart) {
		t.Errorf("checkout: %v, want errEmptyCart", err)
	}
}
