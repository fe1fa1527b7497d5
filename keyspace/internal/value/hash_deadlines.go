package value

import (
	"iter"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/cinnabar/cinnabar/internal/sample"
	"github.com/cinnabar/cinnabar/zset"
)

// fieldDeadlines orders the fields that have a deadline. It is never empty.
type fieldDeadlines struct {
	byName      zset.Set[string, int64]
	first, last int64 // the earliest and the latest, which every command asks for
	textBytes   int
}

func (d *fieldDeadlines) size() int {
	if d == nil {
		return 0
	}
	return d.byName.MemoryUsage() + d.textBytes
}

func (d *fieldDeadlines) clone() *fieldDeadlines {
	if d == nil {
		return nil
	}
	return &fieldDeadlines{byName: *d.byName.Clone(), first: d.first, last: d.last, textBytes: d.textBytes}
}

func (d *fieldDeadlines) countExpired(now int64) int {
	if d == nil || d.first >= now {
		return 0
	}
	return d.byName.CountByScore(zset.Interval[int64]{NoMin: true, Max: now, ExcludeMax: true})
}

func (h *Hash) expired(name string, now int64) bool {
	return h.FirstDeadline() < now && h.Deadline(name) < now
}

// HasDeadlines reports whether any field has a deadline.
func (h *Hash) HasDeadlines() bool { return h.deadlines != nil }

// Deadline returns a field's deadline, or Never.
func (h *Hash) Deadline(name string) int64 {
	if h.deadlines != nil {
		if deadline, ok := h.deadlines.byName.Score(name); ok {
			return deadline
		}
	}
	return Never
}

// LiveDeadline is Deadline, and reports whether the field exists. One that has a
// deadline takes no second look-up.
func (h *Hash) LiveDeadline(name string, now int64) (deadline int64, ok bool) {
	if deadline = h.Deadline(name); deadline != Never {
		return deadline, deadline >= now
	}
	return Never, h.Contains(name, now)
}

// FirstDeadline returns the earliest deadline of any field.
func (h *Hash) FirstDeadline() int64 {
	if h.deadlines == nil {
		return Never
	}
	return h.deadlines.first
}

// LastDeadline returns the deadline after which no field is left.
func (h *Hash) LastDeadline() int64 {
	if h.deadlines == nil || h.deadlines.byName.Len() < h.stored() {
		return Never
	}
	return h.deadlines.last
}

// SetDeadline changes the deadline of a field that is stored.
func (h *Hash) SetDeadline(j *Journal, name string, deadline int64) {
	old := h.Deadline(name)
	if old == deadline {
		return
	}
	j.record(change{target: h, step: undoDeadline, name: name, n: old})
	if h.deadlines == nil {
		h.deadlines = &fieldDeadlines{first: Never}
	}
	d := h.deadlines
	switch {
	case deadline == Never:
		d.byName.Remove(name)
		d.textBytes -= TextSize(len(name))
	case old == Never:
		name = strings.Clone(name)
		d.textBytes += TextSize(len(name))
		fallthrough
	default:
		_, _ = d.byName.Add(name, deadline) // only NaN fails
	}
	if d.byName.Len() == 0 {
		h.deadlines = nil
	}
	if old == d.first || deadline < d.first {
		_, d.first, _ = d.byName.At(0)
	}
	if old == d.last || deadline > d.last {
		_, d.last, _ = d.byName.At(-1)
	}
}

// RemoveExpired deletes up to limit expired fields and returns how many.
func (h *Hash) RemoveExpired(now int64, limit int) (removed int) {
	for ; removed < limit && h.FirstDeadline() < now; removed++ {
		name, _, _ := h.deadlines.byName.At(0)
		h.Remove(nil, name, now)
	}
	return removed
}

// Random returns any live field of a hash that has one.
func (h *Hash) Random(now int64) (name, text string) {
	if name, text = h.at(rand.IntN(h.stored())); h.expired(name, now) {
		return h.redraw(now)
	}
	return name, text
}

func (h *Hash) redraw(now int64) (name, text string) {
	for name, text = range h.Sample(1, now) {
		break
	}
	return name, text
}

// Sample yields count live fields at random, with repeats if count is negative.
func (h *Hash) Sample(count int, now int64) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		stored, live := h.stored(), h.Len(now)
		if live == 0 || count == 0 {
			return
		}
		if live < stored/2 { // most draws would be wasted
			h = h.liveCopy(now)
			stored = live
		}
		left := max(count, -count)
		take := func(i int) bool {
			name, text := h.at(i)
			if h.expired(name, now) {
				return true
			}
			left--
			return yield(name, text) && left > 0
		}
		if count < 0 {
			sample.WithRepeats(stored, math.MaxInt)(take)
		} else {
			sample.Distinct(stored, min(count, live)+stored-live)(take)
		}
	}
}

func (h *Hash) liveCopy(now int64) *Hash {
	live := new(Hash)
	h.Each(now, func(name, text string) { live.Set(nil, name, text, now) })
	return live
}
