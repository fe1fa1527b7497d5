package keyspace

import (
	"fmt"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

func noSuchGroup(name string) error { return fmt.Errorf("%w: %.100q", ErrNoSuchGroup, name) }

// A groupEdit is a group within a command that may change it.
type groupEdit struct {
	*value.Group
	stream *value.Stream
	key    *engine.Key
	j      *value.Journal
}

// editGroup runs f on a group. A missing key gives the error missing, or else that for a missing group.
func editGroup[R any](c *Commands, key, group string, how intent, missing error, f func(g groupEdit) R) (R, error) {
	return write(c, key, func(k *engine.Key) (r R, _ error) {
		if k.Entry() == nil && missing != nil {
			return r, missing
		}
		return editGroupAt(k, group, how, f)
	})
}

func editGroupAt[R any](k *engine.Key, group string, how intent, f func(g groupEdit) R) (r R, err error) {
	if k.Entry() == nil {
		return r, noSuchGroup(group)
	}
	return editKey(k, how, func(s *value.Stream, j *value.Journal) (r R, _ error) {
		g := s.Group(group)
		if g == nil {
			return r, noSuchGroup(group)
		}
		return f(groupEdit{g, s, k, j}), nil
	})
}

// see notes that a consumer, which it makes if need be, has asked for entries.
// Recording a delivery may use the reserve, so that a full DB can be drained.
func (g groupEdit) see(name string, gotSome bool) *value.Consumer {
	now, active := g.key.Now(), int64(value.Unknown)
	if gotSome {
		active = now
	} else if c := g.Consumer(name); c != nil {
		active = c.Active
	}
	g.key.Op().Move()
	return g.stream.PutConsumer(g.j, g.Group, name, now, active)
}

// XGroupOptions say where a group is to read from.
type XGroupOptions struct {
	After    StreamID // the entries after this id
	New      bool     // instead, those added from now on: Redis's "$"
	MkStream bool     // make an empty stream if the key is missing; only for a new group

	// EntriesRead is how many entries were ever added up to that point. A server
	// works out the lag from it, and a DB only keeps it.
	EntriesRead *int64
}

func (o XGroupOptions) check() error {
	if o.New && o.After != (StreamID{}) {
		return invalidOptions("both After and New")
	}
	return notNegative("EntriesRead", o.EntriesRead)
}

func (o XGroupOptions) cursor(s *value.Stream) value.GroupCursor {
	at := value.GroupCursor{LastID: o.After.raw(), Read: value.Unknown}
	if o.New {
		at.LastID = s.Marks().LastID
	}
	if o.EntriesRead != nil {
		at.Read = min(*o.EntriesRead, s.Marks().Added)
	}
	return at
}

// XGroupCreate adds a consumer group, which will read the entries after an id. A
// missing key gives [ErrNoSuchKey], and a group of that name [ErrGroupExists].
//
// Cost: O(1) for each group. Redis: XGROUP.
func (c *Commands) XGroupCreate(key, group string, after StreamID) error {
	return c.XGroupCreateWith(key, group, XGroupOptions{After: after})
}

// XGroupCreateWith is [Commands.XGroupCreate] from the end, or on a new stream.
//
// Cost: O(1) for each group. Redis: XGROUP.
func (c *Commands) XGroupCreateWith(key, group string, opts XGroupOptions) error {
	if err := badArgument(key, opts.check()); err != nil {
		return err
	}
	how := modify
	if opts.MkStream {
		how = create
	}
	_, err := editStream(c.forGroups(), key, how, ErrNoSuchKey, func(s *value.Stream, k *engine.Key) (*value.Group, error) {
		if s.Group(group) != nil {
			return nil, fmt.Errorf("%w: %.100q", ErrGroupExists, group)
		}
		return s.AddGroup(k.Journal(), group, opts.cursor(s)), nil
	})
	return err
}

// XGroupSetID makes a group go on with the entries after an id, even those that it has read.
//
// Cost: O(1). Redis: XGROUP.
func (c *Commands) XGroupSetID(key, group string, after StreamID) error {
	return c.XGroupSetIDWith(key, group, XGroupOptions{After: after})
}

// XGroupSetIDWith is [Commands.XGroupSetID] with options.
//
// Cost: O(1). Redis: XGROUP.
func (c *Commands) XGroupSetIDWith(key, group string, opts XGroupOptions) error {
	if opts.MkStream {
		return badArgument(key, invalidOptions("MkStream for a group that exists"))
	}
	if err := badArgument(key, opts.check()); err != nil {
		return err
	}
	_, err := editGroup(c.forGroups(), key, group, shrink, ErrNoSuchKey, func(g groupEdit) (none struct{}) {
		g.Move(g.j, opts.cursor(g.stream))
		return none
	})
	return err
}

// XGroupDestroy removes a group with all that it has pending, and reports whether
// it existed. Its waiting readers get [ErrNoSuchGroup].
//
// Cost: O(1) for each consumer. Redis: XGROUP.
func (c *Commands) XGroupDestroy(key, group string) (bool, error) {
	return editStream(c.forGroups(), key, shrink, ErrNoSuchKey, func(s *value.Stream, k *engine.Key) (bool, error) {
		g := s.Group(group)
		if g != nil {
			s.DropGroup(k.Journal(), g)
		}
		return g != nil, nil
	})
}

// XGroupCreateConsumer adds a consumer, and reports whether it is new. Reading
// and claiming add one too.
//
// Cost: O(1) for each consumer. Redis: XGROUP.
func (c *Commands) XGroupCreateConsumer(key, group, consumer string) (bool, error) {
	return editGroup(c.forGroups(), key, group, modify, ErrNoSuchKey, func(g groupEdit) bool {
		return g.Consumer(consumer) == nil && g.stream.PutConsumer(g.j, g.Group, consumer, g.key.Now(), value.Unknown) != nil
	})
}

// XGroupDelConsumer removes a consumer, and returns how many entries it had
// pending. Nobody can claim those afterwards.
//
// Cost: O(m log n). Redis: XGROUP.
func (c *Commands) XGroupDelConsumer(key, group, consumer string) (pending int, err error) {
	return editGroup(c.forGroups(), key, group, shrink, ErrNoSuchKey, func(g groupEdit) (pending int) {
		if gone := g.Consumer(consumer); gone != nil {
			pending = gone.PendingLen()
			g.stream.DropConsumer(g.j, g.Group, gone)
		}
		return pending
	})
}

// XAck tells a group that entries have been dealt with, and returns how many were
// pending. A missing group has none.
//
// Cost: O(m log n). Redis: XACK.
func (c *Commands) XAck(key, group string, ids ...StreamID) (int, error) {
	return edit(c.forAcks(group, ids), key, shrink, func(s *value.Stream, j *value.Journal) (int, error) {
		g := s.Group(group)
		return count(ids, func(id StreamID) bool { return g != nil && s.Ack(j, g, id.raw()) }), nil
	})
}
