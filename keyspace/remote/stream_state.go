package remote

import (
	"maps"
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace"
	streams "github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A streamState is a stream or a part of one, in a form that is easy to merge and compare.
type streamState struct {
	marks   streams.StreamMarks
	entries map[keyspace.StreamID][]keyspace.Field
	groups  map[string]*groupState
}

type groupState struct {
	streams.GroupCursor
	consumers map[string]consumerTimes
	pending   map[keyspace.StreamID]delivery
}

type consumerTimes struct{ seen, active int64 }

type delivery struct {
	consumer    string
	time, count int64
}

func newStreamState() *streamState {
	return &streamState{entries: map[keyspace.StreamID][]keyspace.Field{}, groups: map[string]*groupState{}}
}

func newGroupState(at streams.GroupCursor) *groupState {
	return &groupState{at, map[string]consumerTimes{}, map[keyspace.StreamID]delivery{}}
}

func sortedIDs[V any](m map[keyspace.StreamID]V) []keyspace.StreamID {
	return slices.SortedFunc(maps.Keys(m), keyspace.StreamID.Compare)
}

// parseStream reads the records of lua/stream.lua.
func parseStream(texts []string) *streamState {
	take := func(n int) (taken []string) {
		taken, texts = texts[:n], texts[n:]
		return taken
	}
	text := func() string { return take(1)[0] }
	number := func() int64 { return toInt(text()) }
	id := func() streams.StreamID { return streams.StreamID(toID(text())) }
	s := newStreamState()
	for g := (*groupState)(nil); len(texts) > 0; {
		switch text() {
		case "marks":
			s.marks = streams.StreamMarks{LastID: id(), MaxDeletedID: id(), Added: number()}
		case "entry":
			s.entries[keyspace.StreamID(id())] = pairs(take(int(number())), toField)
		case "group":
			name, at := text(), streams.GroupCursor{LastID: id(), Read: number()}
			if g = s.groups[name]; g == nil {
				g = newGroupState(at)
				s.groups[name] = g
			}
		case "consumer":
			g.consumers[text()] = consumerTimes{number(), number()}
		case "pending":
			g.pending[keyspace.StreamID(id())] = delivery{text(), number(), number()}
		}
	}
	return s
}

func stateOf(from *streams.Stream) *streamState {
	s := newStreamState()
	s.marks = from.Marks()
	streams.ReadEntries(from, streams.StreamRange{Last: streams.MaxStreamID, Limit: math.MaxInt}, func(id streams.StreamID, fields []keyspace.Field) (none struct{}) {
		s.entries[keyspace.StreamID(id)] = fields
		return none
	})
	for _, group := range from.Groups() {
		g := newGroupState(group.GroupCursor)
		for _, c := range group.Consumers {
			g.consumers[c.Name] = consumerTimes{c.Seen, c.Active}
		}
		for p := range group.PendingFrom(streams.StreamID{}, nil) {
			g.pending[keyspace.StreamID(p.ID)] = delivery{p.Owner.Name, p.Time, p.Deliveries}
		}
		s.groups[group.Name] = g
	}
	return s
}

func (s *streamState) build() *streams.Stream {
	built := new(streams.Stream)
	for _, id := range sortedIDs(s.entries) {
		streams.AddEntry(built, nil, streams.StreamID(id), s.entries[id])
	}
	built.SetMarks(nil, s.marks)
	for name, g := range s.groups {
		group := built.AddGroup(nil, name, g.GroupCursor)
		for _, name := range slices.Sorted(maps.Keys(g.consumers)) {
			built.PutConsumer(nil, group, name, g.consumers[name].seen, g.consumers[name].active)
		}
		for id, d := range g.pending {
			built.PutPending(nil, group, streams.Pending{ID: streams.StreamID(id), Owner: group.Consumer(d.consumer), Time: d.time, Deliveries: d.count})
		}
	}
	return built
}
