package keyspace

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

// SortOptions are the options of [Commands.SortWith] and [Commands.SortStoreWith].
type SortOptions struct {
	Alpha bool   // compare bytes and not numbers
	Desc  bool   // highest first
	Limit *Limit // nil for all; here a negative Offset is 0
}

// Sort returns the elements of the list, set or sorted set at key as numbers in
// ascending order, with ties in byte order. One that is no number is [ErrNotFloat].
//
// Cost: O(n log n). Redis: SORT, SORT_RO.
func (c *Commands) Sort(key string) ([]string, error) { return c.SortWith(key, SortOptions{}) }

// SortWith is [Commands.Sort] with options.
//
// Cost: O(n log n). Redis: SORT, SORT_RO.
func (c *Commands) SortWith(key string, opts SortOptions) ([]string, error) {
	elements, err := readKeys(c, []string{key}, func(op *engine.Op) ([]string, error) { return elementsAt(op, key) })
	if err != nil {
		return nil, err
	}
	elements, err = opts.sort(elements)
	return elements, badArgument(key, err)
}

// SortStore stores the result of [Commands.Sort] on src as a list at dst, and
// returns its length.
//
// Cost: O(n log n). Redis: SORT with STORE.
func (c *Commands) SortStore(dst, src string) (int, error) {
	return c.SortStoreWith(dst, src, SortOptions{})
}

// SortStoreWith is [Commands.SortStore] with options.
//
// Cost: O(n log n). Redis: SORT with STORE.
func (c *Commands) SortStoreWith(dst, src string, opts SortOptions) (int, error) {
	return c.store(dst, []string{src}, func(op *engine.Op) (value.Value, int, error) {
		elements, err := elementsAt(op, src)
		if err != nil {
			return nil, 0, err
		}
		elements, err = opts.sort(elements)
		l := new(value.List)
		l.Push(nil, list.Back, elements...)
		return l, len(elements), badArgument(src, err)
	})
}

// elementsAt returns the elements of a list, set or sorted set, in a new slice.
func elementsAt(op *engine.Op, key string) (elements []string, err error) {
	k := op.Key(key)
	kind := k.Entry().Value().Form.Kind()
	if kind != value.SetKind && kind != value.ZSetKind {
		kind = value.ListKind
	}
	stored, err := lookup(op, key, kind)
	switch stored.Form.Kind() {
	case value.ListKind:
		l := value.ListOf(stored)
		elements = l.Range(0, l.Len())
	case value.SetKind:
		elements = value.SetOf(stored).Members()
	case value.ZSetKind:
		z := value.ZSetOf(stored)
		elements = make([]string, 0, z.Len())
		for member := range z.All() {
			elements = append(elements, member)
		}
	}
	return elements, err
}

// sort orders elements in place, and returns the page that o asks for.
func (o SortOptions) sort(elements []string) ([]string, error) {
	if o.Alpha {
		slices.Sort(elements)
	} else if err := sortAsNumbers(elements); err != nil {
		return nil, err
	}
	if o.Desc {
		slices.Reverse(elements)
	}
	if o.Limit == nil || o.Limit.Offset <= 0 && o.Limit.Count >= len(elements) {
		return elements, nil
	}
	page := elements[min(max(o.Limit.Offset, 0), len(elements)):]
	if o.Limit.Count >= 0 {
		page = page[:min(o.Limit.Count, len(page))]
	}
	return slices.Clone(page), nil // which frees the rest
}

// sortAsNumbers sorts plain integers, which is faster than sorting
// with a function: the leading bits of each number, and then its position.
func sortAsNumbers(elements []string) error {
	scored, keys := make([]Z, len(elements)), make([]uint64, len(elements))
	position := uint64(1)<<bits.Len(uint(len(elements))) - 1
	for i, element := range elements {
		score, ok := number.ParseFloat(element)
		if !ok {
			return ErrNotFloat
		}
		pattern := math.Float64bits(score + 0) // -0 is 0
		inOrder := pattern ^ (uint64(int64(pattern)>>63) | 1<<63)
		scored[i], keys[i] = Z{Member: element, Score: score}, inOrder&^position|uint64(i)
	}
	slices.Sort(keys)
	for from, to := 0, 1; from < len(keys); from, to = to, to+1 {
		for to < len(keys) && keys[to]|position == keys[from]|position {
			to++
		}
		if to > from+1 {
			slices.SortFunc(keys[from:to], func(i, j uint64) int {
				a, b := scored[i&position], scored[j&position]
				return cmp.Or(cmp.Compare(a.Score, b.Score), strings.Compare(a.Member, b.Member))
			})
		}
	}
	for i, key := range keys {
		elements[i] = scored[key&position].Member
	}
	return nil
}
