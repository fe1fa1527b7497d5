package table

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/number"
)

// Check reports the first broken invariant.
func (t *Table[K, V]) Check() error {
	if err := t.entries.Check(); err != nil {
		return err
	}
	if t.index == nil && t.Len() > linearMax || t.index != nil && t.Len() <= linearAgain {
		return fmt.Errorf("%d entries are in the wrong form", t.Len())
	}
	findable := 0
	for id := range t.Len() {
		if key := t.At(id).Key; !number.IsNaN(key) {
			findable++
			if got := t.Find(key); got != id {
				return fmt.Errorf("key %v is at %d, but is found at %d", key, id, got)
			}
		}
	}
	if t.index == nil {
		return nil
	}
	if int(t.index.n) != findable {
		return fmt.Errorf("the index has %d ids for %d keys", t.index.n, findable)
	}
	return t.index.Check(t.hashOf)
}

// Check reports the first broken invariant.
func (a *Array[T]) Check() error {
	size := len(a.small) + len(a.chunks)*chunkLen
	switch {
	case a.small != nil && a.chunks != nil:
		return errors.New("the array is in both forms")
	case size < a.n, len(a.small) > max(4*a.n+3, 4), size > a.n+2*chunkLen:
		return fmt.Errorf("%d slots for %d elements", size, a.n)
	}
	for i := a.n; i < size; i++ {
		if !reflect.ValueOf(a.At(i)).Elem().IsZero() {
			return fmt.Errorf("unused slot %d holds %v", i, *a.At(i))
		}
	}
	return nil
}

// Check reports the first broken invariant.
func (x *Index) Check(hashOf HashOf) error {
	n, groups, deepest := 0, 0, 0
	for start := 0; start < len(x.directory); {
		s := &x.directory[start]
		run := len(x.directory) >> s.depth
		differs := func(c segment) bool { return &c.groups[0] != &s.groups[0] || c.depth != s.depth }
		if start%run != 0 || slices.ContainsFunc(x.directory[start:start+run], differs) {
			return fmt.Errorf("the segment at %d does not fill an aligned run", start)
		}
		if err := x.checkSegment(s, hashOf); err != nil {
			return fmt.Errorf("segment at %d: %w", start, err)
		}
		if run == 1 {
			deepest++
		}
		n, groups, start = n+int(s.n), groups+len(s.groups), start+run
	}
	if deepest != int(x.deepest) || deepest == 0 && len(x.directory) > 0 {
		return fmt.Errorf("%d segments have one slot, counted as %d", deepest, x.deepest)
	}
	if n != int(x.n) || groups != int(x.groups) {
		return fmt.Errorf("the segments hold %d ids in %d groups, not %d in %d", n, groups, x.n, x.groups)
	}
	return nil
}

func (x *Index) checkSegment(s *segment, hashOf HashOf) error {
	n, passed := 0, make([]uint64, len(s.groups))
	for i, g := range s.groups {
		for m := used(g.control); m != 0; m = m.rest() {
			hash := hashOf([BatchLen]uint32{g.ids[m.first()]}, 1)[0]
			if x.counted(hash) != s || g.control>>(8*m.first())&0xff != tag(hash) {
				return fmt.Errorf("id %d is misplaced or mistagged", g.ids[m.first()])
			}
			for at, step := s.home(hash), uint(1); at != uint(i); at, step = s.next(at, step) {
				passed[at]++
			}
			n++
		}
	}
	for i, g := range s.groups {
		if g.control < passedMax && g.control/passedOne != passed[i] {
			return fmt.Errorf("%d ids passed group %d, which counts %d", passed[i], i, g.control/passedOne)
		}
	}
	if n != int(s.n) || n > capacity(len(s.groups)) || n > 3*splitAt {
		return fmt.Errorf("%d ids in %d groups, counted as %d", n, len(s.groups), s.n)
	}
	return nil
}

// Displaced returns the share of the ids whose home group another has filled.
func (t *Table[K, V]) Displaced() float64 {
	away := 0
	for id := range t.Len() {
		hash := t.hashAt(id)
		if s := t.index.segment(hash); s.groups[s.home(hash)].holding(hash, id) == 0 {
			away++
		}
	}
	return float64(away) / float64(t.Len())
}

// Arena returns that of t.
func (t *Texts) Arena() *arena.Arena[struct{}] { return &t.records }

// Check reports the first broken invariant.
func (t *Texts) Check() error { return t.index.Check(t.hashOf) }

// The sizes at which a Keys changes its form.
const CopyAbove, KeepAgain = copyAbove, keepAgain

// Copies reports whether k has copied its members.
func (k *Keys[K]) Copies() bool { return k.copied != nil }

// Check reports the first broken invariant.
func (k *Keys[K]) Check() error {
	if k.copied == nil {
		return k.plain.Check()
	} else if k.plain.Len() > 0 || k.copied.texts.Len() != k.Len() {
		return fmt.Errorf("%d positions for %d copies and %d others", k.Len(), k.copied.texts.Len(), k.plain.Len())
	}
	return errors.Join(k.copied.ids.Check(), k.copied.texts.Check())
}
