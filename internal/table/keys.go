package table

import (
	"iter"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/internal/sample"
)

const (
	// Copying strings pays only once they outgrow the cache. They are kept apart again at keepAgain.
	copyAbove = cachedLen
	keepAgain = copyAbove / 8
	// Strings that average more than this gain little from a copy, and their owner may still hold them.
	longestCopied = 64
)

// Keys is a set whose members lie densely, at positions 0 to Len-1. It is a [Table]
// with no values, except that it copies many short strings into [Texts], where they
// have no headers and a look-up takes one cache miss less. A change of form keeps
// every position and cursor. The zero value is empty.
type Keys[K comparable] struct {
	plain  Table[K, struct{}] // empty unless copied is nil
	copied *roll
}

func isText[K comparable]() bool {
	_, ok := any((*K)(nil)).(*string)
	return ok
}

// textOf and textsOf are for a K that is string.

func textOf[K comparable](key *K) *string { return any(key).(*string) }

func textsOf[K comparable](keys []K) []string { return *any(&keys).(*[]string) }

// Len returns the number of members.
func (k *Keys[K]) Len() int {
	if k.copied != nil {
		return k.copied.ids.n
	}
	return k.plain.Len()
}

// At returns the member at a position.
func (k *Keys[K]) At(i int) (key K) {
	if k.copied == nil {
		return k.plain.At(i).Key
	}
	*textOf(&key) = k.copied.name(i)
	return key
}

// Contains reports whether key is a member.
func (k *Keys[K]) Contains(key K) bool {
	if k.copied == nil {
		return k.plain.Lookup(key).Entry != nil
	}
	return k.copied.texts.Find(*textOf(&key)) >= 0
}

// Find returns key's position, or -1.
func (k *Keys[K]) Find(key K) int {
	if k.copied == nil {
		return k.plain.Find(key)
	}
	return k.copied.find(*textOf(&key))
}

// ContainsEach makes marks[i] negative unless keys[i] is a member, much faster than a loop would.
func (k *Keys[K]) ContainsEach(keys []K, marks []int) {
	if k.copied == nil {
		k.plain.FindEach(keys, marks)
	} else {
		k.copied.texts.FindEach(textsOf(keys), marks)
	}
}

// Read fills up to [BatchLen] keys from a position on. It is quickest in a walk from the last batch to the first.
func (k *Keys[K]) Read(from int, keys []K) {
	if k.copied != nil {
		k.copied.expectBefore(from)
		k.copied.read(from, textsOf(keys))
		return
	}
	for i := range keys {
		keys[i] = k.plain.At(from + i).Key
	}
}

// Add adds key at the end, and reports whether it is new.
func (k *Keys[K]) Add(key K) bool {
	if k.copied != nil {
		return k.copied.add(*textOf(&key))
	}
	i, added := k.plain.Put(key)
	if added && i == copyAbove && k.shouldCopy() {
		seed := k.plain.index.seed
		k.startCopying()
		k.copied.buildIndex(seed)
	}
	return added
}

// shouldCopy measures only a few members, since a set may hover at the size where it is asked.
func (k *Keys[K]) shouldCopy() bool {
	const measured = 32
	bytes := 0
	for i := 0; i < measured && isText[K](); i++ {
		bytes += len(*textOf(&k.plain.At(i * (k.Len()/measured - 1)).Key))
	}
	return isText[K]() && bytes <= longestCopied*measured
}

// startCopying changes the form, and leaves the index to be built.
func (k *Keys[K]) startCopying() {
	r := newRoll()
	for i := range k.Len() {
		r.list(*textOf(&k.plain.At(i).Key))
	}
	*k = Keys[K]{copied: r}
}

// Remove removes key and reports whether it was a member.
func (k *Keys[K]) Remove(key K) bool {
	if k.copied == nil {
		return k.plain.Remove(key)
	}
	id := k.copied.texts.Find(*textOf(&key))
	if id >= 0 {
		k.removeCopy(id)
	}
	return id >= 0
}

// RemoveAt removes the member at a position. The last member takes that.
func (k *Keys[K]) RemoveAt(i int) {
	if k.copied == nil {
		k.plain.RemoveAt(i)
	} else {
		k.removeCopy(int(*k.copied.ids.At(i)))
	}
}

func (k *Keys[K]) removeCopy(id int) {
	r := k.copied
	if r.remove(id); k.Len() > keepAgain {
		return
	}
	for i := range k.Len() {
		*textOf(&k.plain.entries.Append().Key) = strings.Clone(r.name(i))
	}
	k.plain.buildIndex(k.Len(), r.texts.index.seed)
	k.copied = nil
}

// Fill replaces the members with the keys that batches yields, which must all differ.
// It is faster than adding each, because it builds the index once, at its final size.
func (k *Keys[K]) Fill(batches iter.Seq[[]K]) {
	*k = Keys[K]{}
	for keys := range batches {
		for i := range keys {
			if k.copied != nil {
				k.copied.list(*textOf(&keys[i]))
			} else if k.plain.entries.Append().Key = keys[i]; k.Len() == copyAbove+1 && k.shouldCopy() {
				k.startCopying()
			}
		}
	}
	if k.copied != nil {
		k.copied.buildIndex(NewSeed())
	} else if k.Len() > linearMax {
		k.plain.buildIndex(k.Len(), NewSeed())
	}
}

// CopyFrom makes k a copy of src, with the same positions.
func (k *Keys[K]) CopyFrom(src *Keys[K]) {
	k.plain.CopyFrom(&src.plain)
	k.copied = src.copied.clone()
}

// MemoryUsage estimates the heap bytes that k holds, leaving out k itself and
// whatever members that it has not copied point to.
func (k *Keys[K]) MemoryUsage() int { return k.plain.MemoryUsage() + k.copied.memoryUsage() }

// Sample is [Table.Sample].
func (k *Keys[K]) Sample(n int, yield func(i int) bool) {
	sample.Collection[K]{Len: k.Len, Key: k.At, Find: k.Find}.Distinct(n, yield)
}

// Scan is [Table.Scan].
func (k *Keys[K]) Scan(cursor uint64, count int, visit func(i int)) (next uint64) {
	var buffer [2 * BatchLen]uint32
	var found []uint32
	switch {
	case k.copied != nil:
		found, next = k.copied.scan(buffer[:0], cursor, count)
	case !isText[K]():
		return k.plain.Scan(cursor, count, visit)
	case k.plain.index != nil: // not Table.Scan, since a visit may empty the table by changing the form
		found, next = k.plain.index.scanOrAll(buffer[:0], cursor, count, k.plain.hashOf)
	default:
		found = buffer[:k.Len()]
		for i := range found {
			found[i] = uint32(i)
		}
	}
	visitDescending(found, k.Len, visit)
	return next
}

// visitDescending visits the highest position first, so that a removal moves none that is still to come.
func visitDescending(positions []uint32, length func() int, visit func(int)) {
	slices.Sort(positions)
	for _, i := range slices.Backward(positions) {
		if int(i) < length() {
			visit(int(i))
		}
	}
}
