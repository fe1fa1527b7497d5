package keyspace

import (
	"cmp"
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// XDel deletes entries, and returns how many there were. They stay pending in
// any group that has them.
//
// Cost: O(m log n). Redis: XDEL.
func (c *Commands) XDel(key string, ids ...StreamID) (int, error) {
	return edit(c.forIDs(ids, false), key, shrink, func(s *value.Stream, j *value.Journal) (int, error) {
		return count(ids, func(id StreamID) bool { return s.Delete(j, id.raw()) }), nil
	})
}

// XDelEx is [Commands.XDel] under a policy, with an outcome for each id.
//
// Cost: O(m log n) for each group. Redis: XDELEX.
func (c *Commands) XDelEx(key string, policy RefPolicy, ids ...StreamID) ([]EntryOutcome, error) {
	return c.forIDs(ids, policy != KeepRefs).deleteEach(key, policy, ids, policy.delete)
}

// XAckDel acknowledges entries for a group, and deletes under a policy those that
// were pending there.
//
// Cost: O(m log n) for each group. Redis: XACKDEL.
func (c *Commands) XAckDel(key, group string, policy RefPolicy, ids ...StreamID) ([]EntryOutcome, error) {
	return c.forIDs(ids, true).deleteEach(key, policy, ids, func(s *value.Stream, j *value.Journal, id value.StreamID) EntryOutcome {
		if g := s.Group(group); g == nil || !s.Ack(j, g, id) {
			return EntryMissing
		}
		return max(policy.delete(s, j, id), EntryDeleted) // it may have gone before
	})
}

func (c *Commands) deleteEach(key string, policy RefPolicy, ids []StreamID, f func(*value.Stream, *value.Journal, value.StreamID) EntryOutcome) ([]EntryOutcome, error) {
	if err := badArgument(key, policy.check()); err != nil {
		return nil, err
	}
	outcomes := make([]EntryOutcome, len(ids))
	_, err := edit(c, key, shrink, func(s *value.Stream, j *value.Journal) (none struct{}, _ error) {
		for i, id := range ids {
			outcomes[i] = f(s, j, id.raw())
		}
		return none, nil
	})
	return result(outcomes, err)
}

func (p RefPolicy) delete(s *value.Stream, j *value.Journal, id value.StreamID) EntryOutcome {
	if p == OnlyAcked && referenced(s, id) {
		return EntryReferenced
	}
	if p == DeleteRefs {
		for _, g := range s.Groups() {
			s.Ack(j, g, id)
		}
	}
	if s.Delete(j, id) {
		return EntryDeleted
	}
	return EntryMissing
}

// referenced reports whether any group has yet to read or to acknowledge id.
func referenced(s *value.Stream, id value.StreamID) bool {
	return slices.ContainsFunc(s.Groups(), func(g *value.Group) bool {
		_, pending := g.Pending(id)
		return pending || g.LastID.Less(id)
	})
}

// XTrimOptions say which of a stream's oldest entries to remove. Set MaxLen or MinID.
type XTrimOptions struct {
	MaxLen *int     // how many to keep
	MinID  StreamID // the oldest id to keep

	// Approx is Redis's "~". It removes at most Limit entries and, under KeepRefs,
	// only whole pages of up to 100, which is quicker and may keep a page too many.
	Approx bool
	Limit  int // needs Approx; 0 for 10,000

	Refs RefPolicy
}

const defaultTrimLimit = 10_000

// XTrim removes the oldest entries to leave at most maxLen, and returns how many went.
//
// Cost: O(log n) for each 100 removed. Redis: XTRIM.
func (c *Commands) XTrim(key string, maxLen int) (int, error) {
	return c.XTrimWith(key, XTrimOptions{MaxLen: &maxLen})
}

// XTrimWith is [Commands.XTrim] by age or under a policy. OnlyAcked passes over
// the entries that are pending, and removes later ones in their place.
//
// Cost: as XTrim, and under a policy O(log n) for each pending entry. Redis: XTRIM.
func (c *Commands) XTrimWith(key string, opts XTrimOptions) (int, error) {
	if err := badArgument(key, opts.check()); err != nil {
		return 0, err
	}
	return edit(c.forVictims(key, &opts, 0), key, shrink, func(s *value.Stream, j *value.Journal) (int, error) {
		return opts.apply(s, j, s.Len()+c.unseen(key)), nil
	})
}

func (o *XTrimOptions) check() error {
	switch {
	case o.MaxLen != nil && o.MinID != StreamID{}:
		return invalidOptions("both MaxLen and MinID")
	case o.MaxLen != nil && *o.MaxLen < 0:
		return atLeast("MaxLen", *o.MaxLen, 0)
	case o.Limit > 0 && !o.Approx:
		return invalidOptions("Limit without Approx")
	}
	return cmp.Or(atLeast("Limit", o.Limit, 0), o.Refs.check())
}

// victims returns the entries that o may remove from a stream of that length.
func (o *XTrimOptions) victims(length int) value.StreamRange {
	q := value.StreamRange{Last: o.MinID.raw().Prev(), Limit: math.MaxInt}
	if o.MaxLen != nil {
		q.Last, q.Limit = value.MaxStreamID, max(length-*o.MaxLen, 0)
	}
	if o.Approx {
		q.Limit = min(q.Limit, cmp.Or(o.Limit, defaultTrimLimit))
	}
	return q
}

func (o *XTrimOptions) apply(s *value.Stream, j *value.Journal, length int) int {
	q := o.victims(length)
	if q.Limit == 0 {
		return 0
	}
	if o.Refs == OnlyAcked {
		return trimAcked(s, j, q)
	}
	last, ok := s.Oldest(q.Limit, q.Last, o.Approx && o.Refs == KeepRefs)
	if !ok {
		return 0
	}
	if o.Refs == DeleteRefs {
		for _, g := range s.Groups() {
			for p, ok := g.NextPending(s.FirstID()); ok && !last.Less(p.ID); p, ok = g.PendingAfter(p.ID) {
				if s.Contains(p.ID) {
					s.Ack(j, g, p.ID)
				}
			}
		}
	}
	return s.Cut(j, value.StreamID{}, last)
}

// trimAcked removes what q selects among the entries that no group refers to.
func trimAcked(s *value.Stream, j *value.Journal, q value.StreamRange) (removed int) {
	for _, g := range s.Groups() {
		if g.LastID.Less(q.Last) {
			q.Last = g.LastID
		}
	}
	var runs [][2]value.StreamID
	inRun := false
	for id := range s.IDs(value.StreamID{}) {
		if q.Limit == 0 || q.Last.Less(id) {
			break
		}
		if referenced(s, id) {
			inRun = false
			continue
		}
		if !inRun {
			runs, inRun = append(runs, [2]value.StreamID{id}), true
		}
		runs[len(runs)-1][1] = id
		q.Limit--
	}
	for _, run := range runs {
		removed += s.Cut(j, run[0], run[1])
	}
	return removed
}
