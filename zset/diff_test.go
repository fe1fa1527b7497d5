package zset_test

import (
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

// counted is a source that counts its look-ups.
type counted struct {
	*board
	lookups *int
}

func (c counted) Score(member string) (float64, bool) {
	*c.lookups++
	return c.board.Score(member)
}

func TestDiffOfManySetsIsLinear(t *testing.T) {
	const n = 2000
	lookups := 0
	sets := []counted{{numbered(2 * n), &lookups}, {numbered(n), &lookups}}
	for i := range n {
		one := new(board)
		if _, err := one.Add(name(2*i), 0); err != nil {
			t.Fatal(err)
		}
		sets = append(sets, counted{one, &lookups})
	}
	diff := zset.Diff(sets...)
	for member, score := range diff.All() {
		if score < n || int(score)%2 == 0 {
			t.Fatalf("%s is in the difference", member)
		}
	}
	if diff.Len() != n/2 || lookups > 4*n {
		t.Errorf("%d members after %d look-ups, want %d after at most %d", diff.Len(), lookups, n/2, 4*n)
	}
}
