package ranked

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/cinnabar/cinnabar/internal/table"
)

// Source is zset.Source.
type Source[M Member, S Score] interface {
	Len() int
	Score(member M) (score S, ok bool)
	All() iter.Seq2[M, S]
}

// An Operand is an input to [Union], [Inter] and [Diff], which return their results in order.
type Operand[M Member, S Score] struct {
	Source[M, S]
	Set    *Set[M, S] // the same members, if the Source has this form
	weight S
}

// each yields the members in the order that is quickest to read.
func (in *Operand[M, S]) each(yield func(M, S) bool) {
	if in.Set == nil {
		in.All()(yield)
		return
	}
	var buffer [table.BatchLen]uint32
	for cursor := 1; cursor != 0; {
		var ids []uint32
		ids, cursor = in.Set.members.read(cursor, buffer[:])
		for _, id := range ids {
			if !yield(in.Set.Member(int(id)), in.Set.Score(int(id))) {
				return
			}
		}
	}
}

func (in *Operand[M, S]) pairs() []Pair[M, S] {
	pairs := make([]Pair[M, S], 0, in.Len())
	for member, score := range in.each {
		pairs = append(pairs, Pair[M, S]{member, score})
	}
	return pairs
}

// A choice has a bit for each pair of a batch.
type choice uint64

func allOf(n int) choice { return 1<<n - 1 }

func (c choice) first() int   { return bits.TrailingZeros64(uint64(c)) }
func (c choice) rest() choice { return c & (c - 1) }

// lookUp returns which of the chosen members of a batch in has, and sets their scores there.
func (in *Operand[M, S]) lookUp(batch []Pair[M, S], chosen choice, scores []S) (found choice) {
	if in.Set == nil {
		for c := chosen; c != 0; c = c.rest() {
			if score, ok := in.Score(batch[c.first()].Member); ok {
				scores[c.first()], found = score, found|c&-c
			}
		}
		return found
	}
	var buffer [table.BatchLen]M
	var ids [table.BatchLen]int
	members := buffer[:0]
	for c := chosen; c != 0; c = c.rest() {
		members = append(members, batch[c.first()].Member)
	}
	in.Set.FindEach(members, ids[:])
	for c, i := chosen, 0; c != 0; c, i = c.rest(), i+1 {
		if ids[i] >= 0 {
			scores[c.first()], found = in.Set.Score(ids[i]), found|c&-c
		}
	}
	return found
}

// Union is zset.UnionWith. It reorders ins.
func Union[M Member, S Score](how Weighting[S], ins []Operand[M, S]) (_ []Pair[M, S], err error) {
	if err := prepare(how, ins); err != nil || len(ins) == 0 {
		return nil, err
	}
	var b Builder[M, S]
	b.scores.Reserve(ins[len(ins)-1].Len() + ins[0].Len())
	for i := range ins {
		in := &ins[i]
		in.each(func(member M, score S) bool {
			id, first := b.scores.Put(member)
			total := &b.scores.At(id).Value
			*total, err = how.fold(*total, score, in.weight, first)
			return err == nil
		})
		if err != nil {
			return nil, err
		}
	}
	return b.Pairs(), nil
}

// Inter is zset.InterWith. It reorders ins.
func Inter[M Member, S Score](how Weighting[S], ins []Operand[M, S]) (_ []Pair[M, S], err error) {
	if err := prepare(how, ins); err != nil || len(ins) == 0 {
		return nil, err
	}
	all, others := ins[0].pairs(), ins[1:]
	kept, width := all[:0], min(len(all), table.BatchLen)
	scores := make([]S, len(others)*width)
	for batch := range slices.Chunk(all, table.BatchLen) {
		shared := allOf(len(batch))
		for i := 0; i < len(others) && shared != 0; i++ {
			shared = others[i].lookUp(batch, shared, scores[i*width:])
		}
		for ; shared != 0; shared = shared.rest() {
			p := batch[shared.first()]
			p.Score, err = how.fold(0, p.Score, ins[0].weight, true)
			for i := 0; i < len(others) && err == nil; i++ {
				p.Score, err = how.fold(p.Score, scores[i*width+shared.first()], others[i].weight, false)
			}
			if err != nil {
				return nil, err
			}
			kept = append(kept, p)
		}
	}
	return Sorted(kept), nil
}

// InterCount is zset.InterCountUpTo. It reorders ins.
func InterCount[M Member, S Score](limit int, ins []Operand[M, S]) (n int) {
	if len(ins) == 0 {
		return 0
	}
	sortBySize(ins)
	ins[0].each(func(member M, _ S) bool {
		for i := range ins[1:] {
			if _, ok := ins[1+i].Score(member); !ok {
				return true
			}
		}
		n++
		return n != limit
	})
	return n
}

// Diff is zset.Diff.
func Diff[M Member, S Score](ins []Operand[M, S]) []Pair[M, S] {
	if len(ins) == 0 {
		return nil
	}
	// Each filter costs a pass over the first set, so the small ones share a pass.
	filters, all := ins[1:1], ins[0].pairs()
	var few *table.Table[M, struct{}]
	for _, in := range ins[1:] {
		if len(ins) == 2 || in.Len() >= len(all)/4 {
			filters = append(filters, in)
			continue
		} else if few == nil {
			few = new(table.Table[M, struct{}])
		}
		for _, p := range in.pairs() {
			few.Put(p.Member)
		}
	}
	var unused [table.BatchLen]S
	kept := all[:0]
	for batch := range slices.Chunk(all, table.BatchLen) {
		left := allOf(len(batch))
		for i := 0; i < len(filters) && left != 0; i++ {
			left &^= filters[i].lookUp(batch, left, unused[:])
		}
		for ; left != 0; left = left.rest() {
			if p := batch[left.first()]; few == nil || few.Find(p.Member) < 0 {
				kept = append(kept, Pair[M, S]{p.Member, zeroIfNaN(p.Score)})
			}
		}
	}
	return Sorted(kept)
}

// prepare gives each operand its weight, and sorts them.
func prepare[M Member, S Score](how Weighting[S], ins []Operand[M, S]) error {
	if err := how.validate(len(ins)); err != nil {
		return err
	}
	for i := range ins {
		if ins[i].weight = 1; len(how.Weights) > 0 {
			ins[i].weight = how.Weights[i]
		}
	}
	sortBySize(ins)
	return nil
}

func sortBySize[M Member, S Score](ins []Operand[M, S]) {
	slices.SortStableFunc(ins, func(a, b Operand[M, S]) int { return cmp.Compare(a.Len(), b.Len()) })
}
