package main

import (
	"errors"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// An errand is some work on one key that leaves it about as large as it was.
type errand struct {
	name  string
	add   func(c keyspace.Cmds, key string, i int) error // fills the key
	run   func(c keyspace.Cmds, key string, p probe) error
	batch func(b *keyspace.Batch, key string, p probe) // nil if a batch cannot do it
}

func addField(c keyspace.Cmds, to string, i int) error {
	return err2(c.HSet(to, field(key(i), value(i))))
}
func addEntry(c keyspace.Cmds, to string, i int) error {
	return err2(c.XAdd(to, field("value", value(i))))
}

var errands = []errand{
	{"HGet", addField, func(c keyspace.Cmds, key string, p probe) error { return err3(c.HGet(key, p.key)) }, nil},
	{"HSet", addField,
		func(c keyspace.Cmds, key string, p probe) error { return err2(c.HSet(key, field(p.key, p.value))) },
		func(b *keyspace.Batch, key string, p probe) { b.HSet(key, field(p.key, p.value)) }},
	{"ZAdd",
		func(c keyspace.Cmds, to string, i int) error {
			return err2(c.ZAdd(to, keyspace.Z{Member: key(i), Score: score(i)}))
		},
		func(c keyspace.Cmds, key string, p probe) error {
			return err2(c.ZAdd(key, keyspace.Z{Member: p.key, Score: p.score}))
		},
		func(b *keyspace.Batch, key string, p probe) { b.ZAdd(key, keyspace.Z{Member: p.key, Score: p.score}) }},
	{"RPush and LTrim",
		func(c keyspace.Cmds, to string, i int) error { return err2(c.RPush(to, value(i))) },
		func(c keyspace.Cmds, key string, p probe) error {
			return errors.Join(err2(c.RPush(key, p.value)), c.LTrim(key, 1, -1))
		},
		func(b *keyspace.Batch, key string, p probe) { b.RPush(key, p.value); b.LTrim(key, 1, -1) }},
	{"XAdd and XDel", addEntry, func(c keyspace.Cmds, key string, p probe) error {
		return err2(c.XDel(key, must(c.XAdd(key, field("value", p.value)))))
	}, nil},
	{"XRange of 10", addEntry, func(c keyspace.Cmds, key string, _ probe) error {
		return err2(c.XRangeWith(key, keyspace.StreamID{}, keyspace.MaxStreamID, keyspace.XRangeOptions{Count: 10}))
	}, nil},
	{"PFAdd and PFCount",
		func(c keyspace.Cmds, to string, i int) error { return err2(c.PFAdd(to, key(i))) },
		func(c keyspace.Cmds, key string, p probe) error {
			return errors.Join(err2(c.PFAdd(key, p.key)), err2(c.PFCount(key)))
		}, nil},
}

// A route is one way to have a store run an errand.
type route struct {
	name string
	run  func(s keyspace.Store, e errand, key string, p probe) error
}

var (
	directly = route{"directly", func(s keyspace.Store, e errand, key string, p probe) error { return e.run(s, key, p) }}
	inTx     = route{"in a Tx", func(s keyspace.Store, e errand, key string, p probe) error {
		return s.Update([]string{key}, func(tx *keyspace.Tx) error { return e.run(tx, key, p) })
	}}
	inBatch = route{"in a Batch", func(s keyspace.Store, e errand, key string, p probe) error {
		var b keyspace.Batch
		e.batch(&b, key, p)
		return s.Apply(&b)
	}}
)

// connect returns a client of s that lasts as long as the current group.
func (b *bench) connect(s *server) *remote.Client {
	rdb := redis.NewClient(&redis.Options{Addr: s.process.Addr})
	b.cleanups = append(b.cleanups, func() { rdb.Close() })
	return must(remote.New(rdb))
}

// layerRows time each errand on a large key beside a small one, by the caller's clock.
func layerRows(b *bench) {
	large, small := b.n(100*thousand), b.n(ten)
	for _, e := range errands {
		load := func(db *keyspace.DB) *keyspace.DB {
			fill(db, large, func(db *keyspace.DB, i int) { check(e.add(db, "large", i)) })
			return fill(db, small, func(db *keyspace.DB, i int) { check(e.add(db, "small", i)) })
		}
		rows := func(where string, ops size, g goal, open func() keyspace.Store) {
			routes, store := []route{directly, inTx}, sync.OnceValue(open)
			if e.batch != nil {
				routes = append(routes, inBatch)
			}
			for _, via := range routes {
				b.row(fmt.Sprintf("layer %s, %s: %s on 100k", where, via.name, e.name), func() result {
					s := store()
					draw := picks(b, ops, large, func(i int) [2]probe { return [2]probe{b.probe(i), b.probe(i % small)} })
					return newRace(b, draw, each(func(p [2]probe) int { check(via.run(s, e, "large", p[0])); return 0 })).
						against("on 10", g, each(func(p [2]probe) int { check(via.run(s, e, "small", p[1])); return 0 })).hurried().run()
				})
			}
		}
		rows("DB", 10*thousand, goal{}, func() keyspace.Store { return load(b.newDB(keyspace.Options{})) })
		rows("durable DB", 10*thousand, goal{}, func() keyspace.Store { return load(b.openDB(b.tempDir())) })
		if len(b.servers) > 0 {
			rows("remote", hundred, times(0.5), func() keyspace.Store {
				b.flushServers()
				client := b.connect(b.servers[0])
				must(remote.Copy(ready, client, load(b.newDB(keyspace.Options{})), remote.CopyOptions{}))
				return client
			})
		}
	}
}
