package engine

import (
	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/internal/table"
)

// compact gives back the room of freed records, a chunk at a time.
func (st *store) compact() {
	var batch [table.BatchLen]uint32
	for st.arena.Wasteful() {
		victim, n := st.arena.Victim(), 0
		st.preserve(victim)
		for at := range st.records(st.arena.Chunk(victim).Data, 0) {
			batch[n] = uint32(arena.RefTo(victim, at))
			if n++; n == len(batch) {
				st.move(batch[:n])
				n = 0
			}
		}
		st.move(batch[:n])
	}
}

// move copies records to the open chunk. It takes a batch so that the cache
// misses in the index overlap.
func (st *store) move(ids []uint32) {
	var hashes [table.BatchLen]uint64
	var wanted prefetch.Batch
	for i, id := range ids {
		hashes[i] = st.seed.Hash(st.at(int(id)).rec.key())
		prefetch.Add(&wanted, st.index.Home(hashes[i]))
	}
	wanted.Fetch()
	for i, id := range ids {
		old := st.at(int(id))
		from, to := old.rec.bodyBounds()
		length := st.length(old.rec[0], to)
		p := st.claim(length)
		if copy(p.rec, old.rec); p.rec[0]&isBoxed != 0 {
			st.box(p.ref, p.rec[from:], st.state(old.ref).boxes[order.Uint16(p.rec[from:])])
		}
		if st.bound != nil && p.rec.deadlineAt(to) != never {
			st.state(old.ref).timedKeys--
			st.state(p.ref).timedKeys++
		}
		if p.rec[0]&(hasDeadline|hasTimes) != 0 {
			st.watch(p.ref, p.rec.due())
		}
		st.index.Renumber(hashes[i], int(id), int(p.ref))
		st.free(old.ref, length)
	}
}
