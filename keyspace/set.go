package keyspace

import (
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// readSet is [readHash] for a set.
func readSet(c *Commands, key string, f func(s value.Set)) error {
	var r engine.Reading
	found, err := c.access.Read(&r, key, value.SetKind)
	if found {
		f(*value.SetOf(&r.Stored))
		r.Close()
	}
	return err
}

// SAdd adds members to the set at key, and returns how many are new. One that is
// there already keeps its deadline.
//
// Cost: O(m). Redis: SADD.
func (c *Commands) SAdd(key string, members ...string) (added int, err error) {
	return edit(c.forNames(members...), key, create, func(s *value.Set, j *value.Journal) (int, error) {
		return count(members, func(member string) bool { return s.Add(j, member) }), nil
	})
}

// SRem removes members, and returns how many were there.
//
// Cost: O(m). Redis: SREM.
func (c *Commands) SRem(key string, members ...string) (removed int, err error) {
	return edit(c.forNames(members...), key, shrink, func(s *value.Set, j *value.Journal) (int, error) {
		return count(members, func(member string) bool { return s.Remove(j, member) }), nil
	})
}

// SCard returns the number of members.
//
// Cost: O(1). Redis: SCARD.
func (c *Commands) SCard(key string) (n int, err error) {
	err = readSet(c.forNames(), key, func(s value.Set) { n = s.Len() + c.unseen(key) })
	return n, err
}

// SIsMember reports whether member is in the set at key.
//
// Cost: O(1). Redis: SISMEMBER.
func (c *Commands) SIsMember(key, member string) (ok bool, err error) {
	err = readSet(c.forNames(member), key, func(s value.Set) { ok = s.Contains(member) })
	return ok, err
}

// SMIsMember is [Commands.SIsMember] for several members.
//
// Cost: O(m). Redis: SMISMEMBER.
func (c *Commands) SMIsMember(key string, members ...string) ([]bool, error) {
	found := make([]bool, len(members))
	return result(found, readSet(c.forNames(members...), key, func(s value.Set) {
		s.FindEach(members, func(i, _ int) { found[i] = true })
	}))
}

// SMembers returns every member, in no order.
//
// Cost: O(n). Redis: SMEMBERS.
func (c *Commands) SMembers(key string) (members []string, err error) {
	err = readSet(c, key, func(s value.Set) { members = s.Members() })
	return members, err
}

// SRandMember returns any member with equal chance, or false if there is none.
//
// Cost: O(1). Redis: SRANDMEMBER.
func (c *Commands) SRandMember(key string) (member string, ok bool, err error) {
	err = readSet(c, key, func(s value.Set) { member, ok = s.Random(), true })
	return member, ok, err
}

// SRandMemberCount returns up to count different members at random. A negative
// count draws exactly -count, with repeats; past 2^24 that is [ErrOutOfRange].
//
// Cost: O(m). Redis: SRANDMEMBER with a count.
func (c *Commands) SRandMemberCount(key string, count int) (members []string, err error) {
	if err := checkRandomCount(key, count); err != nil {
		return nil, err
	}
	err = readSet(c, key, func(s value.Set) { members = drawMembers(&s, count) })
	return members, err
}

func drawMembers(s *value.Set, count int) []string {
	members := make([]string, 0, randomLen(count, s.Len()))
	s.Sample(count, value.Names, func(_ int, member, _ string) { members = append(members, member) })
	return members
}

// SPop is [Commands.SRandMember], and removes the member.
//
// Cost: O(1). Redis: SPOP.
func (c *Commands) SPop(key string) (member string, ok bool, err error) {
	return unpack(edit(c, key, shrink, func(s *value.Set, j *value.Journal) (Maybe[string], error) {
		return maybe(s.Pop(j), true), nil
	}))
}

// SPopCount is [Commands.SPop] up to count times.
//
// Cost: O(m). Redis: SPOP with a count.
func (c *Commands) SPopCount(key string, count int) ([]string, error) {
	if err := atLeast("count", count, 0); err != nil {
		return nil, badArgument(key, err)
	}
	return write(c, key, func(k *engine.Key) ([]string, error) {
		e, err := k.Lookup(value.SetKind)
		if e == nil {
			return nil, err
		}
		if s := value.SetOf(e.Value()); count >= s.Len() {
			members := s.Members()
			rand.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
			k.Delete()
			return members, nil
		}
		return editKey(k, shrink, func(s *value.Set, j *value.Journal) ([]string, error) {
			members := drawMembers(s, count)
			for _, member := range members {
				s.Remove(j, member)
			}
			return members, nil
		})
	})
}

// SMove moves member from src to dst, and reports whether it was in src. It
// takes its deadline along, unless dst has it already.
//
// Cost: O(1). Redis: SMOVE.
func (c *Commands) SMove(src, dst, member string) (bool, error) {
	return writeKeys(c.forNames(member), []string{dst, src}, func(op *engine.Op) (bool, error) {
		source, target := op.Handle(src), op.SecondHandle(dst)
		e, err := source.Lookup(value.SetKind)
		if e == nil {
			return false, err
		}
		deadline, found := value.SetOf(e.Value()).Deadline(member)
		if err := target.Accepts(value.SetKind); err != nil || !found || src == dst {
			return found, err
		}
		if _, err := editKey(source, shrink, func(s *value.Set, j *value.Journal) (bool, error) {
			return s.Remove(j, member), nil
		}); err != nil {
			return false, err
		}
		return editKey(target, create, func(s *value.Set, j *value.Journal) (bool, error) {
			if s.Add(j, member) {
				s.SetDeadline(j, member, deadline)
			}
			return true, nil
		})
	})
}

// SInter returns the members that are in all of the sets at keys, in no order.
//
// Cost: O(n) of the smallest, for each key. Redis: SINTER.
func (c *Commands) SInter(keys ...string) ([]string, error) { return combineSets(c, value.Inter, keys) }

// SUnion returns the members that are in any of the sets at keys, in no order.
//
// Cost: O(n) of them all. Redis: SUNION.
func (c *Commands) SUnion(keys ...string) ([]string, error) { return combineSets(c, value.Union, keys) }

// SDiff returns the members of the first set that are in no other, in no order.
//
// Cost: O(n) of them all, at most. Redis: SDIFF.
func (c *Commands) SDiff(keys ...string) ([]string, error) { return combineSets(c, value.Diff, keys) }

// SInterStore replaces dst with the result of [Commands.SInter], and returns its size.
// As with every store, the members of dst have no deadlines.
//
// Cost: as SInter. Redis: SINTERSTORE.
func (c *Commands) SInterStore(dst string, keys ...string) (int, error) {
	return storeSets(c, value.Inter, dst, keys)
}

// SUnionStore replaces dst with the result of [Commands.SUnion], and returns its size.
//
// Cost: as SUnion. Redis: SUNIONSTORE.
func (c *Commands) SUnionStore(dst string, keys ...string) (int, error) {
	return storeSets(c, value.Union, dst, keys)
}

// SDiffStore replaces dst with the result of [Commands.SDiff], and returns its size.
//
// Cost: as SDiff. Redis: SDIFFSTORE.
func (c *Commands) SDiffStore(dst string, keys ...string) (int, error) {
	return storeSets(c, value.Diff, dst, keys)
}

// SInterCard counts the result of [Commands.SInter], stopping at limit unless
// that is 0.
//
// Cost: as SInter. Redis: SINTERCARD.
func (c *Commands) SInterCard(limit int, keys ...string) (int, error) {
	if err := checkCardLimit(limit, keys); err != nil {
		return 0, err
	}
	return readKeys(c, keys, func(op *engine.Op) (int, error) {
		sets, err := setsAt(op, keys)
		if err != nil {
			return 0, err
		}
		return value.Inter.Count(sets, limit), nil
	})
}

func checkCardLimit(limit int, keys []string) error {
	if len(keys) == 0 {
		return errNoKeys
	}
	return badArgument(keys[0], atLeast("limit", limit, 0))
}

func setsAt(op *engine.Op, keys []string) (sets []value.Set, err error) {
	sets = make([]value.Set, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		var stored *value.Stored
		stored, err = lookup(op, keys[i], value.SetKind)
		sets[i] = *value.SetOf(stored)
	}
	return sets, err
}

func combineSets(c *Commands, setOp value.SetOp, keys []string) ([]string, error) {
	if len(keys) == 0 {
		return nil, errNoKeys
	}
	return readKeys(c, keys, func(op *engine.Op) ([]string, error) {
		sets, err := setsAt(op, keys)
		if err != nil {
			return nil, err
		}
		return setOp.Members(sets), nil
	})
}

func storeSets(c *Commands, setOp value.SetOp, dst string, keys []string) (int, error) {
	return c.store(dst, keys, func(op *engine.Op) (value.Value, int, error) {
		sets, err := setsAt(op, keys)
		if err != nil {
			return nil, 0, err
		}
		s := setOp.Collect(sets)
		return s, s.Len(), nil
	})
}
