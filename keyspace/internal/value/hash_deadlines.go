package value

import "strings"

// Deadline returns a field's deadline, or Never.
func (h *Hash) Deadline(name string) int64 {
	if deadline, ok := h.deadlines.Score(name); ok {
		return deadline
	}
	return Never
}

// LiveDeadline is Deadline, and reports whether the field exists.
func (h *Hash) LiveDeadline(name string) (deadline int64, ok bool) {
	return h.Deadline(name), h.Contains(name)
}

// SetDeadline changes the deadline of a field that exists.
func (h *Hash) SetDeadline(j *Journal, name string, deadline int64) {
	old := h.Deadline(name)
	if old == deadline {
		return
	}
	j.Undo(Effect{Verb: ElementDeadline, Name: name, N: Stamp(old)})
	j.Note(Effect{Verb: ElementDeadline, Name: name, N: Stamp(deadline)})
	if deadline == Never {
		h.deadlines.Remove(name)
	} else {
		_, _ = h.deadlines.Add(strings.Clone(name), deadline) // only NaN fails
	}
}

// Deadlines implements [Value].
func (h *Hash) Deadlines() (first, last int64) {
	if first, last = Never, Never; h.deadlines.Len() > 0 {
		if _, first, _ = h.deadlines.At(0); h.deadlines.Len() == h.Len() {
			_, last, _ = h.deadlines.At(-1)
		}
	}
	return first, last
}

// Expire implements [Value].
func (h *Hash) Expire(j *Journal, now int64, limit int) (removed int) {
	for ; removed < limit; removed++ {
		name, deadline, ok := h.deadlines.At(0)
		if !ok || deadline >= now {
			break
		}
		h.remove(j, ElementExpired, name)
	}
	return removed
}
