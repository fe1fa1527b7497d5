package engine

import (
	"strconv"
	"testing"
	"time"
)

func newAccess(t *testing.T) *Access {
	a := new(Access)
	a.Direct(New(Config{}))
	t.Cleanup(a.engine.Close)
	return a
}

func set(t *testing.T, a *Access, key string, ttl time.Duration) {
	if _, done := a.SetPlain(key, "v", ttl.Milliseconds()); !done {
		t.Fatalf("setting %q was not plain", key)
	}
}

func TestAWholeReadIsOfOneInstant(t *testing.T) {
	a, later := newAccess(t), "b"
	for a.ShardOf(later) == a.ShardOf("a") {
		later += "b"
	}
	set(t, a, "a", time.Hour)
	n := 0
	err := a.ReadAll(func(op *Op) {
		set(t, a, later, 0) // to a shard that op does not hold
		a.engine.clock.skew += (2 * time.Hour).Microseconds()
		n = op.Len()
	})
	if n != 1 || err != nil {
		t.Errorf("counted %d keys, with error %v; there was one when the read began", n, err)
	}
}

func TestRandomKeyLearnsThatShardsHaveShrunk(t *testing.T) {
	a := newAccess(t)
	for i := range 500 {
		set(t, a, strconv.Itoa(i), 0)
	}
	a.engine.widest.Store(1 << 40)
	if _, ok, err := a.RandomKey(); !ok || err != nil || a.engine.widest.Load() > 500 {
		t.Errorf("found %t, with error %v, and draws ids up to %d among 500 keys", ok, err, a.engine.widest.Load())
	}
}
