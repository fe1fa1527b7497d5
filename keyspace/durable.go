package keyspace

import (
	"errors"
	"fmt"
	"io"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/snapshot"
	"github.com/cinnabar/cinnabar/keyspace/internal/wal"
)

// SyncMode says when the writes of a DB from [Open] reach the disk. In either
// mode, a write that has returned nil survives the end of the process.
type SyncMode uint8

// The modes, named after Redis's appendfsync.
const (
	// SyncAlways returns from a write once it would survive a power cut.
	// Concurrent writers share each sync.
	SyncAlways SyncMode = iota
	// SyncEverySecond returns at once. A power cut loses about the last second,
	// and leaves the DB as it was at some moment.
	SyncEverySecond
)

// Open returns the durable DB in dir, which it creates if need be. The DB keeps
// its data in memory, and logs every change as [Options.Sync] says. It holds
// dir until [DB.Close], and leaves other files there alone.
//
// A reader may see a write that is still waiting for its sync. A write can also
// fail with [ErrDiskFull] or [ErrLogFailed].
//
// Open gives [ErrLocked], [ErrCorruptLog] or [ErrLogVersion] without changing
// any file. Data over MaxMemory is [ErrOutOfMemory], and stays as it is, unless
// the policy can evict. OnRemove does not hear of what Open itself removes.
//
// Cost: O(n) for the size of the files.
func Open(dir string, opts Options) (*DB, error) { return openWith(dir, opts, wal.Defaults) }

func openWith(dir string, opts Options, config wal.Config) (*DB, error) {
	if opts.Sync > SyncEverySecond {
		return nil, invalidOptions(fmt.Sprintf("unknown Sync %d", opts.Sync))
	}
	config.Lazy, opts.Sync = opts.Sync == SyncEverySecond, 0
	db, err := build(opts, func(db *DB) (err error) {
		db.log, err = wal.Open(dir, config, &stored{engine: db.engine})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	db.log.StartCompacting()
	return db, nil
}

// Sync returns once every write so far would survive a power cut. For a DB that
// is not from [Open] it gives [errors.ErrUnsupported].
//
// Cost: one sync. Redis: WAITAOF.
func (db *DB) Sync() error { return db.onLog((*wal.Log).Sync) }

// Compact replaces the log with a snapshot now, as happens by itself when the
// log grows long. Commands go on meanwhile, and a failure loses nothing. For a
// DB that is not from [Open] it gives [errors.ErrUnsupported].
//
// Cost: O(n) for all the data. Redis: BGREWRITEAOF.
func (db *DB) Compact() error {
	if err := db.outsideTransactions(); err != nil {
		return err
	}
	return db.onLog((*wal.Log).Compact)
}

// outsideTransactions fails in a transaction's callback, where waiting for a
// compaction would never end.
func (db *DB) outsideTransactions() error {
	entered := errors.New("entered") // so that nothing commits, or waits for the log
	if err := db.UpdateAll(func(*Tx) error { return entered }); !errors.Is(err, entered) {
		return err
	}
	return nil
}

func (db *DB) onLog(call func(*wal.Log) error) error {
	if db.log == nil {
		return fmt.Errorf("%w: only a DB from Open has a log", errors.ErrUnsupported)
	}
	if err := call(db.log); !errors.Is(err, wal.ErrClosed) {
		return err
	}
	return ErrClosed
}

// stored is an engine as its directory sees it.
type stored struct {
	engine   *engine.Engine
	replayed int
}

func (s *stored) Save(w io.Writer, atInstant func() error) error {
	return snapshot.Save(s.engine, w, atInstant)
}

func (s *stored) Load(r io.Reader) error {
	err := snapshot.Load(s.engine, r)
	if errors.Is(err, ErrCorruptSnapshot) || errors.Is(err, ErrNotSnapshot) {
		return fmt.Errorf("%w: %w", ErrCorruptLog, err)
	}
	return err
}

func (s *stored) Replay(commit []byte) error {
	err := s.engine.Replay(commit)
	if err == nil {
		s.replayed++
	}
	return err
}
