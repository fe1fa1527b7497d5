package value

import "github.com/cinnabar/cinnabar/internal/packed"

// Journal collects the effects of a command or a transaction, and how to undo
// them. A primitive that changes anything calls Note and Undo, and one that
// changes nothing calls neither. A nil Journal records nothing.
type Journal struct {
	Changes  int  // counts the calls of Note
	Swaps    int  // counts those that Swapped was told of
	Listened bool // whether anything wants the effects
	Undoable bool // whether anything wants the undos

	Effects     Effects
	Undos       []Effect
	undoFuncs   []func()
	replacement Value
	texts       packed.Block // of undos
}

// callFunc is the verb of an undo that is a function. N is its index.
const callFunc Verb = 0

// Note records a change. Inlined, it would copy e through memory, which stalls.
//
//go:noinline
func (j *Journal) Note(e Effect) {
	if j != nil {
		if j.Changes++; j.Listened {
			j.Effects = e.Append(j.Effects)
		}
	}
}

// Swapped says that a change only put something in place of what was at least as long.
func (j *Journal) Swapped() {
	if j != nil {
		j.Swaps++
	}
}

// Undoing reports whether undos are wanted, for those that take work to find.
func (j *Journal) Undoing() bool { return j != nil && j.Undoable }

// Undo records the effect that takes a change back. Its strings must never change.
//
//go:noinline
func (j *Journal) Undo(inverse Effect) {
	if j.Undoing() {
		j.Undos = append(j.Undos, inverse)
	}
}

// UndoWith is Undo by a function, for a type that can [Value.Freeze].
func (j *Journal) UndoWith(f func()) {
	if j.Undoing() {
		j.Undos = append(j.Undos, Effect{Verb: callFunc, N: int64(len(j.undoFuncs))})
		j.undoFuncs = append(j.undoFuncs, f)
	}
}

// SetAside ends an edit by giving the key a new value. A primitive that would
// remove much of a large value while Undoing calls it in place of Undo, and leaves
// the old value as it is, so that a rollback only has to put that back.
func (j *Journal) SetAside(replacement Value) { j.replacement = replacement }

// Replacement returns and forgets what SetAside was given, if anything.
func (j *Journal) Replacement() Value {
	v := j.replacement
	if v != nil {
		j.replacement = nil
	}
	return v
}

// RollBack applies to v, and forgets, the undos from index from on.
func (j *Journal) RollBack(v Value, from int) {
	for i := len(j.Undos) - 1; i >= from; i-- {
		if e := j.Undos[i]; e.Verb == callFunc {
			j.undoFuncs[e.N]()
		} else if err := v.Apply(e); err != nil {
			panic("cinnabar: a value refused its own undo: " + err.Error())
		}
	}
	clear(j.Undos[from:])
	j.Undos = j.Undos[:from]
}

// Reset makes j ready for another command.
func (j *Journal) Reset() {
	j.Changes, j.Swaps = 0, 0
	if j.Effects = j.Effects[:0]; cap(j.Effects) > 16<<10 {
		j.Effects = nil
	}
	if len(j.Undos)+len(j.undoFuncs) > 0 || cap(j.Undos) > keptLen {
		j.Undos, j.undoFuncs = Emptied(j.Undos), Emptied(j.undoFuncs)
	}
}

const keptLen = 256

// Emptied returns s with no elements, ready for reuse unless it is large.
func Emptied[T any](s []T) []T {
	if cap(s) > keptLen {
		return nil
	}
	clear(s)
	return s[:0]
}
