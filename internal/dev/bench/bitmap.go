package main

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	kelindar "github.com/kelindar/bitmap"

	"github.com/cinnabar/cinnabar/bitmap"
)

// randomBytes returns bytes in which one bit in 2^rarity is set.
func (b *bench) randomBytes(n, rarity int) []byte {
	p := make([]byte, 0, n+8)
	for len(p) < n {
		w := ^uint64(0)
		for range rarity {
			w &= b.rand.Uint64()
		}
		p = binary.LittleEndian.AppendUint64(p, w)
	}
	return p[:n]
}

// denseBitmaps are the same bitmaps of 50M bits in every entrant.
type denseBitmaps struct {
	b      *bench
	name   string
	rarity int // one bit in 2^rarity is set
	ours   []*bitmap.Bitmap
	theirs []kelindar.Bitmap
	keys   command
}

func (d *denseBitmaps) length() int { return d.b.n(50*million) / 64 * 8 }

func (d *denseBitmaps) need(operands int) {
	for len(d.ours) < operands {
		p, name := d.b.randomBytes(d.length(), d.rarity), key(len(d.ours))
		d.b.sendAll(1, func(int) command { return command{"SET", name, p} })
		d.ours, d.theirs, d.keys = append(d.ours, must(bitmap.FromBytes(p))), append(d.theirs, kelindar.FromBytes(p)), append(d.keys, name)
	}
}

func (d *denseBitmaps) bitop(op string, operands int) func(struct{}) command {
	return func(struct{}) command { return slices.Concat(command{"BITOP", op, "result"}, d.keys[:operands]) }
}

func denseBitmapRows(b *bench) {
	d := &denseBitmaps{b: b, name: "bitmap of 50M bits, half set: ", rarity: 1}
	b.row(d.name+"count all, of which we keep a running total", func() result {
		d.need(1)
		return newRace(b, repeats(300), each(func(struct{}) int { return int(d.ours[0].Count()) })).
			against("kelindar", times(10), each(func(struct{}) int { return d.theirs[0].Count() })).
			againstServers(times(10), readReply, func(struct{}) command { return command{"BITCOUNT", d.keys[0]} }).run()
	})
	b.row(d.name+"count a range", func() result {
		d.need(1)
		ranges := picks(b, 500, d.length(), func(i int) [2]int64 {
			j := b.rand.IntN(d.length())
			return [2]int64{int64(min(i, j)), int64(max(i, j))}
		})
		return newRace(b, ranges, each(func(r [2]int64) int { return int(d.ours[0].CountByteRange(r[0], r[1])) })).
			againstServers(times(10), readReply, func(r [2]int64) command { return command{"BITCOUNT", d.keys[0], r[0], r[1]} }).run()
	})
	b.row(d.name+"AND of 2", func() result {
		d.need(2)
		return newRace(b, repeats(20), each(func(struct{}) int { return bitmap.And(d.ours[0], d.ours[1]).ByteLen() })).
			against("kelindar", times(1), each(func(struct{}) int {
				both := d.theirs[0].Clone(nil)
				both.And(d.theirs[1])
				return 8 * len(both)
			})).
			againstServers(times(1), readReply, d.bitop("AND", 2)).run()
	})
	d.unionRow("OR of 30, which we cut short once every bit is set", times(2))
}

// A union of these never has every bit, so it reads all of its operands.
func thinBitmapRow(b *bench) {
	d := &denseBitmaps{b: b, name: "bitmap of 50M bits, one in 16 set: ", rarity: 4}
	d.unionRow("OR of 30", times(1))
}

func (d *denseBitmaps) unionRow(work string, g goal) {
	d.b.row(d.name+work, func() result {
		d.need(30)
		return newRace(d.b, repeats(2), each(func(struct{}) int { return bitmap.Or(d.ours...).ByteLen() })).
			against("kelindar", g, each(func(struct{}) int {
				union := d.theirs[0].Clone(nil)
				union.Or(d.theirs[1], d.theirs[2:]...)
				return 8 * len(union)
			})).
			againstServers(g, readReply, d.bitop("OR", 30)).run()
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
		row("count, of which we keep a running total", 200*thousand,
			func(i int) int { return int(ours[i].Count()) },
			func(i int) int { return int(theirs[i].GetCardinality()) })
	}
}
