package engine

import (
	"errors"
	"math"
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
