package main

import (
	"fmt"

	"github.com/cinnabar/cinnabar/keyspace"
)

// boundedRows time commands on a DB that is at its MaxMemory, beside the same
// DB with no bound, and peers that are full too.
func boundedRows(b *bench, p policy) {
	n := b.n(100 * thousand)
	name := func(work string) string { return fmt.Sprintf("bounded 100k, %s: %s", p.name, work) }
	full := func() stringCache { return b.loadedCache(openOurs(boundFor(p, n, setExpiring)), n)() }
	// Caches evict different keys, so their answers differ.
	unchecked := func(work loop[probe]) loop[probe] { return func(probes []probe) int { work(probes); return 0 } }

	row := func(work string, draw func() []probe, cmd func(probe) command) {
		b.row(name(work), func() result {
			b.flushServers()
			b.sendAll(n, func(i int) command { return setExpiringCommand(probe{key: key(i), value: value(i)}) })
			for _, s := range b.servers {
				defer s.bound(p.onServer, 0)()
			}
			return newRace(b, draw, unchecked(full().mixed)).
				against("no bound", goal{}, unchecked(b.loadedCache(openOurs(keyspace.Options{}), n)().mixed)).
				against("otter", goal{}, unchecked(b.loadedCache(openOtter(n), n)().mixed)).
				againstServers(times(1), nil, cmd).run()
		})
	}
	const ops = 20 * thousand
	row("Get", picks(b, ops, n, firstEntry), func(p probe) command { return command{"GET", p.key} })
	row("Set of a held key", picks(b, ops, n, b.probe), setExpiringCommand)
	row("Set that evicts, which a server leaves out of its time", picks(b, ops, scoreLimit, b.probe), setExpiringCommand)

	b.row(name("every core, one write in four, on twice the keys that fit"), func() result {
		return newRace(b, picks(b, 10*ops, 2*n, b.oneWriteInFour), onEveryCore(unchecked(full().mixed))).
			against("otter", times(1), onEveryCore(unchecked(b.loadedCache(openOtter(n), n)().mixed))).run()
	})
}

func setExpiringCommand(p probe) command {
	return command{"SET", p.key, p.value, "EX", int(ttl.Seconds())}
}
