package main

import (
	"fmt"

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
