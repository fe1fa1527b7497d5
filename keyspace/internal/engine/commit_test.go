package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// smallLog takes commits while it has room.
type smallLog struct {
	commits [][]byte
	room    int
}

func (l *smallLog) Append(effects []byte) (uint64, error) {
	if len(l.commits) == l.room {
		return 0, errors.New("full")
	}
	l.commits = append(l.commits, slices.Clone(effects))
	return uint64(len(l.commits)), nil
}

func (*smallLog) Await(uint64) error { return nil }

func TestADeleteOfAKeyWhoseEvictionWasNotLoggedLasts(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var a Access
	log := &smallLog{room: 3} // for the bound and two writes
	a.Direct(New(Config{MaxMemory: 1 << 20, Policy: Policy{Evict: true}}))
	check(a.engine.Start(log))
	for _, key := range []string{"old", "new"} {
		check(a.Write(key, func(k *Key) error { return k.PutText(strings.Repeat("v", 600<<10), never) }))
	}
	log.room = 10
	check(a.Write("old", func(k *Key) error {
		if k.Delete() {
			t.Error("the key was not evicted")
		}
		return nil
	}))

	a.Direct(New(Config{}))
	for _, commit := range log.commits {
		check(a.engine.Replay(commit))
	}
	check(a.engine.Start(nil))
	if found, err := a.Read(new(Reading), "old", value.AnyKind); found || err != nil {
		t.Errorf("the deleted key is back, or cannot be read: %v", err)
	}
}
