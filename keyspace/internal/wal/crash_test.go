package wal

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs/simfs"
)

// A script is what one process does after Open: append, append a Large commit,
// write and wait, sync, compact or quit.
const (
	firstScript = "wwaaaaaaaaaswcLwaacaaaaawq"
	laterScript = "aaaawq"
)

// A promise is what recovery must find: a prefix of the history, and no less of
// it than was appended (after a kill) or synced (after a power cut).
type promise struct {
	history          []string
	appended, synced int
}

func (p promise) afterPowerCut() promise { return promise{p.history, p.synced, p.synced} }

func (p promise) keptBy(commits []string) error {
	if n := len(commits); n < p.appended || n > len(p.history) || !slices.Equal(commits, p.history[:n]) {
		return fmt.Errorf("recovered %.12q, want at least %d of %.12q", commits, p.appended, p.history)
	}
	return nil
}

// A process runs a script, and keeps its promise up to date as it goes.
type process struct {
	mu sync.Mutex
	promise
	broken error // what it recovered was not what had been promised
	failed error // what its calls returned
}

func (p *process) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

var serial atomic.Int64

func (p *process) run(config Config, script string) {
	d, err := openDiary(config)
	if p.failed = err; err != nil {
		return
	}
	p.broken = p.keptBy(d.commits)
	p.update(func() { p.promise = promise{slices.Clone(d.commits), len(d.commits), len(d.commits)} })
	for _, step := range script {
		var err error
		switch step {
		case 'a':
			_, err = p.append(d, 11) // of one size, so that stale records line up with new ones
		case 'L':
			_, err = p.append(d, 300)
		case 'w':
			var position uint64
			if position, err = p.append(d, 11); err == nil {
				err = d.Await(position)
			}
		case 's':
			err = d.Sync()
		case 'c':
			err = d.Compact()
		case 'q':
			err = d.shut()
		}
		if err == nil && (strings.ContainsRune("scq", step) || step == 'w' && !config.Lazy) {
			p.update(func() { p.synced = p.appended })
		}
		p.failed = errors.Join(p.failed, err)
	}
}

func (p *process) append(d *diary, size int) (uint64, error) {
	// It ends in zeros, which a short write would seem to have written.
	commit := fmt.Sprintf("%05x", serial.Add(1)%(1<<20)) + strings.Repeat("\x00", size-5)
	p.update(func() { p.history = append(slices.Clip(p.history), commit) })
	position, err := d.append(commit)
	p.update(func() {
		if err == nil {
			p.appended++
		} else {
			p.history = p.history[:p.appended]
		}
	})
	return position, err
}

// An explorer crashes a process at every file operation, and then the process
// that recovers, and so on.
type explorer struct {
	rand    *rand.Rand
	lazy    bool
	follow  int // one crash in this many is followed by more
	hook    func(simfs.Op) error
	crashes int
}

func (e *explorer) explore(fsys *simfs.FS, before promise, scripts ...string) error {
	type moment struct {
		promise
		fs *simfs.FS
		op simfs.Op
	}
	var moments []moment
	p := &process{promise: before}
	fsys.Before(func(op simfs.Op) error {
		p.update(func() { moments = append(moments, moment{p.promise, fsys.Killed(), op}) })
		return e.hook(op)
	})
	config := small(fsys)
	config.Lazy = e.lazy
	p.run(config, scripts[0])
	if err := errors.Join(p.broken, p.failed); err != nil {
		return err
	}
	for _, m := range append(moments, moment{p.promise, fsys, simfs.Op{Name: "the end"}}) {
		for range 2 {
			if err := e.recover(m.fs.PowerCut(e.rand), m.afterPowerCut(), scripts[1:]); err != nil {
				return fmt.Errorf("power cut before %v: %w", m.op, err)
			}
		}
		if err := e.recover(m.fs, m.promise, scripts[1:]); err != nil {
			return fmt.Errorf("kill before %v: %w", m.op, err)
		}
	}
	return nil
}

func (e *explorer) recover(fsys *simfs.FS, before promise, scripts []string) error {
	e.crashes++
	if len(scripts) > 0 && e.rand.IntN(e.follow) == 0 {
		return e.explore(fsys, before, scripts...)
	}
	fsys.Before(nil)
	p := &process{promise: before}
	p.run(small(fsys), "")
	return errors.Join(p.broken, p.failed)
}

func TestCrashAtEveryOperation(t *testing.T) {
	for seed := range uint64(sized(2, 10)) {
		e := explorer{rand: rand.New(rand.NewPCG(seed, 1)), lazy: seed%2 == 1, follow: sized(25, 1)}
		e.hook = func(simfs.Op) error { return nil }
		if err := e.explore(simfs.New(), promise{}, firstScript, laterScript); err != nil {
			t.Fatal(err)
		}
		t.Logf("lazy %t: %d crashes", e.lazy, e.crashes)
	}
}

// syncSite names the call of a sync that a hook is running for.
func syncSite(op simfs.Op) string {
	if !strings.HasPrefix(op.Name, "Sync") {
		return ""
	}
	var callers [12]uintptr
	for frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])]); ; {
		frame, _ := frames.Next()
		if !strings.HasSuffix(frame.File, "_test.go") && !strings.Contains(frame.File, "simfs") {
			return path.Ext(frame.Function)[1:] + "." + op.Name
		}
	}
}

func TestEverySyncIsNeeded(t *testing.T) {
	sites := []string{
		"Publish.Sync", "Publish.SyncDir", "SyncPath.SyncDir", "recover.SyncDir", "rewrite.Sync", "syncFiles.Sync", "syncFiles.SyncDir",
	}
	var mu sync.Mutex
	seen := map[string]bool{}
	for _, removed := range sites {
		e := explorer{rand: rand.New(rand.NewPCG(2, 2)), follow: 8, hook: func(op simfs.Op) error {
			site := syncSite(op)
			mu.Lock()
			defer mu.Unlock()
			if seen[site] = true; site == removed {
				return simfs.ErrSkip
			}
			return nil
		}}
		var err error
		for err == nil && e.crashes < 200_000 {
			err = e.explore(simfs.New(), promise{}, firstScript, laterScript)
		}
		if err == nil {
			t.Errorf("nothing is lost without %s", removed)
		}
		t.Logf("without %s, at crash %d: %.200v", removed, e.crashes, err)
	}
	delete(seen, "")
	delete(seen, "prepare.Sync") // which is there for speed
	if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, sites) {
		t.Errorf("the syncs are %v, want %v", got, sites)
	}
}

func TestFailureAtEveryOperation(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	// This directory has a tail to trim and a segment to remove.
	used, first := simfs.New(), &process{}
	first.run(small(used), "waaaaaas")
	check(first.failed)
	for _, c := range []struct {
		fs      *simfs.FS
		before  promise
		failure error
		lasting bool
	}{
		{simfs.New(), promise{}, errInjected, false},
		{used, first.promise, errInjected, false},
		{used, first.promise, vfs.ErrFull, false},
		{used, first.promise, errInjected, true},
	} {
		var ops atomic.Int64
		for at := int64(1); ops.Load() >= at-1; at++ { // until a run ends before its failure
			fsys, p := c.fs.Killed(), &process{promise: c.before}
			ops.Store(0)
			fsys.Before(func(simfs.Op) error {
				if n := ops.Add(1); n == at || n > at && c.lasting {
					return c.failure
				}
				return nil
			})
			p.run(small(fsys), firstScript)
			fsys.Before(nil)
			if p.broken != nil || p.failed != nil && !strings.Contains(p.failed.Error(), c.failure.Error()) || fsys.Held() != 0 {
				t.Fatalf("operation %d: recovery: %v; calls: %v; %d files held", at, p.broken, p.failed, fsys.Held())
			}
			cut, next, last := &process{promise: p.afterPowerCut()}, &process{promise: p.promise}, &process{}
			cut.run(small(fsys.PowerCut(r)), "")
			next.run(small(fsys), laterScript)
			last.promise = next.afterPowerCut()
			last.run(small(fsys.PowerCut(r)), "")
			if err := errors.Join(cut.broken, cut.failed, next.broken, next.failed, last.broken, last.failed); err != nil {
				t.Fatalf("after operation %d failed (%v): %v", at, p.failed, err)
			}
		}
		if ops.Load() < 100 {
			t.Errorf("the run has only %d operations", ops.Load())
		}
	}
}
