package table

import (
	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/prefetch"
)

// Texts is a [Table] of names, each with a [Value], that copies its strings into
// an arena and so has no pointer for an entry. The strings that it returns never
// change, unless they are [Value.Borrowed]. The zero value is empty.
type Texts struct {
	refs    refs // by id
	records arena.Arena[struct{}]
	index   seededIndex
}

// Len returns the number of entries.
func (t *Texts) Len() int { return t.refs.n }

// MemoryUsage estimates the heap bytes that t holds, leaving out t itself.
func (t *Texts) MemoryUsage() int {
	return t.refs.memoryUsage() + t.records.MemoryUsage() + t.index.MemoryUsage()
}

func (t *Texts) record(id int) record { return t.records.At(t.refs.at(id)) }

// Name returns the name with the given id.
func (t *Texts) Name(id int) string { return t.record(id).name() }

// Value returns the value with the given id.
func (t *Texts) Value(id int) Value { return t.record(id).value() }

// Find returns name's id, or -1.
func (t *Texts) Find(name string) int {
	if t.Len() == 0 {
		return -1
	}
	return t.find(name, t.index.seed.Hash(name))
}

func (t *Texts) find(name string, hash uint64) int {
	for id := range t.index.Candidates(hash) {
		if t.Name(id) == name {
			return id
		}
	}
	return -1
}

// Reserve prepares an empty t for about n entries, so that its index need not grow.
func (t *Texts) Reserve(n int) {
	t.index.seed = NewSeed()
	t.index.reserve(n)
}

// Put returns name's id, first adding it with the zero Value if it is absent.
func (t *Texts) Put(name string) (id int, added bool) { return t.Add(name, Value{}) }

// Add is Put with a value for a name that is absent.
func (t *Texts) Add(name string, v Value) (id int, added bool) {
	if len(t.index.directory) == 0 {
		t.Reserve(0)
	}
	return t.add(name, t.index.seed.Hash(name), v)
}

func (t *Texts) add(name string, hash uint64, v Value) (id int, added bool) {
	if id = t.find(name, hash); id >= 0 {
		return id, false
	}
	v.Borrowed = false
	t.index.Insert(hash, t.Len(), t.hashOf)
	t.refs.push(t.write(name, v))
	return t.Len() - 1, true
}

func (t *Texts) write(name string, v Value) arena.Ref {
	ref, room := t.records.Alloc(recordSize(name, v))
	record(room).write(name, v)
	return ref
}

// SetValue replaces the value with the given id.
func (t *Texts) SetValue(id int, v Value) {
	ref := t.refs.at(id)
	old := record(t.records.At(ref))
	data, isCell, size := old.valuePart()
	if v.Borrowed = !v.IsInt && len(v.Text) <= maxCellText; isCell && v.fits(data) {
		v.fill(data)
		return
	}
	t.refs.set(id, t.write(old.name(), v))
	t.free(ref, size)
}

// RemoveAt removes the entry with the given id. The last entry takes that id.
func (t *Texts) RemoveAt(id int) {
	ref, last := t.refs.at(id), t.Len()-1
	old, lastHash := record(t.records.At(ref)), t.index.seed.Hash(t.Name(last))
	t.index.Remove(t.index.seed.Hash(old.name()), id, t.hashOf)
	if id != last {
		t.index.Renumber(lastHash, last, id)
		t.refs.set(id, t.refs.at(last))
	}
	t.refs.pop()
	t.free(ref, old.size())
}

// free gives up a record, and takes back waste faster than that can make it.
func (t *Texts) free(ref arena.Ref, size int) {
	t.records.Free(ref, size)
	for chunks := 0; chunks < 4 && t.records.Wasteful(); chunks++ {
		t.evacuate(t.records.Victim())
	}
}

// evacuate moves the live records out of a chunk. Those are the ones that the index leads to.
func (t *Texts) evacuate(chunk int) {
	var wanted prefetch.Batch
	var hashes [BatchLen]uint64
	var offsets [BatchLen + 1]int
	data := t.records.Chunk(chunk).Data
	for n := 0; offsets[0] < len(data); offsets[0] = offsets[n] {
		for n = 0; n < BatchLen && offsets[n] < len(data); n++ {
			r := record(data[offsets[n]:])
			hashes[n], offsets[n+1] = t.index.seed.Hash(r.name()), offsets[n]+r.size()
		}
		if t.Len() > cachedLen {
			t.expectRefs(&wanted, hashes[:n])
		}
		for i, hash := range hashes[:n] {
			old, r := arena.RefTo(chunk, offsets[i]), data[offsets[i]:offsets[i+1]]
			for id := range t.index.Candidates(hash) {
				if t.refs.at(id) == old {
					t.refs.set(id, t.copyIn(r))
					t.records.Free(old, len(r))
					break
				}
			}
		}
	}
}

func (t *Texts) copyIn(r record) arena.Ref {
	ref, room := t.records.Alloc(len(r))
	copy(room, r)
	return ref
}

// Clone returns a copy with the same ids, and no waste.
func (t *Texts) Clone() Texts {
	clone := Texts{index: seededIndex{t.index.Clone(), t.index.seed}}
	for id := range t.Len() {
		r := t.record(id)
		clone.refs.push(clone.copyIn(r[:r.size()]))
	}
	return clone
}

// Scan is [Table.Scan], but visit must not change t.
func (t *Texts) Scan(cursor uint64, count int, visit func(id int)) (next uint64) {
	if t.Len() > 0 {
		if next, ok := t.index.scan(cursor, count, t.hashOf, visit); ok {
			return next
		}
	}
	for id := t.Len() - 1; id >= 0; id-- {
		visit(id)
	}
	return 0
}
