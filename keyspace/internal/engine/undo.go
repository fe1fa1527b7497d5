package engine

import (
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A step is how to take back one change: an edit if it has a value, a flush if it
// has stores, and otherwise the replacement of an entry.
type step struct {
	name string
	hash uint64

	summary summary

	old   Entry
	stamp uint64

	edited    value.Value
	firstUndo int // in the journal

	stores *[shardCount]*store
}

// A savepoint is a state of an Op that it can roll back to.
type savepoint struct{ steps, effects, touched, afterCommit int }

func (op *Op) savepoint() savepoint {
	return savepoint{len(op.steps), len(op.journal.Effects), len(op.touched), len(op.afterCommit)}
}

// conclude ends a command that began at sp and returned err. It takes back one
// that failed or does not fit. An Op that cannot undo relies on its command to
// fail before it changes anything.
func (op *Op) conclude(sp savepoint, err error) error {
	if op.journal.Undoable {
		return op.concludeUndoable(sp, err)
	}
	return err
}

func (op *Op) concludeUndoable(sp savepoint, err error) error {
	if op.engine.bound != nil && err == nil {
		err = op.admit()
	}
	if err != nil {
		op.rollBack(sp)
	}
	return err
}

func (op *Op) rollBack(sp savepoint) {
	for i := len(op.steps) - 1; i >= sp.steps; i-- {
		st := &op.steps[i]
		if st.stores != nil {
			op.swapStores(st.stores)
			continue
		}
		k := &op.key
		op.open(k, st.name, st.hash)
		if k.find(); st.edited == nil {
			k.place(&st.old, &st.summary)
			k.restoreStamp(st.stamp)
			continue
		}
		op.journal.RollBack(st.edited, st.firstUndo)
		if k.refresh(&st.summary); st.edited.Size() > st.summary.size+st.summary.size/slack {
			op.swollen = append(op.swollen, st.name)
		}
	}
	clear(op.steps[sp.steps:])
	op.steps, op.journal.Effects = op.steps[:sp.steps], op.journal.Effects[:sp.effects]
	op.touched, op.afterCommit = op.touched[:sp.touched], op.afterCommit[:sp.afterCommit]
}

// A rollback charges a collection as before, if it has kept no more than 1/slack
// of that in spare room.
const slack = 16

// tighten rebuilds the collections that have kept more, which costs no more than
// a multiple of the writes that made the room. Nothing can be undone afterwards.
func (op *Op) tighten() {
	keys := op.swollen
	op.swollen = nil
	slices.Sort(keys)
	for _, name := range slices.Compact(keys) {
		k := op.Handle(name)
		if k.find(); k.at.rec == nil || k.at.rec[0]&isBoxed == 0 || !k.at.rec.form().Editable() {
			continue
		}
		rebuilt, s := k.entry.Form.New(), k.at.rec.summary()
		value.EncodeAll(k.entry.Box, func(e value.Effect) { _ = rebuilt.Apply(e) }) // it takes its own effects
		entry := k.entry
		if rebuilt = rebuilt.Clone(); rebuilt.Size() < entry.Box.Size() {
			entry.Box = rebuilt
		}
		if size := entry.Box.Size(); size > max(s.size+s.size/slack, 64<<10) {
			s.size = size // or every later rollback would rebuild it in vain
		}
		k.place(&entry, &s)
	}
}

// remember notes how to bring back the entry that k is about to lose, if that is wanted.
func (k *Key) remember() {
	if k.op.journal.Undoable {
		k.addStep()
	}
}

// newStep returns the next step, which is zero but for its key.
func (k *Key) newStep() *step {
	op, n := k.op, len(k.op.steps)
	op.steps = slices.Grow(op.steps, 1)[:n+1]
	op.steps[n].name, op.steps[n].hash = k.name, k.hash
	return &op.steps[n]
}

func (k *Key) addStep() {
	op := k.op
	st := k.newStep()
	if k.at.rec == nil {
		return
	}
	old := &k.entry
	if st.old.Form, st.old.Box, st.old.deadline, st.summary = old.Form, old.Box, old.deadline, k.at.rec.summary(); old.Box == nil {
		op.saved = append(op.saved, old.Inline...)
		st.old.Inline = op.saved[len(op.saved)-len(old.Inline):]
	}
	if l := op.engine.layout; l.stamped {
		st.stamp = l.stamp(k.at.rec).Load()
	}
}
