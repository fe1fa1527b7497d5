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

	timedKeys   int // those with a deadline, under a bound
	timedValues int // those whose elements have any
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

func (st *store) keys() int { return st.index.Len() }

func (st *store) at(id int) place {
	ref := arena.Ref(uint32(id))
	return place{ref, st.arena.At(ref)}
}

func (st *store) state(ref arena.Ref) *chunkState { return &st.arena.Chunk(ref.Chunk()).Meta }

// find returns key's record, expired or not.
func (st *store) find(key string, hash uint64) place {
	if st.keys() == 0 {
		return place{}
	}
	g := st.index.Home(hash)
	if id := g.Likeliest(hash); id >= 0 { // nearly always, and with no loop
		if p := st.at(id); p.rec.hasShortKey(key) {
			return p
		}
	} else if g.IsLast() {
		return place{}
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

// expect starts to fetch records, unless the store is so small that they lie together.
func (st *store) expect(ids []uint32) {
	for i := 0; i < len(ids) && st.keys() > cachedKeys/shardCount; i++ {
		prefetch.Of(&st.at(int(ids[i])).rec[0])
	}
}

func (st *store) hashOf(ids [table.BatchLen]uint32, n int) (hashes [table.BatchLen]uint64) {
	st.expect(ids[:n])
	for i, id := range ids[:n] {
		hashes[i] = st.seed.Hash(st.at(int(id)).rec.key())
	}
	return hashes
}

// isLent reports whether a reader may hold the text at p.
func (st *store) isLent(p place) bool {
	return p.rec.form() == value.TextForm && st.arena.IsLent(p.ref)
}

// lend lets a reader keep the text of e, the entry at p, without copying it.
func (st *store) lend(p place, e *Entry) {
	if e.Lent = e.Form == value.TextForm; e.Lent {
		st.arena.Lend(p.ref)
	}
}

// put stores key's entry, in place of the one at old if there is one. It reports whether
// the store's totals or its waste may have changed.
func (st *store) put(key string, hash uint64, old place, e *Entry, s *summary) (p place, resized bool) {
	flags, from, bodyLen := st.flags(e, s), keyOffset(len(key))+len(key), len(e.Inline)
	if e.Box != nil {
		bodyLen = boxLen
	}
	n, oldLen, stamp, inPlace := st.length(flags, from+bodyLen), 0, uint64(0), false
	if old.rec != nil {
		st.preserve(old.ref.Chunk())
		if oldLen = st.tally(old, from, -1); st.stamped {
			stamp = old.rec.stampAt(oldLen).Load()
		}
		inPlace = (old.rec[0]^flags)&isBoxed == 0 && !st.isLent(old) && (n == oldLen || st.arena.Resize(old.ref, oldLen, n))
	}
	if inPlace {
		p = place{old.ref, old.rec[:n]}
	} else if p = st.alloc(key, n, old.rec != nil && n > oldLen && e.Box == nil && e.Form.Editable()); old.rec == nil {
		st.index.Insert(hash, int(p.ref), st.hashOf)
	} else {
		st.index.Renumber(hash, int(old.ref), int(p.ref))
	}
	r := p.rec
	r[0] = flags
	if r.setBodyLen(bodyLen); e.Box == nil {
		copy(r[from:], e.Inline) // which may overlap
	} else if inPlace {
		st.state(p.ref).boxes[order.Uint16(r[from:])] = e.Box
	} else {
		st.box(p.ref, r[from:], e.Box)
	}
	if flags&^formMask != 0 {
		r.annotate(from, from+bodyLen, e.deadline, s)
	}
	if st.stamped {
		r.stampAt(n).Store(stamp)
	}
	if st.tally(p, from, 1); old.rec != nil && !inPlace {
		st.free(old.ref, oldLen)
	}
	return p, !inPlace || n != oldLen || e.Box != nil
}

// rewrite is the commonest put, of only the bytes of an inline value that has no times,
// where they lie. It reports whether there was room, and updates p and e, the entry there.
func (st *store) rewrite(p *place, e *Entry, body []byte) bool {
	if st.preserve(p.ref.Chunk()); len(body) == len(e.Inline) {
		copy(e.Inline, body)
		return true
	}
	r := p.rec
	_, from := r.keyBounds()
	to := from + len(body)
	oldLen, n := st.length(r[0], from+len(e.Inline)), st.length(r[0], to)
	if st.stamped || !st.arena.Resize(p.ref, oldLen, n) {
		return false
	}
	r = r[:n]
	r.setBodyLen(len(body))
	if copy(r[from:], body); r[0]&hasDeadline != 0 {
		order.PutUint64(r[to:], uint64(e.deadline))
	}
	p.rec, e.Inline = r, r[from:to:to]
	st.reweigh(recordWeight(n)-recordWeight(oldLen), e.deadline)
	return true
}

// recharge changes the size that is noted for the box of e, the entry at p.
func (st *store) recharge(p place, e *Entry, size int) {
	if int64(size) == e.bytes {
		return
	}
	st.preserve(p.ref.Chunk())
	_, from := p.rec.keyBounds()
	p.rec.setBoxSize(from, size)
	st.reweigh(int64(size)-e.bytes, e.deadline)
	e.bytes = int64(size)
}

// reweigh adds to the weight of a key that has a deadline, or never.
func (st *store) reweigh(bytes, deadline int64) {
	if st.bytes += bytes; st.bound != nil && !st.bound.evictable(deadline) {
		st.fixed += bytes
	}
}

// alloc starts a record of n bytes. One that is growing gets room to go on.
func (st *store) alloc(key string, n int, growing bool) place {
	room := n
	if growing {
		room += (n/8 + 16) &^ 7
	}
	p := st.claim(room)
	if p.rec.writeKey(key); growing {
		st.arena.Resize(p.ref, room, n)
	}
	// The processor cannot follow so many shards' appends, and the next would wait at its unlock.
	prefetch.Slice(p.rec[room:min(2*room, room+256, cap(p.rec))])
	return p
}

func (st *store) claim(n int) place {
	ref, room := st.arena.Alloc(n)
	for _, c := range st.captures {
		c.keep(ref.Chunk(), ref.Offset())
	}
	return place{ref, room}
}

// box keeps v with the chunk of ref, and writes where into slot.
func (st *store) box(ref arena.Ref, slot []byte, v value.Value) {
	state := st.state(ref)
	n := len(state.boxes)
	if order.PutUint16(slot, uint16(n)); n == cap(state.boxes) { // more slowly than append would
		state.boxes = append(slices.Grow([]value.Value(nil), n+n/4+1), state.boxes...)
	}
	state.boxes = append(state.boxes, v)
}

// annotate changes a deadline or a summary for which the record has room.
func (st *store) annotate(p place, deadline int64, s *summary) {
	st.preserve(p.ref.Chunk())
	from, to := p.rec.bodyBounds()
	st.tally(p, from, -1)
	p.rec.annotate(from, to, deadline, s)
	st.tally(p, from, 1)
}

func (st *store) remove(hash uint64, p place) {
	st.preserve(p.ref.Chunk())
	_, from := p.rec.keyBounds()
	n := st.tally(p, from, -1)
	st.index.Remove(hash, int(p.ref), st.hashOf)
	st.free(p.ref, n)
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

// tally counts a record that comes (1) or goes (-1), whose body starts at from, and returns its length.
func (st *store) tally(p place, from, sign int) (length int) {
	r := p.rec
	to := from + r.bodyLen()
	length = st.length(r[0], to)
	due := r.deadlineAt(to)
	if st.reweigh(int64(sign)*r.weigh(from, length), due); r[0]&(hasDeadline|hasTimes) == 0 {
		return length
	}
	if st.bound != nil && due != never {
		st.timedKeys += sign
		st.state(p.ref).timedKeys += sign
	}
	if r[0]&hasTimes != 0 {
		st.timedValues += sign
		due = r.due()
	}
	if sign > 0 {
		st.watch(p.ref, due)
	}
	return length
}
