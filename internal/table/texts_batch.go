package table

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/prefetch"
)

// hashOf is a [HashOf].
func (t *Texts) hashOf(ids [BatchLen]uint32, n int) (hashes [BatchLen]uint64) {
	t.Expect(ids[:n])
	for i, id := range ids[:n] {
		hashes[i] = t.index.seed.Hash(t.Name(int(id)))
	}
	return hashes
}

// Expect starts to fetch the entries with these ids, of which it takes a batch or two.
func (t *Texts) Expect(ids []uint32) {
	if t.Len() <= cachedLen {
		return
	}
	var wanted prefetch.Batch
	for _, id := range ids {
		if int(id) < t.Len() {
			prefetch.Add(&wanted, t.refs.place(int(id)))
		}
	}
	wanted.Fetch()
	for _, id := range ids {
		if int(id) < t.Len() {
			prefetch.Add(&wanted, &t.record(int(id))[0])
		}
	}
	wanted.Fetch()
}

func (t *Texts) expectGroups(wanted *prefetch.Batch, hashes []uint64) {
	for _, hash := range hashes {
		prefetch.Add(wanted, t.index.Home(hash))
	}
	wanted.Fetch()
}

// expectRefs starts to fetch the refs that look-ups of hashes are likely to need.
func (t *Texts) expectRefs(wanted *prefetch.Batch, hashes []uint64) {
	t.expectGroups(wanted, hashes)
	for _, hash := range hashes {
		if id := t.index.Home(hash).Likeliest(hash); id >= 0 {
			prefetch.Add(wanted, t.refs.place(id))
		}
	}
	wanted.Fetch()
}

// hashBatch hashes up to [BatchLen] names, and starts to fetch their groups.
func (t *Texts) hashBatch(names []string, buffer *[BatchLen]uint64) []uint64 {
	var wanted prefetch.Batch
	for i := range names {
		prefetch.AddText(&wanted, &names[i])
	}
	wanted.Fetch()
	for i, name := range names {
		buffer[i] = t.index.seed.Hash(name)
	}
	t.expectGroups(&wanted, buffer[:len(names)])
	return buffer[:len(names)]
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
	var buffer [BatchLen]uint64
	hashes := t.hashBatch(names, &buffer)
	var hopeful hopefuls
	t.Expect(hopeful.gather(&t.index.Index, hashes, ids))
	for _, i := range hopeful.places[:hopeful.n] {
		if t.Name(ids[i]) != names[i] {
			ids[i] = t.find(names[i], hashes[i])
		}
	}
}

// PutEach is Put for each of names, and faster than a loop in a large table.
func (t *Texts) PutEach(names []string) {
	if len(t.index.directory) == 0 {
		t.Reserve(0)
	}
	var buffer [BatchLen]uint64
	for batch := range slices.Chunk(names, BatchLen) {
		for i, hash := range t.hashBatch(batch, &buffer) {
			t.add(batch[i], hash, Value{})
		}
	}
}
