package bitmap_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/cinnabar/cinnabar/bitmap"
)

var seeds = flag.Uint64("seeds", 8, "how many seeds each property test tries")

const (
	chunkBytes = 8192
	chunkBits  = 8 * chunkBytes
)

var allOps = []bitmap.Op{
	bitmap.OpAnd, bitmap.OpOr, bitmap.OpXor, bitmap.OpNot,
	bitmap.OpDiff, bitmap.OpDiff1, bitmap.OpAndOr, bitmap.OpOne,
}

// A model is a bitmap as Redis holds it.
type model []byte

func (m model) get(at int64) bool { return at/8 < int64(len(m)) && m[at/8]&(0x80>>(at%8)) != 0 }

func (m *model) pad(length int) { *m = append(*m, make([]byte, max(length-len(*m), 0))...) }

func (m *model) set(at int64, on bool) {
	m.pad(int(at/8) + 1)
	if m.get(at) != on {
		(*m)[at/8] ^= 0x80 >> (at % 8)
	}
}

func (m model) count() (n int64) {
	for _, c := range m {
		n += int64(bits.OnesCount8(c))
	}
	return n
}

func (m model) offsets() (offsets []uint32) {
	for i, c := range m {
		for j := 0; c != 0; j, c = j+1, c<<1 {
			if c&0x80 != 0 {
				offsets = append(offsets, uint32(8*i+j))
			}
		}
	}
	return offsets
}

// scan looks for a bit equal to on from one offset up to, but not at, another.
func (m model) scan(on bool, from, end, step int64) (int64, bool) {
	for at := from; (end-at)*step > 0; at += step {
		if m.get(at) == on {
			return at, true
		}
	}
	return 0, false
}

// keeps reports whether op sets a bit that is set in the first of n operands or
// not, and in some of the others.
func keeps(op bitmap.Op, n int, first bool, others int) bool {
	total := others
	if first {
		total++
	}
	switch op {
	case bitmap.OpAnd:
		return total == n
	case bitmap.OpOr:
		return total > 0
	case bitmap.OpXor:
		return total%2 == 1
	case bitmap.OpNot:
		return !first
	case bitmap.OpDiff:
		return first && others == 0
	case bitmap.OpDiff1:
		return !first && others > 0
	case bitmap.OpAndOr:
		return first && others > 0
	default:
		return total == 1
	}
}

func combineModels(op bitmap.Op, ms []model) (result model) {
	var others []uint8
	for i, m := range ms {
		result.pad(len(m))
		others = append(others, make([]uint8, 8*len(result)-len(others))...)
		if i > 0 {
			for _, at := range m.offsets() {
				others[at]++
			}
		}
	}
	for at, n := range others {
		if keeps(op, len(ms), ms[0].get(int64(at)), int(n)) {
			result[at/8] |= 0x80 >> (at % 8)
		}
	}
	return result
}

func requireEqual(t testing.TB, b *bitmap.Bitmap, m model) {
	t.Helper()
	if err := b.Check(); err != nil {
		t.Fatal(err)
	}
	if b.ByteLen() != len(m) || b.Count() != m.count() || !bytes.Equal(b.Bytes(), m) {
		t.Fatalf("bitmap of %d bytes and %d bits differs from the model of %d and %d", b.ByteLen(), b.Count(), len(m), m.count())
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encoded(t testing.TB, b *bitmap.Bitmap) []byte {
	t.Helper()
	var buf bytes.Buffer
	if err := b.WriteRoaring(&buf); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

// A pair is a bitmap and its model, which random steps change together.
type pair struct {
	*testing.T
	r *rand.Rand
	b *bitmap.Bitmap
	m model
}

func newPair(t *testing.T, r *rand.Rand) *pair { return &pair{T: t, r: r, b: new(bitmap.Bitmap)} }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// offset returns a byte offset, often near the end or near a chunk's edge.
func (p *pair) offset() int {
	near := pick(p.r, 0, min(len(p.m), 5*chunkBytes), chunkBytes*p.r.IntN(5), p.r.IntN(4*chunkBytes))
	return max(near+pick(p.r, 0, p.r.IntN(19)-9, p.r.IntN(600)-300), 0)
}

// data returns bytes of a density on either side of each threshold, or in runs.
func (p *pair) data() model {
	m := make(model, pick(p.r, p.r.IntN(10), p.r.IntN(300), p.r.IntN(3*chunkBytes)))
	gap, run := pick(p.r, 1, 4, 24, 40, 100, 400, 5000, 1<<20), pick(p.r, 1, 1, 1, 3, 200, 1<<17)
	for at := p.r.IntN(gap); at < 8*len(m); at += p.r.IntN(2 * gap) {
		for end := min(at+1+p.r.IntN(run), 8*len(m)); at < end; at++ {
			m[at/8] |= 0x80 >> (at % 8)
		}
	}
	return m
}

func (p *pair) setBit(at int64, on bool) {
	if was := p.b.SetBit(uint32(at), on); was != p.m.get(at) {
		p.Fatalf("SetBit(%d, %t) = %t", at, on, was)
	}
	p.m.set(at, on)
}

func (p *pair) step() {
	switch at := p.offset(); p.r.IntN(12) {
	case 0, 1, 2:
		on, spread := p.r.IntN(3) > 0, pick(p.r, 8, 6000, chunkBits)
		for range pick(p.r, 1, 5, 300, 7000) {
			p.setBit(int64(8*at+p.r.IntN(spread)), on)
		}
	case 3:
		keep := pick(p.r, 2, 10, 1000)
		for _, offset := range p.m.offsets() {
			if int(offset/chunkBits) == at/chunkBytes && p.r.IntN(keep) > 0 {
				p.setBit(int64(offset), false)
			}
		}
	case 4, 5, 6:
		data := p.data()
		if n, err := p.b.WriteAt(data, int64(at)); n != len(data) || err != nil {
			p.Fatalf("WriteAt(%d bytes, %d) = %d, %v", len(data), at, n, err)
		}
		if len(data) > 0 {
			p.m.pad(at + len(data))
			copy(p.m[at:], data)
		}
	case 7:
		p.resize(at)
	case 8:
		p.b, p.m = bitmap.Not(p.b), combineModels(bitmap.OpNot, []model{p.m})
	case 9:
		p.throughRoaring()
	case 10:
		data := must(json.Marshal(p.b))
		p.b = must(bitmap.FromBytes("replaced"))
		if err := json.Unmarshal(data, p.b); err != nil {
			p.Fatal(err)
		}
	default:
		p.b = pick(p.r, p.b.Clone(), must(bitmap.FromBytes(p.m)))
	}
	requireEqual(p, p.b, p.m)
}

func (p *pair) resize(length int) {
	if err := p.b.Resize(length); err != nil {
		p.Fatal(err)
	}
	p.m.pad(length)
	p.m = p.m[:length]
}

// throughRoaring passes the bitmap through the roaring package's own codec.
func (p *pair) throughRoaring() {
	set := roaring.New()
	if err := set.UnmarshalBinary(encoded(p, p.b)); err != nil || !slices.Equal(set.ToArray(), p.m.offsets()) {
		p.Fatalf("roaring reads other bits than the model's; error %v", err)
	}
	if p.r.IntN(2) == 0 {
		set.RunOptimize()
	}
	p.b = must(bitmap.FromRoaring(must(set.ToBytes())))
	requireEqual(p, p.b, bytes.TrimRight(p.m, "\x00"))
	p.resize(len(p.m))
}

// index returns an end of a range over n elements, and the element that it names.
func (p *pair) index(unit, n int64) (index, element int64) {
	element = (8*int64(p.offset()) + p.r.Int64N(8)) / unit
	switch {
	case p.r.IntN(8) == 0:
		return -n - 1 - element, -1 - element
	case element < n && p.r.IntN(2) == 0:
		return element - n, element
	}
	return element, element
}

func (p *pair) checkRange(unit int64, count func(int64, int64) int64, pos func(bool, int64, int64) (int64, bool)) {
	n := 8 * int64(len(p.m)) / unit
	start, first := p.index(unit, n)
	stop, last := p.index(unit, n)
	from, to := unit*max(first, 0), unit*min(last+1, n)
	var want int64
	for at := from; at < to; at++ {
		if p.m.get(at) {
			want++
		}
	}
	if got := count(start, stop); got != want {
		p.Fatalf("count of %d..%d in units of %d = %d, want %d", start, stop, unit, got, want)
	}
	for _, on := range []bool{false, true} {
		want, wantOK := p.m.scan(on, from, to, 1)
		if got, ok := pos(on, start, stop); got != want || ok != wantOK {
			p.Fatalf("first %t of %d..%d in units of %d = %d, %t, want %d, %t", on, start, stop, unit, got, ok, want, wantOK)
		}
	}
}

func (p *pair) checkReads() {
	p.checkRange(1, p.b.CountRange, p.b.Pos)
	p.checkRange(8, p.b.CountByteRange, p.b.BytePos)

	at := int64(8*p.offset() + p.r.IntN(8))
	if p.b.GetBit(uint32(at)) != p.m.get(at) {
		p.Fatalf("GetBit(%d) is wrong", at)
	}
	end := max(at, 8*int64(len(p.m))) + 1
	for _, c := range []struct {
		find      func(uint32) (uint32, bool)
		on        bool
		end, step int64
	}{
		{p.b.NextSet, true, end, 1}, {p.b.NextClear, false, end, 1},
		{p.b.PrevSet, true, -1, -1}, {p.b.PrevClear, false, -1, -1},
	} {
		want, wantOK := p.m.scan(c.on, at, c.end, c.step)
		if got, ok := c.find(uint32(at)); int64(got) != want || ok != wantOK {
			p.Fatalf("%t from %d by %d = %d, %t, want %d, %t", c.on, at, c.step, got, ok, want, wantOK)
		}
	}

	got := bytes.Repeat([]byte{0xa5}, 1+pick(p.r, p.r.IntN(20), p.r.IntN(2*chunkBytes)))
	want := slices.Clone(got)
	wantN, wantErr := bytes.NewReader(p.m).ReadAt(want, at/8)
	if n, err := p.b.ReadAt(got, at/8); n != wantN || err != wantErr || !bytes.Equal(got, want) { //nolint:errorlint // io.EOF is never wrapped
		p.Fatalf("ReadAt(%d bytes, %d) = %d, %v, want %d, %v and the model's bytes", len(got), at/8, n, err, wantN, wantErr)
	}
}

func TestMatchesModel(t *testing.T) {
	var denseOnly, sparseOnly, mixed bool
	for seed := range *seeds {
		p := newPair(t, rand.New(rand.NewPCG(seed, 1)))
		for range 60 {
			p.step()
			p.checkReads()
			p.checkReads()
			dense, sparse := p.b.Forms()
			denseOnly = denseOnly || dense > 0 && sparse == 0
			sparseOnly = sparseOnly || dense == 0 && sparse > 0
			mixed = mixed || dense > 0 && sparse > 0
		}
		if !slices.Equal(slices.Collect(p.b.All()), p.m.offsets()) {
			t.Fatalf("seed %d: All differs from the model", seed)
		}
	}
	if !denseOnly || !sparseOnly || !mixed {
		t.Errorf("forms reached: dense %t, sparse %t, mixed %t", denseOnly, sparseOnly, mixed)
	}
}

// operand returns a random pair. If sparse, all its chunks are in roaring, as
// arrays, runs or words.
func operand(t *testing.T, r *rand.Rand, sparse bool) *pair {
	p := newPair(t, r)
	for range r.IntN(6) {
		p.step()
	}
	if sparse {
		length := len(p.m)
		p.setBit(1<<24, true)
		p.throughRoaring()
		p.resize((length/chunkBytes + 1) * chunkBytes)
	}
	return p
}

func TestCombineMatchesModel(t *testing.T) {
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 2))
		pool := make([]*pair, 4)
		for i := range pool {
			pool[i] = operand(t, r, seed%4 == 0 || seed%4 == 1 && i%2 == 0)
		}
		for _, op := range allOps {
			n := pick(r, 2, 2, 3, 4, 11)
			if op == bitmap.OpNot {
				n = 1
			}
			bs, ms := make([]*bitmap.Bitmap, n), make([]model, n)
			for i := range bs {
				if p := pick(r, pool...); r.IntN(12) > 0 {
					bs[i], ms[i] = p.b, p.m
				}
			}
			result := &pair{T: t, r: r, b: must(bitmap.Combine(op, bs...)), m: combineModels(op, ms)}
			requireEqual(t, result.b, result.m)
			if got := must(bitmap.CombineCount(op, bs...)); got != result.m.count() {
				t.Fatalf("seed %d: CombineCount(%v) = %d, want %d", seed, op, got, result.m.count())
			}
			result.checkReads()
			result.step() // which shows in an operand if they share memory
			for _, p := range pool {
				requireEqual(t, p.b, p.m)
			}
		}
	}
}
