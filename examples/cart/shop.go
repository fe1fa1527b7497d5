package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A transaction names its keys before it reads them. One hash holds all the
// stock, so that checkout can name it without knowing what is in the cart.
const (
	stockKey  = "stock"  // a hash of product to quantity
	ordersKey = "orders" // a list, oldest first
)

func cartKey(user string) string { return "cart:" + user } // a hash of product to quantity

var (
	errSoldOut   = errors.New("not enough in stock")
	errEmptyCart = errors.New("the cart is empty")
)

// addToCart changes a quantity by n, and drops the line if none is left.
func addToCart(db *keyspace.DB, user, product string, n int64) error {
	cart := cartKey(user)
	return db.Update([]string{cart}, func(tx *keyspace.Tx) error {
		quantity, err := tx.HIncrBy(cart, product, n)
		if err == nil && quantity <= 0 {
			_, err = tx.HDel(cart, product)
		}
		return err
	})
}

// checkout takes the cart's contents from stock, records an order and empties
// the cart. Any error undoes all of that, and nobody sees it half done.
func checkout(db *keyspace.DB, user string) error {
	cart := cartKey(user)
	return db.Update([]string{cart, stockKey, ordersKey}, func(tx *keyspace.Tx) error {
		lines, err := tx.HGetAll(cart)
		if err != nil {
			return err
		}
		if len(lines) == 0 {
			return errEmptyCart
		}
		for _, line := range lines {
			quantity, err := strconv.ParseInt(line.Value, 10, 64)
			if err != nil {
				return err
			}
			left, err := tx.HIncrBy(stockKey, line.Name, -quantity)
			if err != nil {
				return err
			}
			if left < 0 {
				return fmt.Errorf("%s: %w", line.Name, errSoldOut)
			}
		}
		if _, err := tx.RPush(ordersKey, user+": "+describe(lines)); err != nil {
			return err
		}
		_, err = tx.Del(cart)
		return err
	})
}

// describe sorts the fields of a hash, which come in no order.
func describe(fields []keyspace.Field) string {
	var parts []string
	for _, f := range fields {
		parts = append(parts, f.Name+"="+f.Value)
	}
	slices.Sort(parts)
	return "{" + strings.Join(parts, " ") + "}"
}
