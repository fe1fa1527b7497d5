package keyspace

import (
	"errors"
	"fmt"
	"io"

	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/wal"
)

// LoadDir is [Load] from a directory that [Open] made. It changes no file, and
// the DB that it returns is in memory only. A directory that is open gives
// [ErrLocked], and one with no DB [io/fs.ErrNotExist].
//
// Cost: O(n) for the size of the files.
func LoadDir(dir string, opts Options) (*DB, error) {
	db, err := build(opts, func(db *DB) error {
		return wal.Read(vfs.OS, dir, &stored{engine: db.engine})
	})
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", dir, err)
	}
	return db, nil
}

// Restore makes dir a directory for [Open] that holds a snapshot from
// [DB.Save] or [DB.SaveFile]. It has [Load]'s errors, and gives
// [io/fs.ErrExist] if dir already holds a DB. A crash leaves a whole DB or none.
//
// Cost: O(n) for all the data, in time and memory.
func Restore(snapshot io.Reader, dir string) error {
	if snapshot == nil {
		return invalidOptions("the reader is nil")
	}
	err := wal.Create(vfs.OS, dir, func(w io.Writer) error {
		db, err := Load(io.TeeReader(snapshot, w), Options{}) // only to check it
		if err != nil {
			return err
		}
		return db.Close()
	})
	if err != nil {
		return fmt.Errorf("restore %s: %w", dir, err)
	}
	return nil
}

// SalvageReport says what [Salvage] copied, and what it could not.
type SalvageReport struct {
	Keys      int   // in the new directory
	Commits   int   // replayed from the log
	Damage    error // the ErrCorruptLog at which it stopped, or nil
	LostBytes int64 // of the snapshot and the synced log, from there on
}

// Salvage copies everything in dir that comes before any damage into a new DB in
// newDir, and leaves dir alone. Damage in the log leaves the DB as it was just
// before that commit. Damage in the snapshot leaves only the keys that precede
// it there. It gives [io/fs.ErrExist] if newDir already holds a DB.
//
// Cost: O(n) for the size of the files.
func Salvage(dir, newDir string) (SalvageReport, error) {
	var report SalvageReport
	db, err := build(Options{}, func(db *DB) error {
		state := &stored{engine: db.engine}
		err := wal.Read(vfs.OS, dir, state)
		report.Commits = state.replayed
		if damage, ok := errors.AsType[*wal.Damage](err); ok {
			report.Damage, report.LostBytes, err = damage, damage.Skipped, nil
		}
		return err
	})
	if err == nil {
		defer db.Close()
		report.Keys = db.Stats().Keys
		err = wal.Create(vfs.OS, newDir, db.Save)
	}
	if err != nil {
		return SalvageReport{}, fmt.Errorf("salvage %s: %w", dir, err)
	}
	return report, nil
}
