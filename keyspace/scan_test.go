package keyspace_test

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace"
)

func names[T any](seq iter.Seq2[T, error], nameOf func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for element, err := range seq {
			if !yield(nameOf(must(element, err))) {
				return
			}
		}
	}
}

func itself(s string) string { return s }

var scanOptions = keyspace.ScanOptions{Count: 5}

var scannable = map[string]struct {
	add, remove func(c *keyspace.Commands, element string)
	scan        func(db *keyspace.DB) iter.Seq[string]
}{
	"keys": {
		func(c *keyspace.Commands, e string) { check(c.Set(e, "v", 0)) },
		func(c *keyspace.Commands, e string) { must(c.Del(e)) },
		func(db *keyspace.DB) iter.Seq[string] { return names(db.ScanSeq(scanOptions), itself) },
	},
	"hash": {
		func(c *keyspace.Commands, e string) { must(c.HSet("k", keyspace.Field{Name: e})) },
		func(c *keyspace.Commands, e string) { must(c.HDel("k", e)) },
		func(db *keyspace.DB) iter.Seq[string] {
			return names(db.HScanSeq("k", scanOptions), func(f keyspace.Field) string { return f.Name })
		},
	},
	"set": {
		func(c *keyspace.Commands, e string) { must(c.SAdd("k", e)) },
		func(c *keyspace.Commands, e string) { must(c.SRem("k", e)) },
		func(db *keyspace.DB) iter.Seq[string] { return names(db.SScanSeq("k", scanOptions), itself) },
	},
	"zset": {
		func(c *keyspace.Commands, e string) { must(c.ZAdd("k", keyspace.Z{Member: e})) },
		func(c *keyspace.Commands, e string) { must(c.ZRem("k", e)) },
		func(db *keyspace.DB) iter.Seq[string] {
			return names(db.ZScanSeq("k", scanOptions), func(z keyspace.Z) string { return z.Member })
		},
	},
}

// element alternates integers with other text, which sets keep apart.
func element(i int) string { return name([]string{"", "m"}[i%2], i) }

func TestAScanReturnsWhatStaysThroughout(t *testing.T) {
	for kind, k := range scannable {
		for _, stable := range []int{2, 600} {
			t.Run(name(kind, stable), func(t *testing.T) {
				db := newDB(t, keyspace.Options{})
				for i := range stable {
					k.add(&db.Commands, element(i))
				}
				var wg sync.WaitGroup
				var churning atomic.Int32
				churning.Store(2)
				for worker := range 2 {
					wg.Go(func() {
						defer churning.Add(-1)
						churn(db, k.add, k.remove, stable, 1e6*(worker+1))
					})
				}
				defer wg.Wait()
				for churning.Load() > 0 {
					seen := map[string]bool{}
					for e := range k.scan(db) {
						seen[e] = true
						k.add(&db.Commands, element(0)) // the body may write
						runtime.Gosched()
					}
					for i := range stable {
						if !seen[element(i)] {
							t.Fatalf("the scan missed %s", element(i))
						}
					}
				}
			})
		}
	}
}

// churn grows and shrinks a collection, and rolls back the removal of its stable elements.
func churn(db *keyspace.DB, add, remove func(*keyspace.Commands, string), stable, from int) {
	for range 2 {
		for _, change := range []func(*keyspace.Commands, string){add, remove} {
			for i := range 5000 {
				change(&db.Commands, element(from+i))
				if i%10 == 0 {
					runtime.Gosched()
				}
				if i%1000 == 999 {
					_ = db.UpdateAll(func(tx *keyspace.Tx) error {
						for i := range stable {
							remove(&tx.Commands, element(i))
						}
						return errAbort
					})
				}
			}
		}
	}
}

func TestRandomKeyIsUniform(t *testing.T) {
	for _, n := range []int{40, 2000} {
		db, counts := newDB(t, keyspace.Options{}), map[string]int{}
		for i := range n {
			check(db.Set(name("k", i), "v", 0))
		}
		const each = 50
		for range n * each {
			key, _ := must2(db.RandomKey())
			counts[key]++
		}
		chiSquared := float64(each * (n - len(counts)))
		for _, c := range counts {
			chiSquared += float64((c-each)*(c-each)) / each
		}
		if chiSquared > 1.2*float64(n)+80 { // far beyond chance
			t.Errorf("chi-squared over %d keys is %.0f", n, chiSquared)
		}
	}
}
