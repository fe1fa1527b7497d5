package snapshot

import (
	"io"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
)

// Save writes one instant of e to out. atInstant, if not nil, runs at that instant,
// while no commit is in progress.
func Save(e *engine.Engine, out io.Writer, atInstant func() error) error {
	w := writer{w: out}
	err := e.Snapshot(atInstant, func(effects []byte) error {
		w.uint(uint64(len(effects)))
		w.write(effects)
		return w.err
	})
	if err != nil {
		return err
	}
	w.uint(0)
	w.flush()
	return w.err
}
