package keyspace_test

import (
	"bytes"
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/zset"
)

// A timedBoard models the sorted set "a". Scores are geohashes near the grid's corner.
type timedBoard struct {
	timedSets
	scores map[string]float64
}

func (m timedBoard) sorted() []keyspace.Z {
	members := []keyspace.Z{}
	for member := range m.timedSets["a"] {
		members = append(members, keyspace.Z{Member: member, Score: m.scores[member]})
	}
	return sortedZ(members)
}

func sortedZ(members []keyspace.Z) []keyspace.Z {
	slices.SortFunc(members, func(a, b keyspace.Z) int {
		return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Member, b.Member))
	})
	return members
}

func sameZ(t *testing.T, what string, got, want []keyspace.Z) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s gave %v, want %v", what, got, want)
	}
}

// write makes one random change to both c and m.
func (m timedBoard) write(t *testing.T, c *keyspace.Commands, r *rand.Rand, member string) {
	deadlines := m.timedSets["a"]
	deadline, present := deadlines[member]
	ttl, score := time.Duration(r.IntN(40))*time.Millisecond, float64(r.IntN(100))
	opts := []keyspace.ExpireOptions{{}, {}, {NX: true}, {XX: true}, {GT: true}, {LT: true}}[r.IntN(6)]
	var gone []keyspace.Z
	switch action := r.IntN(200); {
	case action < 90:
		equal(t, "ZAdd", must(c.ZAdd("a", keyspace.Z{Member: member, Score: score})) == 0, present)
		deadlines[member], m.scores[member] = deadline, score
	case action < 100:
		if !present {
			m.scores[member] = 0
		}
		deadlines[member], m.scores[member] = deadline, m.scores[member]+score
		equal(t, "ZIncrBy", must(c.ZIncrBy("a", member, score)), m.scores[member])
	case action < 145:
		equal(t, "ZExpireWith", must(c.ZExpireWith("a", ttl, opts, member))[0], m.expire("a", member, ttl, opts))
	case action < 188:
		equal(t, "ZExpireAtWith", must(c.ZExpireAtWith("a", time.Now().Add(ttl), opts, member))[0], m.expire("a", member, ttl, opts))
	case action < 198:
		equal(t, "ZPersist", must(c.ZPersist("a", member))[0] == keyspace.FieldUpdated, !deadline.IsZero())
		if present {
			deadlines[member] = time.Time{}
		}
	case action == 198:
		gone = m.sorted()[:min(1+r.IntN(7), len(deadlines))]
		sameZ(t, "ZPopMinCount", must(c.ZPopMinCount("a", len(gone))), gone)
	default:
		gone = slices.DeleteFunc(m.sorted(), func(z keyspace.Z) bool { return z.Score != score })
		equal(t, "ZRemRangeByScore", must(c.ZRemRangeByScore("a", zset.Between(score, score))), len(gone))
	}
	for _, z := range gone {
		delete(deadlines, z.Member)
	}
}

// reads are each meant to be the first command after members expire.
func (m timedBoard) reads(t *testing.T, c *keyspace.Commands) []func() {
	want := m.sorted()
	return []func(){
		func() { equal(t, "ZCard", must(c.ZCard("a")), len(want)) },
		func() { equal(t, "ZCount", must(c.ZCount("a", zset.AtLeast(0.0))), len(want)) },
		func() { equal(t, "Exists", must(c.Exists("a")), min(len(want), 1)) },
		func() { sameZ(t, "ZRange", must(c.ZRange("a", 0, -1)), want) },
		func() { sameZ(t, "ZRandMemberCount", sortedZ(must(c.ZRandMemberCount("a", 1<<20))), want) },
		func() { sameZ(t, "ZUnion", must(c.ZUnion("none", "a")), want) },
		func() { equal(t, "ZInterCard", must(c.ZInterCard(0, "a", "a")), len(want)) },
		func() {
			scanned, _ := must2(c.ZScan("a", 0, keyspace.ScanOptions{Count: 1 << 20}))
			sameZ(t, "ZScan", sortedZ(scanned), want)
		},
		func() {
			var found []keyspace.Z
			for _, hit := range must(c.GeoSearch("a", geo.Circle{Center: geo.Point{Lng: -180, Lat: -85.05}, Radius: geo.Mile})) {
				found = append(found, keyspace.Z{Member: hit.Member, Score: hit.Score})
			}
			sameZ(t, "GeoSearch", sortedZ(found), want)
		},
		func() {
			for rank, z := range slices.Backward(want) {
				got, _ := must2(c.ZRank("a", z.Member))
				deadline, ttl := m.timedSets["a"][z.Member], must(c.ZTTL("a", z.Member))[0]
				if got != rank || !must(c.ZExpireTime("a", z.Member))[0].Deadline.Equal(deadline) || ttl.TTL != max(time.Until(deadline), 0) {
					t.Fatalf("%s has the rank %d and %v, want %d and %v", z.Member, got, ttl, rank, deadline)
				}
			}
		},
	}
}

func TestSortedMemberDeadlinesMatchModel(t *testing.T) {
	for i, members := range []int{3, 60, 1200} {
		simulate(t, strconv.Itoa(members), func(t *testing.T) {
			db, r := newDB(t, keyspace.Options{}), rand.New(rand.NewPCG(uint64(i), 0))
			model := timedBoard{timedSets{"a": {}}, map[string]float64{}}
			writes := func(c *keyspace.Commands, m timedBoard) {
				for range 1 + members/4 {
					m.write(t, c, r, name("m", r.IntN(members)))
				}
			}
			for round := range sized(40, 600) {
				writes(&db.Commands, model)
				wantErr(t, "Update", db.Update([]string{"a"}, func(tx *keyspace.Tx) error {
					writes(&tx.Commands, timedBoard{model.clone(), maps.Clone(model.scores)})
					return errAbort
				}), errAbort)
				time.Sleep(time.Duration(r.IntN(12)) * time.Millisecond)
				maps.DeleteFunc(model.timedSets["a"], func(_ string, d time.Time) bool { return !d.IsZero() && d.Before(time.Now()) })
				reads := model.reads(t, &db.Commands)
				for i := range reads {
					reads[(i+round)%len(reads)]()
				}
			}
		})
	}
}

func TestSortedMemberDeadlinesFollowCopiesAndNotStores(t *testing.T) {
	for _, n := range []int{2, 1000} {
		db, deadline := newDB(t, keyspace.Options{}), time.Now().Add(time.Hour).Truncate(time.Millisecond)
		for i := range n {
			must(db.ZAdd("src", keyspace.Z{Member: name("m", i), Score: float64(-i)}))
		}
		must(db.ZExpireAt("src", deadline, "m1"))
		must(db.Copy("src", "copy"))
		must(db.ZUnionStore("union", "src"))
		must(db.ZRangeStore("range", "src", 0, -1))
		var saved bytes.Buffer
		check(db.Save(&saved))
		loaded := must(keyspace.Load(&saved, keyspace.Options{}))
		defer loaded.Close()
		for key, want := range map[string]time.Time{"src": deadline, "copy": deadline, "union": {}, "range": {}} {
			if got := must(loaded.ZExpireTime(key, "m1", "m0")); !got[0].Deadline.Equal(want) || got[1].State != keyspace.Persistent {
				t.Errorf("%s of %d has %v, want %v", key, n, got, want)
			}
		}
		must(db.SAdd("set", "m1"))
		wantErr(t, "ZExpire of a set", errOf(db.ZExpire("set", time.Hour, "m1")), keyspace.ErrWrongType)
		wantErr(t, "ZTTL of a set", errOf(db.ZTTL("set", "m1")), keyspace.ErrWrongType)
	}
}
