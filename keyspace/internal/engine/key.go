package engine

import (
	"math"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// maxKeyLen is Redis's limit.
const maxKeyLen = bitmap.MaxBytes

// Key is an Op's handle on one key. Every look-up goes through [Key.Entry],
// every replacement and deletion through store, and every change in place
// between [Key.BeginEdit] and [Key.EndEdit]. Only a plain write, in plain.go,
// does without one.
type Key struct {
	op    *Op
	shard *shard
	name  string
	hash  uint64

	// The result of the last look-up, good while the shard keeps its version.
	entry   *Entry
	id      int
	version uint32
}

// run runs a single-key command. One that changes nothing, such as a rate limit
// that refuses, has used its key all the same.
func (k *Key) run(command func(*Key) error) error {
	changes := k.op.growth.changes
	err := command(k)
	if k.shard.usage != nil && k.op.growth.changes == changes && k.Entry() != nil {
		k.shard.use(k.op.engine, k.id)
	}
	return err
}

// NeedNoUndo says that a single-key command can only remove, and so never fail
// for lack of memory.
func (k *Key) NeedNoUndo() { k.op.undoable = k.op.inTx }

// Now is [Op.Now].
func (k *Key) Now() int64 { return k.op.Now() }

// NowMicro is [Op.NowMicro].
func (k *Key) NowMicro() int64 { return k.op.NowMicro() }

// KnownNow returns the time if anything that k has found depends on it, and
// otherwise perhaps 0, before which nothing expires. It never reads the clock.
func (k *Key) KnownNow() int64 { return k.op.micros / 1000 }

// Journal returns where a value's primitives must record their changes.
func (k *Key) Journal() *value.Journal {
	if k.op.undoable {
		return &k.op.journal
	}
	return nil
}

// Edit returns the key's Journal and KnownNow.
func (k *Key) Edit() Edit { return Edit{k.Journal(), k.KnownNow()} }

// Entry returns the key's entry, or nil if it is missing or has expired. The
// pointer holds until any key is added or deleted.
func (k *Key) Entry() *Entry {
	if k.version != k.shard.version {
		k.locate()
	}
	return k.entry
}

// find looks the key up, expired or not.
func (k *Key) find() {
	k.entry, k.id = k.shard.find(k.name, k.hash)
	k.version = k.shard.version
}

func (k *Key) locate() {
	k.find()
	if k.entry == nil || !k.entry.timed() || !k.entry.expired(k.Now()) {
		return
	}
	if k.op.mode == writing {
		k.expire()
	}
	k.entry = nil
}

func (k *Key) expire() {
	k.op.expired = append(k.op.expired, k.entry.Key())
	k.store(Entry{})
}

// Lookup is Entry for a command that needs a value of the given kind.
func (k *Key) Lookup(kind value.Kind) (*Entry, error) {
	entry := k.Entry()
	if entry != nil && kind != value.AnyKind && entry.Kind() != kind {
		return nil, wrap(k.name, ErrWrongType)
	}
	return entry, nil
}

// Accepts returns an error unless an element can be added to a collection of the
// given kind at k. A command that moves one asks before it takes it.
func (k *Key) Accepts(kind value.Kind) error {
	if _, err := k.Lookup(kind); err != nil {
		return err
	}
	return k.Fits(0)
}

// Read is Lookup for a command that only reads k: it counts as a hit or a miss.
func (k *Key) Read(kind value.Kind) (*Entry, error) {
	entry, err := k.Lookup(kind)
	if kind != value.AnyKind {
		k.shard.countRead(k.op.engine, k.entry != nil, k.id)
	}
	return entry, err
}

// PutText makes the key a string.
func (k *Key) PutText(text string, deadline int64) error {
	if len(text) <= value.InlineMax {
		return k.put(nil, deadline, text)
	}
	if err := k.Fits(len(text)); err != nil {
		return err
	}
	return k.Put(value.TextOf(text), deadline)
}

// PutParts makes the key a string of parts, at most [value.InlineMax] bytes in all.
func (k *Key) PutParts(deadline int64, parts ...string) error {
	return k.put(nil, deadline, "", parts...)
}

// Fits returns an error if n bytes of string could never be stored, so that
// they need not be copied first.
func (k *Key) Fits(n int) error {
	if n > bitmap.MaxBytes || len(k.name) > maxKeyLen {
		return wrap(k.name, bitmap.ErrTooLarge)
	}
	if b := k.op.engine.bound; b != nil && int64(n) > b.max {
		return wrap(k.name, ErrOutOfMemory)
	}
	return nil
}

// Put gives the key a new value, or deletes it if that is empty.
func (k *Key) Put(v value.Value, deadline int64) error {
	value.Weigh(nil, v, math.MaxInt)
	return k.PutWeighed(v, deadline)
}

// PutWeighed is Put for a value whose size is already set.
func (k *Key) PutWeighed(v value.Value, deadline int64) error {
	if v.Empty(k.KnownNow()) {
		k.Delete()
		return nil
	}
	return k.put(v.Boxed(), deadline, "")
}

func (k *Key) put(box *value.Box, deadline int64, text string, more ...string) error {
	if err := k.Fits(0); err != nil {
		return err
	}
	k.Entry()
	k.store(Entry{data: entryData(k.name, text, more...), box: box, deadline: deadline})
	return nil
}

// Delete removes the key and reports whether it existed.
func (k *Key) Delete() bool {
	existed := k.Entry() != nil
	if existed {
		k.store(Entry{})
	}
	return existed
}

// SetDeadline changes the deadline of a key that exists.
func (k *Key) SetDeadline(deadline int64) {
	entry := *k.Entry()
	entry.deadline = deadline
	k.store(entry)
}

// CopyTo gives dst the value and deadline of k, which exists.
func (k *Key) CopyTo(dst *Key) error {
	entry := *k.Entry()
	if entry.box != nil {
		entry.box = entry.box.Value.Clone().Boxed()
	}
	return dst.put(entry.box, entry.deadline, entry.inline())
}

// MoveTo is CopyTo and Delete without the copy. The two keys differ.
func (k *Key) MoveTo(dst *Key) error {
	k.Entry()
	k.own()
	entry := *k.entry
	if err := dst.put(entry.box, entry.deadline, entry.inline()); err != nil {
		return err
	}
	k.Delete()
	return nil
}

// store replaces the entry just looked up. The zero Entry deletes it.
func (k *Key) store(entry Entry) {
	var old Entry
	if k.entry != nil {
		k.shard.preserve(k.id)
		old = *k.entry
	}
	growth, stamp := weigh(&entry)-weigh(&old), k.shard.stamp(k.id)
	k.place(entry)
	k.settle(&old, growth, stamp)
}

// place puts entry in the table, and does no more.
func (k *Key) place(entry Entry) {
	s, e := k.shard, k.op.engine
	switch {
	case entry.data == "":
		s.remove(e, k.hash, k.id)
		k.entry, k.id = nil, -1
	case k.entry == nil:
		k.id = s.insert(e, k.hash, entry)
		k.entry = s.entries.At(k.id)
	default:
		*k.entry = entry
	}
	k.version = s.version
}

func weigh(entry *Entry) int64 {
	if entry == nil || entry.data == "" {
		return 0
	}
	return entry.Size()
}

// settle does everything that follows from a change to the key, which was old.
// A plain write skips it, so whatever is added here must rule those out.
func (k *Key) settle(old *Entry, growth int64, oldStamp uint64) {
	op, s := k.op, k.shard
	s.bytes += growth
	if op.undoable {
		op.displaced = append(op.displaced, displaced{k.name, k.hash, *old, growth, oldStamp})
	}
	if b := op.engine.bound; b != nil {
		size := weigh(k.entry)
		op.growth.add(b, k.hash, old, size-growth, k.entry, size)
		if size > 0 && s.usage != nil {
			s.usage.note(b, k.id, k.entry, b.writeStamp(op, s.stamp(k.id)))
		}
	}
	if k.entry == nil {
		return
	}
	if k.entry.timed() {
		s.watchDeadlines(op.engine, k.id, k.entry)
	}
	if s.waiters != nil {
		op.filled = append(op.filled, k.name)
	}
}

// own makes sure that no snapshot is still to read the key's value.
func (k *Key) own() {
	k.shard.preserve(k.id)
	if k.shard.pinned(k.entry.box) { // an equal value takes its place, so there is nothing to undo
		k.entry.box = k.entry.box.Value.Clone().Boxed()
	}
}

// BeginEdit returns the boxed value just looked up, to be changed through its
// primitives.
func (k *Key) BeginEdit() value.Value {
	if k.shard.captures != nil {
		k.own()
	}
	return k.entry.box.Value
}

// EndEdit accounts for the changes since BeginEdit, during which no key has
// been added or deleted. It deletes a collection that is now empty.
func (k *Key) EndEdit(onlyRemoved bool) {
	v := k.entry.box.Value
	k.settle(k.entry, reweigh(k.Journal(), v, onlyRemoved), k.shard.stamp(k.id))
	if v.Empty(k.KnownNow()) {
		k.store(Entry{})
	}
}
