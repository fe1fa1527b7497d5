package conformance

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

var groupCommands = map[string]command{
	"XGROUP": func(s keyspace.Store, a *args) reply { return oneOf(a, groupSubcommands)(s, a) },
	"XINFO":  func(s keyspace.Store, a *args) reply { return oneOf(a, infoSubcommands)(s, a) },
	"XREADGROUP": func(s keyspace.Store, a *args) reply {
		var opts keyspace.XReadGroupOptions
		var wait float64
		a.expect("GROUP")
		group, consumer := a.str(), a.str()
		a.options(a.readOptions(&opts.Count, &wait), options{"NOACK": on(&opts.NoAck)})
		from := positions(a, func(key, word string) keyspace.GroupPosition {
			if word == ">" {
				return keyspace.GroupPosition{Key: key}
			}
			return keyspace.GroupPosition{Key: key, Pending: true, After: parseID(word)}
		})
		if wait < 0 {
			return streamsReply(s.XReadGroupWith(group, consumer, opts, from...))
		}
		return blocking(wait, func(ctx context.Context) reply {
			return streamsReply(s.BXReadGroupWith(ctx, group, consumer, opts, from...))
		})
	},
	"XACK": func(s keyspace.Store, a *args) reply { return value(s.XAck(a.str(), a.str(), repeated(a, a.id)...)) },
	"XACKDEL": func(s keyspace.Store, a *args) reply {
		return entryOutcomes(s.XAckDel(a.str(), a.str(), a.refs(), a.countedIDs()...))
	},
	"XPENDING": func(s keyspace.Store, a *args) reply {
		key, group := a.str(), a.str()
		if !a.more() {
			sum, err := s.XPending(key, group)
			some := sum.Count > 0
			return unless(err, []reply{plain(sum.Count), nilUnless(some, idReply(sum.First)), nilUnless(some, idReply(sum.Last)),
				nilUnless(some, each(sum.Consumers, func(c keyspace.PendingCount) reply { return []reply{c.Consumer, strconv.Itoa(c.Count)} }))})
		}
		var opts keyspace.XPendingOptions
		a.options(options{"IDLE": read(&opts.MinIdle, a.minIdle)})
		first, last := a.edge(true), a.edge(false)
		if opts.Count = max(a.int(), 0); opts.Count == 0 { // the API takes 0 for all
			first, last = keyspace.MaxStreamID, keyspace.StreamID{}
		}
		if a.more() {
			opts.Consumer = new(a.str())
		}
		pending, err := s.XPendingRange(key, group, first, last, opts)
		return unless(err, each(pending, func(p keyspace.PendingEntry) reply {
			return []reply{idReply(p.ID), p.Consumer, idleReply(p.Idle), p.Deliveries}
		}))
	},
	"XCLAIM": func(s keyspace.Store, a *args) reply {
		key, group, consumer, opts := a.str(), a.str(), a.str(), keyspace.XClaimOptions{MinIdle: a.minIdle()}
		var ids []keyspace.StreamID
		for a.more() && a.words[0] < "A" {
			ids = append(ids, a.id())
		}
		if !a.more() {
			entries, err := s.XClaim(key, group, consumer, opts.MinIdle, ids...)
			return unless(err, claimedReply(entries))
		}
		a.options(options{
			"IDLE": read(&opts.Idle, a.minIdle), "TIME": func() { opts.Time = a.time(msec) }, "RETRYCOUNT": point(&opts.Deliveries, a.int64),
			"FORCE": on(&opts.Force), "JUSTID": on(&opts.JustID), "LASTID": read(&opts.LastID, a.id),
		})
		entries, err := s.XClaimWith(key, group, consumer, opts, ids...)
		return unless(err, claimedReply(entries))
	},
	"XAUTOCLAIM": func(s keyspace.Store, a *args) reply {
		key, group, consumer, opts := a.str(), a.str(), a.str(), keyspace.XAutoClaimOptions{MinIdle: a.minIdle(), Start: a.edge(true)}
		a.options(options{"COUNT": read(&opts.Count, a.int), "JUSTID": on(&opts.JustID)})
		r, err := s.XAutoClaimWith(key, group, consumer, opts)
		return unless(err, []reply{idReply(r.Next), claimedReply(r.Entries), each(r.Deleted, idReply)})
	},
}

func claimedReply(entries []keyspace.StreamEntry) reply {
	return each(entries, func(e keyspace.StreamEntry) reply {
		if e.Fields == nil {
			return idReply(e.ID)
		}
		return entryReply(e)
	})
}

func idleReply(idle time.Duration) reply { return moment{count: idle.Milliseconds(), unit: msec} }

func sinceReply(idle time.Duration) reply {
	return moment{count: time.Now().Add(-idle).UnixMilli(), unit: msec}
}

func (a *args) groupOptions() (opts keyspace.XGroupOptions) {
	if opts.New = a.flag("$"); !opts.New {
		opts.After = a.edge(true)
	}
	a.options(options{"MKSTREAM": on(&opts.MkStream), "ENTRIESREAD": func() {
		if n := a.int64(); n != -1 {
			opts.EntriesRead = &n
		}
	}})
	return opts
}

var groupSubcommands = map[string]command{
	"CREATE": func(s keyspace.Store, a *args) reply {
		return status(s.XGroupCreateWith(a.str(), a.str(), a.groupOptions()))
	},
	"SETID": func(s keyspace.Store, a *args) reply {
		return status(s.XGroupSetIDWith(a.str(), a.str(), a.groupOptions()))
	},
	"DESTROY":        func(s keyspace.Store, a *args) reply { return value(s.XGroupDestroy(a.str(), a.str())) },
	"CREATECONSUMER": func(s keyspace.Store, a *args) reply { return value(s.XGroupCreateConsumer(a.str(), a.str(), a.str())) },
	"DELCONSUMER":    func(s keyspace.Store, a *args) reply { return value(s.XGroupDelConsumer(a.str(), a.str(), a.str())) },
}

var infoSubcommands = map[string]command{
	"STREAM": func(s keyspace.Store, a *args) reply {
		key := a.str()
		info, err := s.XInfoStream(key)
		head := []reply{"length", plain(info.Len), "radix-tree-keys", unspecified{}, "radix-tree-nodes", unspecified{},
			"last-generated-id", idReply(info.LastID), "max-deleted-entry-id", idReply(info.MaxDeletedID),
			"entries-added", info.EntriesAdded, "recorded-first-entry-id", idReply(info.First.ID)}
		for _, name := range []string{"idmp-duration", "idmp-maxsize", "pids-tracked", "iids-tracked", "iids-added", "iids-duplicates"} {
			head = append(head, name, unspecified{})
		}
		if !a.flag("FULL") {
			return unless(err, append(head, "groups", plain(info.Groups),
				"first-entry", nilUnless(info.Len > 0, entryReply(info.First)), "last-entry", nilUnless(info.Len > 0, entryReply(info.Last))))
		}
		full := fullInfo{s: s, key: key, count: 10, err: err}
		a.options(options{"COUNT": read(&full.count, a.int)})
		head = append(head, full.rest()...)
		return unless(full.err, head)
	},
	"GROUPS": func(s keyspace.Store, a *args) reply {
		groups, err := s.XInfoGroups(a.str())
		return unless(err, each(groups, func(g keyspace.GroupInfo) reply {
			return append([]reply{"name", g.Name, "consumers", plain(g.Consumers), "pending", plain(g.Pending)}, progressReply(g)...)
		}))
	},
	"CONSUMERS": func(s keyspace.Store, a *args) reply {
		consumers, err := s.XInfoConsumers(a.str(), a.str())
		return unless(err, each(consumers, func(c keyspace.ConsumerInfo) reply {
			return []reply{"name", c.Name, "pending", plain(c.Pending), "idle", idleReply(c.Idle), "inactive", inactiveReply(c, idleReply)}
		}))
	},
}

func progressReply(g keyspace.GroupInfo) []reply {
	return []reply{"last-delivered-id", idReply(g.LastID), "entries-read", nilUnless(g.EntriesRead.OK, g.EntriesRead.Value), "lag", lag(g.Lag)}
}

func inactiveReply(c keyspace.ConsumerInfo, as func(time.Duration) reply) reply {
	if !c.Inactive.OK {
		return int64(-1)
	}
	return as(c.Inactive.Value)
}

// fullInfo puts XINFO STREAM FULL together from the calls that have its parts.
type fullInfo struct {
	s     keyspace.Store
	key   string
	count int
	err   error
}

func (f *fullInfo) rest() []reply {
	entries, rangeErr := f.s.XRangeWith(f.key, keyspace.StreamID{}, keyspace.MaxStreamID, keyspace.XRangeOptions{Count: f.count})
	groups, err := f.s.XInfoGroups(f.key)
	f.err = errors.Join(f.err, rangeErr, err)
	return []reply{"entries", each(entries, entryReply), "groups", each(groups, f.group)}
}

func (f *fullInfo) group(g keyspace.GroupInfo) reply {
	consumers, err := f.s.XInfoConsumers(f.key, g.Name)
	f.err = errors.Join(f.err, err)
	return append(append([]reply{"name", g.Name}, progressReply(g)...),
		"pel-count", plain(g.Pending), "nacked-count", int64(0), "pending", f.pending(g.Name, nil),
		"consumers", each(consumers, func(c keyspace.ConsumerInfo) reply {
			return []reply{"name", c.Name, "seen-time", sinceReply(c.Idle), "active-time", inactiveReply(c, sinceReply),
				"pel-count", plain(c.Pending), "pending", f.pending(g.Name, &c.Name)}
		}))
}

func (f *fullInfo) pending(group string, consumer *string) reply {
	pending, err := f.s.XPendingRange(f.key, group, keyspace.StreamID{}, keyspace.MaxStreamID, keyspace.XPendingOptions{Count: f.count, Consumer: consumer})
	f.err = errors.Join(f.err, err)
	return each(pending, func(p keyspace.PendingEntry) reply {
		if consumer != nil {
			return []reply{idReply(p.ID), sinceReply(p.Idle), p.Deliveries}
		}
		return []reply{idReply(p.ID), p.Consumer, sinceReply(p.Idle), p.Deliveries}
	})
}
