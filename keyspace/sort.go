package keyspace

import (
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/numsort"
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
	kind := op.Handle(key).Entry().Value().Form.Kind()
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

// sort returns the page of elements that o asks for. It may reorder them.
func (o SortOptions) sort(elements []string) ([]string, error) {
	from, to := o.page(len(elements))
	if o.Alpha {
		slices.Sort(elements)
		if to-from < len(elements) {
			elements = slices.Clone(elements[from:to]) // which frees the rest
		}
	} else if len(elements) > 0 {
		var err error
		if elements, err = sortAsNumbers(elements, from, to); err != nil {
			return nil, err
		}
	}
	if o.Desc {
		slices.Reverse(elements)
	}
	return elements, nil
}

// page returns the ranks, in ascending order, that o asks for among n elements.
func (o SortOptions) page(n int) (from, to int) {
	if o.Limit == nil {
		return 0, n
	}
	if from, to = min(max(o.Limit.Offset, 0), n), n; o.Limit.Count >= 0 {
		to = from + min(o.Limit.Count, n-from)
	}
	if o.Desc {
		return n - to, n - from
	}
	return from, to
}

// sortAsNumbers returns the elements with the ranks from from up to to.
func sortAsNumbers(elements []string, from, to int) ([]string, error) {
	room, keys := numsort.Borrow(len(elements))
	defer room.Return()
	for i, element := range elements {
		score, ok := number.ParseFloat(element)
		if !ok {
			return nil, ErrNotFloat
		}
		keys[i] = numsort.Key{Number: numsort.Float(score), Index: i}
	}
	room.Sort(from, to, func(i, j int) int { return strings.Compare(elements[i], elements[j]) })
	page := make([]string, to-from)
	for i, key := range keys[from:to] {
		page[i] = elements[key.Index]
	}
	return page, nil
}
