package keyspace_test

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestAnEarlierJobIsServedAtItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, start := newDB(t, keyspace.Options{}), time.Now()
		must(db.ZAdd("q", keyspace.DueAt("late", start.Add(time.Hour)), keyspace.Z{Member: "never", Score: math.Inf(1)}))
		time.AfterFunc(time.Minute, func() { must(db.ZAdd("q", keyspace.DueAt("early", start.Add(2*time.Minute+time.Microsecond)))) })

		equal(t, "first", must(db.BZPopDue(t.Context(), "q")).Member, "early")
		equal(t, "its time", time.Since(start), 2*time.Minute+time.Millisecond)
		equal(t, "second", must(db.BZPopDue(t.Context(), "q")).Member, "late")
		equal(t, "its time", time.Since(start), time.Hour)

		ctx, cancel := context.WithTimeout(t.Context(), 1000*24*time.Hour)
		defer cancel()
		wantErr(t, "third", errOf(db.BZPopDue(ctx, "q")), context.DeadlineExceeded)
	})
}

func TestAClaimedJobComesRoundAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, start := newDB(t, keyspace.Options{}), time.Now()
		a, b := keyspace.DueAt("a", start.Add(-time.Second)), keyspace.DueAt("b", start)
		must(db.ZAdd("q", a, b, keyspace.DueAt("c", start.Add(time.Hour))))
		equal(t, "claimed", must(db.ZClaimDue("q", time.Minute, 10)), []keyspace.Z{a, b})
		equal(t, "due under the lease", len(must(db.ZPopDue("q", 10))), 0)
		must(db.ZRem("q", "a"))
		equal(t, "claimed again", must(db.BZClaimDue(t.Context(), "q", time.Minute, 10)), []keyspace.Z{keyspace.DueAt("b", start.Add(time.Minute))})
		equal(t, "its time", time.Since(start), time.Minute)
	})
}

func TestDelayWorkersTakeEachJobOnceAndOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, jobs := newDB(t, keyspace.Options{}), sized(30_000, 1_000_000)
		takeEachOnce(t, jobs, func() {
			r := rand.New(rand.NewPCG(2, 2))
			for job := range jobs {
				must(db.ZAdd("q", keyspace.DueAt(strconv.Itoa(job), time.Now().Add(time.Duration(r.IntN(500))*time.Millisecond))))
				if job%20 == 0 {
					time.Sleep(time.Millisecond)
				}
			}
		}, func(ctx context.Context) (string, error) {
			z, err := db.BZPopDue(ctx, "q")
			if now := time.Now().UnixMilli(); err == nil && z.Due().UnixMilli() != now {
				t.Errorf("job due at %.0f was taken at %d", z.Score, now)
			}
			return z.Member, err
		})
	})
}
