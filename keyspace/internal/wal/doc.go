// Package wal keeps a state in a directory, as a snapshot and a log of the
// commits since. It treats both as opaque bytes. docs/durability.md has the
// format.
//
// The log is one stream of bytes, and a position is an offset in it. Segments
// are the files that hold it, cut anywhere and filled with zeros ahead of use,
// so that a commit needs no new space. A record is a commit or a mark. A mark
// follows each sync and vouches for what the sync covered: an unreadable record
// that a later mark vouches for is damage, and any other is the torn tail.
package wal

import (
	"errors"
	"io"
)

// The keyspace exports and documents these.
var (
	ErrCorrupt = errors.New("directory is damaged")
	ErrFailed  = errors.New("log has failed, so the DB must be reopened")
	ErrVersion = errors.New("directory is from a later release")
)

// ErrClosed reports a call after [Log.Close].
var ErrClosed = errors.New("log is closed")

// State is what a directory keeps.
type State interface {
	// Save writes a snapshot. At its instant, while no commit is in progress,
	// it calls atInstant.
	Save(w io.Writer, atInstant func() error) error
	// Load reads a snapshot. An error that matches ErrCorrupt means damage.
	Load(r io.Reader) error
	// Replay applies a commit, and must not keep it. An error means damage.
	Replay(commit []byte) error
}
