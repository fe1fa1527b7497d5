package ranked

import (
	"cmp"
	"iter"
	"slices"

	"github.com/cinnabar/cinnabar/internal/table"
)

// Source is zset.Source.
type Source[M Member, S Score] interface {
	Len() int
	Score(member M) (score S, ok bool)
	All() iter.Seq2[M, S]
}

// An Operand is an input to [Union], [Inter] and [Diff].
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
	for id := range in.Set.Len() {
		if !yield(in.Set.Member(id), in.Set.Score(id)) {
			return
		}
	}
}

// Union is zset.UnionWith. It reorders ins.
func Union[M Member, S Score](how Weighting[S], ins []Operand[M, S]) (b Builder[M, S], err error) {
	if err := prepare(how, ins); err != nil {
		return b, err
	}
	// Copying the largest set's table is far quicker than filling one. Its scores
	// must still be folded in last, so its members start out unscored.
	var copied Operand[M, S]
	if last := len(ins) - 1; last >= 0 && ins[last].Set != nil {
		copied, ins = ins[last], ins[:last]
		b.many = copied.Set.cloneUnordered()
	}
	scored := make([]bool, b.Len())

	for _, in := range ins {
		for member, score := range in.each {
			id, first := b.put(member)
			if id < len(scored) {
				first, scored[id] = !scored[id], true
			}
			total := b.score(id)
			if *total, err = how.fold(*total, score, in.weight, first); err != nil {
				return b, err
			}
		}
	}
	for id := range scored {
		total := b.score(id)
		if *total, err = how.fold(*total, copied.Set.Score(id), copied.weight, !scored[id]); err != nil {
			return b, err
		}
	}
	return b, nil
}

// Inter is zset.InterWith. It reorders ins.
func Inter[M Member, S Score](how Weighting[S], ins []Operand[M, S]) (b Builder[M, S], err error) {
	if err := prepare(how, ins); err != nil {
		return b, err
	}
	for member, scores := range shared(ins) {
		var total S
		for i, score := range scores {
			if total, err = how.fold(total, score, ins[i].weight, i == 0); err != nil {
				return b, err
			}
		}
		b.Set(member, total)
	}
	return b, nil
}

// InterCount is zset.InterCountUpTo. It reorders ins.
func InterCount[M Member, S Score](limit int, ins []Operand[M, S]) (n int) {
	sortBySize(ins)
	for range shared(ins) {
		if n++; n == limit {
			break
		}
	}
	return n
}

// Diff is zset.Diff.
func Diff[M Member, S Score](ins []Operand[M, S]) (b Builder[M, S]) {
	if len(ins) == 0 {
		return b
	}
	// Each filter costs a pass over the first set, so the small ones share a pass.
	var filters []Source[M, S]
	var few table.Table[M, struct{}]
	for _, in := range ins[1:] {
		if len(ins) == 2 || in.Len() >= ins[0].Len()/4 {
			filters = append(filters, in.Source)
			continue
		}
		for member := range in.each {
			few.Put(member)
		}
	}
members:
	for member, score := range ins[0].each {
		for _, filter := range filters {
			if _, ok := filter.Score(member); ok {
				continue members
			}
		}
		if few.Find(member) < 0 {
			b.Set(member, zeroIfNaN(score))
		}
	}
	return b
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

// shared yields each member that is in every operand, with its score in each.
// It reuses the slice.
func shared[M Member, S Score](ins []Operand[M, S]) iter.Seq2[M, []S] {
	return func(yield func(M, []S) bool) {
		if len(ins) == 0 {
			return
		}
		scores := make([]S, len(ins))
		for member, score := range ins[0].each {
			scores[0] = score
			ok := true
			for i := 1; ok && i < len(ins); i++ {
				scores[i], ok = ins[i].Score(member)
			}
			if ok && !yield(member, scores) {
				return
			}
		}
	}
}
