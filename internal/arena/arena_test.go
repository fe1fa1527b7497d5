package arena

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// owner remembers where its records are, and what a reader was given of each.
type owner struct {
	Arena[struct{}]
	texts map[Ref]string
	refs  []Ref
}

func (o *owner) add(text string) Ref {
	ref, room := o.Alloc(len(text))
	copy(room, text)
	o.texts[ref] = text
	return ref
}

func (o *owner) free(ref Ref) {
	o.Free(ref, len(o.texts[ref]))
	delete(o.texts, ref)
}

func (o *owner) compact() {
	for o.Wasteful() {
		victim := o.Victim()
		var inVictim []int
		for i, ref := range o.refs {
			if ref.Chunk() == victim {
				inVictim = append(inVictim, i)
			}
		}
		for _, i := range inVictim {
			old := o.refs[i]
			o.refs[i] = o.add(o.texts[old])
			o.free(old)
		}
	}
}

func TestShrinkingRecordsLeavesAVictimThatCanBeEmptied(t *testing.T) {
	o := owner{texts: map[Ref]string{}}
	for o.Len() < 2 {
		o.refs = append(o.refs, o.add(strings.Repeat("x", 100)))
	}
	o.free(o.refs[len(o.refs)-1]) // which leaves the open chunk with no live record
	o.refs = o.refs[:len(o.refs)-1]
	for i := 0; !o.Wasteful(); i++ {
		o.Resize(o.refs[i], 100, 1)
		o.texts[o.refs[i]] = "x"
	}
	if victim := o.Victim(); victim != 0 {
		t.Errorf("the victim is chunk %d, which has nothing to move", victim)
	}
}

func TestARecordGrowsOnlyIntoFiller(t *testing.T) {
	var a Arena[struct{}]
	first, room := a.Alloc(10)
	copy(room, "0123456789")
	last, room := a.Alloc(3)
	copy(room, "end")
	if !a.Resize(first, 10, 4) || !a.Resize(first, 4, 10) || a.Resize(first, 10, 11) || !a.Resize(last, 3, 20) {
		t.Error("a record must regain what it gave up, stop at its neighbor, and grow at the end")
	}
	if string(a.At(first)[:4]) != "0123" || string(a.At(last)[:3]) != "end" || a.live != 30 || a.dead != 0 {
		t.Errorf("the chunk is %q, of which %d bytes are live and %d dead", a.At(first), a.live, a.dead)
	}
}

func TestRecordsSurviveAndMemoryFollowsThem(t *testing.T) {
	for _, longest := range []int{40, 600, 5000} {
		random := rand.New(rand.NewPCG(1, uint64(longest)))
		o, live := owner{texts: map[Ref]string{}}, 0
		lent := map[*string]string{}
		for step := range 24_000 {
			if adds := 80 - 25*(step/6000); len(o.refs) == 0 || random.IntN(100) < adds {
				text := strings.Repeat(string(rune('a'+step%26)), 1+random.IntN(longest))
				ref := o.add(text)
				o.refs, live = append(o.refs, ref), live+len(text)
				if step%50 == 0 {
					lent[new(Text(o.At(ref)[:len(text)]))] = text
				}
			} else {
				i := random.IntN(len(o.refs))
				if want := o.texts[o.refs[i]]; string(o.At(o.refs[i])[:len(want)]) != want {
					t.Fatalf("step %d: a record of %d bytes has changed", step, len(want))
				}
				live -= len(o.texts[o.refs[i]])
				o.free(o.refs[i])
				o.refs[i], o.refs = o.refs[len(o.refs)-1], o.refs[:len(o.refs)-1]
			}
			o.compact()
			if used := o.MemoryUsage(); used < live || used > live*3/2+maxChunk {
				t.Fatalf("step %d: %d live bytes take %d", step, live, used)
			}
		}
		for got, want := range lent {
			if *got != want {
				t.Fatalf("a string of %d bytes changed after it was returned", len(want))
			}
		}
	}
}

func TestLargeRecordsWasteLittleAtAnyCount(t *testing.T) {
	const size = 1003 // seven of them would take a whole 8 KiB
	var a Arena[struct{}]
	for n := 1; n <= 200; n++ {
		a.Alloc(size)
		held := 0
		for i := range a.Len() {
			held += cap(a.Chunk(i).Data)
		}
		if held > n*1024+n*size/24 {
			t.Fatalf("%d records take %d bytes", n, held)
		}
	}
}
