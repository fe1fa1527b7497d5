package value

import (
	"iter"
	"slices"

	"github.com/cinnabar/cinnabar/internal/packed"
)

// pagesFrom yields the page where id is or would be, and those after it.
func (s *Stream) pagesFrom(id StreamID) iter.Seq[*streamPage] {
	return func(yield func(*streamPage) bool) {
		if s == nil || s.pages == nil {
			return
		}
		if id == (StreamID{}) {
			s.pages.Ascend(func(r pageRef) bool { return yield(r.page) })
			return
		}
		more := true
		s.pages.DescendLessOrEqual(pageRef{base: id}, func(r pageRef) bool {
			more = yield(r.page)
			return false
		})
		if more && id != MaxStreamID {
			s.pages.AscendGreaterOrEqual(pageRef{base: id.Next()}, func(r pageRef) bool { return yield(r.page) })
		}
	}
}

// between returns the entries of p with ids from first to last.
func (p *streamPage) between(first, last StreamID) streamRun {
	from := p.seek(first)
	return streamRun{p, from, p.pass(from, last, streamPageEntries)}
}

// A StreamRange selects up to Limit entries with ids from First to Last: the
// oldest, or the newest in reverse.
type StreamRange struct {
	First, Last StreamID
	Limit       int
	Rev         bool
}

// Just selects one entry.
func Just(id StreamID) StreamRange { return StreamRange{First: id, Last: id, Limit: 1} }

// After selects up to limit of the entries after id.
func After(id StreamID, limit int) StreamRange {
	if id == MaxStreamID {
		return StreamRange{First: id} // which ends before it starts
	}
	return StreamRange{First: id.Next(), Last: MaxStreamID, Limit: limit}
}

// runs appends the entries that q selects, in its order of pages.
func (s *Stream) runs(runs []streamRun, q StreamRange) []streamRun {
	if s == nil || s.pages == nil || s.marks.LastID.Less(q.First) {
		return runs
	}
	left := q.Limit
	take := func(r streamRun) bool {
		if r.len() > 0 {
			runs, left = append(runs, r), left-r.len()
		}
		return left > 0
	}
	if q.Rev {
		s.pages.DescendLessOrEqual(pageRef{base: q.Last}, func(ref pageRef) bool {
			r := ref.page.between(q.First, q.Last)
			r.from = ref.page.pass(r.from, q.Last, r.len()-left)
			return take(r) && q.First.Less(ref.base)
		})
		return runs
	}
	for p := range s.pagesFrom(q.First) {
		from := p.seek(q.First)
		to := p.pass(from, q.Last, left)
		if !take(streamRun{p, from, to}) || to.index < int(p.count) {
			break
		}
	}
	return runs
}

// ReadEntries returns what entry makes of each entry that q selects, or nil.
func ReadEntries[E any, F StreamField](s *Stream, q StreamRange, entry func(StreamID, []F) E) []E {
	var few [4]streamRun
	runs := s.runs(few[:0], q)
	if len(runs) == 0 {
		return nil
	}
	if q.Rev {
		slices.Reverse(runs)
	}
	var count, fieldCount, textSize int
	for _, r := range runs {
		count, fieldCount = count+r.len(), fieldCount+r.to.fields-r.from.fields
		textSize += r.page.items.TextSize(0, int(r.page.names)) + r.page.items.TextSize(r.from.row, r.to.row)
	}
	var text packed.Block
	text.Grow(textSize)
	entries, fields := make([]E, 0, count), make([]F, 0, fieldCount)
	for _, r := range runs {
		fields = readRun(r, fields, &text, func(id StreamID, fields []F) { entries = append(entries, entry(id, fields)) })
	}
	if q.Rev {
		slices.Reverse(entries)
	}
	return entries
}

// IDs yields the ids of the entries from first on.
func (s *Stream) IDs(first StreamID) iter.Seq[StreamID] {
	return func(yield func(StreamID) bool) {
		for p := range s.pagesFrom(first) {
			at := p.seek(first)
			for at.index < int(p.count) {
				if id, _ := p.step(&at); !yield(id) {
					return
				}
			}
		}
	}
}

// Contains reports whether there is an entry with this id.
func (s *Stream) Contains(id StreamID) bool {
	for found := range s.IDs(id) {
		return found == id
	}
	return false
}

// FirstID returns the id of the oldest entry, or zero.
func (s *Stream) FirstID() StreamID {
	if s.length == 0 {
		return StreamID{}
	}
	first, _ := s.pages.Min()
	return first.page.idAt(first.page.start())
}

// TopID returns the id of the newest entry, or zero.
func (s *Stream) TopID() (id StreamID) {
	if p := s.tail(); p != nil {
		id = p.topID()
	}
	return id
}

// CountAfter returns how many entries are later than id. It visits the pages
// from id up to the latest entry that was ever removed.
func (s *Stream) CountAfter(id StreamID) (n int) {
	if !id.Less(s.marks.LastID) {
		return 0
	}
	if id.Less(s.FirstID()) {
		return s.length
	}
	for p := range s.pagesFrom(id) {
		if id.Less(p.base) && s.lastCut.Less(p.base) {
			return n + int(s.appends-p.ordinal)
		}
		n += int(p.count) - p.seek(id.Next()).index
	}
	return n
}

// Oldest finds up to limit of the oldest entries, no later than through, and
// returns an id that parts them from the rest. It reports false if there are none.
func (s *Stream) Oldest(limit int, through StreamID, wholePages bool) (last StreamID, ok bool) {
	if through.Less(s.FirstID()) {
		return last, false
	}
	// A page is known to be within bounds once the next one is, so only the last is read.
	var edge *streamPage
	for p := range s.pagesFrom(StreamID{}) {
		if edge != nil {
			if through.Less(p.base) {
				break
			}
			last, ok, limit = p.base.Prev(), true, limit-int(edge.count)
		}
		if edge = p; int(p.count) >= limit {
			break
		}
	}
	if edge == nil || wholePages && int(edge.count) > limit {
		return last, ok
	}
	switch end := edge.pass(edge.start(), through, limit); {
	case end.index == int(edge.count):
		return edge.topID(), true
	case end.index > 0 && !wholePages:
		return edge.idAt(end).Prev(), true
	}
	return last, ok
}
