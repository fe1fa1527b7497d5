package main

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/cache"
)

func cacheHitRow(b *bench) {
	b.row("cache: a hit", func() result {
		db := b.newDB(keyspace.Options{})
		mails := must(cache.New(db, cache.Options[email]{Prefix: "mail:"}))
		load := func(context.Context) (email, error) { return welcome, nil }
		ids := generate(max(50_000/b.shrink, 2), func(i int) string { return strconv.Itoa(i * 7919 % 1000) })
		for _, id := range ids {
			must(mails.GetOrLoad(context.Background(), id, load))
		}
		return newRace(b, func() []string { return ids }, func(ids []string) (sum int) {
			for _, id := range ids {
				sum += read(must(mails.GetOrLoad(context.Background(), id, load)).To)
			}
			return sum
		}).against("Get and JSON", times(0.9), func(ids []string) (sum int) {
			for _, id := range ids {
				var e email
				text, _, err := db.Get("mail:" + id)
				check(err)
				check(json.Unmarshal([]byte(text), &e))
				sum += read(e.To)
			}
			return sum
		}).run()
	})
}
