package value

import (
	"math"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// LargeZSet is the large form of a [ZSet].
type LargeZSet = ranked.Set[string, float64]

// A sorted set leaves its page past either maximum. It comes back at half of the
// members, if it then takes less than the maximum of bytes in its large form.
const (
	zsetPageMembers = 256
	zsetPageBytes   = 32 << 10
)

// ZSet is a Redis sorted set. A member's position is its rank on the page, or
// its id in the large form, and holds until the next write.
type ZSet struct {
	page      packed.Page // members and scores, in order, while large is nil
	large     *LargeZSet
	deadlines deadlines // by position
}

// ZSetOf returns a reader of a stored sorted set.
func ZSetOf(s Stored) ZSet {
	if z, ok := s.Box.(*ZSet); ok {
		return *z
	}
	return ZSet{page: s.Inline}
}

// BuildZSet returns a sorted set that takes over the builder's members.
func BuildZSet(b *ranked.Builder[string, float64]) *ZSet {
	z := new(ZSet)
	if b.Len() > zsetPageMembers {
		z.large = b.Build()
		return z
	}
	for _, p := range b.Pairs() {
		z.Append(p.Member, p.Score)
	}
	return z
}

// Append adds a member that sorts after all the others, to a set that no key holds yet.
func (z *ZSet) Append(member string, score float64) { z.insert(z.Len(), member, score) }

// Form implements [Value].
func (*ZSet) Form() Form { return ZSetForm }

// Empty implements [Value].
func (z *ZSet) Empty() bool { return z.Len() == 0 }

// Size implements [Value].
func (z *ZSet) Size() int {
	size := int(unsafe.Sizeof(*z)) + cap(z.page) + z.deadlines.size()
	if z.large != nil {
		size += z.large.MemoryUsage()
	}
	return size
}

// Clone implements [Value].
func (z *ZSet) Clone() Value {
	clone := &ZSet{page: z.page.Clone(), deadlines: z.deadlines.clone()}
	if z.large != nil {
		clone.large = z.large.Clone()
	}
	return clone
}

// Freeze implements [Value].
func (*ZSet) Freeze() Value { return nil }

// Inline implements [Value].
func (z *ZSet) Inline() (data []byte, ok bool) { return z.page, z.large == nil && !z.deadlines.any() }

// Load implements [Value].
func (z *ZSet) Load(data []byte) {
	*z = ZSet{page: z.page}
	z.page.Load(data)
}

// Encode implements [Value].
func (z *ZSet) Encode(cursor uint64, emit func(Effect)) (next uint64) {
	return z.scan(cursor, zsetPageMembers, func(at int, member string, score float64) {
		emit(z.putEffect(at, member, score))
	})
}

func (z *ZSet) putEffect(at int, member string, score float64) Effect {
	return Effect{Verb: Put, Name: member, N: Stamp(z.deadlines.at(at)), M: ScoreBits(score)}
}

// Apply implements [Value].
func (z *ZSet) Apply(e Effect) error {
	switch {
	case e.Verb == Put && !math.IsNaN(e.Score()):
		at, added := z.findOrAdd(e.Name, e.Score())
		if !added {
			at = z.rescore(at, e.Name, e.Score())
		}
		z.deadlines.set(at, e.Deadline())
	case e.Verb == Remove || e.Verb == ElementExpired:
		z.Remove(nil, e.Name)
	case e.Verb == ElementDeadline:
		z.SetDeadline(nil, e.Name, e.Deadline())
	case e.Verb == RemoveRanks && 0 <= e.N && e.N <= e.M && e.M <= int64(z.Len()):
		z.RemoveRanks(nil, int(e.N), int(e.M))
	default:
		return ErrBadEffect
	}
	return nil
}

// Deadlines implements [Value].
func (z *ZSet) Deadlines() (first, last int64) { return z.deadlines.bounds(z.Len()) }

// Expire implements [Value].
func (z *ZSet) Expire(j *Journal, now int64, limit int) (expired int) {
	for ; expired < limit; expired++ {
		if first, _ := z.Deadlines(); first >= now {
			break
		}
		at := z.deadlines.earliest()
		z.remove(j, ElementExpired, at, z.memberAt(at))
	}
	return expired
}

// SetDeadline gives member a deadline, or takes it away with [Never]. It does
// nothing if member is missing.
func (z *ZSet) SetDeadline(j *Journal, member string, deadline int64) {
	at := z.find(member)
	if at < 0 || z.deadlines.at(at) == deadline {
		return
	}
	if j.Undoing() {
		j.Undo(Effect{Verb: ElementDeadline, Name: z.memberAt(at), N: Stamp(z.deadlines.at(at))})
	}
	z.deadlines.set(at, deadline)
	j.Note(Effect{Verb: ElementDeadline, Name: member, N: Stamp(deadline)})
}
