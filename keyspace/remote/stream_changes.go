package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
	streams "github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A recorder is a route that turns commands into a transaction's writes.
type recorder struct{ w *changes }

func (r recorder) Process(_ context.Context, cmd redis.Cmder) error {
	words := convert(cmd.Args(), func(arg any) string { return fmt.Sprint(arg) })
	r.w.add(words[0], words[1], words[2:]...)
	return nil
}

func (p *streamPart) changes(w *changes) {
	b := &streamBuilder{to: p.client.via(recorder{w}), key: p.key}
	old, now := p.server, stateOf(partial.StreamAt(p.tx, p.key))
	w.growth += now.bytes() - old.bytes()
	if p.mine == nil || !p.holds() || old.wentBack(now) {
		if p.mine != nil {
			w.add("del", p.key)
			w.returns, p.deadline = true, time.Time{}
		}
		// First the groups, on a stream that is then rewound.
		b.create()
		b.rewind()
		old = newStreamState()
		if len(now.groups) > 0 {
			b.change(old, &streamState{groups: now.groups}, 0)
			for name, g := range now.groups { // with a cursor that none has, since a server capped it
				old.groups[name] = &groupState{streams.GroupCursor{Read: streams.Unknown - 1}, g.consumers, g.pending}
			}
		}
	}
	if b.change(old, now, max(p.rest-1, 0)); b.err != nil {
		_ = p.fail(b.err)
	}
}

func (s *streamState) bytes() (n int) {
	for _, fields := range s.entries {
		n += elementOverhead + entryBytes(keyspace.StreamEntry{Fields: fields})
	}
	return n
}

// toAdd returns the entries that s lacks, with stand-ins for those that were
// added, delivered and removed on the way to now.
func (s *streamState) toAdd(now *streamState) map[keyspace.StreamID][]keyspace.Field {
	added := map[keyspace.StreamID][]keyspace.Field{}
	for name, g := range now.groups {
		for id, d := range g.pending {
			if s.entries[id] == nil && !s.groups[name].has(id, d) {
				added[id] = standIn
			}
		}
	}
	for id, fields := range now.entries {
		if !slices.Equal(fields, s.entries[id]) {
			added[id] = fields
		}
	}
	return added
}

func (g *groupState) has(id keyspace.StreamID, d delivery) bool {
	if g == nil {
		return false
	}
	held, ok := g.pending[id]
	return ok && held == d
}

// wentBack reports whether ids were reused on the way to now. Only XSetID can do
// that, and it fetches the whole stream.
func (s *streamState) wentBack(now *streamState) bool {
	for id := range s.toAdd(now) {
		if id := streams.StreamID(id); !s.marks.LastID.Less(id) || now.marks.LastID.Less(id) {
			return true
		}
	}
	return now.marks.LastID.Less(s.marks.LastID)
}

// change turns old into now, on a stream that has so many more entries.
func (b *streamBuilder) change(old, now *streamState, unseen int) {
	marks, held := old.marks, old.toAdd(now)
	for _, id := range sortedIDs(held) {
		b.add(id, held[id])
		marks.LastID, marks.Added = streams.StreamID(id), marks.Added+1
	}
	for name := range old.groups {
		if now.groups[name] == nil {
			b.do(func() error { return errOnly(b.to.XGroupDestroy(b.key, name)) })
		}
	}
	for name, g := range now.groups {
		b.changeGroup(name, old.groups[name], g)
	}

	// What went from the front and left no mark was trimmed.
	maps.Copy(held, old.entries)
	var deleted []keyspace.StreamID
	atFront, trimmed := true, false
	for _, id := range sortedIDs(held) {
		switch {
		case now.entries[id] != nil:
			atFront = false
		case atFront && now.marks.MaxDeletedID.Less(streams.StreamID(id)):
			trimmed = true
		default:
			if deleted = append(deleted, id); marks.MaxDeletedID.Less(streams.StreamID(id)) {
				marks.MaxDeletedID = streams.StreamID(id)
			}
		}
	}
	for some := range slices.Chunk(deleted, maxStepArgs) {
		b.do(func() error { return errOnly(b.to.XDel(b.key, some...)) })
	}
	if trimmed {
		b.trim(len(now.entries) + unseen)
	}
	if marks != now.marks {
		b.setMarks(keyspace.StreamID(now.marks.LastID), keyspace.StreamID(now.marks.MaxDeletedID), now.marks.Added)
	}
	for name, g := range now.groups {
		if was := old.groups[name]; was == nil || was.GroupCursor != g.GroupCursor {
			b.moveGroup(name, keyspace.StreamID(g.LastID), keyspace.Maybe[int64]{Value: g.Read, OK: true})
		}
	}
}

func (b *streamBuilder) changeGroup(name string, old, now *groupState) {
	if old == nil {
		old = newGroupState(streams.GroupCursor{})
		b.addGroup(name)
	}
	acked := slices.DeleteFunc(sortedIDs(old.pending), func(id keyspace.StreamID) bool {
		_, still := now.pending[id]
		return still
	})
	for some := range slices.Chunk(acked, maxStepArgs) {
		b.do(func() error { return errOnly(b.to.XAck(b.key, name, some...)) })
	}
	for consumer, times := range now.consumers {
		if was, ok := old.consumers[consumer]; !ok {
			b.addConsumer(name, consumer)
		} else if was != times { // a claim of nothing marks it as seen
			b.do(func() error { return errOnly(b.to.XClaim(b.key, name, consumer, 0)) })
		}
	}
	for id, d := range now.pending {
		if !old.has(id, d) {
			b.makePending(name, d.consumer, id, keyspace.XClaimOptions{Time: time.UnixMilli(d.time), Deliveries: &d.count})
		}
	}
	for consumer := range old.consumers {
		if _, still := now.consumers[consumer]; !still {
			b.do(func() error { return errOnly(b.to.XGroupDelConsumer(b.key, name, consumer)) })
		}
	}
}
