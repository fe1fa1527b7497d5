package main

import "github.com/cinnabar/cinnabar/keyspace"

// Servers have no deadlines for members, so the peer is a hash whose fields have them.
var expiringSetFamily = family{
	name: "set with TTLs", shape: plainShape, line: "HSETEX $key EX 3600 FIELDS 1 $member 1",
	add: func(db *database, c *call) error {
		must(db.SAdd(c.key, c.member))
		return err2(db.SExpire(c.key, ttl, c.member))
	},
	specs: []spec{
		{"SIsMember", reads, "HEXISTS $key $member", func(db *database, c *call) error { return err2(db.SIsMember(c.key, c.member)) }},
		{"STTL", reads, "HPTTL $key FIELDS 1 $member", func(db *database, c *call) error { return err2(db.STTL(c.key, c.member)) }},
		{"SExpireTime", reads, "HPEXPIRETIME $key FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.SExpireTime(c.key, c.member))
		}},
		{"SExpire", writes, "HEXPIRE $key 3600 FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.SExpire(c.key, ttl, c.member))
		}},
		{"SExpireAtWith", writes, "HPEXPIREAT $key $later XX FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.SExpireAtWith(c.key, later, keyspace.ExpireOptions{XX: true}, c.member))
		}},
		{"SPersist", writes, "HPERSIST $key FIELDS 1 $member", func(db *database, c *call) error { return err2(db.SPersist(c.key, c.member)) }},
		{"SRem", writes, "HDEL $key $member", func(db *database, c *call) error { return err2(db.SRem(c.key, c.member)) }},
	},
}
