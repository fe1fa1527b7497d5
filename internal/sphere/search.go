package sphere

// A Hit is a member that a search has found, or is about to test.
type Hit struct {
	Point    Point
	Distance float64
	ID       uint // the owner's number for the member
}

// A Search is the input and the working memory of a [Scan] or a [Walk]. Its
// owner sets the first three fields, and may reuse it.
type Search struct {
	Region
	Grid  *Grid
	Cover []Patch // in order of key, and together holding the region

	Hits []Hit  // the result of a scan
	todo []task // the next is last

	// A walk's queues index the slices beside them, which only grow.
	cells     []task
	cellQueue queue
	spots     []Spot
	spotQueue queue

	spare      []Hit
	bucketEnds []int // of a sort
}

// A task is a cell that is still to be read.
type task struct {
	Patch
	inside bool // it lies wholly in the region
}

// sift measures hits, moves those in the region to the front, and returns how
// many they are. If they are known to be inside, that saves testing a polygon.
func (r *Region) sift(hits []Hit, inside bool) (kept int) {
	measure(r.origin, hits)
	if radius := r.radius; r.kind == circle || inside {
		for i := range hits {
			hits[kept] = hits[i]
			kept += OneIf(hits[i].Distance <= radius)
		}
		return kept
	}
	for _, hit := range hits {
		hits[kept] = hit
		kept += OneIf(hit.Distance <= r.radius && r.encloses(hit.Point))
	}
	return kept
}

// OneIf turns a condition into a number, for loops that would mispredict a branch.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
