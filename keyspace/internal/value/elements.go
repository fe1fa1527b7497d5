package value

import (
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/table"
)

// elements are the fields of a hash or the members of a set, which are fields
// with no text. Each has a position, its row or its id, that holds until a write.
// This file has the primitives, and elements_layout.go what lies below them.
type elements struct {
	page  packed.Page // or a packed.Ints
	large *table.Texts
}

// A content is a field's text, or the integer that it spells.
type content = table.Value

func contentOf(text string) content {
	if n, ok := number.ParseInt(text); ok {
		return content{N: n, IsInt: true}
	}
	return content{Text: text}
}

// Empty implements [Value].
func (e *elements) Empty() bool { return e.Len() == 0 }

// Size implements [Value].
func (e *elements) Size() int {
	size := elementsSize + cap(e.page)
	if e.large != nil {
		size += tableSize + e.large.MemoryUsage()
	}
	return size
}

func (e *elements) clone() elements {
	clone := elements{page: e.page.Clone()}
	if e.large != nil {
		clone.large = new(e.large.Clone())
	}
	return clone
}

// Inline implements [Value].
func (e *elements) Inline() ([]byte, bool) { return e.page, e.large == nil }

// Load implements [Value].
func (e *elements) Load(data []byte) {
	e.page.Load(data)
	e.large = nil
}

// Freeze implements [Value].
func (*elements) Freeze() Value { return nil }

// Encode implements [Value].
func (e *elements) Encode(cursor uint64, emit func(Effect)) uint64 {
	return e.Scan(cursor, 256, NamesAndTexts|briefly, func(int) {}, func(i int, name, text string) {
		emit(Effect{Verb: Put, Name: name, Text: text, N: Stamp(e.deadlineAt(i))})
	})
}

// relaid, in the M of an undo, says that the change moved the elements to a
// roomier layout, so that a refused write leaves no memory behind.
const relaid = 1

func (e *elements) apply(effect Effect, paired bool) error {
	if !effect.hasElementDeadline() {
		return ErrBadEffect
	}
	switch effect.Verb {
	case Put:
		if !paired && effect.Text != "" {
			return ErrBadEffect
		}
		i, _ := e.put(nil, effect.Name, contentOf(effect.Text), paired)
		e.setDeadlineAt(i, effect.Deadline())
		e.tidy()
	case ElementDeadline:
		e.SetDeadline(nil, effect.Name, effect.Deadline())
	case Remove, ElementExpired:
		e.Remove(nil, effect.Name)
	default:
		return ErrBadEffect
	}
	if effect.M == relaid {
		e.repack()
	}
	return nil
}

// undo records inverse, for a change that found the elements in the given layout.
func (e *elements) undo(j *Journal, inverse Effect, before layout) {
	if e.layout() > before {
		inverse.M = relaid
	}
	j.Undo(inverse)
}

// whole returns the effect that makes the element at position i what it is now.
func (e *elements) whole(j *Journal, i int, name string) Effect {
	const longText = 256 // which is lent rather than copied
	j.texts.Expect(2 * longText)
	_, text := e.at(i, Texts|briefly, &j.texts)
	if e.large != nil && len(text) > longText {
		e.large.Lend(i)
	} else if e.large != nil {
		text = j.texts.Copy(text)
	}
	if !e.paired() {
		text = ""
	}
	return Effect{Verb: Put, Name: name, Text: text, N: Stamp(e.deadlineAt(i))}
}

// add inserts an element unless it is there. The caller notes the effect.
func (e *elements) add(j *Journal, name string, c content, paired bool) (i int, added bool) {
	before := e.layout()
	if i, added = e.insert(name, c, paired); added && j.Undoing() {
		e.undo(j, Effect{Verb: Remove, Name: name}, before)
	}
	return i, added
}

// put is add, and replaces the text of a field that is there.
func (e *elements) put(j *Journal, name string, c content, paired bool) (i int, added bool) {
	if i, added = e.add(j, name, c, paired); !added && paired {
		i = e.overwrite(j, i, name, c)
	}
	return i, added
}

// overwrite replaces the text at position i. Its undo restores the deadline too.
func (e *elements) overwrite(j *Journal, i int, name string, c content) (position int) {
	if !j.Undoing() {
		return e.setContent(i, name, c)
	}
	before, inverse := e.layout(), e.whole(j, i, name)
	if i = e.setContent(i, name, c); c.IsInt || len(c.Text) <= len(inverse.Text) {
		j.Swapped()
	}
	e.undo(j, inverse, before)
	return i
}

// Remove deletes an element and reports whether it was there.
func (e *elements) Remove(j *Journal, name string) bool {
	i := e.find(name)
	if i >= 0 {
		e.remove(j, Remove, i, name)
	}
	return i >= 0
}

func (e *elements) remove(j *Journal, verb Verb, i int, name string) {
	if j.Undoing() {
		j.Undo(e.whole(j, i, name))
	}
	j.Note(Effect{Verb: verb, Name: name})
	e.removeAt(i)
}

// Deadline returns an element's deadline, or false if it is missing.
func (e *elements) Deadline(name string) (deadline int64, ok bool) {
	i, deadline := e.Find(name)
	return deadline, i >= 0
}

// SetDeadline changes the deadline of an element, unless it is missing.
func (e *elements) SetDeadline(j *Journal, name string, deadline int64) {
	if i := e.find(name); i >= 0 {
		e.SetDeadlineAt(j, i, name, deadline)
	}
}

// Find returns an element's position and deadline, or a negative position.
func (e *elements) Find(name string) (i int, deadline int64) {
	if i = e.find(name); i < 0 {
		return i, Never
	}
	return i, e.deadlineAt(i)
}

// SetDeadlineAt is SetDeadline for an element that has just been found.
func (e *elements) SetDeadlineAt(j *Journal, i int, name string, deadline int64) {
	before, old := e.layout(), e.deadlineAt(i)
	if old == deadline {
		return
	}
	e.setDeadlineAt(i, deadline)
	e.tidy()
	e.undo(j, Effect{Verb: ElementDeadline, Name: name, N: Stamp(old)}, before)
	j.Note(Effect{Verb: ElementDeadline, Name: name, N: Stamp(deadline)})
}

// Deadlines implements [Value].
func (e *elements) Deadlines() (first, last int64) {
	if e.large != nil {
		return e.large.Deadlines()
	}
	return e.page.Deadlines()
}

// Expire implements [Value].
func (e *elements) Expire(j *Journal, now int64, limit int) (removed int) {
	for ; removed < limit; removed++ {
		if first, _ := e.Deadlines(); first >= now {
			break
		}
		i := e.earliest()
		e.remove(j, ElementExpired, i, e.nameAt(i))
	}
	return removed
}
