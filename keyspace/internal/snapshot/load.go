package snapshot

import (
	"errors"
	"io"
	"unsafe"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Load adds the keys in a snapshot to an engine in recovery. After an error that
// has the whole keys that came before it.
func Load(e *engine.Engine, in io.Reader) error {
	r, err := newReader(in)
	if err != nil {
		return err
	}
	return e.LoadSnapshot(func() error {
		if r.version == 1 {
			r.loadVersion1(e)
			return r.end()
		}
		for effects := r.string(); effects != ""; effects = r.string() {
			r.refuse(e.Replay(unsafe.Slice(unsafe.StringData(effects), len(effects))))
		}
		return r.end()
	})
}

// refuse ends the reading if the engine has not taken an effect.
func (r *reader) refuse(err error) {
	if errors.Is(err, value.ErrBadEffect) {
		r.corrupt("a record is malformed")
	}
	r.fail(err)
}
