package keyspace

import (
	"io"

	"github.com/cinnabar/cinnabar/keyspace/internal/snapshot"
)

// Save writes every key as of one instant to w, with deadlines as absolute
// times. Commands go on meanwhile, however slow w is. The first write to a
// collection that is not yet saved copies it.
//
// Cost: O(n) for all the data. Redis: BGSAVE.
func (db *DB) Save(w io.Writer) error {
	if db.engine == nil {
		return ErrClosed
	}
	if w == nil {
		return invalidOptions("the writer is nil")
	}
	return snapshot.Save(db.engine, w)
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
	db, err := open(opts)
	if err != nil {
		return nil, err
	}
	if err := snapshot.Load(&db.access, r); err != nil {
		db.engine.Close()
		return nil, err
	}
	db.reportTo(opts.OnRemove)
	return db, nil
}
