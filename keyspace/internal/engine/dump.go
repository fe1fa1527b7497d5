package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A dump is a boxed value that a snapshot has yet to save, and that may be edited
// meanwhile. Copying it would stall the first edit, so either the value freezes
// a cheap copy, or it is encoded a step at a time between edits and their undos
// follow it. Each edit takes a step too, which bounds the undos if the snapshot
// is slow.
//
// It follows its value through a Rename, so it has a lock of its own. An Op that
// edits the value holds that until it commits.
type dump struct {
	mu      sync.Mutex
	tracked value.Value // the key in dumps
	source  value.Value // nil once it is all encoded
	cursor  uint64
	encoded []value.Effects // a step each, so that none is ever copied
	undos   []value.Effect
}

// dumps are those that edits must know of.
type dumps struct {
	n       atomic.Int32
	mu      sync.Mutex
	byValue map[value.Value][]*dump
}

func (ds *dumps) any() bool { return ds.n.Load() > 0 }

func (ds *dumps) start(v value.Value) *dump {
	d := &dump{tracked: v, source: v}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.byValue == nil {
		ds.byValue = map[value.Value][]*dump{}
	}
	ds.byValue[v] = append(ds.byValue[v], d)
	ds.n.Add(1)
	return d
}

func (ds *dumps) of(v value.Value) []*dump {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return slices.Clone(ds.byValue[v])
}

// detach tells edits to ignore d, which the caller has locked.
func (ds *dumps) detach(d *dump) {
	v := d.tracked
	if d.tracked = nil; v == nil {
		return
	}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.byValue[v] = slices.DeleteFunc(ds.byValue[v], func(other *dump) bool { return other == d }); len(ds.byValue[v]) == 0 {
		delete(ds.byValue, v)
	}
	if ds.n.Add(-1) == 0 {
		ds.byValue = nil
	}
}

// step encodes a little more of d, which the caller has locked.
func (ds *dumps) step(d *dump) {
	var encoded value.Effects
	if n := len(d.encoded); n > 0 {
		encoded = make(value.Effects, 0, len(d.encoded[n-1]))
	}
	d.cursor = d.source.Encode(d.cursor, func(e value.Effect) { encoded = e.Append(encoded) })
	if d.encoded = append(d.encoded, encoded); d.cursor == 0 {
		d.source = nil
		ds.detach(d)
	}
}

// holdDumps comes before an edit of v.
func (op *Op) holdDumps(v value.Value) {
	ds := &op.engine.dumps
	for _, d := range ds.of(v) {
		if op.dumps[d] {
			continue
		}
		if d.mu.Lock(); d.tracked != nil {
			if frozen := v.Freeze(); frozen != nil {
				d.source = frozen
				ds.detach(d)
			} else {
				ds.step(d)
			}
		}
		if d.tracked == nil {
			d.mu.Unlock()
			continue
		}
		if op.dumps == nil {
			op.dumps = map[*dump]bool{}
		}
		op.dumps[d], op.journal.Undoable = true, true
	}
}

// releaseDumps gives them the undos of the edits that op commits.
func (op *Op) releaseDumps() {
	undos := op.journal.Undos
	byValue := map[value.Value][][]value.Effect{}
	for _, st := range slices.Backward(op.steps) {
		if st.edited != nil {
			byValue[st.edited], undos = append(byValue[st.edited], undos[st.firstUndo:]), undos[:st.firstUndo]
		}
	}
	for d := range op.dumps {
		for _, part := range slices.Backward(byValue[d.tracked]) {
			d.undos = append(d.undos, part...)
		}
		d.mu.Unlock()
	}
	op.dumps = nil
}

func (w *snapshotWriter) saveDump(d *dump) {
	for more := true; more; {
		if d.mu.Lock(); w.err != nil {
			d.source = nil
			w.engine.dumps.detach(d)
		} else if d.source != nil {
			w.engine.dumps.step(d)
		}
		encoded := d.encoded
		d.encoded, more = nil, d.source != nil
		d.mu.Unlock()
		for _, part := range encoded {
			w.pending = append(w.pending, part...)
			w.flushIfFull()
		}
	}
	for _, undo := range slices.Backward(d.undos) {
		w.emit(undo)
		w.flushIfFull()
	}
}
