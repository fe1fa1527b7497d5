// Package envelope is the binary form of the standalone containers: a version
// byte, a byte for the kind of container, a body, and a CRC-32 of them all.
package envelope

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
)

// Kind is a kind of container.
type Kind byte

// The kinds. Their values are stored.
const (
	Bitmap Kind = 'b'
	Geo    Kind = 'g'
	Hash   Kind = 'h'
	List   Kind = 'l'
	Set    Kind = 's'
	Sorted Kind = 'z'
)

var kindNames = map[Kind]string{
	Bitmap: "bitmap.Bitmap", Geo: "geo.Index", Hash: "hashmap.Map", List: "list.List", Set: "set.Set", Sorted: "zset.Set",
}

const (
	version   = 1
	headerLen = 2
)

// Seal wraps body.
func Seal(kind Kind, body []byte) []byte {
	data := slices.Concat([]byte{version, byte(kind)}, body, make([]byte, crc32.Size))
	end := len(data) - crc32.Size
	binary.LittleEndian.PutUint32(data[end:], crc32.ChecksumIEEE(data[:end]))
	return data
}

// Open returns the body that [Seal] wrapped.
func Open(kind Kind, data []byte) ([]byte, error) {
	end := len(data) - crc32.Size
	switch {
	case end < headerLen:
		return nil, fmt.Errorf("%d bytes are too few for a %s", len(data), kindNames[kind])
	case data[0] != version:
		return nil, fmt.Errorf("the data has version %d, and this %s reads version %d", data[0], kindNames[kind], version)
	case binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return nil, fmt.Errorf("the data of a %s is damaged or cut short", kindNames[kind])
	case Kind(data[1]) != kind:
		return nil, fmt.Errorf("the data holds a %s, not a %s", kindNames[Kind(data[1])], kindNames[kind])
	}
	return data[headerLen:end], nil
}

// Marshal seals columns, which are slices of one length, in gob's encoding.
func Marshal(kind Kind, columns ...any) ([]byte, error) {
	var body bytes.Buffer
	encoder := gob.NewEncoder(&body)
	for _, column := range columns {
		if err := encoder.Encode(column); err != nil {
			return nil, fmt.Errorf("encoding a %s: %w", kindNames[kind], err)
		}
	}
	return Seal(kind, body.Bytes()), nil
}

// Unmarshal decodes what [Marshal] encoded into columns, which point to slices.
func Unmarshal(kind Kind, data []byte, columns ...any) error {
	body, err := Open(kind, data)
	if err != nil {
		return err
	}
	rest := bytes.NewReader(body)
	decoder := gob.NewDecoder(rest)
	for _, column := range columns {
		if err := decoder.Decode(column); err != nil {
			return fmt.Errorf("decoding a %s: %w", kindNames[kind], err)
		}
		if reflect.ValueOf(column).Elem().Len() != reflect.ValueOf(columns[0]).Elem().Len() {
			return fmt.Errorf("decoding a %s: an element lacks a part", kindNames[kind])
		}
	}
	if rest.Len() > 0 {
		return fmt.Errorf("decoding a %s: %d bytes are left over", kindNames[kind], rest.Len())
	}
	return nil
}

// ErrRepeated means that two keys have decoded as one, as those do that differ
// only in fields that gob leaves out.
var ErrRepeated = errors.New("the data has a key or member twice")

// CheckKeys fails if any of keys is an interface that holds a slice or a map,
// which would panic in a hash table.
func CheckKeys[K comparable](keys []K) error {
	for i := range keys {
		if !reflect.ValueOf(&keys[i]).Elem().Comparable() {
			return fmt.Errorf("element %d: a %T cannot be a key or member", i, keys[i])
		}
	}
	return nil
}
