package wal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs/simfs"
)

// slowSyncs makes each sync of a segment take so long, and counts them.
func slowSyncs(fsys *simfs.FS, delay time.Duration) *atomic.Int64 {
	var syncs atomic.Int64
	fsys.Before(func(op simfs.Op) error {
		if op.Name == "Sync" && strings.HasSuffix(op.Path, segmentKind) {
			syncs.Add(1)
			time.Sleep(delay)
		}
		return nil
	})
	return &syncs
}

func roomy(fsys vfs.FS, lazy bool) Config {
	config := small(fsys)
	config.Lazy, config.Interval, config.MinSegment, config.MaxSegment = lazy, time.Second, 8<<10, 8<<10
	return config
}

func TestWritersShareSyncs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := simfs.New()
		d := must(openDiary(roomy(fsys, false)))
		syncs := slowSyncs(fsys, time.Millisecond)
		var wg sync.WaitGroup
		for i := range 64 {
			wg.Go(func() { check(d.write(fmt.Sprint(i))) })
		}
		wg.Wait()
		if syncs.Load() > 2 {
			t.Errorf("64 writers took %d syncs", syncs.Load())
		}
		wantCommits(t, fsys.PowerCut(rand.New(rand.NewPCG(1, 1))), d.commits)
		check(d.shut())
	})
}

func TestALazyLogSyncsEachInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := simfs.New()
		d := must(openDiary(roomy(fsys, true)))
		syncs := slowSyncs(fsys, 0)
		for range 10 {
			d.fill(1)
			time.Sleep(300 * time.Millisecond)
		}
		time.Sleep(time.Hour)
		if syncs.Load() != 3 { // at 1, 2.2 and 3.4 seconds
			t.Errorf("%d syncs, want 3", syncs.Load())
		}
		for seed := range uint64(10) {
			wantCommits(t, fsys.PowerCut(rand.New(rand.NewPCG(seed, 1))), d.commits)
		}

		slowSyncs(fsys, time.Minute)
		start := time.Now()
		for range 10 {
			d.fill(1)
			time.Sleep(300 * time.Millisecond)
		}
		if time.Since(start) < time.Minute {
			t.Error("writes ran more than two seconds ahead of a stuck disk")
		}
		check(d.shut())
	})
}

func TestAFullDiskRefusesAndHeals(t *testing.T) {
	fsys := simfs.New()
	fsys.Limit(1000)
	d := must(openDiary(small(fsys)))
	wantErr(t, "a large write", d.write(strings.Repeat("x", 2000)), vfs.ErrFull)
	var err error
	for err == nil {
		err = d.write("ten bytes.")
	}
	wantErr(t, "write", err, vfs.ErrFull)
	if n := len(d.commits); n < 33 || d.Stats().Refused != 2 { // each takes 15 bytes, and its mark 12
		t.Errorf("%d commits fit, and %d were refused", n, d.Stats().Refused)
	}
	full := fsys.Killed()
	full.Limit(1)
	wantCommits(t, full, d.commits)
	fsys.Limit(0)
	d.fill(10)
	wantCommits(t, fsys.Killed(), d.commits)
}

func TestAFailedSyncStopsWrites(t *testing.T) {
	for _, lazy := range []bool{false, true} {
		fsys := simfs.New()
		d := must(openDiary(roomy(fsys, lazy)))
		must(d.append("unsynced"))
		failing(fsys, "Sync", segmentKind)
		wantErr(t, "Sync", d.Sync(), ErrFailed)
		fsys.Before(nil)
		for what, err := range map[string]error{"write": d.write("later"), "Sync": d.Sync(), "Compact": d.Compact(), "Close": d.shut()} {
			wantErr(t, what, err, ErrFailed)
		}
		wantCommits(t, fsys, []string{"unsynced"})
	}
}

func TestCompactionBoundsTheLog(t *testing.T) {
	fsys := simfs.New()
	config := small(fsys)
	config.CompactAfter = 1000
	d := must(openDiary(config))
	for range 300 {
		d.fill(1)
		d.background.Wait()
		if log, snapshot := d.Stats().Bytes, must(fsys.Size(pathsOf(fsys, snapshotKind)[0])); log > 1000+snapshot/2+int64(maxMark) {
			t.Fatalf("the log has %d bytes, and the snapshot %d", log, snapshot)
		}
	}
	check(errors.Join(d.Compact(), d.shut()))
	if files := fsys.Files(); len(files) != 2 {
		t.Errorf("%d files remain, want a lock and a snapshot", len(files))
	}
	wantErr(t, "Compact", d.Compact(), ErrClosed)
	wantErr(t, "Sync", d.Sync(), ErrClosed)
	wantCommits(t, fsys, d.commits)
}

func TestShortRunsAreCompacted(t *testing.T) {
	fsys := simfs.New()
	var d *diary
	for range manySegments + 5 {
		d = must(openDiary(small(fsys)))
		d.fill(1)
		check(d.shut())
	}
	if n := len(pathsOf(fsys, segmentKind)); n > 6 {
		t.Errorf("%d segments remain", n)
	}
	wantCommits(t, fsys, d.commits)
}

func TestOpenFinishesACompactionThatWasKilled(t *testing.T) {
	fsys, d, _ := written()
	fsys.Put(d.dir.pathOf(partialKind, 0), "half")
	config := small(fsys)
	config.CompactAfter = 10
	if stats := must(openDiary(config)).Stats(); stats.LastCompaction.IsZero() {
		t.Errorf("Open returned with %+v", stats)
	}
}

func TestAFailedCompactionIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := simfs.New()
		config := roomy(fsys, false)
		config.CompactAfter = 100
		d := must(openDiary(config))
		failing(fsys, "Rename", partialKind)
		d.fill(20)
		time.Sleep(time.Hour)
		wantErr(t, "Stats", d.Stats().CompactionError, errInjected)
		wantCommits(t, fsys.Killed(), d.commits)
		fsys.Before(nil)
		time.Sleep(time.Minute + time.Second)
		if stats := d.Stats(); stats.CompactionError != nil || stats.Bytes != 0 || time.Since(stats.LastCompaction) > time.Minute+time.Second {
			t.Errorf("Stats are %+v", stats)
		}
		check(d.shut())
	})
}

func TestOthersFilesAreLeftAlone(t *testing.T) {
	fsys, d, _ := written()
	others := map[string]string{}
	for _, name := range []string{"0001.log", "a.snapshot", "b.partial", "cinnabar2-notes", filepath.Base(d.dir.pathOf(segmentKind, 0)) + ".bak"} {
		others[filepath.Join(testDir, name)] = name
		fsys.Put(filepath.Join(testDir, name), name)
	}
	d = must(openDiary(small(fsys)))
	check(errors.Join(d.Compact(), d.shut()))
	for path, want := range others {
		if got := fsys.Files()[path]; got != want {
			t.Errorf("%s holds %q", path, got)
		}
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	fsys, _, _ := written()
	const name = "cinnabar12-0123456789ab-anything"
	fsys.Put(filepath.Join(testDir, name), "")
	before := fsys.Files()
	_, err := openDiary(small(fsys))
	wantErr(t, "Open", err, ErrVersion)
	wantErr(t, "Create", Create(fsys, testDir, nil), ErrVersion)
	if !strings.Contains(err.Error(), name) || !maps.Equal(fsys.Files(), before) {
		t.Errorf("the error is %q, or the files have changed", err)
	}
}

func TestCreateAndRead(t *testing.T) {
	fsys, want := simfs.New(), []string{"a", "b"}
	wantErr(t, "Read", Read(fsys, testDir, &diary{}), fs.ErrNotExist)
	check(Create(fsys, testDir, func(w io.Writer) error { return (&diary{commits: want}).Save(w, noInstant) }))
	wantErr(t, "Create", Create(fsys, testDir, nil), fs.ErrExist)
	wantCommits(t, fsys.PowerCut(rand.New(rand.NewPCG(1, 1))), want)
	d := must(openDiary(small(fsys)))
	wantErr(t, "Read", Read(fsys, testDir, &diary{}), vfs.ErrLocked)
	check(d.shut())
}

func TestConcurrentWritersOnRealFiles(t *testing.T) {
	for _, lazy := range []bool{false, true} {
		dir, d := t.TempDir(), &diary{}
		config := Config{FS: vfs.OS, Lazy: lazy, Interval: time.Millisecond, MinSegment: 1 << 10, MaxSegment: 8 << 10, CompactAfter: 20 << 10}
		d.Log = must(Open(dir, config, d))
		d.StartCompacting()
		var wg sync.WaitGroup
		for writer := range 16 {
			wg.Go(func() {
				for i := range 50 {
					check(d.write(fmt.Sprint(writer, strings.Repeat("-", i*i*writer%700), i)))
				}
			})
		}
		wg.Wait()
		check(d.write(strings.Repeat("larger than a read ", readSize/10)))
		check(d.shut())
		read := &diary{}
		check(Read(vfs.OS, dir, read))
		if err := (promise{d.commits, 801, 801}).keptBy(read.commits); err != nil || d.snapshot.start == 0 {
			t.Errorf("lazy %t: %.500v; the snapshot is at %d", lazy, err, d.snapshot.start)
		}
	}
}
