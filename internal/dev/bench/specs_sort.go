package main

import "github.com/cinnabar/cinnabar/keyspace"

var topTen = keyspace.SortOptions{Desc: true, Limit: &keyspace.Limit{Count: 10}}

var sortFamily = family{
	name: "list of integers", shape: integerShape, line: "RPUSH $key $member",
	add: func(db *database, c *call) error { return err2(db.RPush(c.key, c.member)) },
	specs: []spec{
		{"Sort", linear, "SORT $key", func(db *database, c *call) error { return err2(db.Sort(c.key)) }},
		{"SortWith, the top 10", linear, "SORT $key LIMIT 0 10 DESC", func(db *database, c *call) error { return err2(db.SortWith(c.key, topTen)) }},
		{"SortStore", linear, "SORT $key STORE dst", func(db *database, c *call) error { return err2(db.SortStore("dst", c.key)) }},
		{"SortStoreWith", linear, "SORT $key ALPHA STORE dst", func(db *database, c *call) error {
			return err2(db.SortStoreWith("dst", c.key, keyspace.SortOptions{Alpha: true}))
		}},
	},
}
