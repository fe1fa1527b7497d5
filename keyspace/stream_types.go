package keyspace

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/internal/enum"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Errors about streams.
var (
	// ErrInvalidID reports text that is not a [StreamID].
	ErrInvalidID = errors.New("invalid stream id")
	// ErrIDTooSmall reports an id that would take a stream backwards.
	ErrIDTooSmall = errors.New("the id is too small for the stream")
	// ErrNoSuchGroup reports a consumer group that is missing, as it is from a missing key.
	ErrNoSuchGroup = errors.New("no such consumer group")
	// ErrGroupExists reports a group that has been created already.
	ErrGroupExists = errors.New("the consumer group exists")
)

// StreamID names an entry of a stream, and orders it. The zero StreamID comes
// before every entry.
type StreamID struct {
	Millis uint64 // the Unix time at which it was added, unless the caller chose it
	Seq    uint64 // its number within that millisecond
}

// MaxStreamID is the greatest id, for a range with no end: Redis's "+".
var MaxStreamID = StreamID(value.MaxStreamID)

// ParseStreamID reads an id such as "1700000000000-3", or one with no sequence
// number, which is then 0.
func ParseStreamID(text string) (id StreamID, err error) {
	millis, seq, both := strings.Cut(text, "-")
	if id.Millis, err = strconv.ParseUint(millis, 10, 64); err == nil && both {
		id.Seq, err = strconv.ParseUint(seq, 10, 64)
	}
	if err != nil {
		return StreamID{}, fmt.Errorf("%w: %.50q", ErrInvalidID, text)
	}
	return id, nil
}

// String returns id as Redis writes it.
func (id StreamID) String() string {
	var room [41]byte
	return string(strconv.AppendUint(append(strconv.AppendUint(room[:0], id.Millis, 10), '-'), id.Seq, 10))
}

// MarshalText implements [encoding.TextMarshaler].
func (id StreamID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *StreamID) UnmarshalText(text []byte) error {
	parsed, err := ParseStreamID(string(text))
	if err == nil {
		*id = parsed
	}
	return err
}

// Compare returns -1, 0 or 1 as id comes before, with or after other.
func (id StreamID) Compare(other StreamID) int { return id.raw().Compare(other.raw()) }

// Next returns the id after id, to start a range that leaves id out. It returns
// [MaxStreamID] for itself.
func (id StreamID) Next() StreamID { return StreamID(id.raw().Next()) }

// Prev returns the id before id, to end a range that leaves id out. It returns
// the zero StreamID for itself.
func (id StreamID) Prev() StreamID { return StreamID(id.raw().Prev()) }

func (id StreamID) raw() value.StreamID { return value.StreamID(id) }

// StreamEntry is an entry of a stream.
type StreamEntry struct {
	ID     StreamID
	Fields []Field // in the order given; nil under JustID, and for a pending entry that has been deleted
}

// StreamEntries are what a read found in one of its streams.
type StreamEntries struct {
	Key     string
	Entries []StreamEntry
}

// RefPolicy says how the removal of an entry treats the groups that still refer to it.
type RefPolicy uint8

// The policies.
const (
	KeepRefs   RefPolicy = iota // the entry goes, and stays pending wherever it is
	DeleteRefs                  // the entry goes, and is no longer pending in any group
	OnlyAcked                   // the entry stays until every group has read and acknowledged it
)

var refPolicyNames = enum.Names[RefPolicy]{KeepRefs: "keepref", DeleteRefs: "delref", OnlyAcked: "acked"}

// String returns the name that Redis gives the policy: "keepref", "delref" or "acked".
func (p RefPolicy) String() string { return refPolicyNames.String(p) }

// MarshalText returns the name that [RefPolicy.String] does. An unknown value is an error.
func (p RefPolicy) MarshalText() ([]byte, error) { return refPolicyNames.Marshal(p) }

// UnmarshalText reads the name that [RefPolicy.String] returns, in either case.
func (p *RefPolicy) UnmarshalText(text []byte) error { return refPolicyNames.Unmarshal(p, text) }

func (p RefPolicy) check() error {
	if p > OnlyAcked {
		return invalidOptions("unknown RefPolicy")
	}
	return nil
}

// EntryOutcome is what a deletion did to an entry.
type EntryOutcome uint8

// The outcomes.
const (
	EntryMissing    EntryOutcome = iota // there is no such entry or, for XAckDel, it is not pending
	EntryDeleted                        // it has gone
	EntryReferenced                     // under OnlyAcked, some group has yet to read or acknowledge it
)

var entryOutcomeNames = enum.Names[EntryOutcome]{EntryMissing: "missing", EntryDeleted: "deleted", EntryReferenced: "referenced"}

// String returns "missing", "deleted" or "referenced".
func (o EntryOutcome) String() string { return entryOutcomeNames.String(o) }

// MarshalText returns the name that [EntryOutcome.String] does. An unknown value is an error.
func (o EntryOutcome) MarshalText() ([]byte, error) { return entryOutcomeNames.Marshal(o) }

// UnmarshalText reads the name that [EntryOutcome.String] returns, in either case.
func (o *EntryOutcome) UnmarshalText(text []byte) error { return entryOutcomeNames.Unmarshal(o, text) }
