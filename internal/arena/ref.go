package arena

const (
	offsetBits = 14
	offsetMask = 1<<offsetBits - 1

	// FineChunks is how many chunks may have a record at any offset. The later ones are
	// coarse: their records take multiples of 1<<coarseBits bytes, and they are that many
	// times as large. So 32 bits reach 2 GiB tightly, and at least 64 GiB in all.
	FineChunks = 1 << (31 - offsetBits)
	coarseBits = 6
)

// Ref says where a record is.
type Ref uint32

// grain returns the logarithm of what a chunk's offsets are multiples of.
func grain(chunk int) uint { return uint(chunk) / FineChunks * coarseBits & 7 }

// span returns the bytes that a record of n takes in a chunk.
func span(chunk, n int) int {
	padding := 1<<grain(chunk) - 1
	return (n + padding) &^ padding
}

// RefTo returns the Ref of an offset in a chunk.
func RefTo(chunk, offset int) Ref { return Ref(chunk)<<offsetBits + Ref(offset>>grain(chunk)) }

// Chunk returns the number of r's chunk.
func (r Ref) Chunk() int { return int(r >> offsetBits) }

// Offset returns where r is in its chunk.
func (r Ref) Offset() int { return int(r&offsetMask) << (r >> 31 * coarseBits & 7) }
