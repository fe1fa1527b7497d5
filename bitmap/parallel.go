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

// divide cuts the merge's keys into a range for each core that should work on it.
func (m *merge) divide() []keyRange {
	n := min(m.blocks/shareBlocks, len(m.longest), maxShares)
	if n > 1 { // asking takes a lock
		n = min(n, runtime.GOMAXPROCS(0))
	}
	shares := []keyRange{m.keys}
	for i := 1; i < n; i++ {
		shares[i-1].to = int(m.longest[i*len(m.longest)/n].key)
		shares = append(shares, keyRange{shares[i-1].to, m.keys.to})
	}
	return shares
}

// inParallel returns f of each share, once all have finished.
func inParallel[R any](shares []keyRange, f func(keyRange) R) []R {
	results := make([]R, len(shares))
	if len(shares) == 1 {
		results[0] = f(shares[0])
		return results
	}
	var wg sync.WaitGroup
	for i, share := range shares {
		wg.Go(func() { results[i] = f(share) })
	}
	wg.Wait()
	return results
}
