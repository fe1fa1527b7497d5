package conformance

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	trimForm = `(MAXLEN [= | ~] $xlen | MINID [= | ~] $id | MAXLEN ~ $xlen LIMIT $size)`
	refsForm = ` [KEEPREF | DELREF | ACKED] `
	// Idle times are either nothing or hours, so that it does not matter when each side runs.
	idleForm = ` (0 | 0 | 3600000) `
)

var _ = register(family{
	commands: merge(streamCommands, groupCommands),
	themes: []theme{{name: "stream", forms: `
		+ XADD $key $newid (n $tiny | n $tiny | n $tiny m $tiny | $tiny $value)
		+ XADD $key $newid (n $tiny | n $tiny | n $tiny m $tiny | $tiny $value)
		+ XADD $key $newid (n $tiny | n $tiny | n $tiny m $tiny | $tiny $value)
		XADD $key [NOMKSTREAM] [` + trimForm + refsForm + `] ($newid | $newid | $id | $autoseq) (n $tiny | n $tiny | n $tiny m $tiny | $tiny $value)
		XLEN $key
		(XRANGE $key $from $to | XREVRANGE $key $to $from) [COUNT $size]
		- XDEL $key {$id}
		- XDELEX $key` + refsForm + `IDS #{$id}
		- XTRIM $key ` + trimForm + refsForm + `
		XSETID $key ($id | $newid) [ENTRIESADDED $size] [MAXDELETEDID $id]
		XREAD [COUNT $size] [BLOCK 10000] STREAMS ($key $after | b a $after $after)
		+ XGROUP CREATE $key $group (0 | 0 | $id | $dollar) [MKSTREAM]
		XGROUP (CREATE | SETID | SETID) $key $group (0 | $id | $dollar) [ENTRIESREAD $count]
		XGROUP (DESTROY $key $group | CREATECONSUMER $key $group $consumer | DELCONSUMER $key $group $consumer)
		+ XREADGROUP GROUP $group $consumer COUNT $positive STREAMS $key >
		XREADGROUP GROUP $group $consumer [COUNT $size] [BLOCK 10000] [NOACK] STREAMS ($key (> | 0 | $id) | b a (> | $id) >)
		XACK $key $group {$id}
		- XACKDEL $key $group` + refsForm + `IDS #{$id}
		XPENDING $key $group [[IDLE` + idleForm + `] $from $to $size [$consumer]]
		XCLAIM $key $group $consumer` + idleForm + `{$id} [IDLE 7200000 | TIME 1000] [RETRYCOUNT $size] [FORCE] [JUSTID] [LASTID $id]
		XAUTOCLAIM $key $group $consumer` + idleForm + `(0 | $edge) [COUNT $positive] [JUSTID]
		XINFO (STREAM $key [FULL [COUNT $size]] | GROUPS $key | CONSUMERS $key $group)`}},
	words: map[string]func(*generator) string{
		"$newid": func(g *generator) string {
			g.counters["id"] += 1 + g.IntN(8)/7
			return nthID(g.counters["id"])
		},
		"$id":       someID,
		"$autoseq":  func(g *generator) string { return strconv.Itoa(g.counters["id"]/3) + "-*" },
		"$edge":     func(g *generator) string { return pick(g, "", "(") + g.rarely(4, someID(g), 1+g.counters["id"]/4) },
		"$from":     func(g *generator) string { return pick(g, "-", g.word("$edge")) },
		"$to":       func(g *generator) string { return pick(g, "+", g.word("$edge")) },
		"$after":    func(g *generator) string { return g.rarely(2, someID(g), "0", "$", "+") },
		"$tiny":     func(g *generator) string { return g.rarely(5, g.signed(300), "", "v", "007") },
		"$dollar":   func(*generator) string { return "$" },
		"$xlen":     func(g *generator) string { return strconv.Itoa(g.IntN(2 + g.counters["id"]/2)) },
		"$group":    func(g *generator) string { return g.rarely(4, "g", "h", "h", "") },
		"$consumer": func(g *generator) string { return pick(g, "x", "x", "y", "\xff") },
	},
	errors: []sentinel{
		{"NOGROUP", keyspace.ErrNoSuchGroup},
		{"BUSYGROUP", keyspace.ErrGroupExists},
		{"requires the key to exist", keyspace.ErrNoSuchKey},
		{"equal or smaller than the target stream top item", keyspace.ErrIDTooSmall},
		{"The ID specified in XSETID is smaller", keyspace.ErrIDTooSmall},
		{"The entries_added specified in XSETID is smaller", keyspace.ErrOutOfRange},
		{"value for ENTRIESREAD must be", keyspace.ErrOutOfRange},
		{"exhausted the last possible ID", keyspace.ErrOverflow},
		{"must be greater than 0-0", errNoSuchValue},
		{"ID for the interval", errNoSuchValue},
		{"Invalid stream ID", keyspace.ErrInvalidID},
		{"LIMIT cannot be used without", keyspace.ErrInvalidOptions},
		{"argument must be >= 0", keyspace.ErrOutOfRange},
	},
	adjust:    adjustStream,
	undefined: undefinedOnStream,
	contents: map[keyspace.Type]func(keyspace.Store, string) [][]string{
		keyspace.TypeStream: func(_ keyspace.Store, key string) [][]string {
			return [][]string{{"XINFO", "STREAM", key, "FULL", "COUNT", "0"}}
		},
	},
	fillers: map[string]func(keyspace.Store, string, int) error{"stream": fillStream},
	arguments: map[reflect.Type]func(*caller) any{
		reflect.TypeFor[keyspace.StreamID](): func(c *caller) any {
			return either(c, keyspace.StreamID{Millis: c.Uint64N(pick[uint64](c, 1, 5, 5, 5, 99))}, keyspace.MaxStreamID, keyspace.MaxStreamID.Prev())
		},
	},
})

// nthID puts three ids in each millisecond.
func nthID(n int) string { return strconv.Itoa(n/3) + "-" + strconv.Itoa(n%3) }

func someID(g *generator) string {
	n := g.counters["id"]
	return nthID(max(n+1-g.IntN(pick(g, 8, n+1)), 1))
}

// fillStream gives a stream two groups, of which one has read half of it.
func fillStream(s keyspace.Store, key string, i int) (err error) {
	if i == 0 {
		err = errors.Join(s.XGroupCreateWith(key, "stream0", keyspace.XGroupOptions{MkStream: true}), s.XGroupCreate(key, "stream1", keyspace.StreamID{}))
	}
	_, _, addErr := s.XAddWith(key, keyspace.XAddOptions{ID: keyspace.StreamID{Millis: uint64(i + 1)}}, keyspace.Field{Name: "n", Value: strconv.Itoa(i)})
	if err = errors.Join(err, addErr); err == nil && i%2 == 0 {
		_, err = s.XReadGroup(key, "stream0", "stream"+strconv.Itoa(i%3), 1)
	}
	return err
}

// undefinedOnStream leaves out a trim with ~ that depends on where pages end.
func undefinedOnStream(s keyspace.Store, line []string) bool {
	if !slices.Contains(line, "~") {
		return false
	}
	info, _ := s.XInfoStream(line[1])
	byEntry := slices.Contains(line, "DELREF") || slices.Contains(line, "ACKED")
	return info.EntriesAdded > 60 || info.Len > 60 || byEntry && slices.Contains(line, "LIMIT") ||
		slices.Contains(line, "MINID") && info.Last.ID != info.LastID
}

// differsByServer reports whether line meets a difference that docs/streams.md
// lists: a count of entries read that is too high, or a trim round pending entries.
func differsByServer(s keyspace.Store, line []string) bool {
	if i := slices.Index(line, "ENTRIESREAD"); i > 0 {
		info, _ := s.XInfoStream(line[2])
		return (&args{line[i+1:]}).int64() > info.EntriesAdded
	}
	if line[0] != "XTRIM" && line[0] != "XADD" || !slices.Contains(line, "ACKED") {
		return false
	}
	groups, _ := s.XInfoGroups(line[1])
	return slices.ContainsFunc(groups, func(g keyspace.GroupInfo) bool { return g.Pending > 0 })
}

// trueLagScript is XINFO with each group's lag counted, where Redis estimates it.
const trueLagScript = `
	local function mend(part)
		if type(part) ~= 'table' then return end
		for i, item in ipairs(part) do
			if item == 'lag' then part[i + 1] = #redis.call('XRANGE', ARGV[3], '(' .. part[i - 3], '+') end
			mend(item)
		end
	end
	local info = redis.pcall(unpack(ARGV))
	mend(info)
	return info`

func adjustStream(_ keyspace.Store, t *trial) {
	if i := slices.Index(t.line, "BLOCK"); i > 0 {
		t.ask = eval(noWaitScript, slices.Delete(slices.Clone(t.line), i, i+2)...)
	}
	if t.line[0] == "XINFO" {
		t.ask = eval(trueLagScript, t.line...)
	}
}

func (a *args) id() keyspace.StreamID { return parseID(a.str()) }

func parseID(word string) keyspace.StreamID {
	id, err := keyspace.ParseStreamID(word)
	if err != nil {
		panic(refusal{err})
	}
	return id
}

// edge reads the first id of a range, or else its last.
func (a *args) edge(first bool) keyspace.StreamID {
	word, open := strings.CutPrefix(a.str(), "(")
	switch {
	case word == "-" && !open:
		return keyspace.StreamID{}
	case word == "+" && !open:
		return keyspace.MaxStreamID
	}
	id := parseID(word)
	if !first && !strings.Contains(word, "-") {
		id.Seq = math.MaxUint64
	}
	if !open {
		return id
	}
	inner := id.Prev()
	if first {
		inner = id.Next()
	}
	if inner == id {
		panic(refusal{errNoSuchValue})
	}
	return inner
}

func (a *args) countedIDs() []keyspace.StreamID {
	a.expect("IDS")
	ids := &args{a.counted()}
	return repeated(ids, ids.id)
}

func refOptions(p *keyspace.RefPolicy) options {
	return options{"KEEPREF": assign(p, keyspace.KeepRefs), "DELREF": assign(p, keyspace.DeleteRefs), "ACKED": assign(p, keyspace.OnlyAcked)}
}

func (a *args) refs() (policy keyspace.RefPolicy) {
	a.options(refOptions(&policy))
	return policy
}

func (a *args) trimOptions(o *keyspace.XTrimOptions) options {
	how := func() { o.Approx = !a.flag("=") && a.flag("~") }
	return merge(refOptions(&o.Refs), options{
		"MAXLEN": func() { how(); o.MaxLen = new(a.int()) },
		"MINID":  func() { how(); o.MinID = a.id() },
		"LIMIT": func() {
			if o.Limit = a.int(); o.Limit == 0 {
				o.Limit = math.MaxInt
			}
		},
	})
}

// readOptions are those of XREAD. wait stays negative without BLOCK.
func (a *args) readOptions(count *int, wait *float64) options {
	*wait = -1
	return options{"COUNT": func() { *count = max(a.int(), 0) }, "BLOCK": func() { *wait = a.float() / 1000 }}
}

// positions reads the keys after STREAMS, and the word for each.
func positions[P any](a *args, position func(key, word string) P) (all []P) {
	a.expect("STREAMS")
	for _, key := range a.take(len(a.words) / 2) {
		all = append(all, position(key, a.str()))
	}
	return all
}

func idReply(id keyspace.StreamID) reply { return id.String() }

func entryReply(e keyspace.StreamEntry) reply {
	return []reply{idReply(e.ID), nilUnless(e.Fields != nil, flatten(e.Fields, true, fieldParts))}
}

func streamsReply(found []keyspace.StreamEntries, err error) reply {
	return unless(err, nilUnless(len(found) > 0, each(found, func(s keyspace.StreamEntries) reply {
		return []reply{s.Key, each(s.Entries, entryReply)}
	})))
}

func entryOutcomes(outcomes []keyspace.EntryOutcome, err error) reply {
	codes := map[keyspace.EntryOutcome]int64{keyspace.EntryMissing: -1, keyspace.EntryDeleted: 1, keyspace.EntryReferenced: 2}
	return unless(err, each(outcomes, func(o keyspace.EntryOutcome) reply { return codes[o] }))
}

func xrange(rev bool) command {
	return func(s keyspace.Store, a *args) reply {
		key, from, to := a.str(), a.edge(!rev), a.edge(rev)
		if !a.flag("COUNT") {
			all := s.XRange
			if rev {
				all = s.XRevRange
			}
			entries, err := all(key, from, to)
			return unless(err, each(entries, entryReply))
		}
		if rev {
			from, to = to, from
		}
		count := a.int()
		if n, err := s.XLen(key); count <= 0 { // the API takes 0 for all
			exists, _ := s.Exists(key)
			return unless(err, nilUnless(n+exists == 0, []reply{}))
		}
		entries, err := s.XRangeWith(key, from, to, keyspace.XRangeOptions{Rev: rev, Count: count})
		return unless(err, each(entries, entryReply))
	}
}

var streamCommands = map[string]command{
	"XADD": func(s keyspace.Store, a *args) reply {
		var opts keyspace.XAddOptions
		key := a.str()
		a.options(a.trimOptions(&opts.Trim), options{"NOMKSTREAM": on(&opts.NoMkStream)})
		if !a.flag("*") {
			var word string
			word, opts.AutoSeq = strings.CutSuffix(a.str(), "-*")
			if opts.ID = parseID(word); opts.ID == (keyspace.StreamID{}) && !opts.AutoSeq {
				panic(refusal{errNoSuchValue})
			}
		}
		fields := repeated(a, a.field)
		if opts == (keyspace.XAddOptions{}) {
			id, err := s.XAdd(key, fields...)
			return unless(err, idReply(id))
		}
		id, added, err := s.XAddWith(key, opts, fields...)
		return optional(id.String(), added, err)
	},
	"XLEN":      func(s keyspace.Store, a *args) reply { return value(s.XLen(a.str())) },
	"XRANGE":    xrange(false),
	"XREVRANGE": xrange(true),
	"XDEL":      func(s keyspace.Store, a *args) reply { return value(s.XDel(a.str(), repeated(a, a.id)...)) },
	"XDELEX": func(s keyspace.Store, a *args) reply {
		return entryOutcomes(s.XDelEx(a.str(), a.refs(), a.countedIDs()...))
	},
	"XTRIM": func(s keyspace.Store, a *args) reply {
		var opts keyspace.XTrimOptions
		key := a.str()
		if a.options(a.trimOptions(&opts)); opts.MaxLen != nil && opts == (keyspace.XTrimOptions{MaxLen: opts.MaxLen}) {
			return value(s.XTrim(key, *opts.MaxLen))
		}
		return value(s.XTrimWith(key, opts))
	},
	"XSETID": func(s keyspace.Store, a *args) reply {
		var opts keyspace.XSetIDOptions
		key, last := a.str(), a.id()
		if !a.more() {
			return status(s.XSetID(key, last))
		}
		a.options(options{"ENTRIESADDED": point(&opts.EntriesAdded, a.int64), "MAXDELETEDID": read(&opts.MaxDeletedID, a.id)})
		return status(s.XSetIDWith(key, last, opts))
	},
	"XREAD": func(s keyspace.Store, a *args) reply {
		var opts keyspace.XReadOptions
		var wait float64
		a.options(a.readOptions(&opts.Count, &wait))
		from := positions(a, func(key, word string) keyspace.StreamPosition {
			p := keyspace.StreamPosition{Key: key, New: word == "$", Last: word == "+"}
			if !p.New && !p.Last {
				p.After = parseID(word)
			}
			return p
		})
		if wait < 0 {
			return streamsReply(s.XReadWith(opts, from...))
		}
		return blocking(wait, func(ctx context.Context) reply { return streamsReply(s.BXReadWith(ctx, opts, from...)) })
	},
}

func (s txStore) BXReadWith(_ context.Context, opts keyspace.XReadOptions, from ...keyspace.StreamPosition) ([]keyspace.StreamEntries, error) {
	return s.XReadWith(opts, from...)
}

func (s txStore) BXReadGroupWith(_ context.Context, group, consumer string, opts keyspace.XReadGroupOptions, from ...keyspace.GroupPosition) ([]keyspace.StreamEntries, error) {
	return s.XReadGroupWith(group, consumer, opts, from...)
}

// minIdle reads a time that Redis takes for 0 if it is negative.
func (a *args) minIdle() time.Duration { return max(a.duration(msec), 0) }
