package value

import (
	"strconv"
	"testing"
)

func TestAnAddToASketchNotesAFewBytes(t *testing.T) {
	var s, replayed Sketch
	j, long := &Journal{Listened: true}, 0
	s.Start(j)
	for i := range 20_000 {
		if _, err := s.Add(j, strconv.Itoa(i)); err != nil {
			t.Fatal(err)
		}
		if len(j.Effects) > 32 && i > 0 {
			long++
		}
		for e := range j.Effects.All {
			if err := replayed.Apply(e); err != nil {
				t.Fatal(err)
			}
		}
		j.Reset()
	}
	if long != 1 || string(replayed.bytes) != string(s.bytes) {
		t.Errorf("%d effects were long, want only the change to dense; or they give other bytes", long)
	}
}
