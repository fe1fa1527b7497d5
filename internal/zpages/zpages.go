// Package zpages lets the keyspace read the pages of a sorted set, which package
// zset does not export. A geo search rejects most members by score alone, and an
// iterator would fetch each of them from memory first.
package zpages

import "github.com/cinnabar/cinnabar/internal/ordered"

// Order is a set's scores, each with the id of its member.
type Order = ordered.Seq[float64, uint32, string]

// Members knows what the ids stand for.
type Members interface {
	Pair(id uint32) (member string, score float64)
	// Expect starts to fetch what Pair reads.
	Expect(id uint32)
}

// Of returns the parts of a *zset.Set[string, float64], to be read until its next
// write, or nil if the set is too small to have pages. Package zset sets it.
var Of func(set any) (*Order, Members)

// ScoreBeforeWrite is Score on such a set, for a member that is about to be given
// a score, or with relative to have it added. It starts to fetch the pages, as
// the write would during its own look-up. Package zset sets it.
var ScoreBeforeWrite func(set any, member string, score float64, relative bool) (old float64, ok bool)
