package list

import (
	"encoding/json"

	"github.com/cinnabar/cinnabar/internal/envelope"
	"github.com/cinnabar/cinnabar/internal/jsontext"
)

// MarshalJSON encodes the list as encoding/json does a slice, front first. An
// element that is a string but not valid UTF-8 is an error.
func (c contents[T]) MarshalJSON() ([]byte, error) { return jsontext.Marshal(c.slice()) }

func (c contents[T]) slice() []T {
	l := List[T]{contents: c}
	return l.AppendRange([]T{}, 0, -1)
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

// MarshalBinary encodes the list with a version and a checksum, and its
// elements as encoding/gob does. Strings may hold any bytes.
func (c contents[T]) MarshalBinary() ([]byte, error) {
	return envelope.Marshal(envelope.List, c.slice())
}

// UnmarshalBinary replaces the elements with what MarshalBinary encoded. Data
// that is damaged, or of another type or version, is an error and changes nothing.
func (l *List[T]) UnmarshalBinary(data []byte) error {
	var elements []T
	if err := envelope.Unmarshal(envelope.List, data, &elements); err != nil {
		return err
	}
	l.Clear()
	l.PushBack(elements...)
	return nil
}
