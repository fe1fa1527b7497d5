package main

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	kelindar "github.com/kelindar/bitmap"

	"github.com/cinnabar/cinnabar/bitmap"
)

func (b *bench) randomBytes(n int) []byte {
	p := make([]byte, 0, n+8)
	for len(p) < n {
		p = binary.LittleEndian.AppendUint64(p, b.rand.Uint64())
	}
	return p[:n]
}

func denseBitmapRows(b *bench) {
	length := b.n(50*million) / 64 * 8
	var (
		ours   []*bitmap.Bitmap
		theirs []kelindar.Bitmap
		keys   command
	)
	need := func(operands int) {
		for len(ours) < operands {
			p, name := b.randomBytes(length), key(len(ours))
			b.sendAll(1, func(int) command { return command{"SET", name, p} })
			ours, theirs, keys = append(ours, must(bitmap.FromBytes(p))), append(theirs, kelindar.FromBytes(p)), append(keys, name)
		}
	}
	bitop := func(op string, operands int) func(struct{}) command {
		return func(struct{}) command { return slices.Concat(command{"BITOP", op, "result"}, keys[:operands]) }
	}
	const name = "bitmap of 50M bits, half set: "

	b.row(name+"count all", func() result {
		need(1)
		return newRace(b, repeats(300), each(func(struct{}) int { return int(ours[0].Count()) })).
			againstServers(times(10), readReply, func(struct{}) command { return command{"BITCOUNT", keys[0]} }).run()
	})
	b.row(name+"count a range", func() result {
		need(1)
		ranges := picks(b, 500, length, func(i int) [2]int64 {
			j := b.rand.IntN(length)
			return [2]int64{int64(min(i, j)), int64(max(i, j))}
		})
		return newRace(b, ranges, each(func(r [2]int64) int { return int(ours[0].CountByteRange(r[0], r[1])) })).
			againstServers(times(10), readReply, func(r [2]int64) command { return command{"BITCOUNT", keys[0], r[0], r[1]} }).run()
	})
	b.row(name+"AND of 2", func() result {
		need(2)
		return newRace(b, repeats(20), each(func(struct{}) int { return bitmap.And(ours[0], ours[1]).ByteLen() })).
			againstServers(times(1), readReply, bitop("AND", 2)).run()
	})
	b.row(name+"OR of 30", func() result {
		need(30)
		return newRace(b, repeats(5), each(func(struct{}) int { return bitmap.Or(ours...).ByteLen() })).
			against("kelindar", times(1), each(func(struct{}) int {
				union := theirs[0].Clone(nil)
				union.Or(theirs[1], theirs[2:]...)
				return 8 * len(union)
			})).
			againstServers(times(2), readReply, bitop("OR", 30)).run()
	})
}

func realBitmapRows(b *bench) {
	for _, name := range []string{"census1881", "wikileaks-noquotes", "uscensus2000"} {
		var ours []*bitmap.Bitmap
		var theirs []*roaring.Bitmap
		load := sync.OnceFunc(func() {
			sets := b.offsetSets(name)
			for _, offsets := range sets {
				ours = append(ours, fill(new(bitmap.Bitmap), len(offsets), func(m *bitmap.Bitmap, i int) { m.SetBit(offsets[i], true) }))
			}
			for _, offsets := range sets {
				r := roaring.BitmapOf(offsets...)
				r.RunOptimize()
				theirs = append(theirs, r)
			}
		})
		// As in the data sets' own benchmarks, each bitmap pairs with the next.
		row := func(work string, ops size, our, their func(i int) int) {
			b.row("bitmap "+name+": "+work, func() result {
				load()
				return newRace(b, picks(b, ops, len(ours)-1, index), each(our)).against("roaring", times(0.9), each(their)).run()
			})
		}
		row("AND", 20*thousand,
			func(i int) int { return int(bitmap.And(ours[i], ours[i+1]).Count()) },
			func(i int) int { return int(roaring.And(theirs[i], theirs[i+1]).GetCardinality()) })
		row("OR", 5*thousand,
			func(i int) int { return int(bitmap.Or(ours[i], ours[i+1]).Count()) },
			func(i int) int { return int(roaring.Or(theirs[i], theirs[i+1]).GetCardinality()) })
		row("count", 200*thousand,
			func(i int) int { return int(ours[i].Count()) },
			func(i int) int { return int(theirs[i].GetCardinality()) })
	}
}
