package value

import (
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/sample"
	"github.com/cinnabar/cinnabar/zset"
)

// Hash is a Redis hash.
type Hash struct {
	fields    hashmap.Map[string, string]
	deadlines zset.Set[string, int64]
	textBytes int
}

// HashOf returns a reader of a hash.
func HashOf(s Stored) *Hash { return s.Box.(*Hash) }

// Form implements [Value].
func (*Hash) Form() Form { return HashForm }

// Empty implements [Value].
func (h *Hash) Empty() bool { return h.Len() == 0 }

// Size implements [Value].
func (h *Hash) Size() int {
	return 64 + h.fields.MemoryUsage() + h.deadlines.MemoryUsage() + h.textBytes
}

// Clone implements [Value].
func (h *Hash) Clone() Value {
	return &Hash{*h.fields.Clone(), *h.deadlines.Clone(), h.textBytes}
}

// Inline implements [Value].
func (*Hash) Inline() ([]byte, bool) { return nil, false }

// Load implements [Value].
func (*Hash) Load([]byte) {}

// Freeze implements [Value].
func (*Hash) Freeze() Value { return nil }

// Len returns the number of fields.
func (h *Hash) Len() int { return h.fields.Len() }

// Get returns a field's value.
func (h *Hash) Get(name string) (string, bool) { return h.fields.Get(name) }

// Contains reports whether a field exists.
func (h *Hash) Contains(name string) bool {
	_, ok := h.Get(name)
	return ok
}

// Each visits the fields and their values.
func (h *Hash) Each(visit func(name, text string)) {
	for name, text := range h.fields.All() {
		visit(name, text)
	}
}

// Scan is [hashmap.Map.Scan].
func (h *Hash) Scan(cursor uint64, count int, visit func(name, text string)) uint64 {
	return h.fields.Scan(cursor, count, visit)
}

// Random returns any field of a hash that has one.
func (h *Hash) Random() (name, text string) {
	name, text, _ = h.fields.At(rand.IntN(h.Len()))
	return name, text
}

// Sample yields count fields at random, with repeats if count is negative.
func (h *Hash) Sample(count int) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		take := func(i int) bool {
			name, text, _ := h.fields.At(i)
			return yield(name, text)
		}
		sample.WithRepeats(h.Len(), -count)(take)
		sample.Distinct(h.Len(), count)(take)
	}
}

func (h *Hash) whole(name, text string) Effect {
	return Effect{Verb: Put, Name: name, Text: text, N: Stamp(h.Deadline(name))}
}

// Set stores a field, which keeps its deadline.
func (h *Hash) Set(j *Journal, name, text string) (added bool) {
	old, existed := h.fields.Replace(name, strings.Clone(text))
	if existed {
		j.Undo(h.whole(name, old))
	} else {
		h.fields.Set(strings.Clone(name), strings.Clone(text))
		h.textBytes += TextSize(len(name))
		j.Undo(Effect{Verb: Remove, Name: name})
	}
	h.textBytes += TextSize(len(text)) - TextSize(len(old))
	j.Note(h.whole(name, text))
	return !existed
}

// IncrBy adds to the integer in a field, which counts as 0 if it is missing.
func (h *Hash) IncrBy(j *Journal, name string, delta int64) (int64, error) {
	var n int64
	if text, ok := h.Get(name); ok {
		if n, ok = number.ParseInt(text); !ok {
			return 0, number.ErrNotInteger
		}
	}
	sum, err := number.Add(n, delta)
	if err == nil {
		h.Set(j, name, strconv.FormatInt(sum, 10))
	}
	return sum, err
}

// Remove deletes a field and reports whether it was there.
func (h *Hash) Remove(j *Journal, name string) bool { return h.remove(j, Remove, name) }

func (h *Hash) remove(j *Journal, verb Verb, name string) bool {
	old, existed := h.Get(name)
	if existed {
		j.Undo(h.whole(name, old))
		j.Note(Effect{Verb: verb, Name: name})
		h.fields.Remove(name)
		h.deadlines.Remove(name)
		h.textBytes -= TextSize(len(name)) + TextSize(len(old))
	}
	return existed
}

// Encode implements [Value].
func (h *Hash) Encode(cursor uint64, emit func(Effect)) uint64 {
	return h.Scan(cursor, 256, func(name, text string) { emit(h.whole(name, text)) })
}

// Apply implements [Value].
func (h *Hash) Apply(e Effect) error {
	switch e.Verb {
	case Put:
		h.Set(nil, e.Name, e.Text)
		fallthrough
	case ElementDeadline:
		if h.Contains(e.Name) {
			h.SetDeadline(nil, e.Name, e.Deadline())
		}
	case Remove, ElementExpired:
		h.Remove(nil, e.Name)
	default:
		return ErrBadEffect
	}
	return nil
}
