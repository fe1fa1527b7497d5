package keyspace

import (
	"io"

	"github.com/cinnabar/cinnabar/keyspace/internal/snapshot"
)

// Save writes every key as of one instant to w, with deadlines as absolute
// times. Commands go on meanwhile, however slow w is.
//
// Cost: O(n) for all the data. Redis: BGSAVE.
func (db *DB) Save(w io.Writer) error {
	if db.engine == nil {
		return ErrClosed
	}
	if w == nil {
		return invalidOptions("the writer is nil")
	}
	return snapshot.Save(db.engine, w, nil)
}

// Load reads a snapshot to its end and returns a DB with its keys, less those
// that have expired. It returns a whole DB or none: see [ErrNotSnapshot],
// [ErrSnapshotVersion] and [ErrCorruptSnapshot]. A snapshot over MaxMemory is
// [ErrOutOfMemory], unless the policy can evict; OnRemove does not hear of the
// keys that are left out.
//
// Cost: O(n) for all the data.
func Load(r io.Reader, opts Options) (*DB, error) {
	if r == nil {
		return nil, invalidOptions("the reader is nil")
	}
	return build(opts, func(db *DB) error {
		db.engine.BoundRecovery()
		return snapshot.Load(db.engine, r)
	})
}
