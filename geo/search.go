package geo

import (
	"math"
	"sync"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/internal/sphere"
)

// A search works in reused memory, so that only its result is allocated.
type search[M comparable] struct {
	sphere.Search
	runs [][]item[M] // the parts of pages that a scan has read, which its hits' IDs index
	head []item[M]   // the first that Nearby yields
	pool *sync.Pool
}

// runSize is the most items in a run.
const runSize = max(ordered.PageSize, flatMax)

// pools has a *sync.Pool for each type of search, under a nil pointer of that type.
var pools sync.Map

func newSearch[M comparable]() *search[M] {
	pool, ok := pools.Load((*search[M])(nil))
	if !ok {
		pool, _ = pools.LoadOrStore((*search[M])(nil), new(sync.Pool))
	}
	if s, ok := pool.(*sync.Pool).Get().(*search[M]); ok {
		return s
	}
	return &search[M]{Search: sphere.Search{Grid: hilbert}, pool: pool.(*sync.Pool)}
}

func (s *search[M]) release() {
	clear(s.runs)
	clear(s.head)
	s.runs, s.head = s.runs[:0], s.head[:0]
	s.pool.Put(s)
}

func (s *search[M]) prepare() { s.Cover = cover(s.Cover[:0], &s.Region) }

// scan sets s.Hits to every member in the region.
func (s *search[M]) scan(c *curve[M]) {
	if c.pages == nil {
		sphere.Read(&s.Search, cursor[M]{Keys: c.keys, Values: c.items}, len(c.keys), s.gather)
		return
	}
	s.prepare()
	sphere.Scan(&s.Search, math.MaxInt, c.seekKey, s.gather)
}

// item returns the item of a hit. It is good until the next write.
func (s *search[M]) item(id uint) *item[M] { return &s.runs[id/runSize][id%runSize] }

// gather passes on the items within the region's bounds of latitude and longitude.
func (s *search[M]) gather(_ []uint64, items []item[M], slots []sphere.Hit) (n int) {
	firstID := len(s.runs) * runSize
	s.runs = append(s.runs, items)
	// Squares save taking absolute values. A longitude can also be near the other way round.
	center := s.Center
	latBound, lngBound, wrapBound := s.HalfLat*s.HalfLat, s.HalfLng*s.HalfLng, (360-s.HalfLng)*(360-s.HalfLng)
	for i := range items {
		p := items[i].point
		slots[n].Point, slots[n].ID = p, uint(firstID+i)
		lng, lat := p.Lng-center.Lng, p.Lat-center.Lat
		n += sphere.OneIf(lat*lat <= latBound) & (sphere.OneIf(lng*lng <= lngBound) | sphere.OneIf(lng*lng >= wrapBound))
	}
	for i := range slots[:n] { // for whoever reads the result
		prefetch.Text(&items[slots[i].ID%runSize].member)
	}
	return n
}
