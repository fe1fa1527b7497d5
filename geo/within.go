package geo

// Within returns the members in shape, in no particular order. A shape that is
// not valid gives an [ErrInvalidShape].
//
// Cost: O(log n + k) for n members, k of them in or next to the shape.
// Redis: GEOSEARCH.
func (g *Index[M]) Within(shape Shape) ([]Hit[M], error) {
	s := newSearch[M]()
	defer s.release()
	if err := compile(&s.Region, shape); err != nil {
		return nil, err
	}
	s.scan(&g.curve)
	if len(s.Hits) == 0 {
		return nil, nil
	}
	hits := make([]Hit[M], len(s.Hits))
	for i := range hits {
		hit, found := &hits[i], &s.Hits[i]
		hit.Member = s.item(found.ID).member
		hit.Point, hit.Distance = Point(found.Point), Distance(found.Distance)
	}
	return hits, nil
}
