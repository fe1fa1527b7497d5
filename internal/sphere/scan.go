package sphere

import (
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/internal/prefetch"
)

// A scan splits a cell for either of two reasons. Trimming it to its patch is
// cheap, and pays above trimAbove points. Comparing its quarters with the region
// itself pays once the scan has wasted patience points in it, where a test
// against a polygon's edges counts as polygonCost.
const (
	trimAbove   = 40
	patience    = 128
	polygonCost = 16
)

// A Seek returns a cursor at the owner's first item whose key is at least key.
type Seek[K Key, V comparable] func(key K) Cursor[K, V]

// A Gather is given part of a page and as many slots. It sets the Point and ID
// of the first slots to the items that may be in the region, and returns how many.
type Gather[K Key, V comparable] func(keys []K, values []V, slots []Hit) int

// Scan sets s.Hits to the members in the region, in order of key. It stops soon
// after it has enough of them.
func Scan[K Key, V comparable](s *Search, enough int, seek Seek[K, V], gather Gather[K, V]) {
	s.Hits, s.todo = s.Hits[:0], s.todo[:0]
	for i := len(s.Cover) - 1; i >= 0; i-- {
		s.todo = append(s.todo, task{Patch: s.Cover[i]})
	}
	var at Cursor[K, V] // only ever moves forwards, so nothing is read twice
	var ahead run[K, V] // found, and on its way from memory while the next is sought
	for len(s.todo) > 0 && len(s.Hits) < enough {
		t := s.todo[len(s.todo)-1]
		s.todo = s.todo[:len(s.todo)-1]

		first, end := Ceiling[K](t.First), Ceiling[K](t.Last()+1)
		if n := at.below(first); n < len(at.Keys) {
			at.Skip(n)
		} else if at = seek(first); at.Done() {
			break
		}
		if t.loose() && at.exceeds(trimAbove, end) {
			s.split(t, false)
			continue
		}

		credit := patience
		if t.inside || t.Height == 0 {
			credit = math.MaxInt
		}
		for n, runs := at.below(end), 0; n > 0 && len(s.Hits) < enough; n, runs = at.below(end), runs+1 {
			if credit < 0 {
				s.split(t, true)
				break
			}
			prefetch.Slice(at.Values[:n])
			wasted := ahead.read(s, gather)
			if runs > 0 { // or else it was another cell's
				credit -= wasted
			}
			ahead = run[K, V]{at.Keys[:n], at.Values[:n], t.inside}
			at.Skip(n)
		}
		if at.Done() {
			break
		}
	}
	if len(s.Hits) < enough {
		ahead.read(s, gather)
	}
}

// Read sets s.Hits to those of the n items from a cursor on that are in the
// region. Among a few items, that is quicker than a scan.
func Read[K Key, V comparable](s *Search, at Cursor[K, V], n int, gather Gather[K, V]) {
	for s.Hits = s.Hits[:0]; n > 0 && !at.Done(); {
		part := min(n, len(at.Keys))
		(&run[K, V]{keys: at.Keys[:part], values: at.Values[:part]}).read(s, gather)
		at.Skip(part)
		n -= part
	}
}

// A run is neighboring items of one page.
type run[K Key, V comparable] struct {
	keys   []K
	values []V
	inside bool // their cell lies wholly in the region
}

// read adds to s.Hits the items that are in the region, and returns how much of
// that work was wasted.
func (r *run[K, V]) read(s *Search, gather Gather[K, V]) (wasted int) {
	n, had := len(r.keys), len(s.Hits)
	if n == 0 {
		return 0
	}
	slots := slices.Grow(s.Hits, n)[:had+n]
	tested := gather(r.keys, r.values, slots[had:])
	kept := s.sift(slots[had:had+tested], r.inside)
	s.Hits = slots[:had+kept]
	if (s.kind == polygon || s.kind == area) && !r.inside {
		wasted = tested * polygonCost
	}
	return wasted + n - kept
}

// split queues the quarters of t that are in its patch and, if asked to compare,
// that may overlap the region.
func (s *Search) split(t task, compare bool) {
	for position := 3; position >= 0; position-- {
		quarter := s.Grid.child(t.Cell, position)
		part, ok := t.part.within(quarter)
		o := some
		if ok && compare {
			o, _ = s.relate(s.Grid.disc(quarter))
		}
		if ok && o != none {
			s.todo = append(s.todo, task{Patch{quarter, part}, t.inside || o == whole})
		}
	}
}

// Refine splits the cells of s.Cover that the region's edge may cross, and drops
// those outside it, until there are more than enough or none can be split.
func (s *Search) Refine(enough int) {
	tasks := make([]task, len(s.Cover))
	for i, p := range s.Cover {
		tasks[i].Patch = p
	}
	splittable := func(t task) bool { return !t.inside && t.Height > 0 }
	for len(tasks) <= enough && slices.ContainsFunc(tasks, splittable) {
		s.todo = s.todo[:0]
		for _, t := range slices.Backward(tasks) {
			if splittable(t) {
				s.split(t, true)
			} else {
				s.todo = append(s.todo, t)
			}
		}
		tasks = append(tasks[:0], s.todo...)
		slices.Reverse(tasks)
	}
	s.Cover = s.Cover[:0]
	for _, t := range tasks {
		s.Cover = append(s.Cover, t.Patch)
	}
}
