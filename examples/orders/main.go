// Orders sends each order to two services through a stream on disk. A worker of
// one service dies with an order in hand, and another takes it over.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cinnabar/cinnabar/keyspace"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	dir, err := os.MkdirTemp("", "orders")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, part := range []func(context.Context, io.Writer, keyspace.Store) error{beforeTheCrash, afterTheCrash} {
		db, err := keyspace.Open(dir, keyspace.Options{})
		if err != nil {
			return err
		}
		if err := errors.Join(part(ctx, w, db), report(w, db), db.Close()); err != nil {
			return err
		}
	}
	return nil
}

var errCrash = errors.New("crash")

func beforeTheCrash(ctx context.Context, w io.Writer, store keyspace.Store) error {
	for _, service := range []string{"billing", "shipping"} {
		if err := store.XGroupCreateWith(stream, service, keyspace.XGroupOptions{MkStream: true}); err != nil {
			return err
		}
	}
	for _, item := range []string{"lamp", "desk", "chair"} {
		if _, err := store.XAdd(stream, keyspace.Field{Name: "item", Value: item}); err != nil {
			return err
		}
	}
	fmt.Fprintln(w, "Three orders, which billing and shipping must both see")
	billing := worker{store, "billing", "worker-1"}
	if err := billing.work(ctx, 3, announce(w, billing, "")); err != nil {
		return err
	}
	shipping := worker{store, "shipping", "worker-2"}
	if err := shipping.work(ctx, 3, announce(w, shipping, "desk")); !errors.Is(err, errCrash) {
		return err
	}
	return nil
}

func afterTheCrash(ctx context.Context, w io.Writer, store keyspace.Store) error {
	fmt.Fprintf(w, "\nAfter a restart, an order that is idle for %v is claimed\n", patience)
	shipping := worker{store, "shipping", "worker-3"}
	return shipping.work(ctx, 2, announce(w, shipping, ""))
}

// announce returns a handler that prints each order, and dies at the item fatal.
func announce(w io.Writer, by worker, fatal string) func(keyspace.StreamEntry) error {
	return func(order keyspace.StreamEntry) error {
		item := order.Fields[0].Value
		if item == fatal {
			fmt.Fprintf(w, "  %-8s  %s dies holding the %s\n", by.service, by.name, item)
			return errCrash
		}
		fmt.Fprintf(w, "  %-8s  %s handles the %s\n", by.service, by.name, item)
		return nil
	}
}

// report trims the orders that every service has finished, and prints what is left.
func report(w io.Writer, store keyspace.Store) error {
	trimmed, err := store.XTrimWith(stream, keyspace.XTrimOptions{MaxLen: new(0), Refs: keyspace.OnlyAcked})
	if err != nil {
		return err
	}
	groups, err := store.XInfoGroups(stream)
	for _, g := range groups {
		fmt.Fprintf(w, "%s has %d pending and %d unread\n", g.Name, g.Pending, g.Lag)
	}
	fmt.Fprintf(w, "Finished by both, and trimmed: %d\n", trimmed)
	return err
}
