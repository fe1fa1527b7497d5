package bitmap

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/cinnabar/cinnabar/internal/envelope"
)

type jsonBitmap struct {
	ByteLen int64  `json:"byteLen"`
	Roaring []byte `json:"roaring"`
}

// MarshalJSON encodes the bitmap as an object with its length, "byteLen", and
// what [Bitmap.WriteRoaring] writes, "roaring", in base64.
func (c contents) MarshalJSON() ([]byte, error) {
	set, err := c.asSet().ToBytes()
	if err != nil {
		return nil, err
	}
	return json.Marshal(jsonBitmap{ByteLen: int64(c.length), Roaring: set})
}

// UnmarshalJSON replaces b with what MarshalJSON encoded. JSON's null leaves b
// unchanged, and so does any error.
func (b *Bitmap) UnmarshalJSON(data []byte) error {
	var j *jsonBitmap
	if err := json.Unmarshal(data, &j); err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	if j == nil {
		return nil
	}
	return b.decode(j.ByteLen, j.Roaring)
}

// MarshalBinary encodes the bitmap and its length, with a version and a checksum.
func (c contents) MarshalBinary() ([]byte, error) {
	set, err := c.asSet().ToBytes()
	if err != nil {
		return nil, err
	}
	return envelope.Seal(envelope.Bitmap, binary.LittleEndian.AppendUint32(set, uint32(c.length))), nil
}

// UnmarshalBinary replaces b with what MarshalBinary encoded. Data that is
// damaged, or of another type or version, is an error and changes nothing.
func (b *Bitmap) UnmarshalBinary(data []byte) error {
	body, err := envelope.Open(envelope.Bitmap, data)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	end := len(body) - 4
	if end < 0 {
		return fmt.Errorf("%w: it has no length", ErrCorrupt)
	}
	return b.decode(int64(binary.LittleEndian.Uint32(body[end:])), body[:end])
}

// decode replaces b with a bitmap of a length in bytes, whose bits are in
// roaring's format.
func (b *Bitmap) decode(length int64, set []byte) error {
	if err := checkSpan(length, 0); err != nil {
		return err
	}
	decoded, err := FromRoaring(set)
	if err != nil {
		return err
	}
	if length < int64(decoded.length) {
		return fmt.Errorf("%w: a bit is set past its length of %d bytes", ErrCorrupt, length)
	}
	decoded.grow(int(length))
	b.contents = decoded.contents
	return nil
}
