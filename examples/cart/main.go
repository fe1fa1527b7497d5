// Cart keeps a customer, a cart and the stock as hashes. Its checkout, in
// shop.go, changes stock and orders in one transaction, so it never oversells.
// With -dir it runs the shop in trade.go instead, which survives a kill.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace"
)

func main() {
	dir := flag.String("dir", "", "sell mugs from a durable shop in this `folder`; kill it and start it again")
	flag.Parse()
	var err error
	if *dir == "" {
		err = run(os.Stdout)
	} else {
		err = trade(os.Stdout, *dir, 50_000)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	for _, part := range []func(io.Writer, *keyspace.DB) error{customer, shopping, rush} {
		if err := part(w, db); err != nil {
			return err
		}
	}
	return nil
}

// customer stores an object as a hash, where one field can change by itself.
func customer(w io.Writer, db *keyspace.DB) error {
	_, err := db.HSet("user:ana",
		keyspace.Field{Name: "city", Value: "Porto"},
		keyspace.Field{Name: "points", Value: "100"})
	if err != nil {
		return err
	}
	if _, err := db.HIncrBy("user:ana", "points", 25); err != nil {
		return err
	}
	return show(w, db, "ana has 100 loyalty points and earns 25", "user:ana")
}

func shopping(w io.Writer, db *keyspace.DB) error {
	_, err := db.HSet(stockKey, keyspace.Field{Name: "mug", Value: "5"}, keyspace.Field{Name: "teapot", Value: "1"})
	if err != nil {
		return err
	}
	if err := errors.Join(addToCart(db, "ana", "mug", 2), addToCart(db, "ana", "teapot", 2)); err != nil {
		return err
	}
	if err := show(w, db, "\nShe fills her cart", cartKey("ana"), stockKey); err != nil {
		return err
	}

	refusal := checkout(db, "ana")
	if !errors.Is(refusal, errSoldOut) {
		return errors.Join(errors.New("checkout should have run out of teapots"), refusal)
	}
	if err := show(w, db, fmt.Sprintf("\nCheckout fails (%v), and nothing changes", refusal), cartKey("ana"), stockKey); err != nil {
		return err
	}

	if err := addToCart(db, "ana", "teapot", -1); err != nil {
		return err
	}
	if err := checkout(db, "ana"); err != nil {
		return err
	}
	return show(w, db, "\nShe puts a teapot back, and checkout succeeds", cartKey("ana"), stockKey)
}

// rush has more shoppers than there are mugs, each on a goroutine.
func rush(w io.Writer, db *keyspace.DB) error {
	errs := make([]error, 20)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			user := fmt.Sprint("shopper", i+1)
			if errs[i] = addToCart(db, user, "mug", 1); errs[i] == nil {
				errs[i] = checkout(db, user)
			}
		})
	}
	wg.Wait()

	refused := 0
	for _, err := range errs {
		if errors.Is(err, errSoldOut) {
			refused++
		} else if err != nil {
			return err
		}
	}
	title := fmt.Sprintf("\n%d shoppers want a mug at once, and %d are refused", len(errs), refused)
	if err := show(w, db, title, stockKey); err != nil {
		return err
	}

	orders, err := db.LRange(ordersKey, 0, -1)
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "\nOrders")
	for i, order := range orders {
		fmt.Fprintf(w, "  %d. %s\n", i+1, order)
	}
	return nil
}

func show(w io.Writer, db *keyspace.DB, title string, keys ...string) error {
	fmt.Fprintln(w, title)
	for _, key := range keys {
		fields, err := db.HGetAll(key)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %-9s %s\n", key, describe(fields))
	}
	return nil
}
