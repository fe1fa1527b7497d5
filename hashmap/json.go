package hashmap

import (
	"encoding/json"

	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// MarshalJSON encodes m as encoding/json does a Go map: as an object with
// sorted keys, which must be strings, integers or text marshalers. A key or
// value that is a string but not valid UTF-8 is an error.
func (m *Map[K, V]) MarshalJSON() ([]byte, error) {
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
