package ordered

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

type item struct{ key, value int }

func (a item) compare(b item) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.value, b.value))
}

// owner numbers its items, and ties them by number.
type owner struct {
	seq   Seq[int, int, int]
	keys  []int    // by value
	pages []PageID // by value
	live  map[int]bool
}

func newOwner() *owner {
	o := &owner{live: map[int]bool{}}
	o.seq.Init(o)
	return o
}

func (*owner) Tie(v int) int { return v }

func (*owner) ExpectTies([]int, int) {}

func (o *owner) Moved(values []int, to PageID) {
	for _, v := range values {
		o.pages[v] = to
	}
}

func (o *owner) insert(key int) {
	v := len(o.keys)
	o.keys, o.live[v] = append(o.keys, key), true
	o.pages = append(o.pages, o.seq.Insert(key, v))
}

func (o *owner) move(rank, key int) {
	_, values := o.seq.At(rank).After()
	v := values[0]
	o.seq.ExpectWrite(key)
	o.seq.ExpectPage(o.pages[v])
	o.keys[v], o.pages[v] = key, o.seq.Move(o.seq.Locate(o.pages[v], v), key, v)
}

func (o *owner) delete(rank, atMost int) {
	pos := o.seq.At(rank)
	_, values := pos.After()
	values = values[:min(atMost, len(values))]
	for _, v := range values {
		delete(o.live, v)
	}
	o.seq.Delete(pos, len(values))
}

func (o *owner) clone() *owner {
	clone := &owner{keys: o.keys, pages: o.pages, live: o.live}
	clone.seq.Init(clone)
	clone.seq.CopyFrom(&o.seq)
	return clone
}

// verify compares every read with the live items, sorted from scratch.
func (o *owner) verify(t *testing.T, rng *rand.Rand) {
	t.Helper()
	s := &o.seq
	if err := s.Check(); err != nil {
		t.Fatal(err)
	}
	want := make([]item, 0, len(o.live))
	for v := range o.live {
		want = append(want, item{o.keys[v], v})
	}
	slices.SortFunc(want, item.compare)

	var forward, backward []item
	for pos := s.Start(); pos.Valid(); pos = pos.NextPage() {
		keys, values := pos.After()
		for i, v := range values {
			forward = append(forward, item{keys[i], v})
			if o.pages[v] != pos.Page() {
				t.Fatalf("value %d is on page %d, and its owner was told %d", v, pos.Page(), o.pages[v])
			}
		}
	}
	for pos := s.End(); pos.Valid(); pos = pos.PrevPage() {
		keys, values := pos.Before()
		for i, v := range slices.Backward(values) {
			backward = append(backward, item{keys[i], v})
		}
	}
	slices.Reverse(backward)
	if !slices.Equal(forward, want) || !slices.Equal(backward, want) {
		t.Fatalf("scans give %d and %d items that differ from the %d wanted", len(forward), len(backward), len(want))
	}

	rankOf := func(key, tie int) int {
		rank, _ := slices.BinarySearchFunc(want, item{key, tie}, item.compare)
		return rank
	}
	for range min(len(want), 300) {
		rank := rng.IntN(len(want))
		it := want[rank]
		near := it.key + rng.IntN(3) - 1
		exact, found := s.Find(it.key, it.value)
		missing, foundMissing := s.Find(it.key, -1)
		got := []int{
			s.Rank(s.Locate(o.pages[it.value], it.value)), s.Rank(s.At(rank)), s.Rank(exact), s.Rank(missing),
			s.Rank(s.Seek(near)), s.Rank(s.SeekPast(near)), s.RankOf(o.pages[it.value], it.value),
		}
		ranks := []int{rank, rank, rank, rankOf(it.key, -1), rankOf(near, -1), rankOf(near+1, -1), rank}
		if !slices.Equal(got, ranks) || !found || foundMissing {
			t.Fatalf("ranks near %v are %v, want %v; found %t and %t", it, got, ranks, found, foundMissing)
		}
	}
}

func TestSeqMatchesSortedSlice(t *testing.T) {
	var clock int
	for name, key := range map[string]func(*rand.Rand) int{
		"random":     func(r *rand.Rand) int { return r.IntN(1 << 16) },
		"few keys":   func(r *rand.Rand) int { return r.IntN(3) },
		"ascending":  func(r *rand.Rand) int { clock++; return clock + r.IntN(2) },
		"descending": func(*rand.Rand) int { clock--; return clock },
	} {
		t.Run(name, func(t *testing.T) {
			rng, o := rand.New(rand.NewPCG(1, 2)), newOwner()
			for _, target := range []int{300, 0, 12_000, 500, 6000, 1, 0} {
				for step := 0; o.seq.Len() != target; step++ {
					n := o.seq.Len()
					switch op := rng.IntN(10); {
					case n == 0 || n < target && op < 7:
						o.insert(key(rng))
					case op == 7:
						o.move(rng.IntN(n), key(rng))
					case op == 8:
						rank := rng.IntN(n)
						old, _ := o.seq.At(rank).Item()
						o.move(rank, old+rng.IntN(41)-20)
					case n > target && rng.IntN(30) == 0:
						o.delete(rng.IntN(n), min(n-target, 1+rng.IntN(2*PageSize)))
					default:
						o.delete([]int{0, n - 1, rng.IntN(n), rng.IntN(n)}[rng.IntN(4)], 1)
					}
					if step%(n/4+20) == 0 {
						o.verify(t, rng)
						o = o.clone()
					}
				}
				o.verify(t, rng)
			}
		})
	}
}

func TestMovesInALongSequence(t *testing.T) {
	const n = uncachedPages * PageSize * 11 / 10
	rng, o := rand.New(rand.NewPCG(1, 2)), newOwner()
	for i := range n {
		o.insert(i / 3)
	}
	for step := range 40_000 {
		rank := rng.IntN(n)
		if step%2 == 0 { // drains a few pages
			rank = n/2 + rng.IntN(500)
		}
		old, _ := o.seq.At(rank).Item()
		o.move(rank, []int{rng.IntN(n / 3), old + rng.IntN(61) - 30, n + step, -step}[rng.IntN(4)])
	}
	o.verify(t, rng)
}

// The counting tree needs thousands of pages to grow deep, so it has a test
// without them.
func TestCounterMatchesSlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	c := counter[int]{leaves: make([]link[int], 1)}
	order, counts, keys := []PageID{0}, []int{1}, []int{0}
	c.add(0, 1)
	for _, target := range []int{3 * fanout * fanout, 5, 2 * fanout * fanout, 1} {
		for step := 0; len(order) != target; step++ {
			i := []int{0, len(order) - 1, len(order) / 3, rng.IntN(len(order))}[rng.IntN(4)]
			if growing := len(order) < target; len(order) == 1 || growing != (rng.IntN(4) == 0) {
				id, count := PageID(len(c.leaves)), 1+rng.IntN(9)
				c.leaves = append(c.leaves, link[int]{})
				c.insertAfter(child[int]{page: order[i]}, child[int]{page: id}, 0)
				c.add(id, count)
				key := keys[i] + rng.IntN(1<<16)
				if i+1 < len(keys) {
					key = (keys[i] + keys[i+1]) / 2
				}
				c.leaves[id].setKey(key)
				order, counts, keys = slices.Insert(order, i+1, id), slices.Insert(counts, i+1, count), slices.Insert(keys, i+1, key)
			} else {
				c.add(order[i], -counts[i])
				c.remove(child[int]{page: order[i]})
				order, counts, keys = slices.Delete(order, i, i+1), slices.Delete(counts, i, i+1), slices.Delete(keys, i, i+1)
			}
			if step%50 != 0 {
				continue
			}
			rank := 0
			for i, id := range order {
				if last, index := c.find(rank + counts[i] - 1); c.before(id) != rank || last != id || index != counts[i]-1 {
					t.Fatalf("page %d of %d starts at %d, want %d; its last item is at %d:%d", i, len(order), c.before(id), rank, last, index)
				}
				rank += counts[i]
				key := keys[i] + i%2
				below, wantTied := slices.BinarySearch(keys[1:], key)
				upTo, _ := slices.BinarySearch(keys[1:], key+1)
				if got, tied := c.seek(key); got != order[below] || tied != wantTied || c.seekPast(key) != order[upTo] {
					t.Fatalf("key %d is sought on page %d (tied %t) and past on %d, want %d (%t) and %d",
						key, got, tied, c.seekPast(key), order[below], wantTied, order[upTo])
				}
			}
		}
	}
	if c.root != (child[int]{page: order[0]}) {
		t.Errorf("the root over one page is %+v", c.root)
	}
}

func TestPagesStayFull(t *testing.T) {
	const n = 30_000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, tc := range []struct {
		name    string
		key     func(i int) int
		percent int
	}{
		{"ascending", func(i int) int { return i }, 90},
		{"descending", func(i int) int { return -i }, 90},
		{"random", func(int) int { return rng.Int() }, 75},
		{"ten ascending runs", func(i int) int { return i%10*n + i }, 75},
	} {
		o := newOwner()
		for i := range n {
			o.insert(tc.key(i))
		}
		if got := 100 * n / (len(o.seq.pages) * PageSize); got < tc.percent {
			t.Errorf("%s keys fill %d%% of the pages, want %d%%", tc.name, got, tc.percent)
		}
	}
}

func TestZeroSeqReadsAsEmpty(t *testing.T) {
	var s Seq[int, int, int]
	exact, found := s.Find(1, 1)
	for i, pos := range []Pos[int, int]{s.Start(), s.End(), s.At(0), s.Seek(1), s.SeekPast(1), exact} {
		after, _ := pos.After()
		before, _ := pos.Before()
		if found || pos.Valid() || s.Rank(pos) != 0 || len(after)+len(before) > 0 {
			t.Errorf("position %d is not empty", i)
		}
	}
}
