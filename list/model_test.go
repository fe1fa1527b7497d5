package list_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/list"
)

// A pair applies each operation to a list and to a slice.
type pair struct {
	*testing.T
	*rand.Rand
	list  *list.List[int]
	model []int
}

func (p *pair) verify() {
	p.Helper()
	if err := p.list.Check(); err != nil {
		p.Fatal(err)
	}
	if got := p.list.AppendRange(nil, 0, -1); p.list.Len() != len(p.model) || !slices.Equal(got, p.model) {
		p.Fatalf("the list of %d differs from the model of %d", p.list.Len(), len(p.model))
	}
}

func (p *pair) end() list.End { return list.End(p.IntN(2)) }

// value is never zero, so that Check can see one that is left behind.
func (p *pair) value() int { return 1 + p.IntN(12) }

func (p *pair) values(most int) []int {
	vs := make([]int, p.IntN(most+1))
	for i := range vs {
		vs[i] = p.value()
	}
	return vs
}

// index returns an argument, and the index from the front that it stands for.
func (p *pair) index() (arg, i int) {
	n := len(p.model)
	arg = p.IntN(2*n+5) - n - 2
	if p.IntN(4) == 0 {
		arg = []int{math.MinInt, -n - 1, -n, -1, 0, n - 1, n, math.MaxInt}[p.IntN(8)]
	}
	if arg < 0 {
		return arg, arg + n
	}
	return arg, arg
}

func (p *pair) pushModel(end list.End, vs ...int) {
	if end == list.Front {
		p.model = append(reversed(vs), p.model...)
	} else {
		p.model = append(p.model, vs...)
	}
}

func (p *pair) popModel(end list.End) (v int, ok bool) {
	n := len(p.model)
	switch {
	case n > 0 && end == list.Front:
		v, p.model = p.model[0], p.model[1:]
	case n > 0:
		v, p.model = p.model[n-1], p.model[:n-1]
	}
	return v, n > 0
}

func reversed(vs []int) []int {
	vs = slices.Clone(vs)
	slices.Reverse(vs)
	return vs
}

func (p *pair) push(end list.End, vs ...int) {
	p.list.Push(end, vs...)
	p.pushModel(end, vs...)
}

func (p *pair) pop(end list.End) {
	want, wantOK := p.popModel(end)
	if got, ok := p.list.Pop(end); got != want || ok != wantOK {
		p.Fatalf("Pop(%d) = %d, %t; want %d, %t", end, got, ok, want, wantOK)
	}
}

func (p *pair) rotate() {
	from, to := p.end(), p.end()
	want, wantOK := p.popModel(from)
	if wantOK {
		p.pushModel(to, want)
	}
	if got, ok := list.Move(p.list, p.list, from, to); got != want || ok != wantOK {
		p.Fatalf("Move(%d, %d) = %d, %t; want %d, %t", from, to, got, ok, want, wantOK)
	}
}

func (p *pair) insert(vs []int) {
	arg, i := p.index()
	want := i >= 0 && i <= len(p.model)
	if p.list.Insert(arg, vs...) != want {
		p.Fatalf("Insert(%d) into %d = %t", arg, len(p.model), !want)
	}
	if want {
		p.model = slices.Insert(p.model, i, vs...)
	}
}

func (p *pair) readSetAndRemove() {
	arg, i := p.index()
	want, v, inRange := 0, 0, i >= 0 && i < len(p.model)
	if inRange {
		want, v = p.model[i], p.value()
		p.model = slices.Delete(p.model, i, i+1)
	}
	if got, ok := p.list.At(arg); got != want || ok != inRange || p.list.Set(arg, v) != inRange {
		p.Fatalf("At(%d) = %d, %t; want %d, and %t from Set too", arg, got, ok, want, inRange)
	}
	if got, ok := p.list.RemoveAt(arg); got != v || ok != inRange {
		p.Fatalf("RemoveAt(%d) = %d, %t; want %d, %t", arg, got, ok, v, inRange)
	}
}

func (p *pair) ranges(trim bool) {
	start, first := p.index()
	stop, last := p.index()
	var want []int
	for i, v := range p.model {
		if first <= i && i <= last {
			want = append(want, v)
		}
	}
	if !slices.Equal(slices.Collect(p.list.Range(start, stop)), want) ||
		!slices.Equal(p.list.AppendRange([]int{-1}, start, stop), append([]int{-1}, want...)) ||
		!slices.Equal(slices.Collect(p.list.Backward()), reversed(p.model)) {
		p.Fatalf("the range %d..%d of %d is wrong", start, stop, len(p.model))
	}
	if trim {
		p.list.Trim(start, stop)
		p.model = want
	}
}

// matches returns the indexes of v among the first limit elements from one end.
func (p *pair) matches(v, limit int, backward bool) (found []int) {
	for i := range min(limit, len(p.model)) {
		if backward {
			i = len(p.model) - 1 - i
		}
		if p.model[i] == v {
			found = append(found, i)
		}
	}
	return found
}

func (p *pair) find() {
	v, opts := p.value(), list.FindOptions{Rank: p.IntN(7) - 3}
	limit := len(p.model)
	if p.IntN(2) == 0 {
		limit = 1 + p.IntN(limit+2)
		opts.MaxLen = limit
	}
	want := p.matches(v, limit, opts.Rank < 0)
	want = want[min(max(opts.Rank, -opts.Rank, 1)-1, len(want)):]
	if got := slices.Collect(list.Find(p.list, v, opts)); !slices.Equal(got, want) {
		p.Fatalf("Find(%d, %+v) = %v, want %v", v, opts, got, want)
	}
	first := slices.Index(p.model, v)
	if got, ok := list.Index(p.list, v); ok != (first >= 0) || ok && got != first {
		p.Fatalf("Index(%d) = %d, %t; want %d", v, got, ok, first)
	}
}

func (p *pair) remove() {
	v, count := p.value(), []int{0, 1, -1, 3, -3, 300, -300, math.MaxInt, math.MinInt}[p.IntN(9)]
	found := p.matches(v, len(p.model), count < 0)
	if count != 0 && count != math.MinInt {
		found = found[:min(max(count, -count), len(found))]
	}
	for _, i := range found {
		p.model[i] = 0
	}
	p.model = slices.DeleteFunc(p.model, func(v int) bool { return v == 0 })
	if got := list.Remove(p.list, v, count); got != len(found) {
		p.Fatalf("Remove(%d, %d) = %d, want %d", v, count, got, len(found))
	}
}

func (p *pair) pushCapped(vs []int) {
	end, overflow := p.end(), list.Overflow(p.IntN(2))
	limit := 1 + p.IntN(2*len(p.model)+3)
	var want int
	var wantErr error
	if overflow == list.Refuse && len(vs) > 0 && len(p.model)+len(vs) > limit {
		wantErr = list.ErrFull
	} else {
		p.pushModel(end, vs...)
	}
	for ; overflow == list.DropOldest && len(p.model) > limit; want++ {
		p.popModel(list.Back - end)
	}
	if got, err := p.list.PushCapped(end, limit, overflow, vs...); got != want || !errors.Is(err, wantErr) {
		p.Fatalf("PushCapped(%d, %d, %d) = %d, %v; want %d, %v", end, limit, overflow, got, err, want, wantErr)
	}
}

func TestListMatchesSlice(t *testing.T) {
	for seed, batch := range []int{1, 3, 40, 700, 3000, 9000} {
		p := &pair{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), list: new(list.List[int])}
		steps := []func(){
			func() { p.push(p.end(), p.values(batch)...) },
			func() { p.pop(p.end()) },
			func() { p.insert(p.values(batch)) },
			func() { p.pushCapped(p.values(batch)) },
			func() { p.ranges(p.IntN(3) == 0) },
			func() { old := p.list; p.list = old.Clone(); old.Trim(1, 0) },
			p.rotate, p.readSetAndRemove, p.find, p.remove,
		}
		for range 400 {
			steps[p.IntN(len(steps))]()
			p.verify()
		}
	}
}

func TestSingleElementsCrossEveryThreshold(t *testing.T) {
	for _, in := range []list.End{list.Front, list.Back} {
		for _, out := range []list.End{list.Front, list.Back} {
			p := &pair{T: t, list: new(list.List[int])}
			for _, size := range []int{40, 3, 7000, 1100, 5000, 0} {
				for step := 1; len(p.model) != size; step++ {
					if len(p.model) < size {
						p.push(in, step)
					} else {
						p.pop(out)
					}
					if n := len(p.model); n < 40 || (n+1)%512 <= 2 {
						p.verify()
					}
				}
			}
		}
	}
}

func TestQueueTravelsFarAndShrinks(t *testing.T) {
	for _, in := range []list.End{list.Front, list.Back} {
		p := &pair{T: t, list: new(list.List[int])}
		const n = 300_000
		for i := range 2 * n {
			if p.list.Push(in, i+1); i >= n {
				p.list.Pop(list.Back - in)
			}
		}
		for i := n; i < 2*n; i++ {
			if got, _ := p.list.Pop(list.Back - in); got != i+1 {
				t.Fatalf("popped %d, want %d", got, i+1)
			}
			if i%5000 == 0 {
				if err := p.list.Check(); err != nil {
					t.Fatal(err)
				}
			}
		}
		p.verify()
	}
}
