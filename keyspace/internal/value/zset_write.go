package value

import (
	"sort"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/ranked"
	"github.com/cinnabar/cinnabar/zset"
)

// Add is [zset.Set.AddWith], or [zset.Set.IncrByWith] if incr is set, for a score
// and options that are valid. A member that is there keeps its deadline.
func (z *ZSet) Add(j *Journal, member string, score float64, incr bool, opts zset.AddOptions) (float64, zset.Outcome, error) {
	if z.large != nil && !incr { // the page arrives while the member is looked up
		z.large.Order.ExpectWrite(score)
	}
	var at int
	var added bool
	if !opts.XX {
		at, added = z.findOrAdd(member, score)
	} else if at = z.find(member); at < 0 {
		return 0, zset.Skipped, nil
	}
	if added {
		j.Note(Effect{Verb: Put, Name: member, M: ScoreBits(score)})
		if j.Undoing() {
			j.Undo(Effect{Verb: Remove, Name: z.memberAt(at)})
		}
		return score, zset.Added, nil
	}
	old := z.scoreAt(at)
	score, allowed, err := ranked.Decide(ranked.Conditions(opts), old, score, incr)
	if !allowed {
		return 0, zset.Skipped, err
	} else if score == old {
		return old, zset.Unchanged, nil
	}
	z.undoChange(j, at)
	j.Note(Effect{Verb: Put, Name: member, N: Stamp(z.deadlineAt(at)), M: ScoreBits(score)})
	j.Swapped()
	z.rescore(at, member, score)
	return score, zset.Changed, nil
}

// Set gives member a score that is not NaN.
func (z *ZSet) Set(j *Journal, member string, score float64) {
	_, _, _ = z.Add(j, member, score, false, zset.AddOptions{}) // only a sum can fail
}

// undoChange notes how to bring back the member at a position, as it is now.
func (z *ZSet) undoChange(j *Journal, at int) {
	if j.Undoing() {
		j.Undo(z.putEffect(at, z.memberAt(at), z.scoreAt(at)))
	}
}

// findOrAdd returns member's position, first adding it with score if it is missing.
func (z *ZSet) findOrAdd(member string, score float64) (at int, added bool) {
	if z.large != nil {
		return z.large.Put(member, score)
	}
	if at = z.page.Find(member); at >= 0 {
		return at, false
	}
	return z.insert(z.countBefore(member, score), member, score), true
}

// insert adds a new member that has the given rank, and returns its position.
func (z *ZSet) insert(rank int, member string, score float64) (at int) {
	if z.large == nil && !fitsPage(z.Len()+1, len(z.page)+len(member)) {
		z.unpack()
	}
	if z.large != nil {
		at, _ = z.large.Put(member, score)
		return at
	}
	z.page.InsertKeyed(rank, packed.Text(member), packed.Float(score))
	return rank
}

// countBefore returns the number of the page's members that sort before a member with a score.
func (z *ZSet) countBefore(member string, score float64) int {
	var rows scoredRows
	rows.cursor.Seek(z.page, 0, 0)
	return sort.Search(z.page.Len(), func(rank int) bool {
		if held := rows.score(rank); held != score {
			return held > score
		}
		return rows.compareMember(rank, member) >= 0
	})
}

// rescore changes the score of the member at a position, and returns its new position.
func (z *ZSet) rescore(at int, member string, score float64) int {
	if z.large != nil {
		z.large.Rescore(at, score)
		return at
	}
	to := z.countBefore(member, score)
	if to > at {
		to--
	}
	z.page.Set(at, 1, packed.Float(score))
	z.page.Move(at, to)
	return to
}

// Remove deletes member and reports whether it was there.
func (z *ZSet) Remove(j *Journal, member string) bool {
	at := z.find(member)
	if at >= 0 {
		z.remove(j, Remove, at, member)
	}
	return at >= 0
}

func (z *ZSet) remove(j *Journal, verb Verb, at int, member string) {
	z.undoChange(j, at)
	j.Note(Effect{Verb: verb, Name: member})
	if z.large == nil {
		z.page.Delete(at, at+1)
		return
	}
	z.large.Remove(at)
	z.repack()
}

// Pop removes the lowest or highest member of a set that is not empty.
func (z *ZSet) Pop(j *Journal, highest bool) (member string, score float64) {
	rank := 0
	if highest {
		rank = z.Len() - 1
	}
	if z.large != nil {
		z.large.ExpectPops(rank)
	}
	at := z.positionOf(rank)
	member, score = z.memberAt(at), z.scoreAt(at)
	z.remove(j, Remove, at, member)
	return member, score
}

// RemoveRanks deletes the members from rank from up to rank to, and returns how
// many. It may set z aside, so nothing may follow it in the same edit.
func (z *ZSet) RemoveRanks(j *Journal, from, to int) int {
	const fewUndos = 1024
	n, undoing := to-from, j.Undoing()
	if n == 0 {
		return 0
	}
	j.Note(Effect{Verb: RemoveRanks, N: int64(from), M: int64(to)})
	switch {
	case z.large != nil && n >= z.Len()-n:
		if rest := z.without(from, to); undoing {
			j.SetAside(rest)
		} else {
			*z = *rest
		}
	case undoing && n > fewUndos+z.Len()/16: // copying a member takes a 16th of the time of putting it back
		rest := z.Clone().(*ZSet)
		rest.cutRanks(from, to)
		j.SetAside(rest)
	case undoing:
		z.each(from, to, func(at int, member string, score float64) bool {
			j.Undo(z.putEffect(at, member, score))
			return true
		})
		fallthrough
	default:
		z.cutRanks(from, to)
	}
	return n
}

func (z *ZSet) cutRanks(from, to int) {
	if z.large == nil {
		z.page.Delete(from, to)
		return
	}
	z.large.RemoveRanks(from, to)
	z.repack()
}

// without returns a new set of the members outside the ranks from..to-1.
func (z *ZSet) without(from, to int) *ZSet {
	rest := BuildZSet(append(z.Pairs(0, from), z.Pairs(to, z.Len())...))
	z.copyDeadlines(0, from, rest)
	z.copyDeadlines(to, z.Len(), rest)
	return rest
}

func (z *ZSet) copyDeadlines(from, to int, other *ZSet) {
	if first, _ := z.Deadlines(); first != Never {
		z.each(from, to, func(at int, member string, _ float64) bool {
			other.SetDeadline(nil, member, z.deadlineAt(at))
			return true
		})
	}
}

// unpack moves to the large form.
func (z *ZSet) unpack() {
	large := ZSet{large: ranked.Build(z.Pairs(0, z.Len()))}
	z.copyDeadlines(0, z.Len(), &large)
	*z = large
}

// repack moves a large set back to a page, if it has become small.
func (z *ZSet) repack() {
	if n := z.large.Len(); n <= 1 || fitsPage(2*n, 2*z.large.Texts().Bytes()) {
		*z = *z.without(0, 0)
	}
}
