package keyspace

import (
	"cmp"
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

func readStream(c *Commands, key string, f func(s *value.Stream)) error {
	var r engine.Reading
	found, err := c.access.Read(&r, key, value.StreamKind)
	if found {
		f(value.StreamOf(&r.Stored))
		r.Close()
	}
	return err
}

// editStream is editTimed for a command that gives the error missing if the key is.
func editStream[R any](c *Commands, key string, how intent, missing error, f func(s *value.Stream, k *engine.Key) (R, error)) (R, error) {
	return write(c, key, func(k *engine.Key) (r R, _ error) {
		if how != create && k.Entry() == nil {
			return r, missing
		}
		return editKey(k, how, func(s *value.Stream, _ *value.Journal) (R, error) { return f(s, k) })
	})
}

// XAddOptions are the options of [Commands.XAddWith].
type XAddOptions struct {
	ID         StreamID     // the entry's; zero for one from the clock
	AutoSeq    bool         // take only Millis from ID, and the next Seq that is free
	NoMkStream bool         // add nothing if the key is missing
	Trim       XTrimOptions // applied after the entry is added, unless it is zero
}

// XAdd appends an entry to the stream at key, and returns its id. That is the
// time, or the stream's last id plus one if the clock is not past it. An entry has
// from 1 to 32,767 fields, whose names may repeat.
//
// Cost: O(m). Redis: XADD.
func (c *Commands) XAdd(key string, fields ...Field) (StreamID, error) {
	id, _, err := c.XAddWith(key, XAddOptions{}, fields...)
	return id, err
}

// XAddWith is [Commands.XAdd] with a chosen id or a trim. An id that is not after
// the stream's last gives [ErrIDTooSmall].
//
// Cost: O(m), and that of the trim. Redis: XADD.
func (c *Commands) XAddWith(key string, opts XAddOptions, fields ...Field) (id StreamID, added bool, err error) {
	if err := badArgument(key, opts.check(), checkEntry(fields)); err != nil {
		return id, false, err
	}
	how := create
	if opts.NoMkStream {
		how = modify
	}
	id, err = editTimed(c.forVictims(key, &opts.Trim, 1), key, how, func(s *value.Stream, k *engine.Key) (StreamID, error) {
		id, err := opts.nextID(StreamID(s.Marks().LastID), k)
		if err != nil {
			return id, err
		}
		value.AddEntry(s, k.Journal(), id.raw(), fields)
		if opts.Trim != (XTrimOptions{}) && opts.Trim.apply(s, k.Journal(), s.Len()+c.unseen(key)) > 0 {
			k.Op().Move()
		}
		return id, nil
	})
	return id, id != StreamID{}, err
}

func (o *XAddOptions) check() error {
	if o.AutoSeq && o.ID.Seq != 0 {
		return invalidOptions("AutoSeq with an ID that has a Seq")
	}
	if o.Trim == (XTrimOptions{}) {
		return nil
	}
	return o.Trim.check()
}

func checkEntry(fields []Field) error {
	if len(fields) == 0 || len(fields) > value.MaxStreamFields {
		return fmt.Errorf("%d fields is %w: an entry has from 1 to %d", len(fields), ErrOutOfRange, value.MaxStreamFields)
	}
	for _, f := range fields {
		if max(len(f.Name), len(f.Value)) > bitmap.MaxBytes {
			return ErrTooLarge
		}
	}
	return nil
}

func (o *XAddOptions) nextID(last StreamID, k *engine.Key) (StreamID, error) {
	id := o.ID
	switch {
	case last == MaxStreamID:
		return id, fmt.Errorf("%w: the stream has used its last id", ErrOverflow)
	case o.AutoSeq:
		if id.Millis == last.Millis {
			id.Seq = last.Seq + 1 // too small if it wraps
		}
	case id == StreamID{}:
		if id.Millis = uint64(max(k.Now(), 0)); id.Millis <= last.Millis {
			id = last.Next()
		}
	}
	return id, notBefore(id, last.Next())
}

func notBefore(id, least StreamID) error {
	if id.raw().Less(least.raw()) {
		return fmt.Errorf("%w: %v is before %v", ErrIDTooSmall, id, least)
	}
	return nil
}

// XLen returns the number of entries. A stream outlives its last entry.
//
// Cost: O(1). Redis: XLEN.
func (c *Commands) XLen(key string) (n int, err error) {
	err = readStream(c.forNames(), key, func(s *value.Stream) { n = s.Len() + c.unseen(key) })
	return n, err
}

// XRangeOptions order and cut the entries that a range selects.
type XRangeOptions struct {
	Rev   bool // newest first; first is still the lower bound
	Count int  // how many at most; 0 for all
}

// XRange returns the entries with ids from first to last, both included.
//
// Cost: O(log n + m). Redis: XRANGE.
func (c *Commands) XRange(key string, first, last StreamID) ([]StreamEntry, error) {
	return c.XRangeWith(key, first, last, XRangeOptions{})
}

// XRevRange is [Commands.XRange] from last back to first.
//
// Cost: O(log n + m). Redis: XREVRANGE.
func (c *Commands) XRevRange(key string, last, first StreamID) ([]StreamEntry, error) {
	return c.XRangeWith(key, first, last, XRangeOptions{Rev: true})
}

// XRangeWith is [Commands.XRange] in either order, up to a count.
//
// Cost: O(log n + m). Redis: XRANGE, XREVRANGE.
func (c *Commands) XRangeWith(key string, first, last StreamID, opts XRangeOptions) (entries []StreamEntry, err error) {
	if err := badArgument(key, atLeast("count", opts.Count, 0)); err != nil {
		return nil, err
	}
	q := value.StreamRange{First: first.raw(), Last: last.raw(), Limit: orAll(opts.Count), Rev: opts.Rev}
	err = readStream(c.forEntries(q), key, func(s *value.Stream) { entries = entriesIn(s, q) })
	return entries, err
}

func orAll(count int) int { return cmp.Or(count, math.MaxInt) }

func entriesIn(s *value.Stream, q value.StreamRange) []StreamEntry {
	return value.ReadEntries(s, q, func(id value.StreamID, fields []Field) StreamEntry { return StreamEntry{StreamID(id), fields} })
}

// entryIn returns the first entry that q selects, or a zero one.
func entryIn(s *value.Stream, q value.StreamRange) (entry StreamEntry) {
	for _, entry = range entriesIn(s, q) {
		break
	}
	return entry
}

// XSetIDOptions are the options of [Commands.XSetIDWith].
type XSetIDOptions struct {
	EntriesAdded *int64   // no fewer than the stream has; nil to leave it
	MaxDeletedID StreamID // zero to leave it
}

// XSetID sets the id that new entries must come after. One before the newest
// entry, or before any that was deleted, gives [ErrIDTooSmall], and a missing key
// [ErrNoSuchKey].
//
// Cost: O(log n). Redis: XSETID.
func (c *Commands) XSetID(key string, last StreamID) error {
	return c.XSetIDWith(key, last, XSetIDOptions{})
}

// XSetIDWith is [Commands.XSetID] that also sets figures of [Commands.XInfoStream].
//
// Cost: O(log n). Redis: XSETID.
func (c *Commands) XSetIDWith(key string, last StreamID, opts XSetIDOptions) error {
	if err := badArgument(key, notNegative("EntriesAdded", opts.EntriesAdded), notBefore(last, opts.MaxDeletedID)); err != nil {
		return err
	}
	_, err := editStream(c, key, modify, ErrNoSuchKey, func(s *value.Stream, k *engine.Key) (none struct{}, _ error) {
		marks := s.Marks()
		if err := cmp.Or(notBefore(last, StreamID(marks.MaxDeletedID)), notBefore(last, StreamID(s.TopID()))); err != nil {
			return none, err
		}
		if added := opts.EntriesAdded; added != nil {
			if marks.Added = *added; *added < int64(s.Len()) {
				return none, atLeast("EntriesAdded", int(*added), s.Len())
			}
		}
		marks.LastID, marks.MaxDeletedID = last.raw(), cmp.Or(opts.MaxDeletedID.raw(), marks.MaxDeletedID)
		s.SetMarks(k.Journal(), marks)
		return none, nil
	})
	return err
}

func notNegative(what string, n *int64) error {
	if n != nil && *n < 0 {
		return atLeast(what, int(max(*n, math.MinInt)), 0)
	}
	return nil
}
