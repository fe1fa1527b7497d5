package keyspace

import (
	"errors"
	"fmt"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/slot"
	"github.com/cinnabar/cinnabar/keyspace/internal/snapshot"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/wal"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/zset"
)

// Errors about what a key holds.
var (
	// ErrWrongType reports a key of a type that the command does not work on.
	ErrWrongType = engine.ErrWrongType
	// ErrNotInteger reports a stored value that is not a canonical int64.
	ErrNotInteger = number.ErrNotInteger
	// ErrNotFloat reports a stored value that is not a number.
	ErrNotFloat = number.ErrNotFloat
	// ErrOverflow reports an increment whose result does not fit, or is infinite.
	ErrOverflow = number.ErrOverflow
	// ErrNoSuchKey reports a missing key given to Rename or LSet.
	ErrNoSuchKey = errors.New("no such key")
	// ErrNoSuchMember reports a geo search around a member that is missing.
	ErrNoSuchMember = errors.New("no such member")
	// ErrFull reports a capped push that was refused.
	ErrFull = list.ErrFull
)

// Errors about arguments. Geo commands also return geo.ErrInvalidPoint and
// geo.ErrInvalidShape.
var (
	// ErrNaN reports NaN as a score, bound, weight, increment or result.
	ErrNaN = number.ErrNaN
	// ErrTooLarge reports a key or string that would be longer than 512 MiB.
	ErrTooLarge = bitmap.ErrTooLarge
	// ErrOutOfRange reports an index, offset, count or limit that is not allowed.
	ErrOutOfRange = errors.New("out of range")
	// ErrInvalidTTL reports a TTL or deadline that is not allowed.
	ErrInvalidTTL = errors.New("invalid expire time")
	// ErrInvalidOptions reports options that conflict, an unknown constant or
	// a wrong number of keys.
	ErrInvalidOptions = zset.ErrInvalidOptions
	// ErrSameKey reports a Copy of a key onto itself.
	ErrSameKey = errors.New("source and destination are the same key")
	// ErrCrossSlot reports keys in different cluster slots, on a cluster or
	// under [Options.CheckSlots].
	ErrCrossSlot = slot.ErrCrossSlot
)

// Errors about the state of a database or transaction.
var (
	// ErrClosed reports a call after Close, or a wait that Close ended.
	ErrClosed = engine.ErrClosed
	// ErrOutOfMemory reports a write that does not fit in [Options.MaxMemory].
	ErrOutOfMemory = engine.ErrOutOfMemory
	// ErrUndeclaredKey reports a key that its transaction did not list.
	ErrUndeclaredKey = engine.ErrUndeclaredKey
	// ErrTxDone reports the use of a Tx after its callback has returned.
	ErrTxDone = engine.ErrTxDone
	// ErrReadOnly reports a write in View or ViewAll.
	ErrReadOnly = engine.ErrReadOnly
	// ErrDeadlock reports a call on a DB, from inside the callback of one of its
	// transactions, that has waited half a second for a lock.
	ErrDeadlock = engine.ErrDeadlock
	// ErrUnknownOutcome reports a write to a remote Store whose reply was lost.
	// It may or may not have been applied, and was not sent again.
	ErrUnknownOutcome = errors.New("the reply was lost, so the write may or may not have been applied")
)

// Errors from loading a snapshot.
var (
	// ErrNotSnapshot reports a file of some other kind.
	ErrNotSnapshot = snapshot.ErrForeign
	// ErrSnapshotVersion reports a snapshot written by a later release.
	ErrSnapshotVersion = snapshot.ErrVersion
	// ErrCorruptSnapshot reports a snapshot that is truncated or damaged.
	ErrCorruptSnapshot = snapshot.ErrCorrupt
)

// Errors of a DB from [Open], and of its directory.
var (
	// ErrLocked reports a directory that is open, in this process or another.
	ErrLocked = vfs.ErrLocked
	// ErrDiskFull reports a lack of room. The write or save has changed nothing,
	// and will work once there is some.
	ErrDiskFull = vfs.ErrFull
	// ErrLogFailed reports a failed sync. The writes that it should have covered
	// may or may not survive, and later ones are refused until the DB is reopened.
	ErrLogFailed = wal.ErrFailed
	// ErrCorruptLog reports damage to what was synced, with the file and the
	// offset. [Salvage] recovers what precedes it.
	ErrCorruptLog = wal.ErrCorrupt
	// ErrLogVersion reports a directory written by a later release.
	ErrLogVersion = wal.ErrVersion
)

var errNoKeys = invalidOptions("at least one key is needed")

func invalidOptions(cause string) error { return fmt.Errorf("%w: %s", ErrInvalidOptions, cause) }

// atLeast returns an error if the argument called what is below least.
func atLeast(what string, n, least int) error {
	if n < least {
		return fmt.Errorf("%s %d is %w: it must be at least %d", what, n, ErrOutOfRange, least)
	}
	return nil
}

// badArgument wraps the first of errs that is not nil with key.
func badArgument(key string, errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return engine.KeyError(key, err)
		}
	}
	return nil
}

// maxRepeats bounds the one result whose size the data does not.
const maxRepeats = 1 << 24

// checkRandomCount validates the count of SRANDMEMBER and its kin.
func checkRandomCount(key string, count int) error {
	return badArgument(key, atLeast("count", count, -maxRepeats))
}

// randomLen returns how many elements such a count draws from n.
func randomLen(count, n int) int { return max(min(count, n), -count) }
