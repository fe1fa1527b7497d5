package value

// Journal records how to undo changes to values. A nil Journal records nothing.
type Journal struct{ changes []change }

// A change is one inverse operation. Its target gives the fields their meaning.
type change struct {
	target     interface{ undo(*change) }
	step       step
	name, text string
	n          int64
}

type step uint8

const (
	undoAdd step = iota
	undoRemove
	undoSet
	undoPacked
	undoDeadline
)

// undoFunc suits the rare changes, which can afford to allocate.
type undoFunc func()

func (f undoFunc) undo(*change) { f() }

func (j *Journal) record(c change) {
	if j != nil {
		j.changes = append(j.changes, c)
	}
}

// Len returns the number of changes recorded.
func (j *Journal) Len() int { return len(j.changes) }

// Undo reverses and forgets all but the first keep changes.
func (j *Journal) Undo(keep int) {
	for i := len(j.changes) - 1; i >= keep; i-- {
		j.changes[i].target.undo(&j.changes[i])
	}
	clear(j.changes[keep:])
	j.changes = j.changes[:keep]
}

// Forget makes the recorded changes final.
func (j *Journal) Forget() { j.changes = Emptied(j.changes) }

// Emptied returns s with no elements, ready for reuse unless it is large.
func Emptied[T any](s []T) []T {
	if cap(s) > 256 {
		return nil
	}
	clear(s)
	return s[:0]
}
