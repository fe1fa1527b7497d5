package wal

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs/simfs"
)

// written returns a closed directory whose log has several segments, and the
// position at which each of its commits ends.
func written() (fsys *simfs.FS, d *diary, ends []uint64) {
	fsys = simfs.New()
	d = must(openDiary(small(fsys)))
	for i := range 12 {
		ends = append(ends, must(d.append(strings.Repeat(string(rune('a'+i)), i*i%70))))
		if i%3 != 1 {
			check(d.Sync())
		}
	}
	check(d.shut())
	return fsys, d, ends
}

func endedBy(ends []uint64, position uint64) int {
	n, _ := slices.BinarySearch(ends, position+1)
	return n
}

func TestLogCutAtEveryByte(t *testing.T) {
	whole, original, ends := written()
	files, r := whole.Files(), rand.New(rand.NewPCG(4, 4))
	segments := must(original.dir.list()).segments
	for cut := range original.end + 1 {
		garbage := make([]byte, 1+r.IntN(200))
		for i := range garbage {
			garbage[i] = byte(r.Uint32())
		}
		for _, tail := range []string{"", strings.Repeat("\x00", 100), "\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\x7f", string(garbage)} {
			fsys, intact := whole.Killed(), cut
			for _, s := range segments {
				if path := original.dir.pathOf(segmentKind, s.start); s.start > cut {
					check(fsys.Remove(path))
				} else if s.end() >= cut {
					fsys.Put(path, files[path][:cut-s.start]+tail)
					for rest := files[path][cut-s.start:]; len(rest) > 0 && intact-cut < uint64(len(tail)) && rest[0] == tail[intact-cut]; rest = rest[1:] {
						intact++ // the tail happens to restore a byte
					}
				}
			}
			want := slices.Clone(original.commits[:endedBy(ends, intact)])
			d, err := openDiary(small(fsys))
			if err != nil {
				t.Fatalf("cut at %d, then %q: %v", cut, tail, err)
			}
			check(errors.Join(d.write("more"), d.write("and more")))
			wantCommits(t, fsys.PowerCut(r), append(want, "more", "and more"))
		}
	}
}

func TestEveryFlippedBitIsReported(t *testing.T) {
	whole, original, ends := written()
	files, last := whole.Files(), ends[len(ends)-1]
	for _, s := range must(original.dir.list()).segments {
		path := original.dir.pathOf(segmentKind, s.start)
		for bit := range 8 * s.size {
			fsys, text, position := whole.Killed(), []byte(files[path]), s.start+bit/8
			text[bit/8] ^= 1 << (bit % 8)
			fsys.Put(path, string(text))
			if position >= last { // the last mark holds no data, and nothing vouches for it
				wantCommits(t, fsys, original.commits)
				continue
			}
			before, d := fsys.Files(), &diary{}
			_, err := Open(testDir, small(fsys), d)
			damage, ok := errors.AsType[*Damage](err)
			if !ok || !errors.Is(err, ErrCorrupt) || !maps.Equal(fsys.Files(), before) || fsys.Held() != 0 {
				t.Fatalf("bit %d of %s: error is %v, with %d files held", bit, path, err, fsys.Held())
			}
			n := endedBy(ends, position)
			if !slices.Equal(d.commits, original.commits[:n]) {
				t.Fatalf("bit %d of %s: read %d commits, want %d", bit, path, len(d.commits), n)
			}
			at := last - uint64(damage.Skipped)
			if at > position || endedBy(ends, at) != n || damage.File != original.dir.pathOf(segmentKind, at-uint64(damage.Offset)) || files[damage.File] == "" {
				t.Fatalf("bit %d of %s is reported as %v, with %d bytes skipped", bit, path, err, damage.Skipped)
			}
		}
	}
}

func TestTheLastSyncIsVouchedFor(t *testing.T) {
	flipLast := func(fsys *simfs.FS) error {
		path := pathsOf(fsys, segmentKind)[0]
		fsys.Put(path, strings.Replace(fsys.Files()[path], "last", "lost", 1))
		return Read(fsys, testDir, &diary{})
	}
	fsys := simfs.New()
	d := must(openDiary(small(fsys)))
	must(d.append("last"))
	recovered := fsys.Killed()
	check(flipLast(fsys.Killed())) // it is not yet synced
	check(d.Sync())
	wantErr(t, "after a kill", flipLast(fsys.Killed()), ErrCorrupt)
	check(d.shut())
	for seed := range uint64(20) {
		wantErr(t, "after Close and a power cut", flipLast(fsys.PowerCut(rand.New(rand.NewPCG(seed, 5)))), ErrCorrupt)
	}
	must(openDiary(small(recovered)))
	wantErr(t, "after a recovery", flipLast(recovered.Killed()), ErrCorrupt)
}

func TestMissingAndForeignFilesAreReported(t *testing.T) {
	whole, _, _ := written()
	other, _, _ := written()
	segments, snapshot := pathsOf(whole, segmentKind), pathsOf(whole, snapshotKind)[0]
	for what, harm := range map[string]func(*simfs.FS){
		"no snapshot":       func(fsys *simfs.FS) { check(fsys.Remove(snapshot)) },
		"a bad snapshot":    func(fsys *simfs.FS) { fsys.Put(snapshot, "other") },
		"no first segment":  func(fsys *simfs.FS) { check(fsys.Remove(segments[0])) },
		"no second segment": func(fsys *simfs.FS) { check(fsys.Remove(segments[1])) },
		"a short segment":   func(fsys *simfs.FS) { fsys.Put(segments[1], whole.Files()[segments[1]][:9]) },
		"another's segment": func(fsys *simfs.FS) { fsys.Put(pathsOf(other, segmentKind)[0], "") },
	} {
		fsys := whole.Killed()
		harm(fsys)
		before := fsys.Files()
		_, err := openDiary(small(fsys))
		wantErr(t, what, err, ErrCorrupt)
		if !maps.Equal(fsys.Files(), before) {
			t.Errorf("%s: the files have changed", what)
		}
	}
}

func TestAMarkIsFoundAcrossReads(t *testing.T) {
	// The second mark lies at each offset around the end of the first read.
	for size := readSize - 3*maxMark; size < readSize+3*maxMark; size += sized(5, 1) {
		fsys := simfs.New()
		config := small(fsys)
		config.Lazy = true
		d := must(openDiary(config))
		must(d.append("first" + strings.Repeat("x", size)))
		must(d.append("second"))
		check(d.shut())
		check(Read(fsys, testDir, &diary{}))
		path := pathsOf(fsys, segmentKind)[0]
		fsys.Put(path, strings.Replace(fsys.Files()[path], "first", "worst", 1))
		wantErr(t, fmt.Sprint(size, " bytes"), Read(fsys, testDir, &diary{}), ErrCorrupt)
	}
}

func FuzzRead(f *testing.F) {
	empty, id := simfs.New(), identity{1, 2, 3, 4, 5, 6}
	dir := directory{empty, testDir, id}
	check(must(dir.lock()).Close())
	empty.Put(dir.pathOf(snapshotKind, 0), "\x00\x00\x00\x01")
	seed := empty.Killed()
	d := must(openDiary(small(seed)))
	d.fill(2)
	check(d.shut())
	log := seed.Files()[dir.pathOf(segmentKind, 0)]
	f.Add(log[:20], log[20:], uint8(0))
	f.Add(log[:3], log[5:], uint8(2))
	f.Add("\x00\x00\x00\x00\xff\xff\xff\xff\x07", "", uint8(0))
	f.Fuzz(func(t *testing.T, first, second string, gap uint8) {
		fsys := empty.Killed()
		fsys.Put(dir.pathOf(segmentKind, 0), first)
		fsys.Put(dir.pathOf(segmentKind, uint64(len(first))+uint64(gap)), second)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		read := &diary{}
		err := Read(fsys, testDir, read)
		runtime.ReadMemStats(&after)
		if got, most := after.TotalAlloc-before.TotalAlloc, uint64(1<<20+32*(len(first)+len(second))); got > most {
			t.Fatalf("allocated %d bytes, want at most %d", got, most)
		}
		if err != nil {
			wantErr(t, "Read", err, ErrCorrupt)
			return
		}
		check(must(openDiary(small(fsys))).write("more"))
		wantCommits(t, fsys.Killed(), append(read.commits, "more"))
	})
}
