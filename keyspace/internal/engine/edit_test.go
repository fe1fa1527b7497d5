package engine

import (
	"errors"
	"math"
	"strconv"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A giant is a set that claims to fill 1 TiB, where an int can say so.
type giant struct{ value.Value }

func (giant) Size() int              { return min(1<<40, math.MaxInt) }
func (giant) Empty() bool            { return false }
func (giant) Inline() ([]byte, bool) { return nil, false }

func TestAGiantCollectionMayOnlyShrink(t *testing.T) {
	if math.MaxInt < mostBytes {
		t.Skip("no collection is that large with 32-bit addresses")
	}
	var a Access
	a.Direct(New(Config{}))
	err := errors.Join(a.engine.Start(nil), a.Write("set", func(k *Key) error { return k.Put(giant{new(value.Set)}, never) }))
	if err != nil {
		t.Fatal(err)
	}
	for create, want := range map[bool]error{true: ErrOutOfMemory, false: nil} {
		err := a.Write("set", func(k *Key) error {
			v, err := k.BeginEdit(value.SetForm, create)
			if v != nil {
				k.EndEdit(Shrunk)
			}
			return err
		})
		if !errors.Is(err, want) {
			t.Errorf("an edit that may add (%t) gave %v, want %v", create, err, want)
		}
	}
}

func TestStatsAreNearlyRightWhileACommandHasTheLock(t *testing.T) {
	var a Access
	a.Direct(New(Config{}))
	err := a.engine.Start(nil)
	for i := 0; i < 20_000 && err == nil; i++ { // each too short to be shown by itself
		err = a.Write("set", func(k *Key) error {
			v, err := k.BeginEdit(value.SetForm, true)
			v.(*value.Set).Add(k.Journal(), "member"+strconv.Itoa(i))
			k.EndEdit(Edited)
			return err
		})
	}
	var meanwhile int64
	err = errors.Join(err, a.Write("set", func(*Key) error {
		meanwhile = a.engine.Stats().Bytes
		return nil
	}))
	if exact := a.engine.Stats().Bytes; err != nil || exact < 200_000 || max(meanwhile-exact, exact-meanwhile) > 1024 {
		t.Errorf("%d bytes meanwhile, and %d afterwards; error %v", meanwhile, exact, err)
	}
}
