package value

import (
	"iter"
	"strings"
)

// A hash or set leaves the packed form past any of the maximums, and returns to
// it at packAgain elements.
const (
	packMaxElements = 32
	packMaxItem     = 127
	packMaxBytes    = 1024
	packAgain       = 8
)

// packed is the compact form of hashes and sets: their items in one string,
// each after a byte with its length. A write builds a new string, so a read
// returns substrings without copying, and undo keeps the old one.
type packed struct {
	data string
	n    int // elements: a set's has one item and a hash's two
}

// item returns the item at offset at, and the offset of the next.
func (p packed) item(at int) (item string, next int) {
	next = at + 1 + int(p.data[at])
	return p.data[at+1 : next], next
}

// find returns the offset of the element that starts with name, or -1.
func (p packed) find(name string, paired bool) int {
	data := p.data
	for at := 0; at < len(data); {
		next := at + 1 + int(data[at])
		// Names often share a prefix, so their last bytes tell them apart soonest.
		if next-at-1 == len(name) && (name == "" || data[next-1] == name[len(name)-1]) && data[at+1:next] == name {
			return at
		}
		if at = next; paired {
			at += 1 + int(data[at])
		}
	}
	return -1
}

// nth returns the offset of item i.
func (p packed) nth(i int) (at int) {
	for range i {
		_, at = p.item(at)
	}
	return at
}

func (p packed) items() iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(p.data); {
			var item string
			if item, at = p.item(at); !yield(item) {
				return
			}
		}
	}
}

// splice replaces data[from:to] with items, which makes added more elements.
// It reports false if the result is too large to be packed.
func (p packed) splice(from, to, added int, items ...string) (packed, bool) {
	size := len(p.data) - (to - from)
	for _, item := range items {
		if len(item) > packMaxItem {
			return p, false
		}
		size += 1 + len(item)
	}
	if size > packMaxBytes || p.n+added > packMaxElements {
		return p, false
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString(p.data[:from])
	for _, item := range items {
		b.WriteByte(byte(len(item)))
		b.WriteString(item)
	}
	b.WriteString(p.data[to:])
	return packed{b.String(), p.n + added}, true
}

// saved returns the change that brings p back.
func (p packed) saved(target interface{ undo(*change) }) change {
	return change{target: target, step: undoPacked, text: p.data, n: int64(p.n)}
}
