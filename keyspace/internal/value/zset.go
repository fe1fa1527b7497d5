package value

import (
	"math"
	"strings"

	"github.com/cinnabar/cinnabar/internal/zpages"
	"github.com/cinnabar/cinnabar/zset"
)

// Sorted is the structure inside a [ZSet].
type Sorted = zset.Set[string, float64]

// ZSet is a Redis sorted set.
type ZSet struct {
	Box
	weight
	members   Sorted
	textBytes int
}

// ZSetOf returns a ZSet that takes over members.
func ZSetOf(members *Sorted) *ZSet {
	surrendered := func() *Sorted { return members } // tells vet that this copy is a move
	z := &ZSet{members: *surrendered()}
	z.Value = z
	for member := range z.members.All() {
		z.textBytes += TextSize(len(member))
	}
	return z
}

// Kind implements [Value].
func (*ZSet) Kind() Kind { return ZSetKind }

// Empty implements [Value].
func (z *ZSet) Empty(int64) bool { return z.members.Len() == 0 }

func (z *ZSet) measure() int { return 40 + z.members.MemoryUsage() + z.textBytes }

// Clone implements [Value].
func (z *ZSet) Clone() Value {
	clone := &ZSet{weight: z.weight, members: *z.members.Clone(), textBytes: z.textBytes}
	clone.Value = clone
	return clone
}

// Members returns the members, for reading only.
func (z *ZSet) Members() *Sorted { return &z.members }

// Add is [zset.Set.AddWith], or [zset.Set.IncrByWith] if incr is set.
func (z *ZSet) Add(j *Journal, member string, score float64, incr bool, opts zset.AddOptions) (float64, zset.Outcome, error) {
	if j == nil && opts == (zset.AddOptions{}) {
		// Changing a score is the common case, and needs only one look-up.
		if score, outcome, err := z.apply(member, score, incr, zset.AddOptions{XX: true}); outcome != zset.Skipped || err != nil {
			return score, outcome, err
		}
		z.textBytes += TextSize(len(member))
		return z.apply(strings.Clone(member), score, incr, opts)
	}
	old, existed := zpages.ScoreBeforeWrite(&z.members, member, score, incr)
	if !existed {
		member = strings.Clone(member)
	}
	score, outcome, err := z.apply(member, score, incr, opts)
	switch outcome {
	case zset.Added:
		z.textBytes += TextSize(len(member))
		j.record(change{target: z, step: undoAdd, name: member})
	case zset.Changed:
		j.record(z.saved(member, old))
	}
	return score, outcome, err
}

func (z *ZSet) apply(member string, score float64, incr bool, opts zset.AddOptions) (float64, zset.Outcome, error) {
	if incr {
		return z.members.IncrByWith(member, score, opts)
	}
	outcome, err := z.members.AddWith(member, score, opts)
	return score, outcome, err
}

// Set gives member a score that is not NaN.
func (z *ZSet) Set(j *Journal, member string, score float64) {
	_, _, _ = z.Add(j, member, score, false, zset.AddOptions{})
}

// Remove deletes member and reports whether it was there.
func (z *ZSet) Remove(j *Journal, member string) bool {
	if j != nil {
		if score, ok := z.members.Score(member); ok {
			j.record(z.saved(member, score))
		}
	}
	removed := z.members.Remove(member)
	if removed {
		z.textBytes -= TextSize(len(member))
	}
	return removed
}

// Pop removes the lowest or highest member of a set that is not empty.
func (z *ZSet) Pop(j *Journal, highest bool) (member string, score float64) {
	if highest {
		member, score, _ = z.members.PopMax()
	} else {
		member, score, _ = z.members.PopMin()
	}
	z.textBytes -= TextSize(len(member))
	j.record(z.saved(member, score))
	return member, score
}

// RemoveRanks deletes the members from rank from up to rank to.
func (z *ZSet) RemoveRanks(j *Journal, from, to int) int {
	if from == to {
		return 0
	}
	for member, score := range z.members.Range(from, to-1) {
		z.textBytes -= TextSize(len(member))
		j.record(z.saved(member, score))
	}
	return z.members.RemoveRange(from, to-1)
}

func (z *ZSet) saved(member string, score float64) change {
	return change{target: z, step: undoSet, name: member, n: int64(math.Float64bits(score))}
}

func (z *ZSet) undo(c *change) {
	if c.step == undoAdd {
		z.Remove(nil, c.name)
	} else {
		z.Set(nil, c.name, math.Float64frombits(uint64(c.n)))
	}
}
