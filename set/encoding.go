package set

import (
	"encoding/json"
	"reflect"

	"github.com/cinnabar/cinnabar/internal/envelope"
	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// MarshalJSON encodes the set as encoding/json does a slice, in the order of
// [Set.At]. A member that is a string but not valid UTF-8 is an error.
func (c contents[T]) MarshalJSON() ([]byte, error) { return jsontext.Marshal(c.slice()) }

func (c contents[T]) slice() []T {
	s := Set[T]{contents: c}
	members := make([]T, s.Len())
	for i := range members {
		members[i], _ = s.At(i)
	}
	return members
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
	s.contents = Of(members...).contents
	return nil
}

// MarshalBinary encodes the set with a version and a checksum, and its members
// as encoding/gob does. Strings may hold any bytes.
func (c contents[T]) MarshalBinary() ([]byte, error) {
	return envelope.Marshal(envelope.Set, c.slice())
}

// UnmarshalBinary replaces the members with what MarshalBinary encoded. Data
// that is damaged, or of another type or version, is an error and changes nothing.
func (s *Set[T]) UnmarshalBinary(data []byte) error {
	var members []T
	if err := envelope.Unmarshal(envelope.Set, data, &members); err != nil {
		return err
	}
	if err := envelope.CheckKeys(members); err != nil {
		return err
	}
	decoded := Of(members...)
	if decoded.Len() < len(members) {
		return envelope.ErrRepeated
	}
	s.contents = decoded.contents
	return nil
}
