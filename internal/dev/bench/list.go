package main

import (
	"fmt"
	"strings"

	"github.com/gammazero/deque"
)

func listRows(b *bench, s size) {
	n := b.n(s)
	ours := filled(n, addToList)
	theirs := filled(n, func(d *deque.Deque[string], i int) { d.PushBack(value(i)) })

	b.row(fmt.Sprintf("list %v: index", s), func() result {
		l, d := ours(), theirs()
		return newRace(b, picks(b, million, n, index), func(indexes []int) (sum int) {
			for _, i := range indexes {
				v, _ := l.At(i)
				sum += read(v)
			}
			return sum
		}).against("deque", times(1), func(indexes []int) (sum int) {
			for _, i := range indexes {
				sum += read(d.At(i))
			}
			return sum
		}).run()
	})
	b.row(fmt.Sprintf("list %v: push and pop", s), func() result {
		l, d := ours(), theirs()
		return newRace(b, picks(b, million, n, value), func(values []string) (sum int) {
			for _, v := range values {
				l.PushBack(v)
				v, _ = l.PopFront()
				sum += read(v)
			}
			return sum
		}).against("deque", times(1), func(values []string) (sum int) {
			for _, v := range values {
				d.PushBack(v)
				sum += read(d.PopFront())
			}
			return sum
		}).run()
	})
}

// packedListRows time point commands on lists of one page, of many, and of compressed ones.
func packedListRows(b *bench, of wording) {
	f := listFamily.with("packed list of "+of.name, shape{of.text, score}, "LIndex", "LRange", "LSet", "LPush", "RPush", "LPop", "RPop")
	ofMembers := func(line string, run func(*database, *call) error) (string, func(*database, *call) error) {
		return strings.Replace(line, "$value", "$member", 1), func(db *database, c *call) error {
			c.value = c.member
			return run(db, c)
		}
	}
	f.line, f.add = ofMembers(f.line, f.add)
	for i := range f.specs {
		sp := &f.specs[i]
		sp.line, sp.run = ofMembers(sp.line, sp.run)
	}
	for _, s := range []size{hundred, 2 * thousand, untunedSize} {
		f.rows(b, s)
		b.flushServers()
	}
}
