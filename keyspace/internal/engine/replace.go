package engine

import (
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// This file has the primitives that change a key as a whole.

// PutText makes the key a string.
func (k *Key) PutText(text string, deadline int64) error {
	if err := k.Fits(len(text)); err != nil {
		return err
	}
	k.exists()
	k.putText(text, deadline)
	if k.op.engine.log == nil { // no other listener wants it
		text = ""
	}
	k.op.journal.Note(value.Effect{Verb: value.PutText, Name: k.name, Text: text, N: value.Stamp(deadline)})
	return nil
}

func (k *Key) putText(text string, deadline int64) {
	entry, s := Entry{deadline: deadline}, &plain
	// A counter saves the first Incr a conversion, but must not make a full DB refuse a Set.
	if n, ok := number.ParseInt(text); ok && (k.at.rec == nil || max(len(text), len(k.entry.Inline)) >= len(k.op.counter)) {
		entry.SetCounter(&k.op.counter, n)
	} else if entry.SetText(text); entry.Box != nil {
		s = &summary{never, never, entry.Box.Size()}
	}
	k.replace(&entry, s)
}

// PutCounter makes the key an integer.
func (k *Key) PutCounter(n, deadline int64) error {
	if err := k.Fits(0); err != nil {
		return err
	}
	existed, did := k.exists(), k.op.growth.did
	entry := Entry{deadline: deadline}
	entry.SetCounter(&k.op.counter, n)
	if k.replace(&entry, &plain); existed && k.op.engine.bound != nil {
		k.op.growth.did = max(did, swapped)
	}
	k.op.journal.Note(value.Effect{Verb: value.PutCounter, Name: k.name, N: value.Stamp(deadline), M: n})
	return nil
}

// Put gives the key a new value, which it takes over, or deletes it if that is empty.
func (k *Key) Put(v value.Value, deadline int64) error {
	if v.Empty() {
		k.Delete()
		return nil
	}
	if err := k.Fits(0); err != nil {
		return err
	}
	k.exists()
	entry := Entry{Stored: value.Stored{Form: v.Form(), Box: v}, deadline: deadline}
	if data, ok := v.Inline(); ok && len(data) <= value.InlineMax {
		entry.Inline, entry.Box = data, nil
	}
	k.replace(&entry, new(summarize(v)))
	j := &k.op.journal
	if j.Note(creation(k.name, v.Form(), deadline)); k.op.engine.log != nil {
		value.EncodeAll(v, j.Note)
	}
	return nil
}

func creation(key string, form value.Form, deadline int64) value.Effect {
	return value.Effect{Verb: value.Create, Name: key, N: value.Stamp(deadline), M: int64(form)}
}

// Delete removes the key and reports whether it existed.
func (k *Key) Delete() bool {
	existed := k.exists()
	if existed {
		k.drop(value.Delete)
	}
	return existed
}

// drop removes the key just looked up, for the reason that verb gives.
func (k *Key) drop(verb value.Verb) {
	k.replace(&Entry{}, &plain)
	j, effect := &k.op.journal, value.Effect{Verb: verb, Name: k.name}
	if j.Note(effect); verb != value.Delete {
		if k.op.removed = true; !j.Listened { // Stats and OnRemove always listen for these
			j.Effects = effect.Append(j.Effects)
		}
	}
}

// SetDeadline changes the deadline of a key that exists.
func (k *Key) SetDeadline(deadline int64) {
	entry := *k.Entry()
	if entry.deadline == deadline {
		return
	}
	summary := k.at.rec.summary()
	if entry.deadline = deadline; k.at.rec[0]&hasDeadline == 0 {
		k.replace(&entry, &summary)
	} else {
		k.remember()
		k.annotate(deadline, &summary)
		k.op.growth.did = added
	}
	k.op.journal.Note(value.Effect{Verb: value.SetDeadline, Name: k.name, N: value.Stamp(deadline)})
}

// CopyTo gives dst the value and deadline of k, which exists. The two keys differ.
func (k *Key) CopyTo(dst *Key) error { return k.transfer(dst, value.Copy) }

// MoveTo is CopyTo and Delete without the copy.
func (k *Key) MoveTo(dst *Key) error { return k.transfer(dst, value.Rename) }

func (k *Key) transfer(dst *Key, verb value.Verb) error {
	if err := dst.Fits(0); err != nil {
		return err
	}
	dst.exists()
	entry := *k.Entry()
	summary := k.at.rec.summary()
	if entry.Box != nil && verb == value.Copy {
		entry.Box = entry.Box.Clone()
		summary.size = entry.Box.Size()
	}
	dst.exists() // again, since the look-up of k may have changed the shard
	if dst.replace(&entry, &summary); verb == value.Rename {
		k.find()
		k.replace(&Entry{}, &plain)
		k.op.Move()
	}
	k.op.journal.Note(value.Effect{Verb: verb, Name: dst.name, Text: k.name})
	return nil
}

// replace puts entry in place of the one just looked up. The zero Entry deletes it.
func (k *Key) replace(entry *Entry, s *summary) {
	k.remember()
	if k.place(entry, s); k.op.engine.bound != nil && k.at.rec != nil {
		k.op.growth.did = added
		k.use()
	}
}

// place is replace with no undo.
func (k *Key) place(entry *Entry, s *summary) {
	st := k.shard.store
	if e := k.op.engine; st == noKeys {
		st = &store{layout: e.layout, seed: &e.seed, bound: e.bound, earliest: never}
		k.shard.store = st
	}
	before, resized := st.weight, true
	switch old := &k.entry; {
	case entry.Form == value.NoForm:
		st.remove(k.hash, k.at)
		k.at.rec = nil
	case k.at.rec != nil && k.at.rec[0]&^hasDeadline == byte(entry.Form) && entry.Box == nil && s.first == never &&
		entry.deadline == old.deadline && !st.isLent(k.at) && st.rewrite(&k.at, old, entry.Inline):
		resized = st.arena.Wasteful()
	default:
		k.at, resized = st.put(k.name, k.hash, k.at, entry, s)
		k.read()
	}
	k.op.resized = k.op.resized || resized
	k.changed(before)
}

// annotate is place for a deadline or a summary for which the record has room.
func (k *Key) annotate(deadline int64, s *summary) {
	st := k.shard.store
	before := st.weight
	st.annotate(k.at, deadline, s)
	k.entry.deadline, k.entry.bytes = deadline, int64(s.size)
	k.changed(before)
}

// changed does what follows from any change to a key, before which its store had that weight.
func (k *Key) changed(before weight) {
	op, s, st := k.op, k.shard, k.shard.store
	s.version++
	if k.version = s.version; op.engine.bound != nil {
		k.charge(before)
	}
	if s.drifted() {
		op.resized = true
	}
	if st.earliest < s.earliest.Load() {
		s.earliest.Store(st.earliest)
		op.engine.schedule(st.earliest)
	}
	if s.waiters != nil && s.waiters[k.name] != nil {
		op.touched = append(op.touched, k.name)
	}
}

// flush sets every shard's store aside, where a rollback or a snapshot finds it whole.
func (op *Op) flush() {
	stores := new([shardCount]*store)
	for i := range stores {
		stores[i] = noKeys
		for op.sweep(op.shard(uint8(i))) { // so that OnRemove hears of them
			continue
		}
	}
	if op.swapStores(stores); op.journal.Undoable {
		op.steps = append(op.steps, step{stores: stores})
	}
	op.journal.Note(value.Effect{Verb: value.Flush})
}

func (op *Op) swapStores(stores *[shardCount]*store) {
	op.resized = true
	for i, st := range stores {
		s := op.shard(uint8(i))
		if op.engine.bound != nil {
			op.growth.bytes += st.bytes - s.store.bytes
			op.growth.fixed += st.fixed - s.store.fixed
			op.growth.written = writtenKeys{}
		}
		s.store, stores[i] = st, s.store
		s.version++
		for key := range s.waiters {
			op.touched = append(op.touched, key)
		}
	}
}
