package main

import "github.com/cinnabar/cinnabar/keyspace"

// editRows show that editing a string costs the size of the change, by making
// the same edits to a large value and a small one.
func editRows(b *bench) {
	const smallLength = 1000
	tail := value(1)
	row := func(name string, edit func(db *keyspace.DB, offset int) int) {
		b.row("edit: "+name+", on a value of 16 MB", func() result {
			large, small := b.newDB(keyspace.Options{}), b.newDB(keyspace.Options{})
			check(large.Set("text", string(b.randomBytes(b.n(16*million), 1)), 0))
			// Both take the same offsets, so that cache misses do not pass for copying.
			return newRace(b, picks(b, 5*thousand, smallLength-16, index), on(large, edit)).
				against("from 1 KB", times(0.5), on(small, edit)).
				after(func([]int) { check(small.Set("text", string(b.randomBytes(smallLength, 1)), 0)) }).run()
		})
	}
	row("Append", func(db *keyspace.DB, _ int) int { return count(must(db.Append("text", tail)) > 0) })
	row("Append and GetRange", func(db *keyspace.DB, _ int) int {
		must(db.Append("text", tail))
		return read(must(db.GetRange("text", -16, -1)))
	})
	row("SetBit and GetRange", func(db *keyspace.DB, offset int) int {
		must(db.SetBit("text", uint32(8*offset+7), offset%2 == 0))
		return int(must(db.GetRange("text", offset, offset+15))[0] & 1)
	})
}
