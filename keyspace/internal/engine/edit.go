package engine

import (
	"fmt"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// An edit is a value whose primitives are running. An Op has one at a time.
type edit struct {
	value value.Value
	form  value.Form
	// A value that is not boxed yet is edited in a scratch copy, which replaces
	// the key's entry at the end and needs no undos of its own.
	inScratch        bool
	undoable         bool // the journal's setting, outside the edit
	effects, changes int  // where the journal was
	swaps            int
	firstUndo        int
}

// Journal returns where the primitives of an edit must record their changes.
func (k *Key) Journal() *value.Journal { return &k.op.journal }

// mostBytes is the size from which a collection takes no more, well within what its arena can hold.
const mostBytes = 48 << 30

// BeginEdit returns the key as a value of the given form, to be changed through its
// primitives until EndEdit. It returns nil if the key is of another kind, or is
// missing and not to be created.
func (k *Key) BeginEdit(form value.Form, create bool) (value.Value, error) {
	if k.exists() && k.entry.Form == form && k.entry.bytes < mostBytes {
		return k.beginEdit(form), nil
	}
	entry, err := k.Lookup(form.Kind())
	if err == nil && create {
		if err = k.Fits(0); entry != nil && entry.bytes >= mostBytes {
			err = wrap(k.name, fmt.Errorf("%w: it takes over 48 GiB", ErrOutOfMemory))
		}
	}
	if err != nil || entry == nil && !create {
		return nil, err
	}
	return k.beginEdit(form), nil
}

// beginEdit is BeginEdit for a key that is missing, or has just been looked up.
func (k *Key) beginEdit(form value.Form) value.Value {
	op, j := k.op, &k.op.journal
	ed := &op.edit
	if ed.form = form; k.at.rec == nil {
		k.entry = Entry{deadline: never}
	}
	if ed.inScratch = k.entry.Box == nil || k.entry.Form != form; ed.inScratch {
		ed.value = op.scratchOf(form, &k.entry.Stored)
	} else {
		ed.value = k.entry.Box
		if k.shard.store.preserve(k.at.ref.Chunk()); op.engine.dumps.any() {
			op.holdDumps(ed.value)
		}
	}
	ed.undoable, ed.effects, ed.firstUndo = j.Undoable, len(j.Effects), len(j.Undos)
	if j.Undoable = j.Undoable && !ed.inScratch; j.Listened {
		heading := value.Effect{Verb: value.Edit, Name: k.name, M: int64(form)}
		if k.at.rec == nil {
			heading.Verb = value.Create
		}
		j.Note(heading)
	}
	ed.changes, ed.swaps = j.Changes, j.Swaps
	return ed.value
}

func (op *Op) scratchOf(form value.Form, stored *value.Stored) value.Value {
	if op.scratch[form] == nil {
		op.scratch[form] = form.New()
	}
	op.scratch[form].Load(stored.BytesFor(form))
	return op.scratch[form]
}

// An Outcome says how an edit went.
type Outcome uint8

// The outcomes.
const (
	Edited  Outcome = iota
	Shrunk          // it only removed, so no bound refuses it
	Failed          // its command returns an error
	expired         // it only removed expired elements
)

// EndEdit accounts for the changes since BeginEdit, during which no key has been
// changed. It deletes a collection that is now empty.
func (k *Key) EndEdit(outcome Outcome) {
	op, j := k.op, &k.op.journal
	ed, v, did := &op.edit, op.edit.value, op.growth.did
	ed.value, j.Undoable = nil, ed.undoable
	if j.Changes == ed.changes || ed.inScratch && (outcome == Failed || k.at.rec == nil && v.Empty()) {
		j.Effects = j.Effects[:ed.effects]
		if ed.inScratch {
			op.leaveScratch(v)
		}
		return
	}
	if !ed.inScratch && j.Undoable {
		st := k.newStep()
		st.edited, st.firstUndo, st.summary = v, ed.firstUndo, k.at.rec.summary()
	}
	replacement := j.Replacement()
	if replacement != nil {
		v = replacement
	}
	data, flat := v.Inline()
	limit := value.InlineMax
	if !ed.inScratch {
		limit /= 2 // so that a value at the limit does not go back and forth
	}
	switch {
	case v.Empty():
		k.drop(removalFor(outcome))
	case flat && len(data) <= limit:
		var entry Entry
		entry.Form, entry.Inline, entry.deadline = ed.form, data, k.entry.deadline
		first, last := v.Deadlines()
		k.replace(&entry, &summary{first: first, last: last})
	case ed.inScratch || replacement != nil:
		if ed.inScratch && op.leaveScratch(v) {
			v = v.Clone()
		}
		k.replace(&Entry{Stored: value.Stored{Form: ed.form, Box: v}, deadline: k.entry.deadline}, new(summarize(v)))
	default:
		k.refresh(new(summarize(v)))
	}
	if op.engine.bound != nil {
		switch op.growth.did = did; {
		case outcome == Shrunk:
			op.Move()
		case outcome == Edited && j.Swaps-ed.swaps == j.Changes-ed.changes:
			op.growth.did = max(did, swapped)
		case outcome == Edited:
			op.growth.did = added
		}
		k.use()
	}
}

func removalFor(outcome Outcome) value.Verb {
	if outcome == expired {
		return value.Expired
	}
	return value.Delete
}

// leaveScratch reports whether op keeps its scratch value v for another edit, as
// it does while that is small.
func (op *Op) leaveScratch(v value.Value) (kept bool) {
	if data, ok := v.Inline(); ok && len(data) <= 2*value.InlineMax {
		return true
	}
	op.scratch[v.Form()] = nil
	return false
}

// refresh accounts for a change within the key's box.
func (k *Key) refresh(s *summary) {
	switch st, timed := k.shard.store, k.at.rec[0]&hasTimes != 0; {
	case timed != (s.first != never):
		k.place(new(k.entry), s)
	case timed:
		k.annotate(k.entry.deadline, s)
	default:
		before := st.weight
		st.recharge(k.at, &k.entry, s.size)
		k.changed(before)
	}
}
