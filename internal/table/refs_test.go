package table

import (
	"testing"

	"github.com/cinnabar/cinnabar/internal/arena"
)

func TestRefsPast32Bits(t *testing.T) {
	var r refs
	want := func(i int) arena.Ref { return arena.Ref(i) << (i % 36) }
	for i := range 3000 {
		r.push(want(i))
	}
	for i := 2999; i >= 0; i-- {
		if r.at(i) != want(i) {
			t.Fatalf("ref %d is %#x, want %#x", i, r.at(i), want(i))
		}
		r.pop()
	}
	if r.bytes != 0 {
		t.Errorf("no refs take %d bytes", r.bytes)
	}
}
