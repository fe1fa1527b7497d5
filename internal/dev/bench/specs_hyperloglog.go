package main

var _ = register(family{
	name: "HyperLogLog", shape: plainShape, line: "PFADD $key $member", goal: times(2),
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
})
