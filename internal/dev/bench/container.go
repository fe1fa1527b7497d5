package main

import (
	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
)

// A container is anything that grows and shrinks by one element at a time.
type container struct {
	name   string
	member func(i int) string
	open   func(*bench) containerOps
}

type containerOps struct {
	add, remove func(element)
	find        func(element) bool
}

type element struct {
	i          int
	key, value string
}

func (c container) element(i int) element { return element{i, c.member(i), value(i)} }

func (c container) filled(b *bench, n int) containerOps {
	return fill(c.open(b), n, func(ops containerOps, i int) { ops.add(c.element(i)) })
}

// spot returns the i'th of many points spread over the Earth.
func spot(i int) geo.Point {
	return geo.Point{Lng: score(2*i)/scoreLimit*360 - 180, Lat: score(2*i+1)/scoreLimit*160 - 80}
}

func addToIndex(g *geo.Index[string], i int) { must(g.Add(key(i), spot(i))) }

var standaloneContainers = []container{
	{"zset", key, func(*bench) containerOps {
		z := new(sortedSet)
		return containerOps{
			func(e element) { must(z.Add(e.key, score(e.i))) },
			func(e element) { z.Remove(e.key) },
			func(e element) bool { _, ok := z.Rank(e.key); return ok },
		}
	}},
	{"set", key, func(*bench) containerOps {
		s := new(set.Set[string])
		return containerOps{
			func(e element) { s.Add(e.key) },
			func(e element) { s.Remove(e.key) },
			func(e element) bool { return s.Contains(e.key) },
		}
	}},
	{"hashmap", key, func(*bench) containerOps {
		m := new(hashmap.Map[string, string])
		return containerOps{
			func(e element) { m.Set(e.key, e.value) },
			func(e element) { m.Remove(e.key) },
			func(e element) bool { return readFound(m.Get(e.key)) > 0 },
		}
	}},
	{"list", key, func(*bench) containerOps {
		l := new(list.List[string])
		return containerOps{
			func(e element) { l.PushBack(e.value) },
			func(element) { l.PopFront() },
			func(e element) bool { return readFound(l.At(e.i)) > 0 },
		}
	}},
	{"geo", key, func(*bench) containerOps {
		g := new(geo.Index[string])
		return containerOps{
			func(e element) { must(g.Add(e.key, spot(e.i))) },
			func(e element) { g.Remove(e.key) },
			func(e element) bool { p, _ := g.Position(e.key); return p == spot(e.i) },
		}
	}},
	{"bitmap, one bit in eight", key, bitmapAt(func(i int) uint32 { return 8 * uint32(i) })},
	{"bitmap, scattered bits", key, bitmapAt(scatter)},
}

var keyContainers = []container{
	{"keys with TTLs", key, func(b *bench) containerOps {
		db := b.newDB(keyspace.Options{})
		return containerOps{
			func(e element) { check(db.Set(e.key, e.value, ttl)) },
			func(e element) { must(db.Del(e.key)) },
			func(e element) bool { v, _, _ := db.Get(e.key); return read(v) > 0 },
		}
	}},
	{"keyspace hash", key, func(b *bench) containerOps {
		db := b.newDB(keyspace.Options{})
		return containerOps{
			func(e element) { must(db.HSet("hash", field(e.key, e.value))) },
			func(e element) { must(db.HDel("hash", e.key)) },
			func(e element) bool { v, _, _ := db.HGet("hash", e.key); return read(v) > 0 },
		}
	}},
	{"keyspace list", key, func(b *bench) containerOps {
		db := b.newDB(keyspace.Options{})
		return containerOps{
			func(e element) { must(db.RPush("list", e.value)) },
			func(element) { check(err3(db.LPop("list"))) },
			func(e element) bool { _, ok, err := db.LIndex("list", e.i); return must(ok, err) },
		}
	}},
	{"keyspace zset", key, func(b *bench) containerOps {
		db := b.newDB(keyspace.Options{})
		return containerOps{
			func(e element) { must(db.ZAdd("zset", keyspace.Z{Member: e.key, Score: score(e.i)})) },
			func(e element) { must(db.ZRem("zset", e.key)) },
			func(e element) bool { _, ok, err := db.ZRank("zset", e.key); return must(ok, err) },
		}
	}},
	{"keyspace set of integers", integerID, func(b *bench) containerOps {
		db := b.newDB(keyspace.Options{})
		return containerOps{
			func(e element) { must(db.SAdd("set", e.key)) },
			func(e element) { must(db.SRem("set", e.key)) },
			func(e element) bool { return must(db.SIsMember("set", e.key)) },
		}
	}},
}

func bitmapAt(offset func(i int) uint32) func(*bench) containerOps {
	return func(*bench) containerOps {
		m := new(bitmap.Bitmap)
		return containerOps{
			func(e element) { m.SetBit(offset(e.i), true) },
			func(e element) { m.SetBit(offset(e.i), false) },
			func(e element) bool { return m.GetBit(offset(e.i)) },
		}
	}
}

func readFound(s string, _ bool) int { return read(s) }
