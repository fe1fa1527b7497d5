package main

import (
	"strings"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A keyStage is a DB of n string keys with a TTL, and the same on the servers.
type keyStage struct {
	*plan
	db      *keyspace.DB
	written int // keys handed to writes, in the plan's order
}

func keyRows(b *bench, s size) {
	stage := sync.OnceValue(func() *keyStage {
		k := &keyStage{plan: b.newPlan(plainShape, b.n(s)), db: b.newDB(keyspace.Options{})}
		k.reload()
		return k
	})
	for _, sp := range keySpecs {
		b.commandRow("keys", s, sp, func() (*keyspace.DB, func() []call) {
			k := stage()
			return k.db, func() []call { return k.draw(sp) }
		})
	}
}

func (k *keyStage) set(n int, pair func(i int) (key, val string)) {
	for i := range n {
		key, val := pair(i)
		check(k.db.Set(key, val, ttl))
	}
	k.b.sendAll(n, func(i int) command {
		key, val := pair(i)
		return command{"SET", key, val, "EX", int(ttl.Seconds())}
	})
}

func (k *keyStage) reload() {
	k.b.flushServers()
	check(k.db.FlushDB())
	k.set(k.n, func(i int) (_, _ string) { return key(i), value(i) })
}

// draw gives each write in a round a key of its own, in its first state.
func (k *keyStage) draw(sp spec) []call {
	if sp.effect&destroys != 0 {
		k.reload()
		return make([]call, 1)
	}
	ops := k.ops(sp.effect)
	calls := generate(ops, func(j int) call {
		i := k.b.rand.IntN(k.n)
		if sp.effect&writes != 0 {
			if i = (k.written + j) % max(k.n, ops); i < k.n {
				i = k.order[i]
			}
		}
		c := k.call(i)
		c.key, c.dst, c.counter = c.member, numbered("dest:000000000", j), numbered("hits:000000000", j)
		return c
	})
	if sp.effect&writes == 0 {
		return calls
	}
	if ops > k.n {
		k.b.note("A write to one of 1k keys or fewer runs among up to %d, since each call in a round needs its own.", 3*ops)
	}
	if k.written += ops; k.written > k.n {
		k.set(ops, func(j int) (_, _ string) { return calls[j].key, calls[j].value })
	}
	if strings.Contains(sp.line, "$counter") {
		k.set(ops, func(j int) (_, _ string) { return calls[j].counter, "1000" })
	}
	if strings.Contains(sp.line, "$dst") {
		k.b.sendAll(ops, func(j int) command { return command{"DEL", calls[j].dst} })
		for j := range calls {
			must(k.db.Del(calls[j].dst))
		}
	}
	return calls
}
