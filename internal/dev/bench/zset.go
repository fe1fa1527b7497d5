package main

import (
	"fmt"
	"sync"

	bytedance "github.com/bytedance/gopkg/collection/zset"

	"github.com/cinnabar/cinnabar/zset"
)

// lockingBytedance names a set that takes a sync.RWMutex in every call, which ours does not.
const lockingBytedance = "bytedance (locks)"

type sortedSet = zset.Set[string, float64]

func addToZSet(z *sortedSet, i int)                 { must(z.Add(key(i), score(i))) }
func addToBytedance(z *bytedance.Float64Set, i int) { z.Add(score(i), key(i)) }
func zaddCommand(i int) command                     { return command{"ZADD", "zset", score(i), key(i)} }

// A board is the same sorted set in our package and in bytedance's.
type board struct {
	ours   *sortedSet
	theirs *bytedance.Float64Set
}

func (b *bench) newBoard(n int, entry func(i int) probe) board {
	// Each is filled in one go and with its own strings, as in a real program.
	z := board{new(sortedSet), bytedance.NewFloat64()}
	z.addOurs(generate(n, entry))
	z.addTheirs(generate(n, entry))
	return z
}

func firstEntry(i int) probe     { return probe{key: key(i), score: score(i)} }
func addCommand(p probe) command { return command{"ZADD", "zset", p.score, p.key} }

func (z *board) addOurs(probes []probe) (sum int) {
	for _, p := range probes {
		added, _ := z.ours.Add(p.key, p.score)
		sum += count(added)
	}
	return sum
}

func (z *board) addTheirs(probes []probe) (sum int) {
	for _, p := range probes {
		sum += count(z.theirs.Add(p.score, p.key))
	}
	return sum
}

func (z board) insertRace(b *bench, draw func() []probe, g goal) *race[probe] {
	return newRace(b, draw, z.addOurs).after(func([]probe) { z.ours = new(sortedSet) }).
		against(lockingBytedance, g, z.addTheirs).after(func([]probe) { z.theirs = bytedance.NewFloat64() })
}

func (z board) changeRace(b *bench, draw func() []probe, g goal) *race[probe] {
	return newRace(b, draw, z.addOurs).against(lockingBytedance, g, z.addTheirs)
}

func (z board) rankRace(b *bench, draw func() []string, g goal) *race[string] {
	return newRace(b, draw, func(members []string) (sum int) {
		for _, m := range members {
			rank, _ := z.ours.Rank(m)
			sum += rank
		}
		return sum
	}).against(lockingBytedance, g, func(members []string) (sum int) {
		for _, m := range members {
			sum += z.theirs.Rank(m)
		}
		return sum
	})
}

func (z board) rangeRace(b *bench, g goal) *race[int] {
	return newRace(b, picks(b, 2*thousand, z.ours.Len()-99, index), each(func(rank int) (sum int) {
		for m, s := range z.ours.Range(rank, rank+99) {
			sum += read(m) + int(s)
		}
		return sum
	})).against(lockingBytedance, g, each(func(rank int) (sum int) {
		for _, e := range z.theirs.Range(rank, rank+99) {
			sum += read(e.Value) + int(e.Score)
		}
		return sum
	}))
}

func rankCommand(m string) command  { return command{"ZRANK", "zset", m} }
func rangeCommand(rank int) command { return command{"ZRANGE", "zset", rank, rank + 99, "WITHSCORES"} }

func zsetRows(b *bench, s size) {
	n := b.n(s)
	z := sync.OnceValue(func() board {
		b.sendAll(n, zaddCommand)
		return b.newBoard(n, firstEntry)
	})
	name := func(work string) string { return fmt.Sprintf("zset %v: %s", s, work) }
	const ops = 25 * thousand
	point, pointOnServer, page, pageOnServer := times(2), goal{}, times(2), goal{}
	if s == million {
		point, pointOnServer, page, pageOnServer = times(4), times(4), times(8), times(8)
		b.row(name("insert"), func() result {
			return board{}.insertRace(b, shuffled(b, n, firstEntry), times(3)).run()
		})
		b.row(name("score"), func() result {
			z := z()
			return newRace(b, picks(b, 3*ops, n, key), func(members []string) (sum int) {
				for _, m := range members {
					s, _ := z.ours.Score(m)
					sum += int(s)
				}
				return sum
			}).against(lockingBytedance, times(1), func(members []string) (sum int) {
				for _, m := range members {
					s, _ := z.theirs.Score(m)
					sum += int(s)
				}
				return sum
			}).againstServers(times(2), readReply, func(m string) command { return command{"ZSCORE", "zset", m} }).run()
		})
	}
	b.row(name("rank"), func() result {
		return z().rankRace(b, picks(b, ops, n, key), point).againstServers(pointOnServer, readReply, rankCommand).run()
	})
	b.row(name("100 members from a random rank"), func() result {
		return z().rangeRace(b, page).againstServers(pageOnServer, readReply, rangeCommand).run()
	})
	b.row(name("change a score"), func() result {
		return z().changeRace(b, picks(b, ops, n, b.probe), point).againstServers(pointOnServer, readReply, addCommand).run()
	})
}
