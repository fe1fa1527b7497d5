package main

import "fmt"

var sketchFamily = family{
	name: "HyperLogLog", shape: plainShape, line: "PFADD $key $member",
	add: func(db *database, c *call) error { return err2(db.PFAdd(c.key, c.member)) },
	specs: []spec{
		{"PFCount", reads, "PFCOUNT $key", func(db *database, c *call) error { return err2(db.PFCount(c.key)) }},
		{"PFCount, two keys", linear, "PFCOUNT $key other", func(db *database, c *call) error { return err2(db.PFCount(c.key, "other")) }},
		{"PFMerge", linear, "PFMERGE dst $key other", func(db *database, c *call) error { return db.PFMerge("dst", c.key, "other") }},
		{"PFAdd, seen before", reads, "PFADD $key $member", func(db *database, c *call) error { return err2(db.PFAdd(c.key, c.member)) }},
		{"PFAdd", writes, "PFADD $key $fresh", func(db *database, c *call) error { return err2(db.PFAdd(c.key, c.fresh)) }},
		{"PFAdd, then PFCount", writes, "PFADD $key $fresh; PFCOUNT $key", func(db *database, c *call) error {
			must(db.PFAdd(c.key, c.fresh))
			return err2(db.PFCount(c.key))
		}},
	},
}

// sketchMemoryRow copies one key many times, after which each has an element of its own.
func sketchMemoryRow(b *bench, s size) {
	b.row(fmt.Sprintf("memory HyperLogLog of %v, a key", s), func() result {
		keys, n := b.n(map[size]size{ten: 200 * thousand, thousand: 40 * thousand, million: 4 * thousand}[s]), b.n(s)
		return b.newFootprint(keys, goal{}, inDB(n+2*keys, func(db *database, i int) {
			switch to := key((i-n)/2 + 1); {
			case i < n:
				must(db.PFAdd(key(0), value(i)))
			case (i-n)%2 == 0:
				must(db.Copy(key(0), to))
			default:
				must(db.PFAdd(to, to))
			}
		})).againstServers(times(1), n+2*keys, func(i int) command {
			switch to := key((i-n)/2 + 1); {
			case i < n:
				return command{"PFADD", key(0), value(i)}
			case (i-n)%2 == 0:
				return command{"COPY", key(0), to}
			default:
				return command{"PFADD", to, to}
			}
		}).result
	})
}
