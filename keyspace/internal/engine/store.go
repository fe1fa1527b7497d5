package engine

import (
	"slices"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/internal/table"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A store is the keys of a shard: records in an arena, and an index of their
// places. It has no pointer for a key unless its value is boxed.
type store struct {
	index table.Index
	arena arena.Arena[chunkState]
	layout
	seed *table.Seed

	keys, timedKeys, timedValues int // all, those with a deadline, and those whose elements have any
	bytes, fixed                 int64
	earliest                     int64         // no later than any chunk's due
	hand                         atomic.Uint32 // the record that eviction samples next
	captures                     []*capture
}

// noKeys is the store of every shard that has none of its own. It is never written.
var noKeys = &store{earliest: never}

type chunkState struct {
	boxes     []value.Value
	due       int64 // no later than any deadline in the chunk, as value.Stamp gives it
	timedKeys int
}

// A place is where a record is. The record is nil for a missing key.
type place struct {
	ref arena.Ref
	rec record
}

func (st *store) at(id int) place {
	ref := arena.Ref(uint32(id))
	return place{ref, st.arena.At(ref)}
}

func (st *store) state(ref arena.Ref) *chunkState { return &st.arena.Chunk(ref.Chunk()).Meta }

// find returns key's record, expired or not.
func (st *store) find(key string, hash uint64) place {
	if st.keys == 0 {
		return place{}
	}
	if id := st.index.Home(hash).Likeliest(hash); id >= 0 { // nearly always, and with no loop
		if p := st.at(id); p.rec.key() == key {
			return p
		}
	}
	return st.probe(key, hash)
}

func (st *store) probe(key string, hash uint64) place {
	for id := range st.index.Candidates(hash) {
		if p := st.at(id); p.rec.key() == key {
			return p
		}
	}
	return place{}
}

func (st *store) hashOf(ids [table.BatchLen]uint32, n int) (hashes [table.BatchLen]uint64) {
	for _, id := range ids[:n] {
		prefetch.Of(&st.at(int(id)).rec[0])
	}
	for i, id := range ids[:n] {
		hashes[i] = st.seed.Hash(st.at(int(id)).rec.key())
	}
	return hashes
}

// put stores key's entry, in place of the one at old if there is one.
func (st *store) put(key string, hash uint64, old place, e *Entry, s summary) place {
	var slot [boxLen]byte
	flags, body := st.flags(e, s), e.Inline
	if e.Box != nil {
		body = slot[:]
	}
	n, p, stamp := st.length(flags, keyOffset(len(key))+len(key)+len(body)), old, uint64(0)
	oldLen := 0
	if old.rec != nil {
		if oldLen = st.lengthOf(old.rec); st.stamped {
			stamp = st.stamp(old.rec).Load()
		}
		st.preserve(old.ref.Chunk())
		st.tally(old, -1)
	}
	// A reader may still hold the text of an old record.
	inPlace := old.rec != nil && old.rec.form() != value.TextForm && (old.rec[0]^flags)&isBoxed == 0 &&
		(n == oldLen || st.arena.Resize(old.ref, oldLen, n))
	if inPlace {
		p.rec = st.arena.At(p.ref)
	} else {
		p = st.alloc(n)
		p.rec.writeKey(key)
	}
	if e.Box != nil {
		st.box(p, slot[:], e.Box, inPlace)
	}
	p.rec.write(flags, body)
	if p.rec.annotate(e.deadline, s); st.stamped {
		st.stamp(p.rec).Store(stamp)
	}
	st.tally(p, 1)
	if old.rec == nil {
		st.keys++
		st.index.Insert(hash, int(p.ref), st.hashOf)
	} else if !inPlace {
		st.index.Renumber(hash, int(old.ref), int(p.ref))
		st.free(old.ref, oldLen)
	}
	return p
}

// box keeps v with the chunk of p, and writes where into slot.
func (st *store) box(p place, slot []byte, v value.Value, hasSlot bool) {
	state := st.state(p.ref)
	if hasSlot {
		from, _ := p.rec.bodyBounds()
		copy(slot, p.rec[from:])
		state.boxes[order.Uint16(slot)] = v
		return
	}
	n := len(state.boxes)
	if order.PutUint16(slot, uint16(n)); n == cap(state.boxes) { // more slowly than append would
		state.boxes = append(slices.Grow([]value.Value(nil), n+n/4+1), state.boxes...)
	}
	state.boxes = append(state.boxes, v)
}

// annotate changes a deadline or a summary for which the record has room. Its
// chunk has been preserved.
func (st *store) annotate(p place, deadline int64, s summary) {
	st.tally(p, -1)
	p.rec.annotate(deadline, s)
	st.tally(p, 1)
}

func (st *store) remove(hash uint64, p place) {
	st.preserve(p.ref.Chunk())
	st.tally(p, -1)
	st.keys--
	st.index.Remove(hash, int(p.ref), st.hashOf)
	st.free(p.ref, st.lengthOf(p.rec))
}

func (st *store) alloc(n int) place {
	ref, room := st.arena.Alloc(n)
	for _, c := range st.captures {
		c.keep(ref.Chunk(), ref.Offset())
	}
	return place{ref, room}
}

func (st *store) free(ref arena.Ref, n int) {
	r := record(st.arena.At(ref))
	if r[0] |= isFreed; r[0]&isBoxed != 0 {
		from, _ := r.bodyBounds()
		st.state(ref).boxes[order.Uint16(r[from:])] = nil
	}
	st.arena.Free(ref, n)
	if i := ref.Chunk(); st.stamped && arena.Ref(st.hand.Load()).Chunk() == i && (i >= st.arena.Len() || st.arena.Chunk(i).Data == nil) {
		st.hand.Store(uint32(arena.RefTo(i, 0)))
	}
}

// tally counts the deadlines of a record that comes (1) or goes (-1).
func (st *store) tally(p place, n int) {
	if p.rec[0]&(hasDeadline|hasTimes) == 0 {
		return
	}
	deadline := p.rec.deadline()
	if deadline != never {
		st.timedKeys += n
		st.state(p.ref).timedKeys += n
	}
	if p.rec[0]&hasTimes != 0 {
		st.timedValues += n
		deadline = p.rec.due()
	}
	if n > 0 {
		st.watch(p.ref, deadline)
	}
}

// compact gives back the room of freed records, a chunk at a time.
func (st *store) compact() {
	for st.arena.Wasteful() {
		victim := st.arena.Victim()
		st.preserve(victim)
		var batch [table.BatchLen]uint32
		n := 0
		for at := range st.records(st.arena.Chunk(victim).Data, 0) {
			batch[n] = uint32(arena.RefTo(victim, at))
			if n++; n == len(batch) {
				st.move(batch, n)
				n = 0
			}
		}
		st.move(batch, n)
	}
}

// move copies records to the open chunk. It takes a batch so that the cache
// misses in the index overlap.
func (st *store) move(ids [table.BatchLen]uint32, n int) {
	hashes := st.hashOf(ids, n)
	for _, hash := range hashes[:n] {
		prefetch.Of(st.index.Home(hash))
	}
	for i, id := range ids[:n] {
		old := st.at(int(id))
		length := st.lengthOf(old.rec)
		st.tally(old, -1)
		p := st.alloc(length)
		if copy(p.rec, old.rec[:length]); p.rec[0]&isBoxed != 0 {
			from, to := p.rec.bodyBounds()
			st.box(p, p.rec[from:to], st.state(old.ref).boxes[order.Uint16(p.rec[from:])], false)
		}
		st.tally(p, 1)
		st.index.Renumber(hashes[i], int(id), int(p.ref))
		st.free(old.ref, length)
	}
}
