package engine

import (
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/prefetch"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A recovery applies the effects in a snapshot and a log to a new Engine, through
// the primitives that noted them. Nothing expires and nothing is refused meanwhile,
// and nothing else uses the Engine, so it takes no locks.
type recovery struct {
	engine  *Engine
	op      Op
	batch   [16]value.Effect
	editing bool
	name    []byte // of the last key, which outlives its effect

	onRemove             func(key string, evicted bool)
	bounded, newKeysOnly bool
	fitted               int64 // the bound that the data was written under, or 0
}

// BoundRecovery makes Replay keep within the bound as it goes. That suits a
// snapshot with no log after it, where no key comes back.
func (e *Engine) BoundRecovery() { e.recovery.bounded = e.bound != nil }

// Replay applies whole effects, before Start. It reads a batch ahead, so that
// the cache misses in the indexes overlap.
func (e *Engine) Replay(effects []byte) error {
	batch := &e.recovery.batch
	for len(effects) > 0 {
		n := 0
		for ; n < len(batch) && len(effects) > 0; n++ {
			size := batch[n].Read(effects)
			if size == 0 {
				return value.ErrBadEffect
			}
			if effects = effects[size:]; batch[n].Verb.OnKey() {
				hash := e.seed.Hash(batch[n].Name)
				if st := e.shards[shardIndex(hash)].store; st.keys() > 0 {
					prefetch.Of(st.index.Home(hash))
				}
			}
		}
		for i := range n {
			if err := e.Apply(&batch[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// LoadSnapshot runs load, whose effects must not give a key twice. If that fails,
// the key that it was in the middle of is left out.
func (e *Engine) LoadSnapshot(load func() error) error {
	r := e.recovery
	r.newKeysOnly = true
	err := load()
	if r.newKeysOnly = false; err != nil && r.editing {
		r.op.key.EndEdit(Failed)
		r.editing = false
	}
	return err
}

// Apply is Replay for one effect.
func (e *Engine) Apply(effect *value.Effect) error {
	r := e.recovery
	if !effect.Verb.OnKey() {
		if !r.editing {
			return value.ErrBadEffect
		}
		v := r.op.edit.value
		if r.op.journal.Changes++; r.bounded && r.op.journal.Changes%256 == 0 && int64(v.Size())/2 > r.tolerated() {
			return ErrOutOfMemory
		}
		return v.Apply(*effect)
	}
	if r.endEdit(); effect.Verb == value.Bound {
		r.fitted = effect.N
		return nil
	} else if effect.Verb == value.Usage {
		if k := &r.op.key; k.op != nil && e.layout.stamped {
			k.restoreStamp(uint64(effect.N))
			e.bound.tick.Store(max(e.bound.tick.Load(), uint64(effect.N)&tickMask))
		}
		return nil
	}
	if err := r.endKey(); err != nil {
		return err
	}
	if effect.N < 0 {
		return value.ErrBadEffect
	}
	r.name = append(r.name[:0], effect.Name...)
	op := &r.op
	op.engine, op.mode, op.micros = e, writing, -1 // before every deadline
	k := op.Handle(arena.Text(r.name))
	op.want(shardIndex(k.hash))
	return r.applyToKey(k, effect)
}

func (r *recovery) applyToKey(k *Key, effect *value.Effect) error {
	entry, form := k.Entry(), value.Form(min(uint64(effect.M), value.Forms))
	switch verb := effect.Verb; {
	case r.newKeysOnly && entry != nil:
		return value.ErrBadEffect
	case verb == value.PutText:
		k.putText(effect.Text, effect.Deadline())
	case verb == value.PutCounter:
		return k.PutCounter(effect.M, effect.Deadline())
	case verb == value.Create && form.Editable():
		k.Delete()
		k.beginEdit(form)
		k.entry.deadline, r.editing = effect.Deadline(), true
		k.op.journal.Changes++ // even with no element
	case verb == value.Edit && form.Editable() && entry != nil && entry.Form.Kind() == form.Kind():
		k.beginEdit(form)
		r.editing = true
	case verb == value.Delete || verb == value.Expired || verb == value.Evicted:
		k.Delete()
	case verb == value.SetDeadline && entry != nil:
		k.SetDeadline(effect.Deadline())
	case (verb == value.Rename || verb == value.Copy) && effect.Text != k.name:
		source := k.op.SecondHandle(effect.Text)
		if source.Entry() == nil {
			return value.ErrBadEffect
		}
		k.op.want(shardIndex(source.hash))
		return source.transfer(k, verb)
	case verb == value.Flush:
		for i := range shardCount {
			k.op.want(uint8(i))
		}
		k.op.flush()
		*k = Key{}
	default:
		return value.ErrBadEffect
	}
	return nil
}

func (r *recovery) endEdit() {
	if r.editing {
		if ed := &r.op.edit; ed.inScratch && r.engine.bound != nil && ed.value.Size() > 4*value.InlineMax {
			r.op.scratch[ed.value.Form()], ed.value = nil, ed.value.Clone() // without the room that it grew into
		}
		r.op.key.EndEdit(Edited)
		r.editing = false
	}
}

func (r *recovery) endKey() error {
	op := &r.op
	if len(op.held) == 0 {
		return nil
	} else if r.engine.bound == nil && len(op.held) == 1 && !op.shard(op.held[0]).store.arena.Wasteful() {
		op.held = op.held[:0] // nothing reads its totals before Start
		return nil
	}
	if op.settle(); r.engine.bound != nil {
		r.engine.bound.commit(&op.growth)
	}
	op.held, op.growth = op.held[:0], growth{}
	if r.bounded && r.engine.bound.bytes.Load() > r.engine.bound.max {
		return r.fit()
	}
	return nil
}

// tolerated is the most that may be loaded. Rebuilt, the data may come out larger
// than it was, and must still load under a bound that it has fitted.
func (r *recovery) tolerated() int64 {
	b := r.engine.bound
	if r.fitted > 0 && r.fitted <= b.max {
		return math.MaxInt64
	}
	return b.max + min(b.max/16+b.reserve(), b.max/4)
}

// fit brings the Engine within its bound.
func (r *recovery) fit() error {
	e, b := r.engine, r.engine.bound
	if e.sweepForRoom(); b.fixed.Load() > r.tolerated() {
		return fmt.Errorf("%w: the data takes over %d bytes, and MaxMemory is %d", ErrOutOfMemory, b.fixed.Load(), b.max)
	}
	for before := int64(math.MaxInt64); b.Evict && b.bytes.Load() < before; {
		before = b.bytes.Load()
		e.evict(before, &writtenKeys{})
	}
	return nil
}

// Start ends recovery. It reclaims what has expired meanwhile and enforces the
// bound, both through log, which may be nil. If the data cannot fit, it has
// logged nothing.
func (e *Engine) Start(log Log) error {
	r := e.recovery
	r.endEdit()
	if err := r.endKey(); err != nil {
		return err
	}
	r.op.engine, r.op.resized = e, true
	for i := range shardCount {
		r.op.want(uint8(i))
	}
	r.op.settle()
	e.recovery = nil
	if log != nil {
		e.log = &logger{Log: refusal{}} // so that it all waits in the backlog
	}
	for e.keys.Load() > 0 && e.sweep() {
		continue
	}
	bound := value.Effect{Verb: value.Bound}
	if e.bound != nil {
		if err := r.fit(); err != nil {
			return err
		}
		bound.N, e.bound.loaded = e.bound.max, e.bound.fixed.Load()
	}
	if log != nil {
		if bound.N != r.fitted {
			_, _ = e.log.append(bound.Append(nil), true) // upkeep is never refused
		}
		e.log.Log = log
		_ = e.log.catchUp() // or else before the first write
	}
	e.removals.report = r.onRemove
	e.expiries.Store(0)
	e.evictions.Store(0)
	e.resetAlarm()
	return nil
}

// refusal is a Log that takes nothing.
type refusal struct{ Log }

func (refusal) Append([]byte) (uint64, error) { return 0, ErrClosed }
