package main

import (
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
)

type streamID = keyspace.StreamID

func (c *call) id() streamID { return streamID{Millis: uint64(c.index + 1)} }

var (
	noID, lastID = streamID{}, keyspace.MaxStreamID
	farID        = streamID{Millis: 9_000_000}
)

// The group g has the first half of a stream pending, and has yet to read the rest.
var streamFamily = family{
	name: "stream", shape: plainShape, line: "XADD $key $index+1 member $member value $value",
	add: func(db *database, c *call) error {
		return err3(db.XAddWith(c.key, keyspace.XAddOptions{ID: c.id()}, field("member", c.member), field("value", c.value)))
	},
	then: []spec{
		{line: "XGROUP CREATE $key g 0", run: func(db *database, c *call) error { return db.XGroupCreate(c.key, "g", noID) }},
		{line: "XREADGROUP GROUP g c COUNT $index STREAMS $key >", run: func(db *database, c *call) error { return err2(db.XReadGroup(c.key, "g", "c", c.index)) }},
	},
	specs: []spec{
		{"XLen", reads, "XLEN $key", func(db *database, c *call) error { return err2(db.XLen(c.key)) }},
		{"XRange, one entry", reads, "XRANGE $key $index+1 $index+1", func(db *database, c *call) error { return err2(db.XRange(c.key, c.id(), c.id())) }},
		{"XRevRange, nine entries", reads, "XREVRANGE $key $index+9 $index+1", func(db *database, c *call) error {
			return err2(db.XRevRange(c.key, streamID{Millis: uint64(c.index + 9)}, c.id()))
		}},
		{"XRangeWith, 100 entries", reads, "XRANGE $key $index+1 + COUNT 100", func(db *database, c *call) error {
			return err2(db.XRangeWith(c.key, c.id(), lastID, keyspace.XRangeOptions{Count: 100}))
		}},
		{"XRead", reads, "XREAD COUNT 3 STREAMS $key $index+1", func(db *database, c *call) error { return err2(db.XRead(c.key, c.id(), 3)) }},
		{"XReadWith", reads, "XREAD STREAMS $key +", func(db *database, c *call) error {
			return err2(db.XReadWith(keyspace.XReadOptions{}, keyspace.StreamPosition{Key: c.key, Last: true}))
		}},
		{"BXRead", reads, "XREAD COUNT 3 BLOCK 1 STREAMS $key 0", func(db *database, c *call) error { return err2(db.BXRead(ready, c.key, noID, 3)) }},
		{"BXReadWith", reads, "XREAD BLOCK 1 STREAMS $key +", func(db *database, c *call) error {
			return err2(db.BXReadWith(ready, keyspace.XReadOptions{}, keyspace.StreamPosition{Key: c.key, Last: true}))
		}},
		{"XInfoStream", reads, "XINFO STREAM $key", func(db *database, c *call) error { return err2(db.XInfoStream(c.key)) }},
		{"XInfoGroups", reads, "XINFO GROUPS $key", func(db *database, c *call) error { return err2(db.XInfoGroups(c.key)) }},
		{"XInfoConsumers", reads, "XINFO CONSUMERS $key g", func(db *database, c *call) error { return err2(db.XInfoConsumers(c.key, "g")) }},
		{"XPending", reads, "XPENDING $key g", func(db *database, c *call) error { return err2(db.XPending(c.key, "g")) }},
		{"XPendingRange", reads, "XPENDING $key g $index+1 + 10", func(db *database, c *call) error {
			return err2(db.XPendingRange(c.key, "g", c.id(), lastID, keyspace.XPendingOptions{Count: 10}))
		}},

		{"XAdd", writes, "XADD $key * member $fresh value $value", func(db *database, c *call) error {
			return err2(db.XAdd(c.key, field("member", c.fresh), field("value", c.value)))
		}},
		{"XAddWith, and a trim", writes, "XADD $key MINID 2 * member $fresh value $value", func(db *database, c *call) error {
			return err3(db.XAddWith(c.key, keyspace.XAddOptions{Trim: keyspace.XTrimOptions{MinID: streamID{Millis: 2}}}, field("member", c.fresh), field("value", c.value)))
		}},
		{"XDel", writes, "XDEL $key $index+1", func(db *database, c *call) error { return err2(db.XDel(c.key, c.id())) }},
		{"XDelEx", writes, "XDELEX $key DELREF IDS 1 $index+1", func(db *database, c *call) error { return err2(db.XDelEx(c.key, keyspace.DeleteRefs, c.id())) }},
		{"XTrim", empties, "XTRIM $key MAXLEN 5", func(db *database, c *call) error { return err2(db.XTrim(c.key, 5)) }},
		{"XTrimWith", empties, "XTRIM $key MINID $index+1", func(db *database, c *call) error {
			return err2(db.XTrimWith(c.key, keyspace.XTrimOptions{MinID: c.id()}))
		}},
		{"XSetID", writes, "XSETID $key 9000000", func(db *database, c *call) error { return db.XSetID(c.key, farID) }},
		{"XSetIDWith", writes, "XSETID $key 9000000 MAXDELETEDID $index+1", func(db *database, c *call) error {
			return db.XSetIDWith(c.key, farID, keyspace.XSetIDOptions{MaxDeletedID: c.id()})
		}},

		{"XReadGroup, then XAck", writes, "XREADGROUP GROUP g c COUNT 1 STREAMS $key >; XACK $key g $index+1", func(db *database, c *call) error {
			must(db.XReadGroup(c.key, "g", "c", 1))
			return err2(db.XAck(c.key, "g", c.id()))
		}},
		{"XReadGroupWith, ten pending", writes, "XREADGROUP GROUP g c COUNT 10 STREAMS $key $index+1", func(db *database, c *call) error {
			return err2(db.XReadGroupWith("g", "c", keyspace.XReadGroupOptions{Count: 10}, keyspace.GroupPosition{Key: c.key, Pending: true, After: c.id()}))
		}},
		{"BXReadGroup", writes, "XREADGROUP GROUP g c COUNT 1 BLOCK 1 STREAMS $key >", func(db *database, c *call) error {
			return err2(db.BXReadGroup(ready, c.key, "g", "c", 1))
		}},
		{"BXReadGroupWith", writes, "XREADGROUP GROUP g c COUNT 1 BLOCK 1 NOACK STREAMS $key >", func(db *database, c *call) error {
			return err2(db.BXReadGroupWith(ready, "g", "c", keyspace.XReadGroupOptions{Count: 1, NoAck: true}, keyspace.GroupPosition{Key: c.key}))
		}},
		{"XAck", writes, "XACK $key g $index+1", func(db *database, c *call) error { return err2(db.XAck(c.key, "g", c.id())) }},
		{"XAckDel", writes, "XACKDEL $key g IDS 1 $index+1", func(db *database, c *call) error { return err2(db.XAckDel(c.key, "g", keyspace.KeepRefs, c.id())) }},
		{"XClaim", writes, "XCLAIM $key g d 0 $index+1", func(db *database, c *call) error { return err2(db.XClaim(c.key, "g", "d", 0, c.id())) }},
		{"XClaimWith", writes, "XCLAIM $key g d 0 $index+1 JUSTID", func(db *database, c *call) error {
			return err2(db.XClaimWith(c.key, "g", "d", keyspace.XClaimOptions{JustID: true}, c.id()))
		}},
		{"XAutoClaim", writes, "XAUTOCLAIM $key g d 0 $index+1", func(db *database, c *call) error { return err2(db.XAutoClaim(c.key, "g", "d", 0, c.id())) }},
		{"XAutoClaimWith", writes, "XAUTOCLAIM $key g d 0 $index+1 COUNT 3", func(db *database, c *call) error {
			return err2(db.XAutoClaimWith(c.key, "g", "d", keyspace.XAutoClaimOptions{Start: c.id(), Count: 3}))
		}},
		{"XGroupSetID", writes, "XGROUP SETID $key g $index+1", func(db *database, c *call) error { return db.XGroupSetID(c.key, "g", c.id()) }},
		{"XGroupSetIDWith", writes, "XGROUP SETID $key g $index+1 ENTRIESREAD 1", func(db *database, c *call) error {
			return db.XGroupSetIDWith(c.key, "g", keyspace.XGroupOptions{After: c.id(), EntriesRead: new(int64(1))})
		}},
		{"XGroupCreateConsumer", writes, "XGROUP CREATECONSUMER $key g $fresh", func(db *database, c *call) error {
			return err2(db.XGroupCreateConsumer(c.key, "g", c.fresh))
		}},
		{"XGroupDelConsumer, a new one", writes, "XGROUP CREATECONSUMER $key g new; XGROUP DELCONSUMER $key g new", func(db *database, c *call) error {
			must(db.XGroupCreateConsumer(c.key, "g", "new"))
			return err2(db.XGroupDelConsumer(c.key, "g", "new"))
		}},
		{"XGroupDestroy, a new one", writes, "XGROUP CREATE $key new 0; XGROUP DESTROY $key new", func(db *database, c *call) error {
			check(db.XGroupCreate(c.key, "new", noID))
			return err2(db.XGroupDestroy(c.key, "new"))
		}},
		{"XGroupCreate", writes, "XGROUP CREATE $key $fresh 0", func(db *database, c *call) error { return db.XGroupCreate(c.key, c.fresh, noID) }},
		{"XGroupCreateWith", writes, "XGROUP CREATE $key $member 0 MKSTREAM", func(db *database, c *call) error {
			return db.XGroupCreateWith(c.key, c.member, keyspace.XGroupOptions{MkStream: true})
		}},
	},
}

func streamMemoryRows(b *bench) {
	n := b.n(million)
	row := func(name string, keys int, fields func(i int) []keyspace.Field) {
		b.row("memory: "+name+", an entry", func() result {
			return b.newFootprint(n, goal{}, inDB(n, func(db *database, i int) { must(db.XAdd(key(i%keys), fields(i)...)) })).
				againstServers(times(1), n, func(i int) command {
					cmd := command{"XADD", key(i % keys), "*"}
					for _, f := range fields(i) {
						cmd = append(cmd, f.Name, f.Value)
					}
					return cmd
				}).result
		})
	}
	texts := func(i int) []keyspace.Field {
		return []keyspace.Field{field("member", key(i)), field("value", value(i))}
	}
	row("stream of 1M", 1, texts)
	row("100k streams of 10", max(n/10, 1), texts)
	row("stream of 1M numeric readings", 1, func(i int) []keyspace.Field {
		return []keyspace.Field{field("sensor", strconv.Itoa(i%50)), field("at", strconv.Itoa(1_700_000_000+i)), field("level", strconv.Itoa(i*7919%100_000))}
	})
	row("stream of 1M with varying fields", 1, func(i int) []keyspace.Field {
		return []keyspace.Field{field("kind", "click"), field("field"+strconv.Itoa(i%7), value(i))}
	})
}
