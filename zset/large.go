package zset

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/internal/table"
)

// large is the form of a set with a hash table. A member's slot is its id there.
//
// The order holds only scores and ids, so its pages are small and the collector
// skips them. Each entry names its page, so that ranking or removing a member
// takes no search from the top and compares no members.
type large[M Member, S Score] struct {
	entries table.Table[M, placed[S]]
	order   ordered.Seq[S, uint32, M]
}

type placed[S Score] struct {
	score S
	page  ordered.PageID
}

func newLarge[M Member, S Score]() *large[M, S] {
	l := new(large[M, S])
	l.order.Init(l)
	return l
}

func (l *large[M, S]) clone() *large[M, S] {
	clone := newLarge[M, S]()
	clone.entries.CopyFrom(&l.entries)
	clone.order.CopyFrom(&l.order)
	return clone
}

// Tie implements [ordered.Owner].
func (l *large[M, S]) Tie(id uint32) M { return l.entries.At(int(id)).Key }

// Moved implements [ordered.Owner].
func (l *large[M, S]) Moved(ids []uint32, to ordered.PageID) {
	for _, id := range ids {
		l.entries.At(int(id)).Value.page = to
	}
}

func (l *large[M, S]) locate(id int) ordered.Pos[S, uint32] {
	return l.order.Locate(l.entries.At(id).Value.page, uint32(id))
}

// place puts a new entry in order.
func (l *large[M, S]) place(id int, score S) {
	l.entries.At(id).Value = placed[S]{score, l.order.Insert(score, uint32(id))}
}

func (l *large[M, S]) rescore(id int, score S) {
	at := &l.entries.At(id).Value
	l.order.ExpectPage(at.page)
	*at = placed[S]{score, l.order.Move(l.order.Locate(at.page, uint32(id)), score, uint32(id))}
}

// add adds a member that is not in l.
func (l *large[M, S]) add(p pair[M, S]) {
	id, _ := l.entries.Put(p.member)
	l.place(id, p.score)
}

func (l *large[M, S]) remove(pos ordered.Pos[S, uint32]) {
	_, v := pos.Item()
	id := int(*v)
	l.order.Delete(pos, 1)
	l.removeEntry(id)
	l.expectRemoval()
}

// expectRemoval starts to fetch what the next removal needs of the last entry.
func (l *large[M, S]) expectRemoval() {
	if l.order.Cold() {
		last := l.entries.At(l.entries.Len() - 1)
		prefetch.Text(&last.Key)
		l.order.ExpectValues(last.Value.page)
	}
}

// expectPop starts to fetch the members that the next two pops will take, as far
// as it can without waiting.
func (l *large[M, S]) expectPop(pos ordered.Pos[S, uint32], step direction) {
	_, ids := pos.After()
	at := 0
	if step == backward {
		_, ids = pos.Before()
		at = len(ids)
	}
	if l.order.Cold() && len(ids) > 2 {
		prefetch.Text(&l.entries.At(int(ids[at+int(step)])).Key)
		prefetch.Of(l.entries.At(int(ids[at+2*int(step)])))
	}
}

func (l *large[M, S]) removeRanks(from, to int) {
	var buffer [ordered.PageSize]uint32
	for from < to {
		pos := l.order.At(from)
		_, ids := pos.After()
		ids = append(buffer[:0], ids[:min(len(ids), to-from)]...)
		l.order.Delete(pos, len(ids))
		to -= len(ids)

		l.warm(ids)

		// Highest first, so that no removal renumbers an id that is still to go.
		slices.Sort(ids)
		for _, id := range slices.Backward(ids) {
			l.removeEntry(int(id))
		}
	}
}

// warm looks up, all at once, the entries that removing ids would otherwise
// wait for one by one: those, and the last ones, which take their places.
func (l *large[M, S]) warm(ids []uint32) {
	if l.entries.Len() <= uncachedLen {
		return
	}
	var members [2 * ordered.PageSize]M
	var found [len(members)]int
	l.entries.Expect(ids)
	for i, id := range ids {
		members[2*i], members[2*i+1] = l.Tie(id), l.entries.At(l.entries.Len()-1-i).Key
	}
	l.entries.FindEach(members[:2*len(ids)], found[:])
}

// removeEntry removes an entry that has left the order. The table gives its id
// to the last entry, so the order must follow.
func (l *large[M, S]) removeEntry(id int) {
	if last := l.entries.Len() - 1; id != last {
		_, v := l.locate(last).Item()
		*v = uint32(id)
	}
	l.entries.RemoveAt(id)
}
