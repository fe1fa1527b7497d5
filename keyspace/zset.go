package keyspace

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cinnabar/cinnabar/internal/sample"
	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/zset"
)

// Z is a member of a sorted set and its score. Members sort by score, and equal
// scores by the members' bytes. A float64 holds integers exactly up to 2^53.
type Z struct {
	Member string
	Score  float64
}

func newZ(member string, score float64) Z { return Z{member, score} }

func readZSet(c *Commands, key string, f func(z value.ZSet)) error {
	var r engine.Reading
	found, err := c.access.Read(&r, key, value.ZSetKind)
	if found {
		f(*value.ZSetOf(&r.Stored))
		r.Close()
	}
	return err
}

// lookupZSet returns the sorted set at key within a command, or nil.
func lookupZSet(op *engine.Op, key string) (*value.ZSet, error) {
	stored, err := lookup(op, key, value.ZSetKind)
	if stored.Form == value.NoForm {
		return nil, err
	}
	return value.ZSetOf(stored), nil
}

// ZAddOptions are the options of [Commands.ZAddWith] and [Commands.ZIncrByWith].
// NX excludes XX, GT and LT, and GT excludes LT.
type ZAddOptions struct {
	NX bool // only add new members
	XX bool // only change existing ones
	GT bool // only change a score to a greater one
	LT bool // only change a score to a lesser one
	CH bool // count changed scores as well as new members
}

func (o ZAddOptions) conditions() zset.AddOptions {
	return zset.AddOptions{NX: o.NX, XX: o.XX, GT: o.GT, LT: o.LT}
}

// ZAdd adds members to the sorted set at key or changes their scores, and
// returns how many are new.
//
// Cost: O(m log n). Redis: ZADD.
func (c *Commands) ZAdd(key string, members ...Z) (added int, err error) {
	return c.ZAddWith(key, ZAddOptions{}, members...)
}

// ZAddWith is [Commands.ZAdd] with options.
//
// Cost: O(m log n). Redis: ZADD.
func (c *Commands) ZAddWith(key string, opts ZAddOptions, members ...Z) (counted int, err error) {
	conditions := opts.conditions()
	if err := conditions.Validate(); err != nil {
		return 0, badArgument(key, err)
	}
	for _, m := range members {
		if math.IsNaN(m.Score) {
			return 0, badArgument(key, ErrNaN)
		}
	}
	return edit(c.forMembers(members), key, create, func(z *value.ZSet, j *value.Journal) (int, error) {
		return count(members, func(m Z) bool {
			_, outcome, _ := z.Add(j, m.Member, m.Score, false, conditions) // all was validated
			return outcome == zset.Added || opts.CH && outcome == zset.Changed
		}), nil
	})
}

// ZIncrBy adds delta to member's score, which starts from 0, and returns the sum.
//
// Cost: O(log n). Redis: ZINCRBY.
func (c *Commands) ZIncrBy(key, member string, delta float64) (float64, error) {
	score, _, err := c.ZIncrByWith(key, member, delta, ZAddOptions{})
	return score, err
}

// ZIncrByWith is [Commands.ZIncrBy] under conditions, and reports whether they held.
//
// Cost: O(log n). Redis: ZADD with INCR.
func (c *Commands) ZIncrByWith(key, member string, delta float64, opts ZAddOptions) (score float64, ok bool, err error) {
	if err = opts.conditions().Validate(); err == nil && math.IsNaN(delta) {
		err = ErrNaN
	}
	if err != nil {
		return 0, false, badArgument(key, err)
	}
	return unpack(edit(c.forNames(member), key, create, func(z *value.ZSet, j *value.Journal) (Maybe[float64], error) {
		score, outcome, err := z.Add(j, member, delta, true, opts.conditions())
		return maybe(score, outcome != zset.Skipped), err
	}))
}

// ZRem removes members, and returns how many were there.
//
// Cost: O(m log n). Redis: ZREM.
func (c *Commands) ZRem(key string, members ...string) (removed int, err error) {
	return edit(c.forNames(members...), key, shrink, func(z *value.ZSet, j *value.Journal) (int, error) {
		return count(members, func(member string) bool { return z.Remove(j, member) }), nil
	})
}

// ZCard returns the number of members.
//
// Cost: O(1). Redis: ZCARD.
func (c *Commands) ZCard(key string) (n int, err error) {
	err = readZSet(c.forNames(), key, func(z value.ZSet) { n = z.Len() + c.unseen(key) })
	return n, err
}

// ZScore returns member's score, or false if it is missing.
//
// Cost: O(1). Redis: ZSCORE.
func (c *Commands) ZScore(key, member string) (score float64, ok bool, err error) {
	err = readZSet(c.forNames(member), key, func(z value.ZSet) { score, ok = z.Score(member) })
	return score, ok, err
}

// ZMScore is [Commands.ZScore] for several members.
//
// Cost: O(m). Redis: ZMSCORE.
func (c *Commands) ZMScore(key string, members ...string) ([]Maybe[float64], error) {
	return readScores(c, key, members, func(score float64) float64 { return score })
}

// readScores returns f of the score of each member.
func readScores[R any](c *Commands, key string, members []string, f func(score float64) R) ([]Maybe[R], error) {
	results := make([]Maybe[R], len(members))
	return result(results, readZSet(c.forNames(members...), key, func(z value.ZSet) {
		z.FindEach(members, func(i int, score float64) { results[i] = maybe(f(score), true) })
	}))
}

// ZRank returns member's position from 0, lowest score first, or false if it is
// missing. [Commands.ZAround] with n of 0 gives the score too.
//
// Cost: O(log n). Redis: ZRANK.
func (c *Commands) ZRank(key, member string) (rank int, ok bool, err error) {
	err = readZSet(c.forRank(member, false), key, func(z value.ZSet) { rank, ok = z.Rank(member) })
	if ok {
		rank += c.unseen(key)
	}
	return rank, ok, err
}

// ZRevRank is [Commands.ZRank] with the highest score first.
//
// Cost: O(log n). Redis: ZREVRANK.
func (c *Commands) ZRevRank(key, member string) (rank int, ok bool, err error) {
	err = readZSet(c.forRank(member, true), key, func(z value.ZSet) { rank, ok = z.RevRank(member) })
	if ok {
		rank += c.unseen(key)
	}
	return rank, ok, err
}

// RankedZ is a member with its score and rank.
type RankedZ struct {
	Z
	Rank int
}

// ZAround returns member and up to n members either side of it, lowest score
// first, or nothing if it is missing.
//
// Cost: O(log n + m). Redis: ZRANK and ZRANGE in a script; ZRANK with WITHSCORE.
func (c *Commands) ZAround(key, member string, n int) ([]RankedZ, error) {
	return c.around(key, member, n, false)
}

// ZRevAround is [Commands.ZAround] with the highest score first, and ranks to match.
//
// Cost: O(log n + m). Redis: ZREVRANK and ZRANGE in a script; ZREVRANK with WITHSCORE.
func (c *Commands) ZRevAround(key, member string, n int) ([]RankedZ, error) {
	return c.around(key, member, n, true)
}

func (c *Commands) around(key, member string, n int, rev bool) (members []RankedZ, err error) {
	if err := atLeast("n", n, 0); err != nil {
		return nil, badArgument(key, err)
	}
	err = readZSet(c, key, func(z value.ZSet) {
		rank, ok := z.Rank(member)
		if !ok {
			return
		}
		from, to := span.Around(rank, n, z.Len())
		members = make([]RankedZ, 0, to-from)
		for member, score := range z.Ranks(from, to) {
			if rank = from + len(members); rev {
				rank = z.Len() - 1 - rank
			}
			members = append(members, RankedZ{Z{member, score}, rank})
		}
		if rev {
			slices.Reverse(members)
		}
	})
	return members, err
}

// ZRandMember returns any member with equal chance, or false if there is none.
//
// Cost: O(log n). Redis: ZRANDMEMBER.
func (c *Commands) ZRandMember(key string) (member Z, ok bool, err error) {
	err = readZSet(c, key, func(z value.ZSet) {
		members := z.Picker(1)
		member, ok = newZ(members.PickRank(rand.IntN(z.Len()))), true
	})
	return member, ok, err
}

// ZRandMemberCount is [Commands.SRandMemberCount] on a sorted set.
//
// Cost: O(m log n). Redis: ZRANDMEMBER with a count.
func (c *Commands) ZRandMemberCount(key string, count int) (members []Z, err error) {
	if err := checkRandomCount(key, count); err != nil {
		return nil, err
	}
	err = readZSet(c, key, func(z value.ZSet) {
		n := max(min(count, z.Len()), -count)
		members = make([]Z, 0, n)
		picker := z.Picker(n)
		pick := func(rank int) bool {
			members = append(members, newZ(picker.PickRank(rank)))
			return true
		}
		if count < 0 {
			sample.WithRepeats(z.Len(), n, pick)
		} else {
			sample.Distinct(z.Len(), n, pick)
		}
	})
	return members, err
}

// ZEnd is an end of a sorted set.
type ZEnd uint8

// The ends, by score.
const (
	Lowest ZEnd = iota
	Highest
)

// ZPopMin removes and returns the member with the lowest score, or false if
// there is none.
//
// Cost: O(log n). Redis: ZPOPMIN.
func (c *Commands) ZPopMin(key string) (member Z, ok bool, err error) {
	return c.popMember(key, Lowest)
}

// ZPopMax is [Commands.ZPopMin] for the highest score.
//
// Cost: O(log n). Redis: ZPOPMAX.
func (c *Commands) ZPopMax(key string) (member Z, ok bool, err error) {
	return c.popMember(key, Highest)
}

func (c *Commands) popMember(key string, end ZEnd) (Z, bool, error) {
	return unpack(edit(c.forEnd(end == Highest, 1), key, shrink, func(z *value.ZSet, j *value.Journal) (Maybe[Z], error) {
		return maybe(newZ(z.Pop(j, end == Highest)), true), nil
	}))
}

// ZPopMinCount is [Commands.ZPopMin] up to count times.
//
// Cost: O(m log n). Redis: ZPOPMIN with a count.
func (c *Commands) ZPopMinCount(key string, count int) ([]Z, error) {
	return popCount(c.forEnd(false, count), key, count, popMembers(Lowest, count))
}

// ZPopMaxCount is [Commands.ZPopMax] up to count times.
//
// Cost: O(m log n). Redis: ZPOPMAX with a count.
func (c *Commands) ZPopMaxCount(key string, count int) ([]Z, error) {
	return popCount(c.forEnd(true, count), key, count, popMembers(Highest, count))
}

// Up to fewPops members are quicker to pop one by one than as a range.
const fewPops = 4

func popMembers(end ZEnd, count int) popper[*value.ZSet, Z] {
	return func(z *value.ZSet, j *value.Journal) ([]Z, error) {
		if count <= fewPops {
			members := make([]Z, min(count, z.Len()))
			for i := range members {
				members[i] = newZ(z.Pop(j, end == Highest))
			}
			return members, nil
		}
		r := ranks{to: z.Len(), rev: end == Highest}.limit(0, count)
		members := collectRanks(z, r)
		z.RemoveRanks(j, r.from, r.to)
		return members, nil
	}
}

// ZMPop pops up to count members from an end of the first of keys that exists,
// and returns that key with them. If none exists, it returns no members.
//
// Cost: O(m log n). Redis: ZMPOP.
func (c *Commands) ZMPop(end ZEnd, count int, keys ...string) (key string, members []Z, err error) {
	if err := checkMultiPop(end, count, keys); err != nil {
		return "", nil, err
	}
	p, err := writeKeys(c.forEnd(end == Highest, count), keys, func(op *engine.Op) (popped[Z], error) {
		return popFirst(op, keys, popMembers(end, count))
	})
	return p.key, p.elements, err
}
