package keyspace

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// XClaimOptions are the options of [Commands.XClaimWith].
type XClaimOptions struct {
	MinIdle time.Duration // claim only what was last delivered at least this long ago
	JustID  bool          // return no fields, and do not count a delivery
	Force   bool          // also claim entries that are not pending

	Idle       time.Duration // record the delivery as this long ago
	Time       time.Time     // or at this time, if that has passed
	Deliveries *int64        // set the count of deliveries
	LastID     StreamID      // move the group on to this id, if it is behind
}

func (o *XClaimOptions) check() error {
	if o.Idle != 0 && !o.Time.IsZero() {
		return invalidOptions("both Idle and Time")
	}
	return cmp.Or(checkIdle(o.MinIdle), checkIdle(o.Idle), notNegative("Deliveries", o.Deliveries))
}

func checkIdle(idle time.Duration) error {
	if idle < 0 {
		return fmt.Errorf("the idle time %v is %w: it must not be negative", idle, ErrOutOfRange)
	}
	return nil
}

// wholeMillis rounds up.
func wholeMillis(d time.Duration) int64 {
	return d.Milliseconds() + int64(min(d%time.Millisecond, 1))
}

// idleFor returns the time since then, which is none if the clock has gone back.
func idleFor(then, now int64) time.Duration {
	return time.Duration(min(max(now-then, 0), math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}

// XClaim moves to a consumer those of ids that have been pending and idle for
// minIdle, and returns them. One whose entry has gone stops being pending.
//
// Cost: O(m log n). Redis: XCLAIM.
func (c *Commands) XClaim(key, group, consumer string, minIdle time.Duration, ids ...StreamID) ([]StreamEntry, error) {
	return c.XClaimWith(key, group, consumer, XClaimOptions{MinIdle: minIdle}, ids...)
}

// XClaimWith is [Commands.XClaim] with a say in what the group records.
//
// Cost: O(m log n). Redis: XCLAIM.
func (c *Commands) XClaimWith(key, group, consumer string, opts XClaimOptions, ids ...StreamID) ([]StreamEntry, error) {
	if err := badArgument(key, opts.check()); err != nil {
		return nil, err
	}
	return editGroup(c.forIDs(ids, true), key, group, modify, nil, func(g groupEdit) []StreamEntry {
		if g.LastID.Less(opts.LastID.raw()) {
			g.Move(g.j, value.GroupCursor{LastID: opts.LastID.raw(), Read: g.Read})
		}
		claim := g.claim(consumer, &opts)
		for _, id := range ids {
			if p, pending := g.Pending(id.raw()); pending {
				claim.take(p)
			} else if opts.Force {
				claim.take(value.Pending{ID: id.raw(), Deliveries: 1})
			}
		}
		return claim.finish()
	})
}

// A claim is the entries that a command is moving to one consumer.
type claim struct {
	groupEdit
	*XClaimOptions
	owner *value.Consumer
	time  int64 // of the deliveries
	taken []StreamEntry
}

func (g groupEdit) claim(consumer string, opts *XClaimOptions) claim {
	now := g.key.Now()
	at := now - wholeMillis(opts.Idle)
	if !opts.Time.IsZero() && opts.Time.Unix() <= now/1000 && opts.Time.Unix() >= 0 {
		at = opts.Time.UnixMilli()
	}
	if at < 0 || at > now {
		at = now
	}
	return claim{groupEdit: g, XClaimOptions: opts, owner: g.see(consumer, false), time: at}
}

// take claims p if it is idle enough. It drops p and reports false if its entry has gone.
func (c *claim) take(p value.Pending) (exists bool) {
	busy := p.Owner != nil && idleFor(p.Time, c.key.Now()) < c.MinIdle
	entry := StreamEntry{ID: StreamID(p.ID)}
	if busy || c.JustID {
		exists = c.stream.Contains(p.ID)
	} else {
		entry.Fields = fieldsOf(c.stream, p.ID)
		exists = entry.Fields != nil
	}
	if !exists {
		c.stream.Ack(c.j, c.Group, p.ID)
	} else if !busy {
		if c.Deliveries != nil {
			p.Deliveries = *c.Deliveries
		} else if !c.JustID {
			p.Deliveries = value.OneMore(p.Deliveries)
		}
		p.Owner, p.Time = c.owner, c.time
		c.stream.PutPending(c.j, c.Group, p)
		c.taken = append(c.taken, entry)
	}
	return exists
}

func (c *claim) finish() []StreamEntry {
	if len(c.taken) > 0 {
		c.see(c.owner.Name, true)
	}
	return c.taken
}

// XAutoClaimOptions are the options of [Commands.XAutoClaimWith].
type XAutoClaimOptions struct {
	MinIdle time.Duration
	Start   StreamID // the first id to look at
	Count   int      // how many to claim or drop at most, from ten times as many; 0 for 100
	JustID  bool     // return no fields, and do not count a delivery
}

// XAutoClaimResult is a step through what a group has pending.
type XAutoClaimResult struct {
	Entries []StreamEntry // now the consumer's
	Deleted []StreamID    // no longer pending, since their entries had gone
	Next    StreamID      // where to start the next step; zero at the end
}

// XAutoClaim is [Commands.XClaim] for up to 100 pending entries, from the id start
// on. It is how the living take over from a consumer that has died.
//
// Cost: O(m log n). Redis: XAUTOCLAIM.
func (c *Commands) XAutoClaim(key, group, consumer string, minIdle time.Duration, start StreamID) (XAutoClaimResult, error) {
	return c.XAutoClaimWith(key, group, consumer, XAutoClaimOptions{MinIdle: minIdle, Start: start})
}

// XAutoClaimWith is [Commands.XAutoClaim] with options.
//
// Cost: O(m log n). Redis: XAUTOCLAIM.
func (c *Commands) XAutoClaimWith(key, group, consumer string, opts XAutoClaimOptions) (XAutoClaimResult, error) {
	if err := badArgument(key, checkIdle(opts.MinIdle), atLeast("count", opts.Count, 0)); err != nil {
		return XAutoClaimResult{}, err
	}
	count := min(cmp.Or(opts.Count, 100), math.MaxInt/10)
	return editGroup(c.forDelivery(group, 0, true), key, group, modify, nil, func(g groupEdit) (r XAutoClaimResult) {
		claim := g.claim(consumer, &XClaimOptions{MinIdle: opts.MinIdle, JustID: opts.JustID})
		p, more := g.NextPending(opts.Start.raw())
		for tries := 10 * count; more && tries > 0 && len(claim.taken)+len(r.Deleted) < count; tries-- {
			if !claim.take(p) {
				r.Deleted = append(r.Deleted, StreamID(p.ID))
			}
			p, more = g.PendingAfter(p.ID)
		}
		if r.Entries = claim.finish(); more {
			r.Next = StreamID(p.ID)
		}
		return r
	})
}
