package value

import (
	"strconv"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/packed"
)

// Hash is a Redis hash.
type Hash struct{ elements }

// HashOf returns a reader of a hash, which is empty for a missing key.
func HashOf(s *Stored) *Hash {
	if h, ok := s.Box.(*Hash); ok {
		return h
	}
	return &Hash{elements{page: s.Inline}}
}

// Form implements [Value].
func (*Hash) Form() Form { return HashForm }

// Clone implements [Value].
func (h *Hash) Clone() Value { return &Hash{h.clone()} }

// Apply implements [Value].
func (h *Hash) Apply(e Effect) error { return h.apply(e, true) }

// Get returns a field's text.
func (h *Hash) Get(name string) (text string, ok bool) { return h.get(name, Texts, new(packed.Block)) }

// Peek is Get for a text that is not kept past the next write.
func (h *Hash) Peek(name string) (text string, ok bool) {
	return h.get(name, Texts|briefly, new(packed.Block))
}

// GetEach visits the texts of those of names that exist, by their index.
func (h *Hash) GetEach(names []string, visit func(index int, text string)) {
	var block packed.Block
	if h.prepare(&block, len(names), Texts); h.large != nil {
		h.FindEach(names, func(index, i int) {
			_, text := h.at(i, Texts, &block)
			visit(index, text)
		})
		return
	}
	for index, name := range names {
		if text, ok := h.get(name, Texts, &block); ok {
			visit(index, text)
		}
	}
}

func (h *Hash) get(name string, parts Parts, block *packed.Block) (text string, ok bool) {
	var c packed.Cursor
	if h.large != nil {
		if i := h.large.Find(name); i >= 0 {
			_, text = h.at(i, parts, block)
			return text, true
		}
	} else if c.Find(h.page, name) >= 0 {
		c.Next()
		return c.Read(block), true
	}
	return "", false
}

// Random returns any field of a hash that has one.
func (h *Hash) Random() (name, text string) {
	var block packed.Block
	i := h.random()
	if h.large == nil {
		block.Grow(h.page.TextSize(i, i+1))
	}
	return h.at(i, NamesAndTexts, &block)
}

// Put stores a field with a deadline.
func (h *Hash) Put(j *Journal, name, text string, deadline int64) (added bool) {
	i, added := h.put(j, name, contentOf(text), true)
	h.setDeadlineAt(i, deadline)
	h.tidy()
	j.Note(Effect{Verb: Put, Name: name, Text: text, N: Stamp(deadline)})
	return added
}

// Set stores a field, which keeps its deadline.
func (h *Hash) Set(j *Journal, name, text string) {
	i, _ := h.put(j, name, contentOf(text), true)
	h.notePut(j, i, name, text)
}

// Add stores a field unless it is there, and reports whether it did.
func (h *Hash) Add(j *Journal, name, text string) bool {
	i, added := h.add(j, name, contentOf(text), true)
	if added {
		h.notePut(j, i, name, text)
	}
	return added
}

// IncrBy adds to the integer in a field, which counts as 0 if it is missing.
func (h *Hash) IncrBy(j *Journal, name string, delta int64) (sum int64, err error) {
	i, added := h.add(j, name, content{N: delta, IsInt: true}, true)
	if sum = delta; !added {
		n, ok := h.intAt(i)
		if !ok {
			return 0, number.ErrNotInteger
		}
		if sum, err = number.Add(n, delta); err != nil {
			return 0, err
		}
		i = h.overwrite(j, i, name, content{N: sum, IsInt: true})
	}
	var buffer [20]byte
	digits := buffer[:0]
	if j != nil && j.Listened {
		digits = strconv.AppendInt(digits, sum, 10)
	}
	h.notePut(j, i, name, string(digits))
	return sum, nil
}

// notePut ends a primitive that has left a field its deadline.
func (h *Hash) notePut(j *Journal, i int, name, text string) {
	effect := Effect{Verb: Put, Name: name, Text: text}
	if j != nil && j.Listened {
		effect.N = Stamp(h.deadlineAt(i))
	}
	j.Note(effect)
	h.tidy()
}
