package value

import (
	"math"
	"strings"

	"github.com/cinnabar/cinnabar/zset"
)

// Sorted is the structure inside a [ZSet].
type Sorted = zset.Set[string, float64]

// ZSet is a Redis sorted set.
type ZSet struct {
	untimed
	members   Sorted
	textBytes int
}

// NewZSet returns a ZSet that takes over members.
func NewZSet(members *Sorted) *ZSet {
	surrendered := func() *Sorted { return members } // tells vet that this copy is a move
	z := &ZSet{members: *surrendered()}
	for member := range z.members.All() {
		z.textBytes += TextSize(len(member))
	}
	return z
}

// ZSetOf returns a reader of a sorted set, which is nil for a missing key.
func ZSetOf(s Stored) *ZSet {
	z, _ := s.Box.(*ZSet)
	return z
}

// Form implements [Value].
func (*ZSet) Form() Form { return ZSetForm }

// Empty implements [Value].
func (z *ZSet) Empty() bool { return z.members.Len() == 0 }

// Size implements [Value].
func (z *ZSet) Size() int { return 40 + z.members.MemoryUsage() + z.textBytes }

// Clone implements [Value].
func (z *ZSet) Clone() Value { return &ZSet{members: *z.members.Clone(), textBytes: z.textBytes} }

// Inline implements [Value].
func (*ZSet) Inline() ([]byte, bool) { return nil, false }

// Load implements [Value].
func (*ZSet) Load([]byte) {}

// Freeze implements [Value].
func (*ZSet) Freeze() Value { return nil }

// Members returns the members, for reading only.
func (z *ZSet) Members() *Sorted { return &z.members }

// Add is [zset.Set.AddWith], or [zset.Set.IncrByWith] if incr is set.
func (z *ZSet) Add(j *Journal, member string, score float64, incr bool, opts zset.AddOptions) (float64, zset.Outcome, error) {
	old, existed := z.members.Score(member)
	if !existed {
		member = strings.Clone(member)
	}
	score, outcome, err := z.apply(member, score, incr, opts)
	switch outcome {
	case zset.Added:
		z.textBytes += TextSize(len(member))
		j.Note(scored(member, score))
		j.Undo(Effect{Verb: Remove, Name: member})
	case zset.Changed:
		j.Note(scored(member, score))
		j.Undo(scored(member, old))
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
			j.Note(Effect{Verb: Remove, Name: member})
			j.Undo(scored(member, score))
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
	j.Note(Effect{Verb: Remove, Name: member})
	j.Undo(scored(member, score))
	return member, score
}

// RemoveRanks deletes the members from rank from up to rank to.
func (z *ZSet) RemoveRanks(j *Journal, from, to int) int {
	if from == to {
		return 0
	}
	for member, score := range z.members.Range(from, to-1) {
		z.textBytes -= TextSize(len(member))
		j.Undo(scored(member, score))
	}
	j.Note(Effect{Verb: RemoveRanks, N: int64(from), M: int64(to)})
	return z.members.RemoveRange(from, to-1)
}

func scored(member string, score float64) Effect {
	return Effect{Verb: Put, Name: member, M: ScoreBits(score)}
}

// Encode implements [Value].
func (z *ZSet) Encode(cursor uint64, emit func(Effect)) uint64 {
	return z.members.Scan(cursor, 256, func(member string, score float64) { emit(scored(member, score)) })
}

// Apply implements [Value].
func (z *ZSet) Apply(e Effect) error {
	switch {
	case e.Verb == Put && !math.IsNaN(e.Score()):
		z.Set(nil, e.Name, e.Score())
	case e.Verb == Remove:
		z.Remove(nil, e.Name)
	case e.Verb == RemoveRanks && e.N >= 0 && e.N <= e.M && e.M <= int64(z.members.Len()):
		z.RemoveRanks(nil, int(e.N), int(e.M))
	default:
		return ErrBadEffect
	}
	return nil
}
