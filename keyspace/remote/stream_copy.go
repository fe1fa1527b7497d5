package remote

import (
	"cmp"
	"errors"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A streamBuilder writes a stream's state by the only commands that a server
// has for it. Its first error stops it.
type streamBuilder struct {
	to  keyspace.Cmds
	key string
	err error
}

var standIn = []keyspace.Field{{}} // the fields of an entry that is soon removed

func (b *streamBuilder) do(command func() error) {
	if b.err == nil {
		b.err = command()
	}
}

// create makes an empty stream in one command, but leaves it to be rewound.
func (b *streamBuilder) create() {
	b.do(func() error {
		_, _, err := b.to.XAddWith(b.key, keyspace.XAddOptions{ID: keyspace.StreamID{Seq: 1}, Trim: keyspace.XTrimOptions{MaxLen: new(0)}}, standIn...)
		return err
	})
}

func (b *streamBuilder) add(id keyspace.StreamID, fields []keyspace.Field) {
	b.do(func() error {
		_, _, err := b.to.XAddWith(b.key, keyspace.XAddOptions{ID: id, NoMkStream: true}, fields...)
		return err
	})
}

func (b *streamBuilder) trim(maxLen int) {
	b.do(func() error { return errOnly(b.to.XTrim(b.key, maxLen)) })
}

// rewind empties the stream, and lets it take any id again.
func (b *streamBuilder) rewind() {
	b.trim(0)
	b.setMarks(keyspace.StreamID{}, keyspace.StreamID{}, 0)
}

func (b *streamBuilder) setMarks(last, maxDeleted keyspace.StreamID, added int64) {
	b.do(func() error {
		return b.to.XSetIDWith(b.key, last, keyspace.XSetIDOptions{EntriesAdded: &added, MaxDeletedID: maxDeleted})
	})
}

func (b *streamBuilder) addGroup(group string) {
	b.do(func() error { return b.to.XGroupCreate(b.key, group, keyspace.StreamID{}) })
}

// moveGroup must follow setMarks, since a group cannot have read more than was added.
func (b *streamBuilder) moveGroup(group string, last keyspace.StreamID, read keyspace.Maybe[int64]) {
	b.do(func() error {
		return b.to.XGroupSetIDWith(b.key, group, keyspace.XGroupOptions{After: last, EntriesRead: choose(read.OK && read.Value >= 0, &read.Value, nil)})
	})
}

func (b *streamBuilder) addConsumer(group, consumer string) {
	b.do(func() error { return errOnly(b.to.XGroupCreateConsumer(b.key, group, consumer)) })
}

// makePending needs the entry to be there. A pending entry may have gone, so all
// are made pending first, on stand-ins, and the stream is then rewound.
func (b *streamBuilder) makePending(group, consumer string, id keyspace.StreamID, opts keyspace.XClaimOptions) {
	opts.Force, opts.JustID = true, true
	b.do(func() error { return errOnly(b.to.XClaimWith(b.key, group, consumer, opts, id)) })
}

func errOnly[T any](_ T, err error) error { return err }

// A streamCopy copies the stream at key to a stage.
type streamCopy struct {
	*stage
	src      keyspace.Store
	key      string
	progress func(bytes int) error
}

// send makes build's writes in one round trip or one commit.
func (c streamCopy) send(bytes int, build func(b *streamBuilder)) error {
	if err := c.progress(bytes); err != nil {
		return err
	}
	run := func(to keyspace.Cmds) error {
		b := streamBuilder{to: to, key: c.name}
		build(&b)
		return b.err
	}
	err := c.write(func() error {
		client, ok := c.dst.(*Client)
		if !ok {
			return c.dst.Update([]string{c.name}, func(tx *keyspace.Tx) error { return run(tx) })
		}
		pipe := client.rdb.Pipeline()
		if err := run(client.via(pipe)); err != nil {
			return err
		}
		if _, err := pipe.Exec(client.ctx); err != nil && !nilReply(err) {
			return translate(err, true)
		}
		return nil
	})
	return choose(isGone(err), errScratchLost, err)
}

func isGone(err error) bool {
	return errors.Is(err, keyspace.ErrNoSuchKey) || errors.Is(err, keyspace.ErrNoSuchGroup)
}

// run gives an error for which isGone holds if the source or one of its groups goes meanwhile.
func (c streamCopy) run() error {
	list := c.src.XInfoGroups
	if client, ok := c.src.(*Client); ok {
		list = client.groupsOf
	}
	groups, err := list(c.key)
	if err == nil {
		err = c.send(0, (*streamBuilder).create)
	}
	if err == nil {
		err = c.send(0, (*streamBuilder).rewind)
	}
	for i := 0; i < len(groups) && err == nil; i++ {
		err = c.group(groups[i].Name)
	}
	if err != nil {
		return err
	}
	info, err := c.src.XInfoStream(c.key) // after the groups, so that it has all that they delivered
	if err != nil {
		return err
	}
	copied, err := c.entries(info.LastID)
	if err != nil {
		return err
	}
	err = c.send(0, func(b *streamBuilder) {
		b.setMarks(info.LastID, info.MaxDeletedID, max(info.EntriesAdded, int64(copied)))
		for _, g := range groups {
			b.moveGroup(g.Name, g.LastID, g.EntriesRead)
		}
	})
	// A failover can lose some of the writes, and leave the TTL.
	n, lenErr := c.dst.XLen(c.name)
	return cmp.Or(err, lenErr, choose(n != copied, errScratchLost, nil))
}

func (c streamCopy) group(name string) error {
	consumers, err := c.src.XInfoConsumers(c.key, name)
	if err != nil {
		return err
	}
	err = c.send(0, func(b *streamBuilder) {
		b.addGroup(name)
		for _, consumer := range consumers {
			b.addConsumer(name, consumer.Name)
		}
	})
	for last := (keyspace.StreamID{}); err == nil && last != keyspace.MaxStreamID; {
		var part []keyspace.PendingEntry
		if part, err = c.src.XPendingRange(c.key, name, last.Next(), keyspace.MaxStreamID, keyspace.XPendingOptions{Count: partElements}); len(part) == 0 {
			break
		}
		last = part[len(part)-1].ID
		err = c.send(0, func(b *streamBuilder) {
			for _, p := range part {
				b.add(p.ID, standIn)
				b.makePending(name, p.Consumer, p.ID, keyspace.XClaimOptions{Idle: p.Idle, Deliveries: &p.Deliveries})
			}
			b.rewind()
		})
	}
	return err
}

// entries copies those up to end, and returns how many.
func (c streamCopy) entries(end keyspace.StreamID) (copied int, _ error) {
	for last, count := (keyspace.StreamID{}), 4; last != end; {
		part, err := c.src.XRangeWith(c.key, last.Next(), end, keyspace.XRangeOptions{Count: count})
		if len(part) == 0 {
			return copied, err
		}
		bytes := entryBytes(part...)
		err = c.send(bytes, func(b *streamBuilder) {
			for _, e := range part {
				b.add(e.ID, e.Fields)
			}
		})
		if err != nil {
			return copied, err
		}
		last, copied = part[len(part)-1].ID, copied+len(part)
		count = min(max(partBytes/(1+bytes/len(part)), 1), 4*count, partElements)
	}
	return copied, nil
}

func entryBytes(entries ...keyspace.StreamEntry) (n int) {
	for _, e := range entries {
		for _, f := range e.Fields {
			n += len(f.Name) + len(f.Value)
		}
	}
	return n
}
