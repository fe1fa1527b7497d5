package value

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/google/btree"

	"github.com/cinnabar/cinnabar/internal/packed"
)

// Stream is entries in order of id, and the groups that read them. A nil
// *Stream reads as an empty one.
type Stream struct {
	untimed
	streamCounts
	pages  *btree.BTreeG[pageRef] // nil until there is an entry
	groups []*Group               // by name
	bytes  int                    // of the pages and the groups
	epoch  uint64                 // how often it has been frozen
	resume atomic.Pointer[streamPlace]
}

// StreamMarks are what a stream remembers of entries, even after they have gone.
type StreamMarks struct {
	LastID       StreamID // no entry is later, and every new one must be
	MaxDeletedID StreamID
	Added        int64
}

// streamCounts is the part of a stream that an undo puts back as a whole.
type streamCounts struct {
	marks  StreamMarks
	length int
	// No entry after lastCut has been removed. So from a page that opens after it
	// to the end, there are appends - page.ordinal entries.
	lastCut StreamID
	appends int64
}

// A pageRef repeats its page's base, so that a search follows no pointers.
type pageRef struct {
	base StreamID
	page *streamPage
}

// newTree returns a tree that keeps no spare nodes, which Size would have to count.
func newTree[T any](less func(a, b T) bool) *btree.BTreeG[T] {
	const degree = 16
	return btree.NewWithFreeListG(degree, less, btree.NewFreeListG[T](0))
}

const emptyTreeSize = 176

// StreamOf returns the stream that s holds, or nil.
func StreamOf(s *Stored) *Stream {
	stream, _ := s.Box.(*Stream)
	return stream
}

// Form implements [Value].
func (*Stream) Form() Form { return StreamForm }

// Empty implements [Value]. A stream outlives its entries.
func (*Stream) Empty() bool { return false }

// Inline implements [Value].
func (*Stream) Inline() ([]byte, bool) { return nil, false }

// Load implements [Value].
func (s *Stream) Load([]byte) { *s = Stream{} }

// Size implements [Value].
func (s *Stream) Size() int { return TextSize(int(unsafe.Sizeof(*s))) + emptyTreeSize + s.bytes }

// Clone implements [Value].
func (s *Stream) Clone() Value {
	c := &Stream{streamCounts: s.streamCounts}
	for p := range s.pagesFrom(StreamID{}) {
		c.replace(nil, p.clone(c.epoch))
	}
	for _, g := range s.groups {
		c.copyGroup(g)
	}
	return c
}

// Freeze implements [Value].
func (s *Stream) Freeze() Value {
	frozen := &Stream{streamCounts: s.streamCounts, bytes: s.bytes}
	if s.epoch++; s.pages != nil {
		frozen.pages = s.pages.Clone()
	}
	for _, g := range s.groups {
		frozen.groups = append(frozen.groups, g.freeze())
	}
	return frozen
}

// Len returns the number of entries.
func (s *Stream) Len() int {
	if s == nil {
		return 0
	}
	return s.length
}

// Marks returns the stream's marks.
func (s *Stream) Marks() StreamMarks {
	if s == nil {
		return StreamMarks{}
	}
	return s.marks
}

// SetMarks replaces the marks. No entry may be later than m.LastID.
func (s *Stream) SetMarks(j *Journal, m StreamMarks) {
	if m != s.marks {
		s.saveCounts(j)
		s.marks = m
		j.Note(m.effect())
	}
}

func (s *Stream) saveCounts(j *Journal) {
	if j.Undoing() {
		old := s.streamCounts
		j.UndoWith(func() { s.streamCounts = old })
	}
}

// replace puts the page with in place of old. Either may be nil.
func (s *Stream) replace(old, with *streamPage) {
	if s.pages == nil {
		s.pages = newTree(func(a, b pageRef) bool { return a.base.Less(b.base) })
	}
	if old != nil {
		s.bytes -= old.size()
	}
	if with == nil {
		s.pages.Delete(pageRef{base: old.base})
		return
	}
	s.pages.ReplaceOrInsert(pageRef{with.base, with})
	s.bytes += with.size()
}

// swap is replace for a page that exists, with an undo.
func (s *Stream) swap(j *Journal, old, with *streamPage) {
	s.replace(old, with)
	if j.Undoing() {
		j.UndoWith(func() {
			now, _ := s.pages.Get(pageRef{base: old.base}) // with, or a copy of it
			s.replace(now.page, old)
		})
	}
}

// own returns p, or a copy in its place if a snapshot or an undo needs it as it is.
func (s *Stream) own(j *Journal, p *streamPage) *streamPage {
	if p.epoch == s.epoch && !j.Undoing() {
		return p
	}
	c := p.clone(s.epoch)
	s.swap(j, p, c)
	return c
}

func (s *Stream) tail() *streamPage {
	if s.pages == nil {
		return nil
	}
	last, _ := s.pages.Max()
	return last.page
}

// AddEntry appends an entry. Its id must be after the last id, and it must have
// from 1 to [MaxStreamFields] fields.
func AddEntry[F StreamField](s *Stream, j *Journal, id StreamID, fields []F) {
	if j.Undoing() {
		old := s.streamCounts
		j.UndoWith(func() {
			s.cutRun(nil, s.tail().between(id, id))
			s.streamCounts = old
		})
	}
	need := 0
	for _, f := range fields {
		need += len(streamField(f).Name) + len(streamField(f).Value) + 2
	}
	p := s.tail()
	if p == nil || s.appends-p.ordinal >= streamPageEntries || len(p.items)+need > streamPageBytes {
		if p != nil && cap(p.items)-len(p.items) > len(p.items)/6 {
			s.replace(p, p.clone(s.epoch))
		}
		next := newStreamPage(p, id, fields)
		next.ordinal, next.epoch = s.appends, s.epoch
		s.replace(nil, next)
		p = next
	}
	p = s.own(nil, p)
	before := p.size()
	appendEntry(p, id, fields)
	s.bytes += p.size() - before
	s.length++
	s.appends++
	s.marks.LastID, s.marks.Added = id, OneMore(s.marks.Added)
	noteEntry(j, id, fields)
}

// OneMore adds one to a count that a caller may have set to the greatest there is.
func OneMore(n int64) int64 { return min(n, math.MaxInt64-1) + 1 }

// Delete removes an entry, and reports whether it was there. Unlike a cut, it
// leaves its mark in MaxDeletedID.
func (s *Stream) Delete(j *Journal, id StreamID) bool {
	if s.cut(j, id, id) == 0 {
		return false
	}
	s.marks.MaxDeletedID = laterID(s.marks.MaxDeletedID, id)
	j.Note(id.effect(DeleteEntry))
	return true
}

// Cut removes the entries with ids from first to last, and returns how many.
func (s *Stream) Cut(j *Journal, first, last StreamID) int {
	n := s.cut(j, first, last)
	if n > 0 {
		j.Note(cutEffect(first, last))
	}
	return n
}

func (s *Stream) cut(j *Journal, first, last StreamID) (n int) {
	var few [2]streamRun
	runs := few[:0]
	for p := range s.pagesFrom(first) {
		if last.Less(p.base) {
			break
		}
		runs = append(runs, streamRun{page: p, to: streamPos{index: int(p.count)}})
	}
	for i, r := range runs {
		if i == 0 || i == len(runs)-1 { // the others go whole, unread
			runs[i] = r.page.between(first, last)
		}
		n += runs[i].len()
	}
	if n == 0 {
		return 0
	}
	s.saveCounts(j)
	s.length -= n
	s.lastCut = laterID(s.lastCut, last)
	var thinned *streamPage
	for _, r := range runs {
		thinned = s.cutRun(j, r)
	}
	if thinned != nil {
		s.mergeSparse(j, thinned)
	}
	return n
}

// cutRun returns what is left of r's page, if it has shrunk but not gone.
func (s *Stream) cutRun(j *Journal, r streamRun) *streamPage {
	switch r.len() {
	case 0:
		return nil
	case int(r.page.count):
		s.swap(j, r.page, nil)
		return nil
	}
	p := s.own(j, r.page)
	before := p.size()
	p.remove(r.from, r.to)
	s.bytes += p.size() - before
	return p
}

// mergeSparse joins p to a neighbour if both are nearly empty, so that scattered
// deletions give their memory back. The first and last pages may be small anyway.
func (s *Stream) mergeSparse(j *Journal, p *streamPage) {
	const sparse = streamPageEntries / 8
	if p.count > sparse || s.pages.Len() < 3 || p == s.tail() {
		return
	}
	var before, after *streamPage
	s.pages.DescendLessOrEqual(pageRef{base: p.base.Prev()}, func(r pageRef) bool { before = r.page; return false })
	s.pages.AscendGreaterOrEqual(pageRef{base: p.base.Next()}, func(r pageRef) bool { after = r.page; return false })
	if !s.merge(j, before, p) && after != s.tail() {
		s.merge(j, p, after)
	}
}

func (s *Stream) merge(j *Journal, a, b *streamPage) bool {
	if a == nil || a.count+b.count > streamPageEntries/2 || len(a.items)+len(b.items) > streamPageBytes/2 {
		return false
	}
	joined := a.clone(s.epoch)
	readRun(b.all(), []streamField(nil), new(packed.Block), func(id StreamID, fields []streamField) { appendEntry(joined, id, fields) })
	if joined = joined.clone(s.epoch); joined.size() >= a.size()+b.size() {
		return false // b's entries would each have to spell out their names
	}
	s.swap(j, b, nil)
	s.swap(j, a, joined)
	return true
}
