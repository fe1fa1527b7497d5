package geo

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// This instance also lets importers, which compile Index's methods themselves,
// inline the helpers of our internal packages. Without one, a look-up allocates.
var _ json.Marshaler = (*Index[string])(nil)

// jsonMember has pointers, to tell a missing field from a zero one.
type jsonMember[M any] struct {
	Member *M       `json:"member"`
	Lng    *float64 `json:"lng"`
	Lat    *float64 `json:"lat"`
}

// MarshalJSON encodes g as an array of {"member": ..., "lng": ..., "lat": ...},
// in no particular order. A member that is a string but not valid UTF-8 is an
// error.
func (g *Index[M]) MarshalJSON() ([]byte, error) {
	members := make([]jsonMember[M], g.Len())
	for id := range members {
		e := g.members.At(id)
		members[id] = jsonMember[M]{&e.Key, &e.Value.point.Lng, &e.Value.point.Lat}
	}
	return jsontext.Marshal(members)
}

// UnmarshalJSON replaces the contents of g with what [Index.MarshalJSON] encoded.
// A repeated member keeps its last point. JSON's null changes nothing, and
// neither does an error.
func (g *Index[M]) UnmarshalJSON(data []byte) error {
	var members []jsonMember[M]
	if err := json.Unmarshal(data, &members); err != nil || members == nil {
		return err
	}
	fresh := Index[M]{arrivals: g.arrivals}
	for i, m := range members {
		if m.Member == nil || m.Lng == nil || m.Lat == nil {
			return fmt.Errorf("element %d needs a member, a lng and a lat", i)
		}
		// Into an interface, encoding/json decodes maps and slices.
		if !reflect.ValueOf(m.Member).Elem().Comparable() {
			return fmt.Errorf("element %d: a member cannot be an array or an object", i)
		}
		if _, err := fresh.Add(*m.Member, Point{*m.Lng, *m.Lat}); err != nil {
			return fmt.Errorf("element %d: %w", i, err)
		}
	}
	g.members, g.curve, g.arrivals = fresh.members, fresh.curve, fresh.arrivals
	return nil
}
