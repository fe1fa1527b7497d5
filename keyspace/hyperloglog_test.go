package keyspace_test

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

func addVisitors(db *keyspace.DB, key string, from, to int) {
	for i := from; i < to; i++ {
		must(db.PFAdd(key, name("v", i)))
	}
}

func TestACountFollowsEveryKindOfChange(t *testing.T) {
	for _, n := range []int{10, 1000, 5000} { // with the key, sparse and dense
		db := newDB(t, keyspace.Options{})
		addVisitors(db, "k", 0, n)
		count, text := must(db.PFCount("k")), get(&db.Commands, "k")
		if math.Abs(float64(count)-float64(n)) > 0.025*float64(n) {
			t.Errorf("%d count as %d", n, count)
		}
		wantErr(t, "Update", db.Update([]string{"k"}, func(tx *keyspace.Tx) error {
			for i := range 3000 {
				must(tx.PFAdd("k", name("w", i)))
			}
			if must(tx.PFCount("k")) < count+2500 {
				t.Error("the count ignores what was added")
			}
			return keyspace.ErrFull
		}), keyspace.ErrFull)
		equal(t, "after a rollback", must(db.PFCount("k")), count)
		equal(t, "its bytes", get(&db.Commands, "k"), text)

		check(db.Set("copy", text, 0))
		must(db.SetRange("edited", 0, text))
		for _, key := range []string{"k", "copy", "edited"} {
			equal(t, key, must(db.PFCount(key)), count)
			addVisitors(db, key, n, n+100)
			equal(t, key+" with more", get(&db.Commands, key), get(&db.Commands, "k"))
		}
		must(db.PFCount("k"))
		must(db.SetRange("k", 0, "x"))
		wantErr(t, "after SetRange", errOf(db.PFCount("k")), keyspace.ErrWrongType)
	}
}

func TestADamagedHyperLogLogIsAnError(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	addVisitors(db, "sparse", 0, 20)
	addVisitors(db, "dense", 0, 5000)
	sparse, dense := get(&db.Commands, "sparse"), get(&db.Commands, "dense")
	for text, want := range map[string]error{
		"":                                     keyspace.ErrWrongType,
		"HYLX" + sparse[4:]:                    keyspace.ErrWrongType,
		"HYLL\x02" + sparse[5:]:                keyspace.ErrWrongType,
		dense + "x":                            keyspace.ErrWrongType,
		sparse + "hello":                       keyspace.ErrCorruptHyperLogLog,
		sparse[:len(sparse)-1]:                 keyspace.ErrCorruptHyperLogLog,
		sparse + strings.Repeat("\x7f", 1<<16): keyspace.ErrCorruptHyperLogLog,
	} {
		check(db.Set("bad", text, 0))
		for _, err := range []error{
			errOf(db.PFAdd("bad", "x")), errOf(db.PFCount("bad")), errOf(db.PFCount("sparse", "bad")),
			db.PFMerge("sparse", "dense", "bad"), db.PFMerge("bad", "sparse"),
		} {
			wantErr(t, name("a value of length ", len(text)), err, want)
		}
		equal(t, "afterwards", get(&db.Commands, "bad")+get(&db.Commands, "sparse"), text+sparse)
	}
	check(db.Set("bad", dense[:len(dense)-1]+"\xff", 0))
	wantErr(t, "a rank that no hash gives", errOf(db.PFCount("bad")), keyspace.ErrCorruptHyperLogLog)
}

func TestHyperLogLogsSurviveASnapshotAndAReopen(t *testing.T) {
	dir := t.TempDir()
	db := must(keyspace.Open(dir, keyspace.Options{Sync: keyspace.SyncEverySecond}))
	for _, n := range []int{0, 10, 1000, 5000} {
		must(db.PFAdd(name("k", n)))
		addVisitors(db, name("k", n), 0, n)
	}
	check(db.PFMerge("merged", "k10", "k1000"))
	check(db.Set("text", get(&db.Commands, "k5000"), 0))
	addVisitors(db, "text", 5000, 5100)
	must(db.Append("k10", "x"))
	var snapshot bytes.Buffer
	want := dump(db)
	check(errors.Join(db.Save(&snapshot), db.Close()))
	for _, again := range []*keyspace.DB{must(keyspace.Open(dir, keyspace.Options{})), must(keyspace.Load(&snapshot, keyspace.Options{}))} {
		sameKeys(t, dump(again), want)
		wantErr(t, "the damaged one", errOf(again.PFAdd("k10", "x")), keyspace.ErrCorruptHyperLogLog)
		check(again.Close())
	}
}
