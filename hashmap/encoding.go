package hashmap

import (
	"encoding/json"

	"github.com/cinnabar/cinnabar/internal/envelope"
	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// MarshalJSON encodes m as encoding/json does a Go map: as an object with
// sorted keys, which must be strings, integers or text marshalers. A key or
// value that is a string but not valid UTF-8 is an error.
func (c contents[K, V]) MarshalJSON() ([]byte, error) {
	m := Map[K, V]{contents: c}
	object := make(map[K]V, m.Len())
	for key, value := range m.All() {
		object[key] = value
	}
	return jsontext.Marshal(object)
}

// UnmarshalJSON replaces the entries with those of a JSON object. JSON null,
// or an error, leaves the map unchanged.
func (m *Map[K, V]) UnmarshalJSON(data []byte) error {
	var object map[K]V
	if err := json.Unmarshal(data, &object); err != nil || object == nil {
		return err
	}
	m.Clear()
	for key, value := range object {
		m.Set(key, value)
	}
	return nil
}

// MarshalBinary encodes the map with a version and a checksum, and its keys and
// values as encoding/gob does. Strings may hold any bytes.
func (c contents[K, V]) MarshalBinary() ([]byte, error) {
	m := Map[K, V]{contents: c}
	keys, values := make([]K, m.Len()), make([]V, m.Len())
	for i := range keys {
		keys[i], values[i], _ = m.At(i)
	}
	return envelope.Marshal(envelope.Hash, keys, values)
}

// UnmarshalBinary replaces the entries with what MarshalBinary encoded. Data
// that is damaged, or of another type or version, is an error and changes nothing.
func (m *Map[K, V]) UnmarshalBinary(data []byte) error {
	var keys []K
	var values []V
	if err := envelope.Unmarshal(envelope.Hash, data, &keys, &values); err != nil {
		return err
	}
	if err := envelope.CheckKeys(keys); err != nil {
		return err
	}
	var decoded Map[K, V]
	for i, key := range keys {
		if !decoded.Set(key, values[i]) {
			return envelope.ErrRepeated
		}
	}
	m.contents = decoded.contents
	return nil
}
