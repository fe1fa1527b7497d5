package geo

import "fmt"

// Check returns an error if an invariant of g is broken.
func (g *Index[M]) Check() error {
	c := &g.curve
	if c.pages != nil {
		if err := c.pages.Check(); err != nil {
			return err
		}
	}
	if c.pages != nil && (g.Len() <= flatAgain || len(c.keys) > 0) || c.pages == nil && g.Len() > flatMax {
		return fmt.Errorf("the curve has the wrong form for %d members", g.Len())
	}
	var items int
	var lastKey, lastTie uint64
	for at := c.seekKey(0); !at.Done(); at.Skip(1) {
		key, it := at.Keys[0], at.Values[0]
		if items > 0 && (key < lastKey || key == lastKey && it.tie() <= lastTie) {
			return fmt.Errorf("item %d is out of order", items)
		}
		id := g.members.Find(it.member)
		if id < 0 || g.members.At(id).Value != (place{it.point, key, it.arrival}) || key != keyOf(it.point) {
			return fmt.Errorf("item %+v does not match the table", it)
		}
		items, lastKey, lastTie = items+1, key, it.tie()
	}
	if items != g.Len() {
		return fmt.Errorf("%d items for %d members", items, g.Len())
	}
	return nil
}

// SkipArrivals acts as n writes that leave the members as they are.
func (g *Index[M]) SkipArrivals(n uint64) { g.arrivals += n }
