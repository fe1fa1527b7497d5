package engine

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A capture is one snapshot's view of a store, as it was when the snapshot began.
// It copies each chunk before the first write to it. It is guarded by the shard's
// lock, or by the shared one and the Engine's capturing.
type capture struct {
	engine *Engine
	store  *store
	chunks int           // how many the store had
	taken  bitset.BitSet // those that have been copied
	kept   []keptChunk   // waiting to be saved
}

// A keptChunk is a copy of a chunk. Its boxes that may yet be edited have dumps.
type keptChunk struct {
	data  []byte
	boxes []value.Value
	dumps map[value.Value]*dump
}

// preserve lets every snapshot keep a chunk that is about to change.
func (st *store) preserve(chunk int) {
	if len(st.captures) > 0 {
		st.preserveForCaptures(chunk)
	}
}

func (st *store) preserveForCaptures(chunk int) {
	for _, c := range st.captures {
		c.keep(chunk, len(st.arena.Chunk(chunk).Data))
	}
}

// keep copies the first n bytes of a chunk, unless it has taken that chunk before.
func (c *capture) keep(chunk, n int) {
	if chunk >= c.chunks || c.taken.Test(uint(chunk)) {
		return
	}
	if c.taken.Set(uint(chunk)); n == 0 {
		return
	}
	source := c.store.arena.Chunk(chunk)
	kept := keptChunk{data: c.store.clone(source.Data[:n]), boxes: slices.Clone(source.Meta.boxes)}
	for _, v := range kept.boxes {
		if v != nil && v.Form().Editable() {
			if kept.dumps == nil {
				kept.dumps = map[value.Value]*dump{}
			}
			kept.dumps[v] = c.engine.dumps.start(v)
		}
	}
	c.kept = append(c.kept, kept)
}

// Snapshot passes write the effects that build the keys of one instant, at which
// it calls atInstant, if there is one. It holds no lock while write runs.
func (e *Engine) Snapshot(atInstant func() error, write func(effects []byte) error) error {
	captures, err := e.beginCaptures(atInstant)
	if err != nil {
		return err
	}
	w := snapshotWriter{engine: e, write: write}
	if e.bound != nil {
		w.emit(value.Effect{Verb: value.Bound, N: e.bound.max})
	}
	defer func() { // if write panics, writers must not go on keeping chunks for it
		w.err = ErrClosed
		w.saveShards(&captures)
	}()
	w.saveShards(&captures)
	w.flush()
	return w.err
}

func (e *Engine) beginCaptures(atInstant func() error) (captures [shardCount]*capture, err error) {
	if e.inCallback() { // where it would wait behind a writer that waits for the callback
		return captures, ErrDeadlock
	}
	op := e.newOp(reading) // enough to keep commits out, and no reader looks at captures
	if err := op.lockAll(); err != nil {
		return captures, err
	}
	defer op.release()
	e.capturing.Lock()
	defer e.capturing.Unlock()
	if atInstant != nil && e.log != nil { // the log after the instant must hold nothing from before it
		err = e.log.catchUp()
	}
	if atInstant != nil && err == nil {
		err = atInstant()
	}
	if err != nil {
		return captures, err
	}
	for i := range e.shards {
		if st := e.shards[i].store; st.keys() > 0 {
			captures[i] = &capture{engine: e, store: st, chunks: st.arena.Len()}
			st.captures = append(st.captures, captures[i])
		}
	}
	return captures, nil
}

// A snapshotWriter encodes what captures have kept. After an error it only ends them.
type snapshotWriter struct {
	engine  *Engine
	write   func([]byte) error
	kept    []keptChunk // taken from a capture, and not yet saved
	pending value.Effects
	scratch [value.Forms]value.Value
	err     error
}

func (w *snapshotWriter) emit(effect value.Effect) { w.pending = effect.Append(w.pending) }

func (w *snapshotWriter) flush() {
	if w.err == nil && len(w.pending) > 0 {
		w.err = w.write(w.pending)
	}
	if w.pending = w.pending[:0]; cap(w.pending) > 1<<20 {
		w.pending = nil
	}
}

func (w *snapshotWriter) flushIfFull() {
	if len(w.pending) >= 32<<10 {
		w.flush()
	}
}

// chunksPerLock is how many chunks a snapshot copies under one hold of a lock.
const chunksPerLock = 8

func (w *snapshotWriter) saveShards(captures *[shardCount]*capture) {
	for i, c := range captures {
		if c != nil {
			w.saveShard(&w.engine.shards[i], c)
			captures[i] = nil
		}
	}
}

func (w *snapshotWriter) saveShard(s *shard, c *capture) {
	for next, ended := 0, false; !ended; {
		s.mu.RLock()
		w.engine.capturing.Lock()
		if w.engine.closed.Load() && w.err == nil {
			w.err = ErrClosed
		}
		for ; next < c.chunks && len(c.kept) < chunksPerLock && w.err == nil; next++ {
			if next < c.store.arena.Len() {
				c.keep(next, len(c.store.arena.Chunk(next).Data))
			}
		}
		w.kept = append(w.kept, c.kept...)
		if c.kept, ended = nil, next == c.chunks || w.err != nil; ended {
			c.store.captures = slices.DeleteFunc(c.store.captures, func(other *capture) bool { return other == c })
		}
		w.engine.capturing.Unlock()
		s.mu.RUnlock()
		for len(w.kept) > 0 {
			w.saveChunk(&w.kept[0])
			w.kept[0], w.kept = keptChunk{}, w.kept[1:]
		}
	}
}

func (w *snapshotWriter) saveChunk(c *keptChunk) {
	l := w.engine.layout
	var entry Entry
	for _, r := range l.records(c.data, 0) {
		r.read(&entry, &c.boxes)
		deadline := value.Stamp(entry.deadline)
		switch {
		case entry.Form == value.CounterForm:
			w.emit(value.Effect{Verb: value.PutCounter, Name: r.key(), N: deadline, M: entry.Counter()})
		case !entry.Form.Editable():
			w.emit(value.Effect{Verb: value.PutText, Name: r.key(), Text: value.StringOf(&entry.Stored).Peek(), N: deadline})
		case entry.Box != nil:
			w.emit(creation(r.key(), entry.Form, entry.deadline))
			w.saveDump(c.dumps[entry.Box])
		default:
			if w.emit(creation(r.key(), entry.Form, entry.deadline)); w.scratch[entry.Form] == nil {
				w.scratch[entry.Form] = entry.Form.New()
			}
			w.scratch[entry.Form].Load(entry.Inline)
			value.EncodeAll(w.scratch[entry.Form], w.emit)
		}
		if l.stamped {
			w.emit(value.Effect{Verb: value.Usage, N: int64(r.stampAt(len(r)).Load())})
		}
		w.flushIfFull()
	}
}
