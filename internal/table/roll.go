package table

import (
	"encoding/binary"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/prefetch"
)

// A roll is [Texts] with dense positions. Each entry notes its own.
type roll struct {
	texts Texts
	ids   Array[uint32] // by position
}

func newRoll() *roll {
	r := new(roll)
	r.texts.Shape, r.texts.Owner, r.texts.records.Roomy = Shape{Notes: 4}, r, true
	return r
}

// list adds a new name to a roll that has no index yet.
func (r *roll) list(name string) { r.enrol(r.texts.write(name, &Value{})) }

func (r *roll) buildIndex(seed Seed) {
	t := &r.texts
	t.index.seed = seed
	t.index.Reserve(r.ids.n)
	t.index.insertAll(r.ids.n, t.hashOf, func(i int) (uint32, bool) { return *r.ids.At(i), true })
}

func (r *roll) clone() *roll {
	if r == nil {
		return nil
	}
	clone := &roll{r.texts.Clone(), r.ids.Clone()}
	clone.texts.Owner = clone
	return clone
}

func (r *roll) memoryUsage() int {
	if r == nil {
		return 0
	}
	return int(unsafe.Sizeof(*r)) + r.texts.MemoryUsage() + r.ids.MemoryUsage()
}

func (r *roll) name(i int) string { return r.texts.Name(int(*r.ids.At(i))) }

func (r *roll) position(id int) int { return int(binary.LittleEndian.Uint32(r.texts.Notes(id))) }

func (r *roll) place(id, i int) {
	binary.LittleEndian.PutUint32(r.texts.Notes(id), uint32(i))
	*r.ids.At(i) = uint32(id)
}

func (r *roll) enrol(id int) {
	r.ids.Append()
	r.place(id, r.ids.n-1)
}

func (r *roll) find(name string) int {
	if id := r.texts.Find(name); id >= 0 {
		return r.position(id)
	}
	return -1
}

// read fills up to [BatchLen] names from a position on.
func (r *roll) read(from int, names []string) {
	r.texts.Names(r.idsFrom(from, len(names), new([BatchLen]uint32)), names)
}

// expectBefore starts to fetch what a walk from the last position to the first will read next.
func (r *roll) expectBefore(position int) {
	n := min(position, BatchLen)
	r.texts.Expect(r.idsFrom(position-n, n, new([BatchLen]uint32)))
	for i := position - n - 1; i >= max(position-2*BatchLen, 0); i -= 16 {
		prefetch.Of(r.ids.At(i))
	}
}

func (r *roll) idsFrom(position, n int, ids *[BatchLen]uint32) []uint32 {
	for i := range n {
		ids[i] = *r.ids.At(position + i)
	}
	return ids[:n]
}

func (r *roll) add(name string) bool {
	id, added := r.texts.Add(name, Value{})
	if added {
		r.enrol(id)
	}
	return added
}

func (r *roll) remove(id int) {
	r.place(int(*r.ids.At(r.ids.n - 1)), r.position(id))
	r.ids.Pop()
	r.texts.Remove(id)
	r.texts.Tidy()
}

// scan is [Texts.Scan] for positions.
func (r *roll) scan(found []uint32, cursor uint64, count int) (_ []uint32, next uint64) {
	found, next = r.texts.Scan(found, cursor, count)
	r.texts.Expect(found)
	for i, id := range found {
		found[i] = uint32(r.position(int(id)))
	}
	return found, next
}

// Moved implements [Owner].
func (r *roll) Moved(_, to [BatchLen]uint32, n int) {
	for _, id := range to[:n] {
		*r.ids.At(r.position(int(id))) = id
	}
}
