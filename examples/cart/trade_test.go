package main

import (
	"os"
	"strconv"
	"testing"

	"github.com/cinnabar/cinnabar/internal/dev/killtest"
	"github.com/cinnabar/cinnabar/keyspace"
)

func TestTheShopSurvivesKills(t *testing.T) {
	const mugs = 1_000_000
	if dir, ok := killtest.Child(); ok {
		t.Fatal(trade(os.Stdout, dir, mugs))
	}
	dir, confirmed := t.TempDir(), 0
	for range 3 {
		confirmed += len(killtest.Run(t, dir, 0, killtest.Lines(10)))
	}
	db, err := keyspace.LoadDir(dir, keyspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	orders, _ := db.LLen(ordersKey)
	if stock, _, _ := db.HGet(stockKey, "mug"); orders < confirmed || stock != strconv.Itoa(mugs-orders) {
		t.Errorf("%d orders were confirmed; the shop has %d, and %s mugs", confirmed, orders, stock)
	}
}
