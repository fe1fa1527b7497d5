package keyspace

import (
	"context"
	"math"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/zset"
)

// DueAt returns member as an entry of a delay queue: a sorted set whose scores
// are Unix milliseconds. It rounds up, so that the member is never due early.
func DueAt(member string, due time.Time) Z {
	millis := (due.Nanosecond() + 999_999) / 1e6
	return Z{member, float64(due.Unix())*1000 + float64(millis)} // UnixMilli would wrap round for a far time
}

// Due returns the time that z's score stands for in a delay queue.
func (z Z) Due() time.Time { return time.UnixMilli(int64(z.Score)) }

// ZPopDue removes and returns up to count members of a delay queue whose time
// has come, earliest first. See [DueAt].
//
// Cost: O(m log n). Redis: a script.
func (c *Commands) ZPopDue(key string, count int) ([]Z, error) {
	if err := atLeast("count", count, 0); err != nil {
		return nil, badArgument(key, err)
	}
	return editTimed(c.forDue(key, count), key, shrink, takeDue(count, 0))
}

// ZClaimDue is [Commands.ZPopDue], but leaves the members in the queue, due
// again after lease. A worker calls ZRem when it has finished a job, so the job
// of one that dies comes round again. The scores returned are the old ones.
//
// Cost: O(m log n). Redis: a script.
func (c *Commands) ZClaimDue(key string, lease time.Duration, count int) ([]Z, error) {
	if err := badArgument(key, positive(lease), atLeast("count", count, 0)); err != nil {
		return nil, err
	}
	return editTimed(c.forDue(key, count), key, modify, takeDue(count, lease))
}

// BZPopDue pops the earliest member of a delay queue, waiting as [DB.BLPop]
// does until one is due. A member added meanwhile is served at its own time.
//
// Cost: O(log n). Redis: a script.
func (db *DB) BZPopDue(ctx context.Context, key string) (Z, error) {
	_, member, err := only(awaitDue(ctx, db, key, takeDue(1, 0)))
	return member, err
}

// BZClaimDue is [Commands.ZClaimDue], waiting as [DB.BZPopDue] does for at
// least one member.
//
// Cost: O(m log n). Redis: a script.
func (db *DB) BZClaimDue(ctx context.Context, key string, lease time.Duration, count int) ([]Z, error) {
	if err := badArgument(key, positive(lease), atLeast("count", count, 1)); err != nil {
		return nil, err
	}
	_, members, err := awaitDue(ctx, db, key, takeDue(count, lease))
	return members, err
}

// A taker is a popper that needs the clock.
type taker = func(z *value.ZSet, k *engine.Key) ([]Z, error)

// takeDue pops due members, or claims them if lease is not 0.
func takeDue(count int, lease time.Duration) taker {
	return func(z *value.ZSet, k *engine.Key) ([]Z, error) {
		_, due := z.RanksByScore(zset.AtMost(float64(k.Now())))
		due = min(due, count)
		if lease == 0 {
			return popMembers(Lowest, due)(z, k.Journal())
		}
		k.Op().Move()
		members := collectRanks(z, ranks{to: due})
		for _, m := range members {
			z.Set(k.Journal(), m.Member, DueAt("", time.UnixMicro(k.NowMicro()).Add(lease)).Score)
		}
		return members, nil
	}
}

func awaitDue(ctx context.Context, db *DB, key string, take taker) (string, []Z, error) {
	var members []Z
	keys := []string{key}
	err := db.wait(ctx, engine.Wait{Kind: value.ZSetKind, Line: "due", Sources: keys, Keys: keys},
		func(op *engine.Op, _ []string) (done bool, retryAt int64, err error) {
			k := op.Handle(key)
			e, err := k.Lookup(value.ZSetKind)
			if e == nil {
				return false, value.Never, err
			}
			z := value.ZSetOf(e.Value())
			earliest := z.ScoreAt(0)
			if earliest >= 1<<62 {
				return false, value.Never, nil
			} else if earliest > float64(k.Now()) {
				return false, int64(math.Ceil(earliest)), nil
			}
			members, err = editKey(k, modify, func(z *value.ZSet, _ *value.Journal) ([]Z, error) { return take(z, k) })
			return true, value.Never, err
		})
	members, err = result(members, err)
	return key, members, err
}
