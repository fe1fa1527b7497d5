package main

import (
	"context"
	"errors"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	stream = "orders"
	// patience is how long a worker may hold an order before it is taken for dead.
	patience = 500 * time.Millisecond
)

// A worker is a consumer in the group of its service.
type worker struct {
	store         keyspace.Store
	service, name string
}

// work handles n orders. Each is acknowledged only afterwards, so none is lost,
// and handle must allow for seeing one twice.
func (w worker) work(ctx context.Context, n int, handle func(keyspace.StreamEntry) error) error {
	var cursor keyspace.StreamID
	for n > 0 {
		claimed, err := w.store.XAutoClaimWith(stream, w.service, w.name, keyspace.XAutoClaimOptions{MinIdle: patience, Start: cursor, Count: 1})
		orders := claimed.Entries
		if cursor = claimed.Next; err == nil && len(orders) == 0 {
			orders, err = w.await(ctx)
		}
		if err != nil {
			return err
		}
		for _, order := range orders {
			if err := handle(order); err != nil {
				return err
			}
			if _, err := w.store.XAck(stream, w.service, order.ID); err != nil {
				return err
			}
			n--
		}
	}
	return nil
}

// await returns a new order, or none once it is time to look for abandoned ones again.
func (w worker) await(ctx context.Context) ([]keyspace.StreamEntry, error) {
	short, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	orders, err := w.store.BXReadGroup(short, stream, w.service, w.name, 1)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ctx.Err()
	}
	return orders, err
}
