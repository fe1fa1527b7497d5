package list

import "math/bits"

// A short list is a ring, which doubles and halves. A long one is a row of
// fixed blocks, so that growing never moves an element. The rest of the package
// sees neither form: it uses the functions here, and the one-element fast paths
// of the pushes and pops.
const (
	// A block of strings is 32 KiB, the smallest size that the runtime
	// allocates without a header that would spill into the next size class.
	blockShift = 11
	blockLen   = 1 << blockShift
	blockMask  = blockLen - 1

	keptRing   = 16           // a ring this small never shrinks, so a near-empty queue does not allocate
	maxRing    = 2 * blockLen // a longer list moves into blocks
	minBlocked = blockLen / 2 // a shorter list moves back into a ring
)

// blocks is the storage of a long list. Position p is row[p/blockLen][p%blockLen].
type blocks[T any] struct {
	row   []*[blockLen]T // nil wherever the block would hold no element
	spare *[blockLen]T   // the last block released, so that a steady queue does not allocate
}

// at returns the slot at position p.
func (b *blocks[T]) at(p int) *T { return &b.row[p>>blockShift][p&blockMask] }

// provide makes sure that the positions from..to-1 have blocks.
func (b *blocks[T]) provide(from, to int) {
	for i := from >> blockShift; i<<blockShift < to; i++ {
		if b.row[i] != nil {
			continue
		}
		if b.row[i], b.spare = b.spare, nil; b.row[i] == nil {
			b.row[i] = new([blockLen]T)
		}
	}
}

// release gives up row[from:to], whose slots are all zero.
func (b *blocks[T]) release(from, to int) {
	if from < to {
		b.spare = b.row[from]
		clear(b.row[from:to])
	}
}

// blocksFor returns how many blocks cover the positions below p.
func blocksFor(p int) int { return (p + blockMask) >> blockShift }

// slot returns the address of element i.
func (l *List[T]) slot(i int) *T {
	if l.blocks != nil {
		return l.blocks.at(l.head + i)
	}
	return &l.ring[(l.head+i)&(len(l.ring)-1)]
}

// locate returns the array that holds element i, and its place there.
func (l *List[T]) locate(i int) (array []T, at int) {
	p := l.head + i
	if l.blocks != nil {
		return l.blocks.row[p>>blockShift][:], p & blockMask
	}
	return l.ring, p & (len(l.ring) - 1)
}

// firstRun returns the longest prefix of the elements from..to-1 that is
// contiguous in memory. The range must not be empty.
func (l *List[T]) firstRun(from, to int) []T {
	array, at := l.locate(from)
	return array[at:min(at+to-from, len(array))]
}

// lastRun is like firstRun, for the longest suffix.
func (l *List[T]) lastRun(from, to int) []T {
	array, at := l.locate(to - 1)
	return array[max(at+1-(to-from), 0) : at+1]
}

// write overwrites the elements from i on with vs.
func (l *List[T]) write(i int, vs []T) {
	for done := 0; done < len(vs); {
		done += copy(l.firstRun(i+done, i+len(vs)), vs[done:])
	}
}

// writeAll overwrites the elements from i on with those of another list.
func (l *List[T]) writeAll(i int, src *List[T]) {
	for done := 0; done < src.n; {
		run := src.firstRun(done, src.n)
		l.write(i+done, run)
		done += len(run)
	}
}

// slide copies count elements from index src to index dst. They may overlap.
func (l *List[T]) slide(dst, src, count int) {
	for count > 0 && dst < src {
		moved := copy(l.firstRun(dst, dst+count), l.firstRun(src, src+count))
		dst, src, count = dst+moved, src+moved, count-moved
	}
	for count > 0 && dst > src {
		to, from := l.lastRun(dst, dst+count), l.lastRun(src, src+count)
		moved := min(len(to), len(from))
		count -= copy(to[len(to)-moved:], from[len(from)-moved:])
	}
}

// zero clears the elements from..to-1.
func (l *List[T]) zero(from, to int) {
	for from < to {
		run := l.firstRun(from, to)
		clear(run)
		from += len(run)
	}
}

// extend adds zero elements: front of them before the first, and back after
// the last.
func (l *List[T]) extend(front, back int) {
	n := l.n + front + back
	if l.blocks == nil && n > len(l.ring) {
		if n <= maxRing {
			l.moveToRing(n)
		} else {
			l.moveToBlocks()
		}
	}
	if b := l.blocks; b != nil {
		if l.head < front || blocksFor(l.head+l.n+back) > len(b.row) {
			l.recenter(max(front, back))
		}
		b.provide(l.head-front, l.head)
		b.provide(l.head+l.n, l.head+l.n+back)
		l.head -= front
	} else {
		l.head = (l.head - front) & (len(l.ring) - 1)
	}
	l.n = n
}

// drop removes front elements from the front and back from the back, and gives
// back the memory that this frees.
func (l *List[T]) drop(front, back int) {
	l.zero(0, front)
	l.zero(l.n-back, l.n)
	l.n -= front + back
	b := l.blocks
	if b == nil {
		l.head = (l.head + front) & (len(l.ring) - 1)
		if l.n < l.ringFloor() {
			l.moveToRing(max(2*l.n, keptRing))
		}
		return
	}
	l.head += front
	if l.n < minBlocked {
		l.moveToRing(max(2*l.n, keptRing))
		return
	}
	b.release((l.head-front)>>blockShift, l.head>>blockShift)
	b.release(blocksFor(l.head+l.n), blocksFor(l.head+l.n+back))
	if len(b.row) > 16*blocksFor(l.n) {
		l.recenter(0)
	}
}

// ringFloor returns the length below which the ring shrinks.
func (l *List[T]) ringFloor() int { return len(l.ring) &^ (2*keptRing - 1) >> 2 }

// moveToRing moves the elements into a new ring with at least size slots.
func (l *List[T]) moveToRing(size int) {
	ring := make([]T, 1<<bits.Len(uint(size-1)))
	l.AppendRange(ring[:0], 0, -1)
	l.ring, l.blocks, l.head = ring, nil, 0
}

// moveToBlocks moves the elements from the ring into blocks.
func (l *List[T]) moveToBlocks() {
	long := List[T]{contents: contents[T]{blocks: new(blocks[T])}}
	long.extend(0, l.n)
	long.writeAll(0, l)
	l.ring, l.blocks, l.head = nil, long.blocks, long.head
}

// recenter puts the blocks in the middle of a row with room for at least extra
// more elements on each side. The margins grow with the list, so that this is
// rare, and a queue of steady length keeps its row.
func (l *List[T]) recenter(extra int) {
	row := l.blocks.row
	used := row[l.head>>blockShift : blocksFor(l.head+l.n)]
	need := 2*blocksFor(extra) + 2*len(used) + 4
	if len(row) < need || len(row) > 2*need {
		row = make([]*[blockLen]T, need+need/4)
	}
	start := (len(row) - len(used)) / 2
	copy(row[start:], used)
	clear(row[:start])
	clear(row[start+len(used):])
	l.blocks.row, l.head = row, start<<blockShift+l.head&blockMask
}
