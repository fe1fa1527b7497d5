package engine

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
)

// A usage stamp has the tick of a key's last use in its low bits, and the number
// of uses above them. Snapshots keep it.
const (
	tickBits = 48
	tickMask = 1<<tickBits - 1
	maxUses  = 1<<(64-tickBits) - 1

	// An idle key's uses halve each time the ticks reach this many for each key.
	halfLife = 32
)

// use tells the eviction policy of the key just looked up, once for each handle.
func (k *Key) use() {
	if e := k.op.engine; e.layout.stamped && !k.used && k.at.rec != nil {
		k.used = true
		e.bound.use(e.layout.stamp(k.at.rec), k.op.mode)
	}
}

func (k *Key) restoreStamp(stamp uint64) {
	if l := k.op.engine.layout; l.stamped && k.at.rec != nil {
		l.stamp(k.at.rec).Store(stamp)
	}
}

// use stamps a key. A read moves the tick on only now and then, since all cores share it.
func (b *bound) use(stamp *atomic.Uint64, m mode) {
	var tick uint64
	switch {
	case m == writing:
		tick = b.tick.Add(2) // past every read so far
	case rand.Uint32()%8 == 0:
		tick = b.tick.Add(1) + 1
	default:
		tick = b.tick.Load() + 1
	}
	old := stamp.Load()
	if b.ByFrequency {
		old = b.aged(old, tick)
	}
	stamp.Store(min(old>>tickBits+1, maxUses)<<tickBits | tick&tickMask)
}

// rank orders keys for eviction, lowest first.
func (b *bound) rank(stamp, tick uint64) uint64 {
	if b.ByFrequency {
		return b.aged(stamp, tick)
	}
	idle := max(tick&tickMask, stamp&tickMask) - stamp&tickMask
	if stamp>>tickBits == 1 { // so that a scan does not flush the keys that are reused
		idle *= 2
	}
	return math.MaxInt64 - idle
}

// aged returns stamp with its uses reduced for the time it has been idle.
func (b *bound) aged(stamp, tick uint64) uint64 {
	last, period := stamp&tickMask, halfLife*uint64(max(b.keys.Load(), 64))
	if tick &= tickMask; tick < last+period {
		return stamp
	}
	return stamp>>tickBits>>((tick-last)/period)<<tickBits | last
}
