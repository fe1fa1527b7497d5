package geo

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/cinnabar/cinnabar/internal/envelope"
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

// MarshalJSON encodes the index as an array of {"member": ..., "lng": ..., "lat": ...},
// in no particular order. A member that is a string but not valid UTF-8 is an
// error.
func (c contents[M]) MarshalJSON() ([]byte, error) {
	members := make([]jsonMember[M], c.members.Len())
	for id := range members {
		e := c.members.At(id)
		members[id] = jsonMember[M]{&e.Key, &e.Value.point.Lng, &e.Value.point.Lat}
	}
	return jsontext.Marshal(members)
}

// UnmarshalJSON replaces the contents of g with what MarshalJSON encoded.
// A repeated member keeps its last point. JSON's null changes nothing, and
// neither does an error.
func (g *Index[M]) UnmarshalJSON(data []byte) error {
	var members []jsonMember[M]
	if err := json.Unmarshal(data, &members); err != nil || members == nil {
		return err
	}
	fresh := g.successor()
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
	g.contents = fresh.contents
	return nil
}

// successor returns an empty index whose members will all arrive after g's.
func (g *Index[M]) successor() *Index[M] {
	return &Index[M]{contents: contents[M]{arrivals: g.arrivals}}
}

// MarshalBinary encodes the index with a version and a checksum, and its members
// as encoding/gob does. Strings may hold any bytes.
func (c contents[M]) MarshalBinary() ([]byte, error) {
	n := c.members.Len()
	members, lngs, lats := make([]M, n), make([]float64, n), make([]float64, n)
	for id := range n {
		e := c.members.At(id)
		members[id], lngs[id], lats[id] = e.Key, e.Value.point.Lng, e.Value.point.Lat
	}
	return envelope.Marshal(envelope.Geo, members, lngs, lats)
}

// UnmarshalBinary replaces the contents of g with what MarshalBinary encoded. Data
// that is damaged, or of another type or version, is an error and changes nothing.
func (g *Index[M]) UnmarshalBinary(data []byte) error {
	var members []M
	var lngs, lats []float64
	if err := envelope.Unmarshal(envelope.Geo, data, &members, &lngs, &lats); err != nil {
		return err
	}
	if err := envelope.CheckKeys(members); err != nil {
		return err
	}
	fresh := g.successor()
	for i, member := range members {
		if _, err := fresh.Add(member, Point{lngs[i], lats[i]}); err != nil {
			return fmt.Errorf("element %d: %w", i, err)
		}
	}
	if fresh.Len() < len(members) {
		return envelope.ErrRepeated
	}
	g.contents = fresh.contents
	return nil
}
