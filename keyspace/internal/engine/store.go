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
	seed  *table.Seed
	bound *bound // nil without MaxMemory

	keys, timedKeys, timedValues int // all, those with a deadline, and those whose elements have any
	weight
	earliest int64         // no later than any chunk's due
	hand     atomic.Uint32 // the record that eviction samples next
	captures []*capture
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

// overwrite is put for the commonest edit, which changes only the bytes of an
// inline value. It reports whether that is all that e does to p.
func (st *store) overwrite(p place, e *Entry, s *summary) bool {
	if p.rec == nil || p.rec[0]&^hasDeadline != byte(e.Form) || e.Form == value.TextForm || e.Box != nil || s.first != never {
		return false
	}
	from, to := p.rec.bodyBounds()
	if to-from != len(e.Inline) || p.rec.deadlineAt(to) != e.deadline {
		return false
	}
	st.preserve(p.ref.Chunk())
	copy(p.rec[from:], e.Inline)
	return true
}

// put stores key's entry, in place of the one at old if there is one.
func (st *store) put(key string, hash uint64, old place, e *Entry, s *summary) place {
	var slot [boxLen]byte
	flags, body := st.flags(e, s), e.Inline
	if e.Box != nil {
		body = slot[:]
	}
	from := keyOffset(len(key)) + len(key)
	n, p, oldLen, stamp := st.length(flags, from+len(body)), old, 0, uint64(0)
	if old.rec != nil {
		st.preserve(old.ref.Chunk())
		if oldLen = st.tally(old, -1); st.stamped {
			stamp = old.rec.stampAt(oldLen).Load()
		}
	}
	// A reader may still hold the text of an old record.
	inPlace := old.rec != nil && old.rec.form() != value.TextForm && (old.rec[0]^flags)&isBoxed == 0 &&
		(n == oldLen || st.resize(old, oldLen, n))
	if inPlace {
		p.rec = st.arena.At(p.ref)
	} else {
		spare := 0
		if old.rec != nil && n > oldLen && e.Form.Editable() && e.Box == nil { // it may well grow again
			spare = (n/8 + 16) &^ 7
		}
		p = st.alloc(n + spare)
		if p.rec.writeKey(key); spare > 0 {
			st.resize(p, n+spare, n)
		}
	}
	if e.Box != nil {
		st.box(p, slot[:], e.Box, inPlace)
	}
	if p.rec.write(flags, from, body); flags&^formMask != 0 {
		p.rec.annotate(e.deadline, s)
	}
	if st.stamped {
		p.rec.stampAt(n).Store(stamp)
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

// resize changes the length of a record where it is, if there is room.
func (st *store) resize(p place, old, n int) bool {
	switch {
	case n < old:
		for i := range p.rec[n:old] {
			p.rec[n+i] = filler
		}
		st.arena.Free(p.ref, old-n)
	case n <= len(p.rec) && skipFiller(p.rec[:n], old) == n:
		st.arena.Reuse(p.ref, n-old)
	default:
		return st.arena.Extend(p.ref, old, n)
	}
	return true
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

// annotate changes a deadline or a summary for which the record has room.
func (st *store) annotate(p place, deadline int64, s *summary) {
	st.preserve(p.ref.Chunk())
	st.tally(p, -1)
	p.rec.annotate(deadline, s)
	st.tally(p, 1)
}

func (st *store) remove(hash uint64, p place) {
	st.preserve(p.ref.Chunk())
	n := st.tally(p, -1)
	st.keys--
	st.index.Remove(hash, int(p.ref), st.hashOf)
	st.free(p.ref, n)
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
	if st.arena.Free(ref, n) && arena.Ref(st.hand.Load()).Chunk() == ref.Chunk() {
		st.hand.Store(uint32(arena.RefTo(ref.Chunk(), 0)))
	}
}

// tally counts a record that comes (1) or goes (-1), and returns its length.
func (st *store) tally(p place, sign int) (length int) {
	from, to := p.rec.bodyBounds()
	length = st.length(p.rec[0], to)
	bytes, deadline := int64(sign)*p.rec.weigh(from, length), p.rec.deadlineAt(to)
	if st.bytes += bytes; st.bound != nil && !st.bound.evictable(deadline) {
		st.fixed += bytes
	}
	if deadline != never {
		st.timedKeys += sign
		st.state(p.ref).timedKeys += sign
	}
	if p.rec[0]&hasTimes != 0 {
		st.timedValues += sign
		deadline = p.rec.due()
	}
	if sign > 0 && deadline != never {
		st.watch(p.ref, deadline)
	}
	return length
}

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
	for i, id := range ids {
		hashes[i] = st.seed.Hash(st.at(int(id)).rec.key())
		prefetch.Of(st.index.Home(hashes[i]))
	}
	for i, id := range ids {
		old := st.at(int(id))
		length := st.tally(old, -1)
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
