package prefetch

import (
	"slices"
	"testing"
)

func TestHintsChangeNothingAndDoNotAllocate(t *testing.T) {
	want := []string{"", "a", "a string that is longer than the sixty-four bytes of one cache line"}
	texts := slices.Clone(want)
	var page [1000]int
	allocs := testing.AllocsPerRun(10, func() {
		Of(&page)
		Of(new(struct{}))
		Text(&page[0])
		Slice([]int(nil))
		for i := range texts {
			Slice(texts[i:])
			Text(&texts[i])
		}
		var b Batch
		b.Fetch()
		for i := range page {
			Add(&b, &page[i])
			AddText(&b, &texts[i%len(texts)])
		}
		b.Fetch()
	})
	if allocs != 0 || !slices.Equal(texts, want) {
		t.Errorf("%v allocations, and the strings are now %q", allocs, texts)
	}
}
