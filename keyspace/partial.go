package keyspace

import (
	"math"
	"strings"

	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
)

// In a remote transaction a command fetches its whole keys, unless it runs on
// the Commands that one of the methods here returns. Anywhere else they return
// c itself. They copy what they keep, so that no argument escapes to the heap.

func init() {
	partial.Attach = func(tx any, s partial.Source) any {
		c := &tx.(*Tx).Commands
		plain := *c
		c.source = s
		c.fetch(partial.Need{})
		return &plain
	}
}

func (c *Commands) fetch(need partial.Need) {
	source := c.source
	c.access.BeforeUse = func(keys []string, writing bool) error { return source.Fetch(keys, writing, need) }
}

func (c *Commands) needing(need partial.Need) *Commands {
	narrow := *c
	narrow.fetch(need)
	return &narrow
}

// unseen returns what a running command must add to a length, total or rank.
func (c *Commands) unseen(key string) int {
	if c.source == nil {
		return 0
	}
	return c.askUnseen(key)
}

func (c *Commands) askUnseen(key string) int { return c.source.Unseen(strings.Clone(key)) }

// forOutline is for a command that looks at no element.
func (c *Commands) forOutline() *Commands { return c.forKind(partial.Outline) }

// forSources is for a command that replaces its first key.
func (c *Commands) forSources() *Commands { return c.forKind(partial.Sources) }

func (c *Commands) forKind(kind partial.Kind) *Commands {
	if c.source == nil {
		return c
	}
	return c.needingKind(kind)
}

//go:noinline
func (c *Commands) needingKind(kind partial.Kind) *Commands {
	return c.needing(partial.Need{Kind: kind})
}

// forNames is for a command on some fields or members. With none, it is for one
// that only measures a value or adds to its end.
func (c *Commands) forNames(names ...string) *Commands {
	if c.source == nil {
		return c
	}
	return c.needingNames(names)
}

func (c *Commands) forFields(fields []Field) *Commands {
	if c.source == nil {
		return c
	}
	return c.needingFields(fields)
}

func (c *Commands) forMembers(members []Z) *Commands {
	if c.source == nil {
		return c
	}
	return c.needingMembers(members)
}

func (c *Commands) needingNames(names []string) *Commands {
	need := partial.Need{Kind: partial.Names}
	for _, name := range names {
		need.Names = append(need.Names, strings.Clone(name))
	}
	return c.needing(need)
}

func (c *Commands) needingFields(fields []Field) *Commands {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = strings.Clone(fields[i].Name)
	}
	return c.needing(partial.Need{Kind: partial.Names, Names: names})
}

func (c *Commands) needingMembers(members []Z) *Commands {
	names := make([]string, len(members))
	for i := range members {
		names[i] = strings.Clone(members[i].Member)
	}
	return c.needing(partial.Need{Kind: partial.Names, Names: names})
}

// forBytes is for a command on the bytes from start to stop of a string.
func (c *Commands) forBytes(start, stop int) *Commands {
	if c.source == nil {
		return c
	}
	return c.needingBytes(start, stop)
}

//go:noinline
func (c *Commands) needingBytes(start, stop int) *Commands {
	return c.needing(partial.Need{Kind: partial.Bytes, Start: start, Stop: stop})
}

func (c *Commands) forBit(offset uint32) *Commands { return c.forBytes(int(offset/8), int(offset/8)) }

// forEnd is for a command on count elements at an end of a list or sorted set.
func (c *Commands) forEnd(last bool, count int) *Commands {
	if c.source == nil {
		return c
	}
	return c.needingEnd(last, count)
}

//go:noinline
func (c *Commands) needingEnd(last bool, count int) *Commands {
	return c.needing(partial.Need{Kind: partial.Run, Rev: last, Count: count})
}

// forRank is for a command that finds the rank of a member.
func (c *Commands) forRank(member string, rev bool) *Commands {
	if c.source == nil {
		return c
	}
	return c.needing(partial.Need{Kind: partial.Rank, Names: []string{strings.Clone(member)}, Rev: rev})
}

// The methods below that look at a key first leave any error to the command,
// which meets it too.

// forIndexes is for a command on a range of a list, and restates the range.
func (c *Commands) forIndexes(key string, start, stop int) (_ *Commands, newStart, newStop int) {
	if c.source == nil {
		return c, start, stop
	}
	n, _ := c.LLen(key)
	last, count, start, stop := fromNearerEnd(start, stop, n)
	return c.needingEnd(last, count), start, stop
}

// fromNearerEnd restates a range of n elements, so that it is right wherever
// there are count elements at one end.
func fromNearerEnd(start, stop, n int) (last bool, count, newStart, newStop int) {
	switch from, to := span.Clamp(start, stop, n); {
	case from == to:
		return false, 0, math.MaxInt, 0
	case to <= n-from:
		return false, to, from, to - 1
	default:
		return true, n - from, from - n, to - 1 - n
	}
}

// forTrim is for a command that keeps a range of a list, and restates the range.
func (c *Commands) forTrim(key string, start, stop int) (_ *Commands, newStart, newStop int) {
	if c.source == nil {
		return c, start, stop
	}
	n, _ := c.LLen(key)
	from, to := span.Clamp(start, stop, n)
	if from == to {
		return c.forOutline(), 1, 0
	}
	// A command has one need, so another fetches what goes from the front.
	if _, err := readKeys(c.needingEnd(false, from), []string{key}, func(*engine.Op) (int, error) { return 0, nil }); err != nil {
		return c, start, stop
	}
	return c.needingEnd(true, n-to), from, to - 1 - n
}

// forRoom is for a command that drops elements from an end of a list to leave limit.
func (c *Commands) forRoom(key string, last bool, limit int) *Commands {
	if c.source == nil {
		return c
	}
	n, _ := c.LLen(key)
	return c.needingEnd(last, max(n, limit)-limit)
}

// forRange is for a command on the members that s selects, and restates s.
func (c *Commands) forRange(key string, s *selector) *Commands {
	if c.source == nil {
		return c
	}
	if s.scores == nil && s.members == nil {
		n, _ := c.ZCard(key)
		last, count, start, stop := fromNearerEnd(s.start, s.stop, n)
		s.start, s.stop = start, stop
		return c.needingEnd(last != s.Rev, count)
	}
	need := s.need(partial.Run)
	if need.Count = math.MaxInt; s.Limit != nil && s.Limit.Count >= 0 {
		need.Count = min(max(s.Limit.Offset, 0), math.MaxInt-s.Limit.Count) + s.Limit.Count
	}
	return c.needing(need)
}

// forTotal is for a command that counts the members that s selects.
func (c *Commands) forTotal(s *selector) *Commands {
	if c.source == nil {
		return c
	}
	return c.needing(s.need(partial.Total))
}

func (s *selector) need(kind partial.Kind) partial.Need {
	need := partial.Need{Kind: kind, Rev: s.Rev}
	if s.scores != nil {
		need.Scores = new(*s.scores)
	} else {
		in := s.members
		need.Members = &LexRange{
			Min: strings.Clone(in.Min), ExcludeMin: in.ExcludeMin, NoMin: in.NoMin,
			Max: strings.Clone(in.Max), ExcludeMax: in.ExcludeMax, NoMax: in.NoMax,
		}
	}
	return need
}

// forDue is for a command on the first count members of a delay queue that are due.
func (c *Commands) forDue(key string, count int) *Commands {
	if c.source == nil {
		return c
	}
	now, _ := write(c.forOutline(), key, func(k *engine.Key) (int64, error) { return k.Now(), nil })
	return c.needing(partial.Need{Kind: partial.Run, Count: count, Scores: &ScoreRange{NoMin: true, Max: float64(now)}})
}
