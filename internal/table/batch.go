package table

import (
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/prefetch"
)

// BatchLen is how many keys are worked on together. In a large table each step
// of a look-up misses the cache, so a batch takes one step at a time, and asks for
// what the next will need before it waits for any of it.
const BatchLen = 64

// A table of up to cachedLen entries stays in the cache.
const cachedLen = 1 << 12

// hashOf is a [HashOf].
func (t *Table[K, V]) hashOf(ids [BatchLen]uint32, n int) (hashes [BatchLen]uint64) {
	if t.Len() > cachedLen {
		t.Expect(ids[:n])
	}
	for i, id := range ids[:n] {
		hashes[i] = t.hashAt(int(id))
	}
	return hashes
}

// Expect starts to fetch the keys with these ids.
func (t *Table[K, V]) Expect(ids []uint32) {
	Expect(&t.entries, ids, func(e *Entry[K, V]) *K { return &e.Key })
}

// Expect starts to fetch those of the elements with these ids that a has, and
// then the bytes of their keys if those are strings.
func Expect[T, K any](a *Array[T], ids []uint32, key func(*T) *K) {
	var wanted prefetch.Batch
	for _, id := range ids {
		if int(id) < a.n {
			prefetch.Add(&wanted, a.At(int(id)))
		}
	}
	wanted.Fetch()
	for _, id := range ids {
		if int(id) < a.n {
			prefetch.AddText(&wanted, key(a.At(int(id))))
		}
	}
	wanted.Fetch()
}

// FindEach sets ids[i] to Find(keys[i]), much faster than a loop would.
func (t *Table[K, V]) FindEach(keys []K, ids []int) {
	for len(keys) > 0 && t.Len() > cachedLen {
		n := min(len(keys), BatchLen)
		t.findBatch(keys[:n], ids[:n])
		keys, ids = keys[n:], ids[n:]
	}
	for i, key := range keys {
		ids[i] = t.Find(key)
	}
}

func (t *Table[K, V]) findBatch(keys []K, ids []int) {
	var wanted prefetch.Batch
	for i := range keys {
		prefetch.AddText(&wanted, &keys[i])
	}
	wanted.Fetch()
	var hashes [BatchLen]uint64
	for i, key := range keys {
		hashes[i] = hashKey(&t.index.seed, key)
		prefetch.Add(&wanted, t.index.Home(hashes[i]))
	}
	wanted.Fetch()
	var hopeful hopefuls
	t.Expect(hopeful.gather(&t.index.Index, hashes[:len(keys)], ids))
	for _, i := range hopeful.places[:hopeful.n] {
		if t.entries.At(ids[i]).Key != keys[i] {
			ids[i] = t.probe(keys[i], hashes[i]).id
		}
	}
}

// hopefuls are the keys of a batch that have a candidate.
type hopefuls struct {
	places [BatchLen]uint8 // in the batch
	ids    [BatchLen]uint32
	n      int
}

// gather sets ids[i] to the first candidate of hashes[i], or -1, and returns those candidates.
func (h *hopefuls) gather(x *Index, hashes []uint64, ids []int) []uint32 {
	// Whether the home has a candidate is a toss-up, so this counts in place of branching.
	var further [BatchLen]uint8
	n, unsure := 0, 0
	for i, hash := range hashes {
		g := x.Home(hash)
		m := matching(g.control, hash)
		ids[i], further[unsure] = -1, uint8(i)
		h.places[n], h.ids[n] = uint8(i), g.ids[min(m.first(), groupSlots-1)]
		n, unsure = n+oneIf(m != 0), unsure+oneIf(m == 0)&oneIf(!g.IsLast())
	}
	for _, i := range further[:unsure] {
		for id := range x.Candidates(hashes[i]) {
			h.places[n], h.ids[n] = i, uint32(id)
			n++
			break
		}
	}
	for j, i := range h.places[:n] {
		ids[i] = int(h.ids[j])
	}
	h.n = n
	return h.ids[:n]
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Reserve prepares an empty t for about n entries, so that it need not grow by steps.
func (t *Table[K, V]) Reserve(n int) {
	if t.entries.resizeSmall(min(n, chunkLen)); n > 2*linearMax {
		t.buildIndex(n, NewSeed())
	}
}

// buildIndex indexes the entries, with room for n.
func (t *Table[K, V]) buildIndex(n int, seed Seed) {
	x := &seededIndex{Index: Index{roomy: true}, seed: seed}
	x.Reserve(n)
	t.index = x
	x.insertAll(t.Len(), t.hashOf, func(id int) (uint32, bool) { return uint32(id), !number.IsNaN(t.At(id).Key) })
}

// insertAll inserts the ids that idAt gives for 0 to n-1, much faster than a loop would.
func (x *Index) insertAll(n int, hashOf HashOf, idAt func(i int) (id uint32, wanted bool)) {
	var ids [BatchLen]uint32
	var homes prefetch.Batch
	for i := 0; i < n; {
		count := 0
		for ; i < n && count < BatchLen; i++ {
			id, wanted := idAt(i)
			ids[count] = id
			count += oneIf(wanted)
		}
		hashes := hashOf(ids, count)
		for _, hash := range hashes[:count] {
			prefetch.Add(&homes, x.Home(hash))
		}
		homes.Fetch()
		for j, id := range ids[:count] {
			x.Insert(hashes[j], int(id), hashOf)
		}
	}
}
