package bitmap

import (
	"runtime"
	"sort"
	"sync"
)

// One core cannot draw all that memory can supply, so large dense operands are
// combined on a few. Each gets at least partBlocks blocks, which is 4 MiB.
const (
	partBlocks = 512
	maxParts   = 4
)

// divide cuts the cursors at the same keys, into a part for each core. It returns
// nil if one core should do it all.
func divide(cursors []cursor) (parts [][]cursor) {
	var total int
	var longest []block
	for _, c := range cursors {
		if total += len(c.blocks); len(c.blocks) > len(longest) {
			longest = c.blocks
		}
	}
	n := min(total/partBlocks, len(longest), maxParts)
	if n > 1 { // asking takes a lock
		n = min(n, runtime.GOMAXPROCS(0))
	}
	if n < 2 {
		return nil
	}
	for i := 1; i <= n; i++ {
		end := noKey
		if i < n {
			end = int(longest[i*len(longest)/n].key)
		}
		part := make([]cursor, len(cursors))
		for j := range cursors {
			part[j] = cursors[j].takeBefore(end)
		}
		parts = append(parts, part)
	}
	return parts
}

// takeBefore returns and passes the chunks whose keys are below end.
func (c *cursor) takeBefore(end int) (taken cursor) {
	i := sort.Search(len(c.blocks), func(i int) bool { return int(c.blocks[i].key) >= end })
	j := sort.Search(len(c.sparse), func(j int) bool { return int(c.sparse[j].Key) >= end })
	taken, *c = cursor{c.blocks[:i], c.sparse[:j]}, cursor{c.blocks[i:], c.sparse[j:]}
	return taken
}

// inParallel returns f of each part, once all have finished.
func inParallel[R any](parts [][]cursor, f func([]cursor) R) []R {
	results := make([]R, len(parts))
	var wg sync.WaitGroup
	for i, part := range parts {
		wg.Go(func() { results[i] = f(part) })
	}
	wg.Wait()
	return results
}
