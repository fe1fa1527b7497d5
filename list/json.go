package list

import (
	"encoding/json"

	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// MarshalJSON encodes the list as encoding/json does a slice, front first. An
// element that is a string but not valid UTF-8 is an error.
func (l *List[T]) MarshalJSON() ([]byte, error) {
	return jsontext.Marshal(l.AppendRange([]T{}, 0, -1))
}

// UnmarshalJSON replaces the contents with those of a JSON array. JSON null,
// or an error, leaves the list unchanged.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	var elements []T
	if err := json.Unmarshal(data, &elements); err != nil || elements == nil {
		return err
	}
	l.Clear()
	l.PushBack(elements...)
	return nil
}
