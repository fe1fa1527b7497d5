package main

import (
	"fmt"
	"slices"

	mapset "github.com/deckarep/golang-set/v2"

	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/set"
)

// A table is a set or a map, as loops over its own methods. add and remove
// return the length that they leave.
type table struct {
	lookUp, add, remove loop[string]
}

func newSet() table {
	s := new(set.Set[string])
	return table{
		lookUp: func(keys []string) (sum int) {
			for _, k := range keys {
				sum += count(s.Contains(k))
			}
			return sum
		},
		add: func(keys []string) int {
			for _, k := range keys {
				s.Add(k)
			}
			return s.Len()
		},
		remove: func(keys []string) int {
			for _, k := range keys {
				s.Remove(k)
			}
			return s.Len()
		},
	}
}

func newHashmap() table {
	m := new(hashmap.Map[string, int])
	return table{
		lookUp: func(keys []string) (sum int) {
			for _, k := range keys {
				v, _ := m.Get(k)
				sum += v
			}
			return sum
		},
		add: func(keys []string) int {
			for i, k := range keys {
				m.Set(k, i)
			}
			return m.Len()
		},
		remove: func(keys []string) int {
			for _, k := range keys {
				m.Remove(k)
			}
			return m.Len()
		},
	}
}

func newGoSet() table {
	m := map[string]struct{}{}
	return table{
		lookUp: func(keys []string) (sum int) {
			for _, k := range keys {
				_, ok := m[k]
				sum += count(ok)
			}
			return sum
		},
		add: func(keys []string) int {
			for _, k := range keys {
				m[k] = struct{}{}
			}
			return len(m)
		},
		remove: deleteFrom(m),
	}
}

func newGoMap() table {
	m := map[string]int{}
	return table{
		lookUp: func(keys []string) (sum int) {
			for _, k := range keys {
				sum += m[k]
			}
			return sum
		},
		add: func(keys []string) int {
			for i, k := range keys {
				m[k] = i
			}
			return len(m)
		},
		remove: deleteFrom(m),
	}
}

func deleteFrom[V any](m map[string]V) loop[string] {
	return func(keys []string) int {
		for _, k := range keys {
			delete(m, k)
		}
		return len(m)
	}
}

func tableRows(b *bench, s size) {
	compareTables(b, fmt.Sprintf("set %v", s), b.n(s), newSet, newGoSet)
	compareTables(b, fmt.Sprintf("hashmap %v", s), b.n(s), newHashmap, newGoMap)
}

// compareTables times adding from empty to n, and deleting from n to empty.
// A round takes as many small tables as make it long enough to time.
func compareTables(b *bench, name string, n int, ours, theirs func() table) {
	tables := max(1, b.n(200*thousand)/n)
	full := func(open func() table) table {
		t := open()
		t.add(generate(n, key))
		return t
	}
	everyKey := func() []string {
		return slices.Concat(generate(tables, func(int) []string { return shuffled(b, n, key)() })...)
	}
	b.row(name+": look up", func() result {
		return newRace(b, picks(b, 500*thousand, n, key), full(ours).lookUp).
			against("Go's map", times(0.9), full(theirs).lookUp).run()
	})
	b.row(name+": add", func() result {
		add := func(open func() table) loop[string] {
			return func(keys []string) (sum int) {
				for part := range slices.Chunk(keys, n) {
					sum += open().add(part)
				}
				return sum
			}
		}
		return newRace(b, everyKey, add(ours)).against("Go's map", times(0.9), add(theirs)).run()
	})
	b.row(name+": delete", func() result {
		var victims []table
		refill := func(open func() table) func([]string) {
			return func([]string) { victims = generate(tables, func(int) table { return full(open) }) }
		}
		remove := func(keys []string) (sum int) {
			for i, t := range victims {
				sum += t.remove(keys[i*n : (i+1)*n])
			}
			return sum
		}
		return newRace(b, everyKey, remove).after(refill(ours)).
			against("Go's map", times(0.9), remove).after(refill(theirs)).run()
	})
}

func intersectionRow(b *bench) {
	n := b.n(million)
	operand := func(from int) []string { return shuffled(b, n, func(i int) string { return key(from + i) })() }
	b.row("set 1M: intersect with 1M, half shared", func() result {
		b.sendAll(n, func(i int) command { return command{"SADD", "a", key(i)} })
		b.sendAll(n, func(i int) command { return command{"SADD", "b", key(n/2 + i)} })
		x, y := set.Of(operand(0)...), set.Of(operand(n/2)...)
		p, q := mapset.NewThreadUnsafeSet(operand(0)...), mapset.NewThreadUnsafeSet(operand(n/2)...)
		// SINTER only lists the members, which is less work than building a set.
		return newRace(b, repeats(1), func([]struct{}) int { return set.Inter(x, y).Len() }).
			against("golang-set", times(2), func([]struct{}) int { return p.Intersect(q).Cardinality() }).
			againstServers(times(2), replyLength, func(struct{}) command { return command{"SINTER", "a", "b"} }).run()
	})
}
