package hll

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A histogram has the number of registers of each rank.
type histogram [denseMask + 1]int32

// A tally counts registers. Neighbours often have the same rank, so they take
// turns between histograms and need not wait for each other's increments.
type tally [4]histogram

// add counts a group.
func (t *tally) add(w uint64) {
	t[0][w&denseMask]++
	t[1][w>>6&denseMask]++
	t[2][w>>12&denseMask]++
	t[3][w>>18&denseMask]++
	t[0][w>>24&denseMask]++
	t[1][w>>30&denseMask]++
	t[2][w>>36&denseMask]++
	t[3][w>>42&denseMask]++
}

// sum ends the tally.
func (t *tally) sum() *histogram {
	for rank := range t[0] {
		t[0][rank] += t[1][rank] + t[2][rank] + t[3][rank]
	}
	return &t[0]
}

// Count estimates how many distinct elements v has seen.
func Count(v []byte) (int64, error) {
	if err := checkHeader(v); err != nil {
		return 0, err
	}
	var h histogram
	switch {
	case v[staleAt]&stale == 0:
		if err := Check(v); err != nil {
			return 0, err
		}
		return int64(binary.LittleEndian.Uint64(v[countAt:])), nil
	case isDense(v):
		var t tally
		for g := range registers / groupLen {
			t.add(denseGroup((*[denseLen]byte)(v), g))
		}
		return estimate(t.sum())
	case !addRuns(&h, v):
		return 0, ErrCorrupt
	}
	return estimate(&h)
}

// addRuns counts the registers of a sparse value, and reports whether they add up.
func addRuns(h *histogram, v []byte) bool {
	at, total, ranked := headerLen, 0, 0
	for at+8 <= len(v) && total <= registers {
		w := binary.LittleEndian.Uint64(v[at:])
		n, size, second := runsIn(w)
		for flags := w &^ second & (rankFlag * ones); flags != 0; flags &= flags - 1 {
			b := w >> (bits.TrailingZeros64(flags) &^ 7)
			h[b/maxRanked%maxSparseRank+1] += int32(b%maxRanked + 1)
			ranked += int(b%maxRanked + 1)
		}
		at, total = at+size, total+n
	}
	for at < len(v) && total <= registers {
		r := runAt(v, at)
		if at, total = at+r.size, total+r.n; r.rank > 0 {
			h[r.rank] += int32(r.n)
			ranked += r.n
		}
	}
	h[0] = int32(registers - ranked)
	return total == registers
}

// estimate is the improved estimator in Ertl's "New cardinality estimation
// algorithms for HyperLogLog sketches". The conversions to float64 keep a
// compiler from fusing operations, which could move the last digit.
func estimate(h *histogram) (int64, error) {
	const m, alpha = float64(registers), 0.5 / math.Ln2
	count := func(rank int) float64 { return float64(h[rank]) }
	top := denseMask
	for top >= 4 && h[top]|h[top-1]|h[top-2]|h[top-3] == 0 {
		top -= 4
	}
	for h[top] == 0 {
		top--
	}
	if top > maxRank {
		return 0, ErrCorrupt
	}
	z := m * tau((m-count(maxRank))/m)
	for rank := min(top, maxRank-1); rank >= 1; rank-- {
		z = (z + count(rank)) * 0.5
	}
	z += float64(m * sigma(count(0)/m))
	if n := math.Round(alpha * m * m / z); n < math.MaxInt64 {
		return int64(n), nil
	}
	return math.MaxInt64, nil
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	sum := x
	for weight, before := 1.0, -1.0; sum != before; weight *= 2 {
		x *= x
		before, sum = sum, sum+float64(x*weight)
	}
	return sum
}

// tau corrects for the share 1-x of registers that can go no higher.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	sum := 1 - x
	for weight, before := 0.5, -1.0; sum != before; weight /= 2 {
		x = math.Sqrt(x)
		before, sum = sum, sum-float64(float64((1-x)*(1-x))*weight)
	}
	return sum / 3
}
