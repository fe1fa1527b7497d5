package table

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/prefetch"
)

// hashOf is a [HashOf].
func (t *Texts) hashOf(ids [BatchLen]uint32, n int) (hashes [BatchLen]uint64) {
	var names [BatchLen]string
	t.Expect(ids[:n])
	t.Names(ids[:n], names[:])
	for i, name := range names[:n] {
		hashes[i] = t.index.seed.Hash(name)
	}
	return hashes
}

// Expect starts to fetch the entries with these ids, of which it takes a batch or two.
func (t *Texts) Expect(ids []uint32) {
	if t.Len() <= cachedLen {
		return
	}
	const usualName = 16
	var wanted prefetch.Batch
	for i, id := range ids {
		r := t.record(int(id))
		prefetch.Add(&wanted, &r[0])
		prefetch.Add(&wanted, &r[min(len(r)-1, int(t.Shape.Notes)+usualName)]) // it may straddle two cache lines
		if i%BatchLen == BatchLen-1 || i == len(ids)-1 {
			wanted.Fetch()
		}
	}
}

// Names sets names[i] to the name with ids[i].
func (t *Texts) Names(ids []uint32, names []string) {
	for i, id := range ids {
		name, ok := t.shortName(t.record(int(id)))
		if !ok {
			name = t.Name(int(id))
		}
		names[i] = name
	}
}

// hashBatch hashes up to [BatchLen] names, and starts to fetch their groups.
func (t *Texts) hashBatch(names []string, hashes *[BatchLen]uint64) {
	if t.index.MemoryUsage() <= 8*cachedLen {
		for i, name := range names {
			hashes[i] = t.index.seed.Hash(name)
		}
		return
	}
	var wanted prefetch.Batch
	for i := range names {
		prefetch.AddText(&wanted, &names[i])
	}
	wanted.Fetch()
	for i, name := range names {
		hashes[i] = t.index.seed.Hash(name)
		prefetch.Add(&wanted, t.index.Home(hashes[i]))
	}
	wanted.Fetch()
}

// FindEach sets ids[i] to Find(names[i]), much faster than a loop would.
func (t *Texts) FindEach(names []string, ids []int) {
	for len(names) > 1 && t.Len() > cachedLen {
		n := min(len(names), BatchLen)
		t.findBatch(names[:n], ids[:n])
		names, ids = names[n:], ids[n:]
	}
	for i, name := range names {
		ids[i] = t.Find(name)
	}
}

func (t *Texts) findBatch(names []string, ids []int) {
	var hashes [BatchLen]uint64
	var hopeful hopefuls
	t.hashBatch(names, &hashes)
	var held [BatchLen]string
	candidates := hopeful.gather(&t.index.Index, hashes[:len(names)], ids)
	t.Expect(candidates)
	t.Names(candidates, held[:])
	for j, i := range hopeful.places[:hopeful.n] {
		if held[j] != names[i] {
			ids[i] = t.probe(names[i], hashes[i])
		}
	}
}

// AddNew adds names that all differ and are absent, to a t that [Texts.Reserve] has
// prepared, faster than a loop would. Unless ids is nil, it sets ids[i] to that of names[i].
func (t *Texts) AddNew(names []string, ids []uint32) {
	var hashes [BatchLen]uint64
	for batch := range slices.Chunk(names, BatchLen) {
		t.hashBatch(batch, &hashes)
		for i, name := range batch {
			if id := t.add(name, hashes[i], &Value{}); ids != nil {
				ids[0], ids = uint32(id), ids[1:]
			}
		}
	}
}

// Tidy takes back the room of removed entries, faster than a batch of writes can waste it.
// It may move any entry.
func (t *Texts) Tidy() {
	if t.records.Wasteful() {
		t.compact()
	}
}

func (t *Texts) compact() {
	for chunks := 0; chunks < 4 && t.records.Wasteful(); chunks++ {
		var from [BatchLen]uint32
		victim := t.records.Victim()
		for data, at := t.records.Chunk(victim).Data, 0; at < len(data); {
			var found []uint32
			found, at = t.readChunk(from[:0], victim, data, at)
			t.move(&from, len(found))
		}
	}
}

// move copies a batch of entries to the open chunk.
func (t *Texts) move(from *[BatchLen]uint32, n int) {
	var names [BatchLen]string
	var hashes [BatchLen]uint64
	var to [BatchLen]uint32
	t.Names(from[:n], names[:])
	t.hashBatch(names[:n], &hashes)
	for i, id := range from[:n] {
		r := t.record(int(id))
		ref, room := t.records.Alloc(t.size(r))
		t.follow(hashes[i], int(id), int(ref))
		t.free(int(id), copy(room, r))
		to[i] = uint32(ref)
	}
	if t.Owner != nil {
		t.Owner.Moved(*from, to, n)
	}
}
