package table

import (
	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/sample"
)

// Texts is a hash table of names that copies them into an arena, and so has no pointer
// for an entry. An entry's id is where it lies, so a look-up goes straight from the
// index to it. Ids are not dense. They hold until [Texts.Tidy], which must follow every
// few writes, but a write that returns an id may have moved its own entry.
//
// The zero value is an empty table of names alone.
type Texts struct {
	records arena.Arena[struct{}]
	index   seededIndex
	Shape              // set it while the table is empty
	Owner   Owner      // may be nil
	timed   *timetable // nil while no entry has a deadline
}

// An Owner keeps ids across writes.
type Owner interface {
	// Moved reports that the entry with the id from[i] now has to[i], for each i below n.
	Moved(from, to [BatchLen]uint32, n int)
}

// Len returns the number of entries.
func (t *Texts) Len() int { return t.index.Len() }

// Bytes returns the size of the entries' records.
func (t *Texts) Bytes() int { return t.records.Live() }

// MemoryUsage estimates the heap bytes that t holds, leaving out t itself.
func (t *Texts) MemoryUsage() int {
	return t.records.MemoryUsage() + t.index.MemoryUsage() + t.timed.memoryUsage()
}

func (t *Texts) record(id int) record { return t.records.At(arena.Ref(id)) }

// Name returns the name with the given id. It never changes.
func (t *Texts) Name(id int) string {
	r := t.record(id)
	if name, ok := t.shortName(r); ok {
		return name
	}
	return t.name(r)
}

// Notes returns the owner's bytes of an entry. They hold until the next write.
func (t *Texts) Notes(id int) []byte { return t.record(id)[1:] }

// Peek returns the name and the value with the given id. The next write may change the value's text.
func (t *Texts) Peek(id int) (name string, v Value) {
	r := t.record(id)
	from, to := t.nameBounds(r)
	if t.Values {
		v = r.valueAt(to)
	}
	return arena.Text(r[from:to]), v
}

// Lend keeps the text that Peek gives for an id from ever changing. It counts as a read.
func (t *Texts) Lend(id int) { t.records.Lend(arena.Ref(id)) }

// Find returns name's id, or -1.
func (t *Texts) Find(name string) int {
	if t.Len() == 0 {
		return -1
	}
	return t.find(name, t.index.seed.Hash(name))
}

func (t *Texts) find(name string, hash uint64) int {
	g := t.index.Home(hash)
	if id := g.Likeliest(hash); id >= 0 { // nearly always, and with no loop
		r := t.record(id)
		if held, ok := t.shortName(r); ok && held == name || !ok && t.name(r) == name {
			return id
		}
	} else if g.IsLast() {
		return -1
	}
	return t.probe(name, hash)
}

func (t *Texts) probe(name string, hash uint64) int {
	for id := range t.index.Candidates(hash) {
		if t.Name(id) == name {
			return id
		}
	}
	return -1
}

// Reserve prepares an empty t for n entries whose names and values have about so many
// bytes in all, so that it need not grow by steps.
func (t *Texts) Reserve(n, bytes int) {
	t.index.seed = NewSeed()
	t.index.Reserve(n)
	t.records.Reserve(bytes + n*(1+int(t.Shape.Notes)))
}

// Add returns name's id, first adding it with v if it is absent.
func (t *Texts) Add(name string, v Value) (id int, added bool) {
	if len(t.index.directory) == 0 {
		t.Reserve(0, 0)
	}
	hash := t.index.seed.Hash(name)
	if id = t.find(name, hash); id >= 0 {
		return id, false
	}
	return t.add(name, hash, &v), true
}

func (t *Texts) add(name string, hash uint64, v *Value) (id int) {
	id = t.write(name, v)
	t.index.Insert(hash, id, t.hashOf)
	return id
}

// write makes a record, and leaves it out of the index.
func (t *Texts) write(name string, v *Value) (id int) {
	size := t.nameSize(name)
	if t.Values {
		size += v.size()
	}
	ref, room := t.records.Alloc(size)
	if rest := t.writeName(room, name); t.Values {
		v.write(rest)
	}
	return int(ref)
}

// SetValue replaces the value with the given id, where it lies unless that is lent.
func (t *Texts) SetValue(id int, v Value) (newID int) {
	r := t.record(id)
	_, at := t.nameBounds(r)
	_, end, wasInt := r.valueBounds(at)
	var ticket [ticketLen]byte
	extra, size := copy(ticket[:], r[end:end+r.ticketLen()]), v.size()
	if lent := !wasInt && t.records.IsLent(arena.Ref(id)); lent || at+size != end {
		id = t.resize(id, at, end+extra, at+size+extra, lent)
		r = t.record(id)
	}
	if v.write(r[at:]); extra > 0 {
		copy(r[at+size:], ticket[:])
	}
	return id
}

// resize gives a record of old bytes a length of n, and keeps its first bytes.
func (t *Texts) resize(id, kept, old, n int, mustMove bool) (newID int) {
	if !mustMove && t.records.Resize(arena.Ref(id), old, n) {
		return id
	}
	ref, room := t.records.Alloc(n)
	r := t.record(id)
	copy(room, r[:kept])
	t.follow(t.index.seed.Hash(t.name(r)), id, int(ref))
	if t.Owner != nil {
		t.Owner.Moved([BatchLen]uint32{uint32(id)}, [BatchLen]uint32{uint32(ref)}, 1)
	}
	t.free(id, old)
	return int(ref)
}

// follow points all that leads to an entry at its copy.
func (t *Texts) follow(hash uint64, from, to int) {
	t.index.Renumber(hash, from, to)
	if ticket := t.ticket(from); ticket >= 0 {
		*t.timed.ids.At(ticket) = uint32(to)
	}
}

func (t *Texts) free(id, size int) {
	t.record(id)[0] |= isFreed
	t.records.Free(arena.Ref(id), size)
}

// Remove removes the entry with the given id.
func (t *Texts) Remove(id int) {
	if ticket := t.ticket(id); ticket >= 0 {
		t.cancel(ticket)
	}
	r := t.record(id)
	t.index.Remove(t.index.seed.Hash(t.name(r)), id, t.hashOf)
	t.free(id, t.size(r))
}

// Clone returns a copy with the same ids, and no Owner.
func (t *Texts) Clone() Texts {
	return Texts{records: t.records.Clone(), index: seededIndex{t.index.Clone(), t.index.seed}, Shape: t.Shape, timed: t.timed.clone()}
}

// Read fills batch with the ids of the entries in the order in which they lie, until it
// is full or they run out. The walk starts at cursor 1, and is over when it gets 0.
func (t *Texts) Read(cursor int, batch []uint32) (_ []uint32, next int) {
	found, start := batch[:0:len(batch)], arena.Ref(cursor-1)
	for chunk, at := start.Chunk(), start.Offset(); chunk < t.records.Len(); chunk, at = chunk+1, 0 {
		data := t.records.Chunk(chunk).Data
		if found, at = t.readChunk(found, chunk, data, at); at < len(data) {
			return found, int(arena.RefTo(chunk, at)) + 1
		}
	}
	return found, 0
}

// readChunk appends the ids in a chunk's data from an offset on, as far as found has
// room. It returns the offset of the first entry that it has left, or else the data's end.
func (t *Texts) readChunk(found []uint32, chunk int, data []byte, at int) (_ []uint32, next int) {
	for ; at < len(data); at = arena.SkipFiller(data, at+t.size(data[at:])) {
		if data[at]&isFreed != 0 {
			continue
		} else if len(found) == cap(found) {
			break
		}
		found = append(found, uint32(arena.RefTo(chunk, at)))
	}
	return found, at
}

// Scan is [Table.Scan], but appends the ids to found.
func (t *Texts) Scan(found []uint32, cursor uint64, count int) (_ []uint32, next uint64) {
	return t.index.scanOrAll(found, cursor, count, t.hashOf)
}

// Random returns any id of a table that has one, each with equal chance.
func (t *Texts) Random() int { return t.index.Random() }

// Sample appends to drawn the ids of count different entries, or of all if there are fewer, in random order.
func (t *Texts) Sample(drawn []uint32, count int) []uint32 {
	if count <= t.Len()/8 {
		sample.Redraw(count, t.Random, func(id int) bool {
			drawn = append(drawn, uint32(id))
			return true
		})
		return drawn
	}
	all, _ := t.Read(1, make([]uint32, t.Len()))
	sample.Distinct(len(all), count, func(i int) bool {
		drawn = append(drawn, all[i])
		return true
	})
	return drawn
}
