package keyspace_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// timedSets models sets as the deadline of each member, which is zero for none.
type timedSets map[string]map[string]time.Time

func (m timedSets) clone() timedSets {
	return timedSets{"a": maps.Clone(m["a"]), "b": maps.Clone(m["b"])}
}

func (m timedSets) expire(key, member string, ttl time.Duration, opts keyspace.ExpireOptions) keyspace.FieldOutcome {
	old, ok := m[key][member]
	deadline := time.Now().Add(ttl)
	switch {
	case !ok:
		return keyspace.FieldMissing
	case opts.NX && !old.IsZero(), opts.XX && old.IsZero(),
		opts.GT && (old.IsZero() || !deadline.After(old)), opts.LT && !old.IsZero() && !deadline.Before(old):
		return keyspace.FieldSkipped
	case ttl == 0:
		delete(m[key], member)
		return keyspace.FieldDeleted
	}
	m[key][member] = deadline
	return keyspace.FieldUpdated
}

// write makes one random change to both c and m.
func (m timedSets) write(t *testing.T, c *keyspace.Commands, r *rand.Rand, member string) {
	key, other := "a", "b"
	if r.IntN(3) == 0 {
		key, other = other, key
	}
	deadline, present := m[key][member]
	ttl := time.Duration(r.IntN(40)) * time.Millisecond
	opts := []keyspace.ExpireOptions{{}, {}, {NX: true}, {XX: true}, {GT: true}, {LT: true}}[r.IntN(6)]
	switch action := r.IntN(400); {
	case action < 190:
		equal(t, "SAdd", must(c.SAdd(key, member)) == 0, present)
		m[key][member] = deadline
	case action < 270:
		equal(t, "SExpireWith", must(c.SExpireWith(key, ttl, opts, member))[0], m.expire(key, member, ttl, opts))
	case action < 340:
		got := must(c.SExpireAtWith(key, time.Now().Add(ttl), opts, member))
		equal(t, "SExpireAtWith", got[0], m.expire(key, member, ttl, opts))
	case action < 360:
		equal(t, "SPersist", must(c.SPersist(key, member))[0] == keyspace.FieldUpdated, !deadline.IsZero())
		if present {
			m[key][member] = time.Time{}
		}
	case action < 390:
		equal(t, "SMove", must(c.SMove(key, other, member)), present)
		if _, there := m[other][member]; present && !there {
			m[other][member] = deadline
		}
		delete(m[key], member)
	case action < 398:
		popped, ok := must2(c.SPop(key))
		_, alive := m[key][popped]
		equal(t, "SPop", []bool{ok, alive}, []bool{len(m[key]) > 0, ok})
		delete(m[key], popped)
	case action == 398:
		must(c.SUnionStore(other, key))
		m[other] = map[string]time.Time{}
		for member := range m[key] {
			m[other][member] = time.Time{}
		}
	case len(m[key]) > 0:
		must(c.CopyWith(key, other, keyspace.CopyOptions{Replace: true}))
		m[other] = maps.Clone(m[key])
	}
}

func (m timedSets) check(t *testing.T, c *keyspace.Commands) {
	sorted := func(members []string) []string { return slices.Sorted(slices.Values(members)) }
	union := maps.Clone(m["a"])
	maps.Copy(union, m["b"])
	equal(t, "SUnion", sorted(must(c.SUnion("a", "b"))), slices.Sorted(maps.Keys(union)))
	equal(t, "SInterCard", must(c.SInterCard(0, "a", "b")), len(m["a"])+len(m["b"])-len(union))
	for key, deadlines := range m {
		want := slices.Sorted(maps.Keys(deadlines))
		scanned, _ := must2(c.SScan(key, 0, keyspace.ScanOptions{Count: 1 << 20}))
		equal(t, "SScan", sorted(scanned), want)
		equal(t, "SMembers", sorted(must(c.SMembers(key))), want)
		equal(t, "SRandMemberCount", sorted(must(c.SRandMemberCount(key, 1<<20))), want)
		equal(t, "SCard", must(c.SCard(key)), len(want))
		equal(t, "Exists", must(c.Exists(key)), min(len(want), 1))
		ttls, times := must(c.STTL(key, want...)), must(c.SExpireTime(key, want...))
		for i, member := range want {
			deadline, ttl := deadlines[member], keyspace.FieldTTL{State: keyspace.Persistent}
			if !deadline.IsZero() {
				ttl = keyspace.FieldTTL{TTL: time.Until(deadline), State: keyspace.Expiring}
			}
			if ttls[i] != ttl || !times[i].Deadline.Equal(deadline) {
				t.Fatalf("%s has %v and %v, want %v", member, ttls[i], times[i], deadline)
			}
		}
	}
}

func TestMemberDeadlinesMatchModel(t *testing.T) {
	for i, members := range []int{3, 60, 1200} {
		simulate(t, strconv.Itoa(members), func(t *testing.T) {
			db, r := newDB(t, keyspace.Options{}), rand.New(rand.NewPCG(uint64(i), 0))
			model := timedSets{"a": {}, "b": {}}
			writes := func(c *keyspace.Commands, m timedSets) {
				for range 1 + members/4 {
					m.write(t, c, r, name([]string{"", "m"}[i%2], r.IntN(members)))
				}
			}
			for range sized(60, 600) {
				writes(&db.Commands, model)
				wantErr(t, "Update", db.Update([]string{"a", "b"}, func(tx *keyspace.Tx) error {
					writes(&tx.Commands, model.clone())
					return errAbort
				}), errAbort)
				time.Sleep(time.Duration(r.IntN(12)) * time.Millisecond)
				for _, deadlines := range model {
					maps.DeleteFunc(deadlines, func(_ string, d time.Time) bool { return !d.IsZero() && d.Before(time.Now()) })
				}
				if model.check(t, &db.Commands); t.Failed() {
					return
				}
			}
		})
	}
}

func TestMemberDeadlineArguments(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	must(db.SAdd("set", "a"))
	must(db.HSet("hash", keyspace.Field{Name: "a"}))
	wantErr(t, "a negative TTL", errOf(db.SExpire("set", -1, "a")), keyspace.ErrInvalidTTL)
	wantErr(t, "a time before 1970", errOf(db.SExpireAt("set", time.Time{}, "a")), keyspace.ErrInvalidTTL)
	wantErr(t, "SExpire of a hash", errOf(db.SExpire("hash", time.Hour, "a")), keyspace.ErrWrongType)
	wantErr(t, "STTL of a hash", errOf(db.STTL("hash", "a")), keyspace.ErrWrongType)
	equal(t, "STTL", must(db.STTL("set", "a", "b")), []keyspace.FieldTTL{{State: keyspace.Persistent}, {}})
}
