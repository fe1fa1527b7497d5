package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
)

// trade sells the shop's mugs one at a time. It has that many at first, and the
// stock and the orders add up to that whenever the process dies.
func trade(w io.Writer, dir string, mugs int) (err error) {
	db, err := keyspace.Open(dir, keyspace.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	if _, err := db.HSetNX(stockKey, "mug", strconv.Itoa(mugs)); err != nil {
		return err
	}
	for {
		// A kill may have left a cart waiting, so checkout comes first.
		switch err := checkout(db, "ana"); {
		case errors.Is(err, errSoldOut):
			return show(w, db, "Sold out", stockKey)
		case err == nil:
			orders, err := db.LLen(ordersKey)
			if err != nil {
				return err
			}
			fmt.Fprintln(w, "order", orders)
		case !errors.Is(err, errEmptyCart):
			return err
		}
		if err := addToCart(db, "ana", "mug", 1); err != nil {
			return err
		}
	}
}
