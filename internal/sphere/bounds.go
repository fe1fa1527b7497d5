package sphere

import (
	"cmp"
	"math"
	"slices"
)

// bounds is a range of longitudes and latitudes, ends included. It does not wrap.
type bounds struct{ west, east, south, north float64 }

func boundsOf(points ...Point) bounds {
	b := bounds{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)}
	for _, p := range points {
		b = b.union(bounds{p.Lng, p.Lng, p.Lat, p.Lat})
	}
	return b
}

func (b bounds) union(c bounds) bounds {
	return bounds{min(b.west, c.west), max(b.east, c.east), min(b.south, c.south), max(b.north, c.north)}
}

func (b *bounds) holds(p Point) bool {
	return b.west <= p.Lng && p.Lng <= b.east && b.south <= p.Lat && p.Lat <= b.north
}

func (b *bounds) meets(c bounds) bool {
	return b.west <= c.east && c.west <= b.east && b.south <= c.north && c.south <= b.north
}

func (b *bounds) middle() Point { return Point{(b.west + b.east) / 2, (b.south + b.north) / 2} }

// A grove finds shapes by their bounds. It is a binary tree, laid out in a slice:
// the middle shape is the root, and those either side of it are groves.
type grove[T any] []tree[T]

type tree[T any] struct {
	all   bounds // of the grove that this is the root of
	own   bounds
	shape T
}

// arrange makes a tree of shapes that have their own bounds and are in any order.
func (g grove[T]) arrange() {
	if len(g) == 0 {
		return
	}
	all := g[0].own
	for i := range g {
		all = all.union(g[i].own)
	}
	slices.SortFunc(g, func(a, b tree[T]) int {
		if all.east-all.west > all.north-all.south {
			return cmp.Compare(a.own.middle().Lng, b.own.middle().Lng)
		}
		return cmp.Compare(a.own.middle().Lat, b.own.middle().Lat)
	})
	root := len(g) / 2
	g[root].all = all
	g[:root].arrange()
	g[root+1:].arrange()
}

// any reports whether test is true of a shape whose bounds meet b.
func (g grove[T]) any(b bounds, test func(*T) bool) bool {
	if len(g) == 0 {
		return false
	}
	root := len(g) / 2
	t := &g[root]
	return t.all.meets(b) && (t.own.meets(b) && test(&t.shape) || g[:root].any(b, test) || g[root+1:].any(b, test))
}
