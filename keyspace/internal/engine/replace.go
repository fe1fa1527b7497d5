package engine

import "github.com/cinnabar/cinnabar/keyspace/internal/value"

// This file has the primitives that change a key as a whole.

// PutText makes the key a string.
func (k *Key) PutText(text string, deadline int64) error {
	if err := k.Fits(len(text)); err != nil {
		return err
	}
	k.Entry()
	k.putText(text, deadline)
	if k.op.engine.log == nil { // no other listener wants it
		text = ""
	}
	k.op.journal.Note(value.Effect{Verb: value.PutText, Name: k.name, Text: text, N: value.Stamp(deadline)})
	return nil
}

func (k *Key) putText(text string, deadline int64) {
	entry, summary := Entry{Stored: value.StoreText(text), deadline: deadline}, plain
	if entry.Box != nil {
		summary.size = entry.Box.Size()
	}
	k.replace(&entry, summary)
}

// PutCounter makes the key an integer.
func (k *Key) PutCounter(n, deadline int64) error {
	if err := k.Fits(0); err != nil {
		return err
	}
	k.Entry()
	k.replace(&Entry{Stored: value.StoreCounter(&k.op.counter, n), deadline: deadline}, plain)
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
	k.Entry()
	k.replace(&Entry{Stored: storedOf(v, value.InlineMax), deadline: deadline}, summarize(v))
	j := &k.op.journal
	if j.Note(creation(k.name, v.Form(), deadline)); k.op.engine.log != nil {
		value.EncodeAll(v, j.Note)
	}
	return nil
}

func creation(key string, form value.Form, deadline int64) value.Effect {
	return value.Effect{Verb: value.Create, Name: key, N: value.Stamp(deadline), M: int64(form)}
}

// storedOf returns v inline if it takes at most limit bytes, and otherwise boxed.
func storedOf(v value.Value, limit int) value.Stored {
	if data, ok := v.Inline(); ok && len(data) <= limit {
		return value.Stored{Form: v.Form(), Inline: data}
	}
	return value.Stored{Form: v.Form(), Box: v}
}

// Delete removes the key and reports whether it existed.
func (k *Key) Delete() bool {
	existed := k.Entry() != nil
	if existed {
		k.drop(value.Delete)
	}
	return existed
}

// drop removes the key just looked up, for the reason that verb gives.
func (k *Key) drop(verb value.Verb) {
	k.replace(&Entry{}, plain)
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
	if entry.deadline = deadline; k.rec[0]&hasDeadline == 0 {
		k.replace(&entry, k.rec.summary())
	} else {
		if k.op.journal.Undoable {
			k.remember()
		}
		k.shard.store.preserve(k.ref.Chunk())
		k.shard.store.annotate(k.located, deadline, k.rec.summary())
		k.entry.deadline, k.op.growth.adds = deadline, true
		k.changed(k.weight, k.weigh())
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
	dst.Entry()
	entry := *k.Entry()
	summary := k.rec.summary()
	if entry.Box != nil && verb == value.Copy {
		entry.Box = entry.Box.Clone()
		summary.size = entry.Box.Size()
	}
	dst.Entry() // again, since the look-up of k may have changed the shard
	if dst.replace(&entry, summary); verb == value.Rename {
		k.find()
		k.replace(&Entry{}, plain)
		k.op.Move()
	}
	k.op.journal.Note(value.Effect{Verb: verb, Name: dst.name, Text: k.name})
	return nil
}

// replace puts entry in place of the one just looked up. The zero Entry deletes it.
func (k *Key) replace(entry *Entry, s summary) {
	if k.op.journal.Undoable {
		k.remember()
	}
	if k.place(entry, s); k.op.engine.bound != nil && k.rec != nil {
		k.op.growth.adds = true
		k.use()
	}
}

// place is replace with no undo.
func (k *Key) place(entry *Entry, summary summary) {
	s, before := k.shard, k.weight
	if entry.Form == value.NoForm {
		s.store.remove(k.hash, k.located)
		k.load(place{})
	} else {
		if s.store == noKeys {
			s.store = &store{layout: k.op.engine.layout, seed: &k.op.engine.seed, earliest: never}
		}
		k.load(s.store.put(k.name, k.hash, k.located, entry, summary))
	}
	k.changed(before, k.weight)
}

// changed does what follows from any change to a key.
func (k *Key) changed(before, after weight) {
	op, s, st := k.op, k.shard, k.shard.store
	s.version++
	k.version, k.weight = s.version, after
	st.bytes += after.bytes - before.bytes
	if op.engine.bound != nil {
		st.fixed += after.fixed - before.fixed
		op.growth.add(k.hash, before, after)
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
