package remote

import (
	"maps"
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
	streams "github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// A streamPart is some entries and some of what is pending. A stream outlives its
// entries, so it needs no placeholder: the key has been replaced once it holds
// another value than mine. Its rest counts one more than the entries that it lacks.
type streamPart struct {
	*replica
	mine   *streams.Stream
	server *streamState // what has been fetched, as the server has it

	hasMarks, hasGroups bool
}

func (p *streamPart) hold() {
	p.rest++
	p.put(newStreamState())
}

func (p *streamPart) holds() bool { return partial.StreamAt(p.tx, p.key) == p.mine }

func (p *streamPart) put(s *streamState) {
	p.mine = s.build()
	sure(0, partial.PutStream(p.tx, p.key, p.mine))
}

func (p *streamPart) fill(texts []string) {
	p.merge(parseStream(texts), true)
	p.rest = 0
}

func (p *streamPart) fetch(need partial.Need) error {
	s := need.Stream
	if err := p.fetchSome(s); err != nil {
		return err
	}
	if g := p.mine.Group(s.Group); g != nil && (s.Unread > 0 || s.Pending) {
		var more partial.StreamNeed
		if s.Unread > 0 {
			more.Ranges = append(more.Ranges, streams.After(g.LastID, s.Unread))
		}
		for pending := range g.PendingFrom(streams.StreamID{}, nil) {
			if s.Pending {
				more.Ranges = append(more.Ranges, streams.Just(pending.ID))
			}
		}
		if err := p.fetchSome(more); err != nil {
			return err
		}
	}
	p.unseen = p.rest - 1
	return nil
}

func (p *streamPart) fetchSome(need partial.StreamNeed) error {
	var asks []string
	for i := 0; i < len(need.Acks) && !p.hasGroups; i++ {
		id := keyspace.StreamID(need.Acks[i]).String()
		asks = append(asks, "xpending", id, id, "")
	}
	if p.rest > 1 && len(need.Ranges) > 0 {
		// A range on the server also has the entries that the transaction has removed.
		removed, room := len(p.server.entries), maxTxElements-p.elements+len(p.server.entries)
		for id := range p.mine.IDs(streams.StreamID{}) {
			removed -= choose(p.server.entries[keyspace.StreamID(id)] != nil, 1, 0)
		}
		for _, q := range need.Ranges {
			from, to := keyspace.StreamID(choose(q.Rev, q.Last, q.First)), keyspace.StreamID(choose(q.Rev, q.First, q.Last))
			asks = append(asks, choose(q.Rev, "xrevrange", "xrange"), from.String(), to.String(), formatInt(max(min(q.Limit, room+1), 1)+removed))
		}
	}
	groups := need.Groups && !p.hasGroups
	if p.hasMarks && !groups && len(asks) == 0 {
		return nil
	}
	texts, err := p.read(step{"stream", p.key, append([]string{strconv.FormatBool(!p.hasMarks), strconv.FormatBool(groups), need.Group}, asks...)}, 0)
	if err != nil {
		return err
	}
	got := parseStream(texts)
	maps.DeleteFunc(got.entries, func(id keyspace.StreamID, _ []keyspace.Field) bool { return p.server.entries[id] != nil })
	if err := p.afford(p.key, len(got.entries)); err != nil {
		return err
	}
	p.merge(got, groups)
	return nil
}

// merge adds what is new in got. No command has touched that, or it would have been fetched.
func (p *streamPart) merge(got *streamState, allGroups bool) {
	now := stateOf(p.mine)
	if !p.hasMarks {
		p.server.marks, now.marks, p.hasMarks = got.marks, got.marks, true
	}
	for id, fields := range got.entries {
		if p.server.entries[id] == nil {
			p.server.entries[id], now.entries[id] = fields, fields
			p.found(1, entryBytes(keyspace.StreamEntry{Fields: fields}))
		}
	}
	for name, g := range got.groups {
		if p.hasGroups {
			break
		}
		// Until all the groups are here, the only change to one is an acknowledgement.
		mine := &groupState{g.GroupCursor, g.consumers, maps.Clone(g.pending)}
		if known := p.server.groups[name]; known != nil {
			for id, d := range known.pending {
				if _, again := g.pending[id]; !again {
					g.pending[id], mine.pending[id] = d, d
				}
				if _, still := now.groups[name].pending[id]; !still {
					delete(mine.pending, id)
				}
			}
		}
		for _, d := range g.pending {
			if _, ok := g.consumers[d.consumer]; !ok { // the owner was not fetched, or the server has none
				g.consumers[d.consumer] = consumerTimes{active: streams.Unknown}
			}
		}
		p.server.groups[name], now.groups[name] = g, mine
	}
	p.hasGroups = p.hasGroups || allGroups
	p.put(now)
}
