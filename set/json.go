package set

import (
	"encoding/json"
	"reflect"

	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// MarshalJSON encodes the set as encoding/json does a slice, in the order of
// [Set.At]. A member that is a string but not valid UTF-8 is an error.
func (s *Set[T]) MarshalJSON() ([]byte, error) {
	members := make([]T, s.Len())
	for i := range members {
		members[i], _ = s.At(i)
	}
	return jsontext.Marshal(members)
}

// UnmarshalJSON replaces the members with the values of a JSON array, which
// may repeat. JSON null, or an error, leaves the set unchanged.
func (s *Set[T]) UnmarshalJSON(data []byte) error {
	var members []T
	if err := json.Unmarshal(data, &members); err != nil || members == nil {
		return err
	}
	for i := range members {
		// Into an interface, encoding/json decodes maps and slices.
		if v := reflect.ValueOf(&members[i]).Elem(); !v.Comparable() {
			return &json.UnmarshalTypeError{Value: "nested array or object", Type: reflect.TypeOf(s)}
		}
	}
	s.members = Of(members...).members
	return nil
}
