// Package codec has what the typed helpers use to turn values into bytes.
package codec

import "encoding/json"

// A Codec turns values into bytes and back. It must be safe for concurrent use.
type Codec[T any] interface {
	Encode(v T) ([]byte, error)
	Decode(data []byte) (T, error)
}

// JSON is the Codec of [encoding/json].
type JSON[T any] struct{}

// Encode is [json.Marshal]. It passes a pointer, so that a method on one counts.
func (JSON[T]) Encode(v T) ([]byte, error) { return json.Marshal(&v) }

// Decode is [json.Unmarshal].
func (JSON[T]) Decode(data []byte) (v T, err error) {
	err = json.Unmarshal(data, &v)
	return v, err
}
