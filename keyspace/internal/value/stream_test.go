package value

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

type modelEntry struct {
	id     StreamID
	fields []streamField
}

func readModel(s *Stream, q StreamRange) []modelEntry {
	return ReadEntries(s, q, func(id StreamID, fields []streamField) modelEntry { return modelEntry{id, fields} })
}

// A streamModel is a slice of entries, and a map of what one group has pending.
type streamModel struct {
	entries []modelEntry
	pending map[StreamID]string
	last    StreamID
}

func (m streamModel) clone() streamModel {
	return streamModel{slices.Clone(m.entries), maps.Clone(m.pending), m.last}
}

type streamRunner struct {
	*rand.Rand
	t       *testing.T
	longest int
	s       *Stream
	streamModel
}

func (r *streamRunner) someID() StreamID {
	if len(r.entries) == 0 {
		return StreamID{}
	}
	id := r.entries[r.IntN(len(r.entries))].id
	return []StreamID{id, id, id.Next(), id.Prev()}[r.IntN(4)]
}

func (r *streamRunner) remove(first, last StreamID) (n int) {
	before := len(r.entries)
	r.entries = slices.DeleteFunc(r.entries, func(e modelEntry) bool { return !e.id.Less(first) && !last.Less(e.id) })
	return before - len(r.entries)
}

func (r *streamRunner) step(j *Journal, growing bool) {
	switch n := r.IntN(10); {
	case n < 5 && growing:
		for range r.IntN(60) {
			r.last = []StreamID{r.last.Next(), {r.last.Millis + 1, 0}, {r.last.Millis + 1 + r.Uint64N(1<<40), r.Uint64()}}[r.IntN(3)]
			fields := []streamField{{"a", drawText(r.Rand, r.longest)}, {"b", drawText(r.Rand, 0)}, {drawText(r.Rand, 0), ""}}[:1+r.IntN(12)/5]
			AddEntry(r.s, j, r.last, fields)
			r.entries = append(r.entries, modelEntry{r.last, fields})
		}
	case n < 6:
		for range r.IntN(30) {
			if id := r.someID(); r.s.Delete(j, id) != (r.remove(id, id) == 1) {
				r.t.Fatalf("Delete(%v) gives the wrong result", id)
			}
		}
	case n == 6 && r.IntN(8) == 0:
		if first, last := r.someID(), r.someID(); !last.Less(first) && r.s.Cut(j, first, last) != r.remove(first, last) {
			r.t.Fatalf("Cut(%v, %v) gives the wrong count", first, last)
		}
	case n == 7:
		c := r.s.PutConsumer(j, r.s.Group("g"), strconv.Itoa(r.IntN(3)), r.Int64N(9), Unknown)
		for range r.IntN(80) {
			id := r.someID()
			r.s.PutPending(j, r.s.Group("g"), Pending{ID: id, Owner: c})
			r.pending[id] = c.Name
		}
	case n == 8:
		id := r.someID()
		if _, pending := r.pending[id]; r.s.Ack(j, r.s.Group("g"), id) != pending {
			r.t.Fatalf("Ack(%v) gives %t", id, !pending)
		}
		delete(r.pending, id)
	case r.IntN(10) == 0 && r.s.Group("g").Consumer("0") != nil:
		r.s.DropConsumer(j, r.s.Group("g"), r.s.Group("g").Consumer("0"))
		maps.DeleteFunc(r.pending, func(_ StreamID, owner string) bool { return owner == "0" })
	}
}

func (r *streamRunner) verify(what string, s *Stream, want streamModel) {
	r.t.Helper()
	same := func(query string, got, want any) {
		r.t.Helper()
		if !reflect.DeepEqual(got, want) {
			r.t.Fatalf("%s: %s is %.500s, want %.500s", what, query, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	same("the length and last id", []any{s.Len(), s.Marks().LastID}, []any{len(want.entries), want.last})
	for _, q := range []StreamRange{{Last: MaxStreamID, Limit: math.MaxInt}, {r.someID(), r.someID(), 1 + r.IntN(250), r.IntN(2) == 0}} {
		var in []modelEntry
		for _, e := range want.entries {
			if !e.id.Less(q.First) && !q.Last.Less(e.id) {
				in = append(in, e)
			}
		}
		if q.Rev {
			slices.Reverse(in)
		}
		same(fmt.Sprint(q), readModel(s, q), in[:min(len(in), q.Limit)])
	}
	id, limit := r.someID(), 1+r.IntN(400)
	upTo := len(slices.DeleteFunc(slices.Clone(want.entries), func(e modelEntry) bool { return id.Less(e.id) }))
	same("CountAfter", s.CountAfter(id), len(want.entries)-upTo)
	for _, whole := range []bool{false, true} {
		n, most := 0, min(limit, upTo)
		if last, ok := s.Oldest(limit, id, whole); ok {
			n = len(want.entries) - s.CountAfter(last)
		}
		same("whether Oldest is within a page", n == most || whole && n < most && n > most-streamPageEntries, true)
	}
	pending, bytes := map[StreamID]string{}, s.Group("g").size()
	for _, c := range s.Group("g").Consumers {
		for p := range s.Group("g").PendingFrom(StreamID{}, c) {
			pending[p.ID] = p.Owner.Name
			same("the owner", p.Owner, c)
		}
	}
	for p := range s.pagesFrom(StreamID{}) {
		bytes += p.size()
	}
	same("pending", []any{s.Group("g").PendingLen(), pending}, []any{len(want.pending), want.pending})
	same("the size", s.bytes, bytes)
}

// Each round is encoded from its start while it runs, and then committed to a replica or rolled back.
func TestStreamMatchesSlice(t *testing.T) {
	for _, longest := range []int{0, 600} {
		r := &streamRunner{Rand: rand.New(rand.NewPCG(7, uint64(longest))), t: t, longest: longest, s: new(Stream)}
		r.pending = map[StreamID]string{}
		r.s.AddGroup(nil, "g", GroupCursor{Read: Unknown})
		replica, widest := decoded(t, r.s).(*Stream), 0
		for round := range 56 {
			before, j := r.clone(), &Journal{Listened: true, Undoable: round%3 > 0}
			snapshot, source, cursor := new(Stream), Value(nil), uint64(0)
			if round%5 == 0 {
				cursor, source = r.s.Encode(0, applyTo(t, snapshot)), r.s.Freeze()
			}
			for range 1 + r.IntN(12) {
				r.step(j, round%40 < 20)
			}
			for cursor != 0 {
				if cursor = source.Encode(cursor, applyTo(t, snapshot)); cursor == 0 {
					r.verify("the snapshot", snapshot, before)
				}
			}
			if round%3 == 2 {
				r.verify("before a rollback", r.s, r.streamModel)
				j.RollBack(r.s, 0)
				r.streamModel = before
			} else {
				for e := range j.Effects.All {
					applyTo(t, replica)(e)
				}
			}
			r.verify("the stream", r.s, r.streamModel)
			if widest = max(widest, len(r.entries)); round%10 == 0 {
				r.verify("the replica", replica, r.streamModel)
				r.verify("a clone", r.s.Clone().(*Stream), r.streamModel)
			}
		}
		if widest < 5*streamPageEntries {
			t.Errorf("the stream reached only %d entries", widest)
		}
	}
}

func filledStream(n int) *Stream {
	s := new(Stream)
	for i := range uint64(n) {
		AddEntry(s, nil, StreamID{Millis: i + 1}, []streamField{{"order", fmt.Sprint("a book and ", i, " pens")}})
	}
	return s
}

func TestStreamSizeIsTheHeap(t *testing.T) {
	const n = 20_000
	wantTrueSize(t, "ten entries", 2000, func() Value { return filledStream(10) })
	peak := wantTrueSize(t, "many entries", 1, func() Value { return filledStream(n) })
	wantTrueSize(t, "pending entries", 1, func() Value {
		s := new(Stream)
		g := s.AddGroup(nil, "g", GroupCursor{})
		for i := range n {
			s.PutPending(nil, g, Pending{ID: StreamID{Millis: uint64(i)}, Owner: s.PutConsumer(nil, g, strconv.Itoa(i%8), 0, 0)})
		}
		return s
	})
	forwards := slices.Sorted(slices.Values(rand.New(rand.NewPCG(1, 1)).Perm(n)))
	backwards := slices.Clone(forwards)
	slices.Reverse(backwards)
	for name, order := range map[string][]int{"at random": rand.New(rand.NewPCG(1, 1)).Perm(n), "forwards": forwards, "backwards": backwards} {
		s := filledStream(n)
		for _, i := range order {
			if i%100 != 0 {
				s.Delete(nil, StreamID{Millis: uint64(i + 1)})
			}
		}
		if s.Size() > peak/20 {
			t.Errorf("deleting 99%% %s leaves %d of %d bytes", name, s.Size(), peak)
		}
	}
}

func FuzzStreamApply(f *testing.F) {
	s, j := new(Stream), &Journal{Listened: true}
	AddEntry(s, j, StreamID{1, 1}, []streamField{{"a", "1"}})
	AddEntry(s, j, StreamID{2, 0}, []streamField{{"b", "2"}, {"c", ""}})
	g := s.AddGroup(j, "g", GroupCursor{})
	c := s.PutConsumer(j, g, "c", 1, 1)
	s.PutPending(j, g, Pending{StreamID{1, 1}, c, 1, 1})
	f.Add(slices.Clone([]byte(j.Effects)))
	s.Ack(j, g, StreamID{1, 1})
	s.Delete(j, StreamID{1, 1})
	s.Cut(j, StreamID{}, MaxStreamID)
	s.SetMarks(j, StreamMarks{})
	s.DropConsumer(j, g, c)
	s.DropGroup(j, g)
	f.Add([]byte(j.Effects))
	f.Fuzz(func(t *testing.T, effects []byte) {
		s := filledStream(0)
		for e := range Effects(effects).All {
			_ = s.Apply(e)
		}
		all := StreamRange{Last: MaxStreamID, Limit: math.MaxInt}
		got, again := readModel(s, all), decoded(t, s).(*Stream)
		if len(got) != s.Len() || s.CountAfter(StreamID{}) != s.Len() || !reflect.DeepEqual(got, readModel(again, all)) || again.Marks() != s.Marks() {
			t.Fatalf("a stream of %d entries holds %v", s.Len(), got)
		}
	})
}

func TestStreamRefusesBadEffects(t *testing.T) {
	s := filledStream(3)
	s.AddGroup(nil, "g", GroupCursor{})
	for why, e := range map[string]Effect{
		"an old id":          {Verb: AppendEntry, N: 3, Text: "\x01a\x01b"},
		"no fields":          {Verb: AppendEntry, N: 4},
		"half a field":       {Verb: AppendEntry, N: 4, Text: "\x01a"},
		"too long a value":   {Verb: AppendEntry, N: 4, Text: "\x01a\xff\xff\xff\xff\x0fb"},
		"a backward range":   cutEffect(StreamID{Millis: 3}, StreamID{Millis: 1}),
		"too early an end":   StreamMarks{LastID: StreamID{Millis: 2}}.effect(),
		"a negative count":   StreamMarks{LastID: StreamID{Millis: 3}, Added: -1}.effect(),
		"a missing group":    {Verb: AckEntry, Name: "h"},
		"a missing consumer": Pending{Owner: &Consumer{}}.effect(s.Group("g")),
		"another type's":     {Verb: Put, Name: "g"},
	} {
		if s.Apply(e) == nil || s.Len() != 3 {
			t.Errorf("an effect with %s was applied", why)
		}
	}
}
