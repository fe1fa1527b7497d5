package bitmap

import (
	"runtime"
	"sync"
)

// One core cannot draw all that memory can supply, so large dense operands are
// combined on a few. Each gets at least shareBlocks blocks, which is 4 MiB.
const (
	shareBlocks = 512
	maxShares   = 4
)

// divide cuts the merge's keys into a range for each core. It returns nil if one
// core should do it all.
func (m *merge) divide() []keyRange {
	n := min(m.blocks/shareBlocks, len(m.longest), maxShares)
	if n > 1 { // asking takes a lock
		n = min(n, runtime.GOMAXPROCS(0))
	}
	if n < 2 {
		return nil
	}
	shares := []keyRange{m.keys}
	for i := 1; i < n; i++ {
		shares[i-1].to = int(m.longest[i*len(m.longest)/n].key)
		shares = append(shares, keyRange{shares[i-1].to, m.keys.to})
	}
	return shares
}

// inParallel returns f of each share, once all have finished.
func inParallel[R any](m merge, shares []keyRange, f func(*merge, keyRange) R) []R {
	results := make([]R, len(shares))
	var wg sync.WaitGroup
	for i, share := range shares {
		wg.Go(func() { results[i] = f(&m, share) })
	}
	wg.Wait()
	return results
}
