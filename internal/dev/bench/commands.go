package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A spec is one method of [keyspace.Store] beside the same work on a server.
type spec struct {
	method string // its name, then perhaps a remark
	effect effect
	// line is the server's command, with $names for the fields of a call.
	// Semicolons join commands that make up the work, and bars join
	// alternatives for servers that name it differently.
	line string
	run  func(db *keyspace.DB, c *call) error
}

// A family is the commands on one kind of collection.
type family struct {
	name string
	shape
	add   func(db *keyspace.DB, c *call) error
	line  string // add on a server
	then  []spec // run once on a loaded collection, with half its length as $index
	specs []spec
}

// twiceAsFast are the methods whose goal is more than to match the servers.
var twiceAsFast = []string{"XAdd", "XRangeWith, 100 entries", "XReadGroup, then XAck", "PFAdd", "PFCount"}

// serversStep has a scan look at as many elements as a server does by default.
var serversStep = keyspace.ScanOptions{Count: 10}

// later is a deadline that no run reaches.
var later = time.Now().Add(24 * time.Hour)

func (c *call) argument(word string) any {
	switch word {
	case "$key":
		return c.key
	case "$dst":
		return c.dst
	case "$counter":
		return c.counter
	case "$member":
		return c.member
	case "$value":
		return c.value
	case "$another":
		return c.another
	case "$fresh":
		return c.fresh
	case "$index":
		return c.index
	case "$index+1":
		return c.index + 1
	case "$index+2":
		return c.index + 2
	case "$index+9":
		return c.index + 9
	case "$score":
		return c.score
	case "$newScore":
		return c.newScore
	case "[$member":
		return "[" + c.member
	case "$lng":
		return c.point.Lng
	case "$lat":
		return c.point.Lat
	case "$later":
		return later.UnixMilli()
	}
	if strings.Contains(word, "$") {
		check(fmt.Errorf("unknown argument %s", word))
	}
	return word
}

func (c *call) command(words []string) command {
	return generate(len(words), func(i int) any { return c.argument(words[i]) })
}

// parse returns the words of each command in the first alternative that s
// knows, or nil if there is none.
func (s *server) parse(line string) [][]string {
	for alternative := range strings.SplitSeq(line, "|") {
		parts := strings.Split(alternative, ";")
		steps := generate(len(parts), func(i int) []string { return strings.Fields(parts[i]) })
		if s.knows(steps[0][0]) {
			return steps
		}
	}
	return nil
}

// A chore is untimed work that readies the data for a round.
type chore struct {
	ours func()
	n    int // commands on a server
	cmd  func(i int) command
}

// A dealer returns a round's calls, and the chores that must come before them.
type dealer func() ([]call, []chore)

// commandRow races a command against every server that has it. Each entrant does
// its chores just before its turn, and rehearses a read on other arguments, so
// that none finds the caches as another has left them.
func (b *bench) commandRow(subject string, on size, sp spec, setUp func() (*keyspace.DB, dealer)) {
	name, g := fmt.Sprintf("command %s %v: %s", subject, on, sp.method), times(1)
	if slices.Contains(twiceAsFast, sp.method) {
		g = times(2)
	}
	b.row(name, func() result {
		db, deal := setUp()
		var chores []chore
		var rehearsal []call
		draw := func() (calls []call) {
			if sp.effect == reads {
				rehearsal, _ = deal()
			}
			calls, chores = deal()
			return calls
		}
		r := &race[call]{b: b, draw: draw}
		ours := r.metered("cinnabar", asIfParsed(overCalls(func(c *call) int { check(sp.run(db, c)); return 0 })))
		r.entrants = append(r.entrants, entrant[call]{name: "cinnabar", run: ours, prepare: func([]call) {
			b.collector.tidy()
			for _, c := range chores {
				c.ours()
			}
			for i := range rehearsal {
				check(sp.run(db, &rehearsal[i]))
			}
		}})
		for _, s := range b.servers {
			steps := s.parse(sp.line)
			if steps == nil {
				continue
			}
			run := func(calls []call) (time.Duration, int) {
				k := len(steps)
				return s.time(len(calls)*k, func(i int) command { return calls[i/k].command(steps[i%k]) }, nil)
			}
			r.entrants = append(r.entrants, entrant[call]{name: s.name, goal: g, unchecked: true, run: run, prepare: func([]call) {
				for _, c := range chores {
					s.send(c.n, c.cmd, nil)
				}
				run(rehearsal)
			}})
		}
		return b.tally(name, on, r.hurried().run())
	})
}

// rows runs reads on the key "source" and writes on copies of it. The key
// "other" shares half of its elements.
func (f family) rows(b *bench, s size) {
	n := b.n(s)
	db := sync.OnceValue(func() *keyspace.DB { return b.newDB(keyspace.Options{}) })
	source := sync.OnceValue(func() *plan { f.load(b, db(), "source", 0, n); return b.newPlan(f.shape, n) })
	loadOther := sync.OnceFunc(func() { f.load(b, db(), "other", n/2, n) })
	copyKey := func(i int) string { return "copy:" + strconv.Itoa(i) }
	restoration := func() chore {
		copies := source().copies()
		return chore{func() {
			for i := range copies {
				must(db().CopyWith("source", copyKey(i), keyspace.CopyOptions{Replace: true}))
			}
		}, copies, func(i int) command { return command{"COPY", "source", copyKey(i), "REPLACE"} }}
	}
	for _, sp := range f.specs {
		b.commandRow(f.name, s, sp, func() (*keyspace.DB, dealer) {
			p := source()
			if strings.Contains(sp.line, " other") {
				loadOther()
			}
			must(db().Del("dst"))
			b.sendAll(1, func(int) command { return command{"DEL", "dst"} })
			return db(), func() (calls []call, chores []chore) {
				calls = p.draw(sp.effect, func() { chores = append(chores, restoration()) })
				for i := range calls {
					c := &calls[i]
					c.key, c.dst, c.counter = "source", "dst", sp.method
					if sp.effect&writes != 0 {
						c.key = copyKey(c.copy)
					}
				}
				return calls, chores
			}
		})
	}
}

func (f family) load(b *bench, db *keyspace.DB, key string, from, n int) {
	element := func(i int) *call {
		i += from
		return &call{key: key, member: f.member(i), value: f.value(i), index: i - from, score: f.score(i), point: place(i, n)}
	}
	for i := range n {
		check(f.add(db, element(i)))
	}
	words := strings.Fields(f.line)
	b.sendAll(n, func(i int) command { return element(i).command(words) })
	for _, sp := range f.then {
		half := &call{key: key, index: (n + 1) / 2}
		check(sp.run(db, half))
		b.sendAll(1, func(int) command { return half.command(strings.Fields(sp.line)) })
	}
}

// with returns some of f's commands, on elements of another shape.
func (f family) with(name string, s shape, methods ...string) family {
	f.name, f.shape = name, s
	f.specs = slices.DeleteFunc(slices.Clone(f.specs), func(sp spec) bool { return !slices.Contains(methods, sp.method) })
	return f
}
