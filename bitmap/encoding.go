package bitmap

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// WriteRoaring writes the offsets of the set bits in roaring's portable format,
// which the roaring libraries of other languages read. The format has no place
// for the length: to keep trailing zeros, save [Bitmap.ByteLen] beside it and
// call [Bitmap.Resize] after [FromRoaring].
//
// Cost: the size of b in memory.
func (b *Bitmap) WriteRoaring(w io.Writer) error { return portable.Write(w, b.chunks()) }

// chunks returns the chunks that have set bits, in key order.
func (b *Bitmap) chunks() []chunk {
	from := b.cursor()
	if len(from.blocks) == 0 {
		return from.sparse
	}
	chunks := make([]chunk, 0, len(from.blocks)+len(from.sparse))
	for key := from.key(); key != noKey; key = from.key() {
		if c := from.take(key); c.Count > 0 {
			chunks = append(chunks, c)
		}
	}
	return chunks
}

// FromRoaring decodes p, which is in roaring's portable format, into a bitmap
// that ends with the byte of its last set bit and shares nothing with p. Data
// that is damaged, cut short or followed by more gives [ErrCorrupt].
//
// Cost: O(len(p)) in time and memory, whatever p claims.
func FromRoaring(p []byte) (*Bitmap, error) {
	chunks, err := portable.Parse(p)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	if len(chunks) == 0 {
		return new(Bitmap), nil
	}
	var count int64
	for i := range chunks {
		count += int64(chunks[i].Count)
	}
	last := &chunks[len(chunks)-1]
	length := int(last.Key)*chunkBytes + last.Max()/8 + 1
	if !heavy(count, length) {
		return &Bitmap{sparse: sparseOf(chunks), count: count, length: int32(length)}, nil
	}
	out := newBuilder(int32(length))
	for _, c := range chunks {
		out.add(c)
	}
	return out.finish(), nil
}

type jsonBitmap struct {
	ByteLen int64  `json:"byteLen"`
	Roaring []byte `json:"roaring"`
}

// MarshalJSON encodes b as an object with its length, "byteLen", and what
// [Bitmap.WriteRoaring] writes, "roaring", in base64.
func (b *Bitmap) MarshalJSON() ([]byte, error) {
	return json.Marshal(jsonBitmap{ByteLen: int64(b.length), Roaring: portable.Encode(b.chunks())})
}

// UnmarshalJSON replaces b with what [Bitmap.MarshalJSON] encoded. JSON's null
// leaves b unchanged, and so does any error.
func (b *Bitmap) UnmarshalJSON(data []byte) error {
	var j *jsonBitmap
	if err := json.Unmarshal(data, &j); err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	if j == nil {
		return nil
	}
	if err := checkSpan(j.ByteLen, 0); err != nil {
		return err
	}
	c, err := FromRoaring(j.Roaring)
	if err != nil {
		return err
	}
	if j.ByteLen < int64(c.length) {
		return fmt.Errorf("%w: a bit is set past its length of %d bytes", ErrCorrupt, j.ByteLen)
	}
	c.grow(int(j.ByteLen))
	*b = Bitmap{blocks: c.blocks, sparse: c.sparse, count: c.count, length: c.length, wordsBytes: c.wordsBytes}
	return nil
}
