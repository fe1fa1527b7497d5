package value

import (
	"math"
	"slices"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// LargeZSet is the large form of a [ZSet].
type LargeZSet = ranked.Set[string, float64]

const zsetPageMembers = 128

// fitsPage reports whether a sorted set of n members, in so many bytes, belongs on a page.
// Long members are slow to shift, so they leave as soon as the large form's fixed
// size is small beside them. A set comes back once twice as much would fit.
func fitsPage(n, bytes int) bool {
	const mostBytes, longRow, mostLongRows = 16 << 10, 80, 48
	return n <= 1 || n <= zsetPageMembers && bytes <= mostBytes && (n <= mostLongRows || bytes <= n*longRow)
}

// ZSet is a Redis sorted set. A member's position is its rank on the page, or
// its id in the large form, and holds until the next write.
type ZSet struct {
	page  packed.Page // members and scores, in order, while large is nil
	large *LargeZSet
}

// ZSetOf returns a reader of a stored sorted set.
func ZSetOf(s *Stored) *ZSet {
	if z, ok := s.Box.(*ZSet); ok {
		return z
	}
	return &ZSet{page: s.Inline}
}

// A Pair is a member and its score.
type Pair = ranked.Pair[string, float64]

// BuildZSet returns a sorted set of pairs that are in order.
func BuildZSet(pairs []Pair) *ZSet {
	const perRow = 6 // about, beside the member
	bytes := 0
	for i := range min(len(pairs), zsetPageMembers) {
		bytes += len(pairs[i].Member) + perRow
	}
	if !fitsPage(len(pairs), bytes) {
		return &ZSet{large: ranked.Build(pairs)}
	}
	z := new(ZSet)
	packed.Reserve(&z.page, bytes)
	var buffer [24]packed.Item
	for batch := range slices.Chunk(pairs, len(buffer)/2) {
		for i, p := range batch {
			buffer[2*i], buffer[2*i+1] = packed.Text(p.Member), packed.Float(p.Score)
		}
		z.page.AppendKeyed(2, buffer[:2*len(batch)]...)
	}
	z.page = z.page.Tight()
	return z
}

// Form implements [Value].
func (*ZSet) Form() Form { return ZSetForm }

// Empty implements [Value].
func (z *ZSet) Empty() bool { return z.Len() == 0 }

// Size implements [Value].
func (z *ZSet) Size() int {
	size := int(unsafe.Sizeof(*z)) + cap(z.page)
	if z.large != nil {
		size += z.large.MemoryUsage()
	}
	return size
}

// Clone implements [Value].
func (z *ZSet) Clone() Value {
	clone := &ZSet{page: z.page.Clone()}
	if z.large != nil {
		clone.large = z.large.Clone()
	}
	return clone
}

// Freeze implements [Value].
func (*ZSet) Freeze() Value { return nil }

// Inline implements [Value].
func (z *ZSet) Inline() (data []byte, ok bool) { return z.page, z.large == nil }

// Load implements [Value].
func (z *ZSet) Load(data []byte) {
	z.large = nil
	z.page.Load(data)
}

// Encode implements [Value].
func (z *ZSet) Encode(cursor uint64, emit func(Effect)) (next uint64) {
	return z.scan(cursor, 256, func(int) {}, func(at int, member string, score float64) {
		emit(z.putEffect(at, member, score))
	})
}

func (z *ZSet) putEffect(at int, member string, score float64) Effect {
	return Effect{Verb: Put, Name: member, N: Stamp(z.deadlineAt(at)), M: ScoreBits(score)}
}

// Apply implements [Value].
func (z *ZSet) Apply(e Effect) error {
	switch {
	case !e.hasElementDeadline():
		return ErrBadEffect
	case e.Verb == Put && !math.IsNaN(e.Score()):
		at, added := z.findOrAdd(e.Name, e.Score())
		if !added {
			at = z.rescore(at, e.Name, e.Score())
		}
		z.setDeadlineAt(at, e.Deadline())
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
func (z *ZSet) Deadlines() (first, last int64) {
	if z.large != nil {
		return z.large.Texts().Deadlines()
	}
	return z.page.Deadlines()
}

func (z *ZSet) deadlineAt(at int) int64 {
	if z.large != nil {
		return z.large.Texts().Deadline(at)
	}
	return z.page.Deadline(at)
}

func (z *ZSet) setDeadlineAt(at int, deadline int64) {
	if z.large == nil {
		z.page.SetDeadline(at, deadline)
		return
	}
	z.large.Texts().SetDeadline(at, deadline)
	z.large.Texts().Tidy()
}

func (z *ZSet) earliest() (at int) {
	if z.large != nil {
		return z.large.Texts().Earliest()
	}
	return z.page.Earliest()
}

// Expire implements [Value].
func (z *ZSet) Expire(j *Journal, now int64, limit int) (expired int) {
	for ; expired < limit; expired++ {
		if first, _ := z.Deadlines(); first >= now {
			break
		}
		at := z.earliest()
		z.remove(j, ElementExpired, at, z.memberAt(at))
	}
	return expired
}

// SetDeadline gives member a deadline, or takes it away with [Never]. It does
// nothing if member is missing.
func (z *ZSet) SetDeadline(j *Journal, member string, deadline int64) {
	if at := z.find(member); at >= 0 {
		z.SetDeadlineAt(j, at, member, deadline)
	}
}

// SetDeadlineAt is SetDeadline for a member that has just been found.
func (z *ZSet) SetDeadlineAt(j *Journal, at int, member string, deadline int64) {
	old := z.deadlineAt(at)
	if old == deadline {
		return
	}
	if j.Undoing() {
		j.Undo(Effect{Verb: ElementDeadline, Name: z.memberAt(at), N: Stamp(old)})
	}
	z.setDeadlineAt(at, deadline)
	j.Note(Effect{Verb: ElementDeadline, Name: member, N: Stamp(deadline)})
}
