package engine

import (
	"math"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Key is an Op's handle on one key. Every look-up goes through [Key.Entry], every
// replacement and deletion through replace, and every change of an element
// between [Key.BeginEdit] and [Key.EndEdit].
type Key struct {
	op    *Op
	shard *shard
	name  string
	hash  uint64
	used  bool // whether the eviction policy has been told

	// The result of the last look-up, good while the shard keeps its version.
	version uint32
	at      place
	entry   Entry // unless at.rec is nil
}

// Handle returns a handle on a key whose shard op holds. The next call reuses it.
func (op *Op) Handle(name string) *Key {
	op.open(&op.key, name, op.engine.seed.Hash(name))
	return &op.key
}

// SecondHandle is Handle for a command that has two keys open at once.
func (op *Op) SecondHandle(name string) *Key {
	op.open(&op.second, name, op.engine.seed.Hash(name))
	return &op.second
}

func (op *Op) open(k *Key, name string, hash uint64) {
	s := op.shard(shardIndex(hash))
	k.op, k.shard, k.name, k.hash, k.used, k.version = op, s, name, hash, false, s.version-1
}

// openAt makes k a handle on a record, expired or not, whose changes are no use of it.
func (op *Op) openAt(k *Key, p place) {
	op.open(k, p.rec.key(), op.engine.seed.Hash(p.rec.key()))
	k.used, k.at, k.version = true, p, k.shard.version
	k.read()
}

// forget leaves k with no reference that would keep anything alive.
func (k *Key) forget() {
	k.shard, k.name, k.at.rec, k.entry.Inline, k.entry.Box = nil, "", nil, nil, nil
}

// Op returns the Op that k belongs to.
func (k *Key) Op() *Op { return k.op }

// Now is [Op.Now].
func (k *Key) Now() int64 { return k.op.Now() }

// NowMicro is [Op.NowMicro].
func (k *Key) NowMicro() int64 { return k.op.NowMicro() }

// Entry returns the key's entry, with no expired element, or nil if it is missing
// or has expired. It holds until any key is changed.
func (k *Key) Entry() *Entry {
	if !k.exists() {
		return nil
	}
	return &k.entry
}

// exists looks the key up, unless it has.
func (k *Key) exists() bool {
	if k.version != k.shard.version {
		k.locate()
	}
	return k.at.rec != nil
}

func (k *Key) locate() {
	if k.find(); k.at.rec != nil && (k.at.rec[0]&hasTimes != 0 || k.entry.deadline != never && k.op.passed(k.entry.deadline)) {
		k.dropExpired()
	}
}

// dropExpired keeps what has expired of the key just found from its command.
func (k *Key) dropExpired() {
	switch op := k.op; {
	case !op.passed(k.at.rec.due()):
	case op.mode == writing:
		k.expire(math.MaxInt)
	case op.passed(k.at.rec.end()):
		k.at.rec = nil
	default:
		k.entry.Stored = op.withoutExpired(k.entry.Stored)
	}
}

// find looks the key up, expired or not.
func (k *Key) find() {
	st := k.shard.store
	p := st.find(k.name, k.hash)
	if k.at, k.version = p, k.shard.version; p.rec != nil {
		p.rec.read(&k.entry, &st.state(p.ref).boxes)
	}
}

// read sets k.entry from its record.
func (k *Key) read() { k.at.rec.read(&k.entry, &k.shard.store.state(k.at.ref).boxes) }

// Lookup is Entry for a command that needs a value of the given kind.
func (k *Key) Lookup(kind value.Kind) (*Entry, error) {
	if !k.exists() {
		return nil, nil
	} else if kind != value.AnyKind && k.entry.Form.Kind() != kind {
		return nil, wrap(k.name, ErrWrongType)
	}
	return &k.entry, nil
}

// Read is Lookup for a command that only reads k: it counts as a hit or a miss,
// and a text that it returns is not copied.
func (k *Key) Read(kind value.Kind) (*Entry, error) {
	entry, err := k.Lookup(kind)
	if kind != value.AnyKind {
		k.shard.countRead(k.at.rec != nil)
		k.use()
	}
	if entry != nil {
		k.shard.store.lend(k.at, entry)
	}
	return entry, err
}

func (s *shard) countRead(hit bool) {
	if hit {
		s.hits.Add(1)
	} else {
		s.misses.Add(1)
	}
}

// Accepts returns an error unless an element can be added to a collection of the
// given kind at k. A command that moves one asks before it takes it.
func (k *Key) Accepts(kind value.Kind) error {
	if _, err := k.Lookup(kind); err != nil {
		return err
	}
	return k.Fits(0)
}

// Fits returns an error if n bytes of string could never be stored, so that
// they need not be copied first.
func (k *Key) Fits(n int) error {
	if n|len(k.name) < 1<<20 && k.op.engine.bound == nil && k.shard.store.arena.Len() < mostChunks {
		return nil
	}
	return k.fits(n)
}

// mostChunks keeps a store's arena to its fine chunks, with room to compact them.
const mostChunks = arena.FineChunks * 7 / 8

func (k *Key) fits(n int) error {
	if n > bitmap.MaxBytes || len(k.name) > bitmap.MaxBytes {
		return wrap(k.name, bitmap.ErrTooLarge)
	}
	b := k.op.engine.bound
	if b != nil && int64(n) > b.max || k.shard.store.arena.Len() >= mostChunks {
		return wrap(k.name, ErrOutOfMemory)
	}
	return nil
}
