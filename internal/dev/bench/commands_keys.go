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
		for _, c := range k.reload() {
			c.ours()
			b.sendAll(c.n, c.cmd)
		}
		return k
	})
	for _, sp := range keySpecs {
		b.commandRow("keys", s, sp, func() (*keyspace.DB, dealer) {
			k := stage()
			return k.db, func() ([]call, []chore) { return k.deal(sp) }
		})
	}
}

func (k *keyStage) set(n int, pair func(i int) (key, val string)) chore {
	return chore{func() {
		for i := range n {
			key, val := pair(i)
			check(k.db.Set(key, val, ttl))
		}
	}, n, func(i int) command {
		key, val := pair(i)
		return command{"SET", key, val, "EX", int(ttl.Seconds())}
	}}
}

func (k *keyStage) reload() []chore {
	return []chore{
		{func() { check(k.db.FlushDB()) }, 1, func(int) command { return command{"FLUSHALL", "SYNC"} }},
		k.set(k.n, func(i int) (_, _ string) { return key(i), value(i) }),
	}
}

// deal gives each write in a round a key of its own, in its first state.
func (k *keyStage) deal(sp spec) (calls []call, chores []chore) {
	if sp.effect&destroys != 0 {
		return make([]call, 1), k.reload()
	}
	ops := k.ops(sp.effect)
	calls = generate(ops, func(j int) call {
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
		return calls, nil
	}
	if ops > k.n {
		k.b.note("A write to one of 1k keys or fewer runs among up to %d, since each call in a round needs its own.", 3*ops)
	}
	if k.written += ops; k.written > k.n {
		chores = append(chores, k.set(ops, func(j int) (_, _ string) { return calls[j].key, calls[j].value }))
	}
	if strings.Contains(sp.line, "$counter") {
		chores = append(chores, k.set(ops, func(j int) (_, _ string) { return calls[j].counter, "1000" }))
	}
	if strings.Contains(sp.line, "$dst") {
		chores = append(chores, chore{func() {
			for j := range calls {
				must(k.db.Del(calls[j].dst))
			}
		}, ops, func(j int) command { return command{"DEL", calls[j].dst} }})
	}
	return calls, chores
}
