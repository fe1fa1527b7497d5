package value

import (
	"math"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/internal/number"
)

// Hash is a Redis hash. Its readers take the time, and hide expired fields.
type Hash struct {
	Box
	weight
	packed    packed
	large     *largeHash      // nil while packed
	deadlines *fieldDeadlines // nil while no field has one
}

type largeHash struct {
	fields    hashmap.Map[string, content]
	textBytes int
}

// content is a field's value. With no text it is the integer n, so that an
// increment allocates nothing.
type content struct {
	text string
	n    int64
}

// emptyText stands for "", which leaves that one integer to be held as text.
var emptyText = content{n: math.MinInt64}

func textContent(text string) content {
	if text == "" {
		return emptyText
	}
	return content{text: text}
}

func (c content) isInt() bool { return c.text == "" && c != emptyText }

func (c content) String() string {
	if !c.isInt() {
		return c.text
	}
	return strconv.FormatInt(c.n, 10)
}

// Kind implements [Value].
func (*Hash) Kind() Kind { return HashKind }

// Empty implements [Value].
func (h *Hash) Empty(now int64) bool { return h.stored() == 0 || h.LastDeadline() < now }

func (h *Hash) measure() int {
	size := 64 + TextSize(len(h.packed.data)) + h.deadlines.size()
	if h.large != nil {
		size += 16 + h.large.fields.MemoryUsage() + h.large.textBytes
	}
	return size
}

// Clone implements [Value].
func (h *Hash) Clone() Value {
	clone := New[Hash]()
	clone.weight, clone.packed, clone.deadlines = h.weight, h.packed, h.deadlines.clone()
	if h.large != nil {
		clone.large = &largeHash{fields: *h.large.fields.Clone(), textBytes: h.large.textBytes}
	}
	return clone
}

// stored counts the fields, expired ones too.
func (h *Hash) stored() int {
	if h.large != nil {
		return h.large.fields.Len()
	}
	return h.packed.n
}

// Len returns the number of live fields.
func (h *Hash) Len(now int64) int { return h.stored() - h.deadlines.countExpired(now) }

func (h *Hash) content(name string, now int64) (content, bool) {
	if h.expired(name, now) {
		return emptyText, false
	}
	if h.large != nil {
		return h.large.fields.Get(name)
	}
	at := h.packed.find(name, true)
	if at < 0 {
		return emptyText, false
	}
	text, _ := h.packed.item(at + 1 + len(name))
	return textContent(text), true
}

// Get returns a field's value.
func (h *Hash) Get(name string, now int64) (string, bool) {
	c, ok := h.content(name, now)
	if !ok {
		return "", false
	}
	return c.String(), true
}

// Contains reports whether a field exists.
func (h *Hash) Contains(name string, now int64) bool {
	_, ok := h.content(name, now)
	return ok
}

// at returns the field at position i of those stored.
func (h *Hash) at(i int) (name, text string) {
	if h.large != nil {
		name, c, _ := h.large.fields.At(i)
		return name, c.String()
	}
	name, next := h.packed.item(h.packed.nth(2 * i))
	text, _ = h.packed.item(next)
	return name, text
}

// Each visits the live fields and their values.
func (h *Hash) Each(now int64, visit func(name, text string)) {
	anyExpired := h.FirstDeadline() < now
	var digits digitBlock
	for i, at, n := 0, 0, h.stored(); i < n; i++ {
		var name, text string
		if h.large != nil {
			var c content
			name, c, _ = h.large.fields.At(i)
			if text = c.text; c.isInt() {
				text = digits.format(c.n)
			}
		} else {
			name, at = h.packed.item(at)
			text, at = h.packed.item(at)
		}
		if !anyExpired || !h.expired(name, now) {
			visit(name, text)
		}
	}
}

// Scan is [hashmap.Map.Scan] over the live fields.
func (h *Hash) Scan(cursor uint64, count int, now int64, visit func(name, text string)) uint64 {
	if h.large == nil {
		h.Each(now, visit)
		return 0
	}
	return h.large.fields.Scan(cursor, count, func(name string, c content) {
		if !h.expired(name, now) {
			visit(name, c.String())
		}
	})
}

// Set stores a field, which keeps its deadline if it is alive.
func (h *Hash) Set(j *Journal, name, text string, now int64) (added bool) {
	return h.set(j, name, textContent(text), now)
}

// IncrBy adds to the integer in a field, which counts as 0 if it is missing.
func (h *Hash) IncrBy(j *Journal, name string, delta, now int64) (int64, error) {
	c, ok := h.content(name, now)
	if !ok {
		c = content{}
	} else if !c.isInt() {
		if c.n, ok = number.ParseInt(c.text); !ok {
			return 0, number.ErrNotInteger
		}
	}
	sum, err := number.Add(c.n, delta)
	if err != nil {
		return 0, err
	}
	if c = (content{n: sum}); c == emptyText {
		c = content{text: strconv.FormatInt(sum, 10)}
	}
	h.set(j, name, c, now)
	return sum, nil
}

func (h *Hash) set(j *Journal, name string, c content, now int64) (added bool) {
	revived := h.expired(name, now)
	if revived {
		h.SetDeadline(j, name, Never)
	}
	if h.large == nil {
		j.record(h.packed.saved(h))
		if added, fits := h.setPacked(name, c); fits {
			return added || revived
		}
		h.unpack()
	}
	old, existed := h.large.put(name, content{strings.Clone(c.text), c.n})
	if existed {
		j.record(change{target: h, step: undoSet, name: name, text: old.text, n: old.n})
	} else {
		j.record(change{target: h, step: undoAdd, name: name})
	}
	return !existed || revived
}

func (h *Hash) setPacked(name string, c content) (added, fits bool) {
	var digits [20]byte
	text := c.text
	if c.isInt() {
		text = string(strconv.AppendInt(digits[:0], c.n, 10))
	}
	from, to, more := len(h.packed.data), len(h.packed.data), 1
	if at := h.packed.find(name, true); at >= 0 {
		_, to = h.packed.item(at + 1 + len(name))
		from, more = at, 0
	}
	h.packed, fits = h.packed.splice(from, to, more, name, text)
	return more > 0, fits
}

// Remove deletes a field and reports whether it was alive.
func (h *Hash) Remove(j *Journal, name string, now int64) bool {
	alive := !h.expired(name, now)
	h.SetDeadline(j, name, Never)
	if h.large == nil {
		at := h.packed.find(name, true)
		if at < 0 {
			return false
		}
		j.record(h.packed.saved(h))
		_, end := h.packed.item(at + 1 + len(name))
		h.packed, _ = h.packed.splice(at, end, -1)
		return alive
	}
	old, existed := h.large.remove(name)
	if !existed {
		return false
	}
	j.record(change{target: h, step: undoSet, name: name, text: old.text, n: old.n})
	if h.stored() <= packAgain {
		h.pack(j)
	}
	return alive
}

func (h *Hash) unpack() {
	large := new(largeHash)
	h.Each(0, func(name, text string) { large.put(name, textContent(strings.Clone(text))) })
	h.packed, h.large = packed{}, large
}

func (h *Hash) pack(j *Journal) {
	items := make([]string, 0, 2*packAgain)
	h.Each(0, func(name, text string) { items = append(items, name, text) })
	if p, fits := (packed{}).splice(0, 0, h.stored(), items...); fits {
		large := h.large
		j.record(change{target: undoFunc(func() { h.packed, h.large = packed{}, large })})
		h.packed, h.large = p, nil
	}
}

func (h *Hash) undo(c *change) {
	switch c.step {
	case undoPacked:
		h.packed, h.large = packed{c.text, int(c.n)}, nil
	case undoAdd:
		h.large.remove(c.name)
	case undoSet:
		h.large.put(c.name, content{c.text, c.n})
	case undoDeadline:
		h.SetDeadline(nil, c.name, c.n)
	}
}

func (l *largeHash) put(name string, c content) (old content, existed bool) {
	if old, existed = l.fields.Replace(name, c); !existed {
		l.fields.Set(strings.Clone(name), c)
		l.textBytes += TextSize(len(name))
	}
	l.textBytes += TextSize(len(c.text)) - TextSize(len(old.text))
	return old, existed
}

func (l *largeHash) remove(name string) (old content, existed bool) {
	if old, existed = l.fields.Get(name); existed {
		l.fields.Remove(name)
		l.textBytes -= TextSize(len(name)) + TextSize(len(old.text))
	}
	return old, existed
}
