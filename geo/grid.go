package geo

import (
	"math"

	"github.com/golang/geo/s2"
	"github.com/cinnabar/cinnabar/internal/sphere"
)

// keyOf returns the id of the S2 leaf cell that holds p, without the low bit
// that marks it as a leaf.
func keyOf(p sphere.Point) uint64 {
	return uint64(s2.CellIDFromLatLng(s2.LatLngFromDegrees(p.Lat, p.Lng))) >> 1
}

// hilbert is S2's grid: a quadtree on each face of a cube, in Hilbert order.
var hilbert = sphere.NewGrid([4][4]sphere.Step{
	{step(0, 1), step(1, 0), step(3, 0), step(2, 3)},
	{step(0, 0), step(2, 1), step(3, 1), step(1, 2)},
	{step(3, 3), step(2, 2), step(0, 2), step(1, 1)},
	{step(3, 2), step(1, 3), step(0, 3), step(2, 0)},
}, disc)

func step(quarter, orientation uint8) sphere.Step {
	return sphere.Step{Quarter: quarter, Orientation: orientation}
}

func disc(c sphere.Cell) (center sphere.Point, radius float64) {
	ll := s2.CellID(c.First + c.Last() + 1).LatLng()
	radius = s2.MaxDiagMetric.Deriv / 2 / s2.MaxSize * sphere.EarthRadius * float64(uint32(1)<<c.Height)
	return sphere.Point{Lng: ll.Lng.Degrees(), Lat: ll.Lat.Degrees()}, radius
}

// cover appends to cells, in order, a few that together hold r. S2's own bound
// for a cap allocates and spans some twenty times the area, so this one projects
// the cap onto each face.
func cover(cells []sphere.Patch, r *sphere.Region) []sphere.Patch {
	p := r.Center.Vector()
	x, y, z := p.X, p.Y, p.Z
	// The center along each face's axes: two across it, and one through it.
	faces := [s2.NumFaces][3]float64{{y, z, x}, {-x, z, y}, {-x, -y, z}, {-z, -y, -x}, {-z, x, -y}, {y, x, -z}}
	angle := r.Reach / sphere.EarthRadius
	sine := math.Sin(min(angle, math.Pi/2))
	for face := range faces {
		u, v, w := faces[face][0], faces[face][1], faces[face][2]
		if w+angle < 0.577 { // on the face, w is at least 1/√3
			continue
		}
		rect, ok := sphere.Rect{MaxI: s2.MaxSize - 1, MaxJ: s2.MaxSize - 1}, true
		if w > sine+1e-3 { // or else the cap's shadow is unbounded, or nearly so
			var okI, okJ bool
			rect.MinI, rect.MaxI, okI = shadow(u, w, sine)
			rect.MinJ, rect.MaxJ, okJ = shadow(v, w, sine)
			ok = okI && okJ
		}
		if ok {
			root := sphere.Cell{First: uint64(face) << (2 * s2.MaxLevel), Form: sphere.Form{Height: s2.MaxLevel, Orientation: uint8(face & 1)}}
			cells = hilbert.Cover(cells, root, rect, s2.MaxLevel)
		}
	}
	return cells
}

// shadow returns the leaves that a cap spans along one axis of a face, if any.
// The cap's center is at u along that axis and w through the face.
func shadow(u, w, sinRadius float64) (lo, hi uint32, ok bool) {
	d := w*w - sinRadius*sinRadius
	spread := sinRadius * math.Sqrt(u*u+d)
	from, to := (u*w-spread)/d, (u*w+spread)/d
	return leafAt(from), leafAt(to), from <= 1 && to >= -1
}

// leafAt returns the leaf nearest to u, on an axis that spans the face from -1
// to 1. S2 spaces leaves quadratically, to even out their areas.
func leafAt(u float64) uint32 {
	s := math.Sqrt(1+3*math.Abs(u)) / 2
	if u < 0 {
		s = 1 - s
	}
	return uint32(min(max(s*s2.MaxSize, 0), s2.MaxSize-1))
}
