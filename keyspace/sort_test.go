package keyspace_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestSortMatchesAPlainSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	kinds := []func() string{
		func() string { return strconv.Itoa(r.IntN(1e9)) },
		func() string { return strconv.Itoa(r.IntN(9)-4) + "." + strings.Repeat("0", r.IntN(30)) },
		func() string { return fmt.Sprint(math.Ldexp(r.NormFloat64(), r.IntN(2000)-1000)) },
		func() string { return fmt.Sprint(1 + math.Ldexp(float64(r.IntN(300)), -52)) },
		func() string { return []string{"inf", "-inf", "-0", "0"}[r.IntN(4)] },
	}
	for round := range 200 {
		key, mix := strconv.Itoa(round), r.Perm(len(kinds))[:1+r.IntN(3)]
		want, scores := make([]string, 1+r.IntN(1<<r.IntN(12))), map[string]float64{}
		for i := range want {
			want[i] = kinds[mix[r.IntN(len(mix))]]()
			scores[want[i]], _ = strconv.ParseFloat(want[i], 64)
		}
		if _, err := db.RPush(key, want...); err != nil {
			t.Fatal(err)
		}
		slices.SortFunc(want, func(a, b string) int { return cmp.Or(cmp.Compare(scores[a], scores[b]), cmp.Compare(a, b)) })
		opts := keyspace.SortOptions{Desc: r.IntN(2) == 0}
		if opts.Desc {
			slices.Reverse(want)
		}
		if r.IntN(2) == 0 {
			opts.Limit = &keyspace.Limit{Offset: r.IntN(len(want)), Count: r.IntN(len(want))}
			want = want[opts.Limit.Offset:min(opts.Limit.Offset+opts.Limit.Count, len(want))]
		}
		if got, err := db.SortWith(key, opts); err != nil || !slices.Equal(got, want) {
			t.Fatalf("round %d: got %v, %v; want %v", round, got, err, want)
		}
	}
}
