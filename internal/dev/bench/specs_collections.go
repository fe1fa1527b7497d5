package main

import (
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

func field(name, val string) keyspace.Field { return keyspace.Field{Name: name, Value: val} }

var hashFamily = family{
	name: "hash", shape: plainShape, line: "HSET $key $member $value",
	add: func(db *database, c *call) error { return err2(db.HSet(c.key, field(c.member, c.value))) },
	specs: []spec{
		{"HGet", reads, "HGET $key $member", func(db *database, c *call) error { return err3(db.HGet(c.key, c.member)) }},
		{"HMGet", reads, "HMGET $key $member $another", func(db *database, c *call) error { return err2(db.HMGet(c.key, c.member, c.another)) }},
		{"HExists", reads, "HEXISTS $key $member", func(db *database, c *call) error { return err2(db.HExists(c.key, c.member)) }},
		{"HStrLen", reads, "HSTRLEN $key $member", func(db *database, c *call) error { return err2(db.HStrLen(c.key, c.member)) }},
		{"HLen", reads, "HLEN $key", func(db *database, c *call) error { return err2(db.HLen(c.key)) }},
		{"HRandField", reads, "HRANDFIELD $key", func(db *database, c *call) error { return err3(db.HRandField(c.key)) }},
		{"HRandFieldCount", reads, "HRANDFIELD $key 3 WITHVALUES", func(db *database, c *call) error {
			return err2(db.HRandFieldCount(c.key, 3))
		}},
		{"HScan", reads, "HSCAN $key 0", func(db *database, c *call) error { return err3(db.HScan(c.key, 0, serversStep)) }},
		{"HScanSeq", linear, "HGETALL $key", func(db *database, c *call) error { return drain(db.HScanSeq(c.key, keyspace.ScanOptions{})) }},
		{"HGetAll", linear, "HGETALL $key", func(db *database, c *call) error { return err2(db.HGetAll(c.key)) }},
		{"HKeys", linear, "HKEYS $key", func(db *database, c *call) error { return err2(db.HKeys(c.key)) }},
		{"HVals", linear, "HVALS $key", func(db *database, c *call) error { return err2(db.HVals(c.key)) }},
		{"HSet", writes, "HSET $key $member $fresh", func(db *database, c *call) error { return err2(db.HSet(c.key, field(c.member, c.fresh))) }},
		{"HSetNX", writes, "HSETNX $key $fresh $value", func(db *database, c *call) error { return err2(db.HSetNX(c.key, c.fresh, c.value)) }},
		{"HIncrBy", writes, "HINCRBY $key $counter 5", func(db *database, c *call) error { return err2(db.HIncrBy(c.key, c.counter, 5)) }},
		{"HIncrByFloat", writes, "HINCRBYFLOAT $key $counter 0.5", func(db *database, c *call) error {
			return err2(db.HIncrByFloat(c.key, c.counter, 0.5))
		}},
		{"HDel", writes, "HDEL $key $member", func(db *database, c *call) error { return err2(db.HDel(c.key, c.member)) }},
		{"HGetDel", writes, "HGETDEL $key FIELDS 1 $member", func(db *database, c *call) error { return err2(db.HGetDel(c.key, c.member)) }},
	},
}

var expiringHashFamily = family{
	name: "hash with TTLs", shape: plainShape, line: "HSETEX $key EX 3600 FIELDS 1 $member $value",
	add: func(db *database, c *call) error { return db.HSetEx(c.key, ttl, field(c.member, c.value)) },
	specs: []spec{
		{"HGet", reads, "HGET $key $member", func(db *database, c *call) error { return err3(db.HGet(c.key, c.member)) }},
		{"HLen", reads, "HLEN $key", func(db *database, c *call) error { return err2(db.HLen(c.key)) }},
		{"HTTL", reads, "HPTTL $key FIELDS 1 $member", func(db *database, c *call) error { return err2(db.HTTL(c.key, c.member)) }},
		{"HExpireTime", reads, "HPEXPIRETIME $key FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HExpireTime(c.key, c.member))
		}},
		{"HExpire", writes, "HEXPIRE $key 3600 FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HExpire(c.key, ttl, c.member))
		}},
		{"HExpireWith", writes, "HEXPIRE $key 7200 GT FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HExpireWith(c.key, 2*ttl, keyspace.ExpireOptions{GT: true}, c.member))
		}},
		{"HExpireAt", writes, "HPEXPIREAT $key $later FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HExpireAt(c.key, later, c.member))
		}},
		{"HExpireAtWith", writes, "HPEXPIREAT $key $later XX FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HExpireAtWith(c.key, later, keyspace.ExpireOptions{XX: true}, c.member))
		}},
		{"HPersist", writes, "HPERSIST $key FIELDS 1 $member", func(db *database, c *call) error { return err2(db.HPersist(c.key, c.member)) }},
		{"HGetEx", writes, "HGETEX $key EX 3600 FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HGetEx(c.key, ttl, c.member))
		}},
		{"HGetExWith", writes, "HGETEX $key PERSIST FIELDS 1 $member", func(db *database, c *call) error {
			return err2(db.HGetExWith(c.key, keyspace.GetExOptions{Persist: true}, c.member))
		}},
		{"HSetEx", writes, "HSETEX $key EX 3600 FIELDS 1 $member $fresh", func(db *database, c *call) error {
			return db.HSetEx(c.key, ttl, field(c.member, c.fresh))
		}},
		{"HSetExWith", writes, "HSETEX $key FNX EX 3600 FIELDS 1 $fresh $value", func(db *database, c *call) error {
			return err2(db.HSetExWith(c.key, keyspace.HSetExOptions{NX: true, TTL: ttl}, field(c.fresh, c.value)))
		}},
	},
}

// roomy is a limit that no capped list reaches.
const roomy = 2_000_000

var listFamily = family{
	name: "list", shape: plainShape, line: "RPUSH $key $value",
	add: func(db *database, c *call) error { return err2(db.RPush(c.key, c.value)) },
	specs: []spec{
		{"LLen", reads, "LLEN $key", func(db *database, c *call) error { return err2(db.LLen(c.key)) }},
		{"LIndex", reads, "LINDEX $key $index", func(db *database, c *call) error { return err3(db.LIndex(c.key, c.index)) }},
		{"LRange", reads, "LRANGE $key $index $index+9", func(db *database, c *call) error { return err2(db.LRange(c.key, c.index, c.index+9)) }},
		{"LPos", linear, "LPOS $key $value", func(db *database, c *call) error { return err3(db.LPos(c.key, c.value)) }},
		{"LPosWith", linear, "LPOS $key $value RANK -1 COUNT 2", func(db *database, c *call) error {
			return err2(db.LPosWith(c.key, c.value, keyspace.LPosOptions{Rank: -1, Count: 2}))
		}},
		{"LSet", writes, "LSET $key $index $fresh", func(db *database, c *call) error { return db.LSet(c.key, c.index, c.fresh) }},
		{"LInsert", rewrites, "LINSERT $key BEFORE $value $fresh", func(db *database, c *call) error {
			return err3(db.LInsert(c.key, keyspace.Before, c.value, c.fresh))
		}},
		{"LRem", rewrites, "LREM $key 1 $value", func(db *database, c *call) error { return err2(db.LRem(c.key, 1, c.value)) }},
		{"LPush", writes, "LPUSH $key $value", func(db *database, c *call) error { return err2(db.LPush(c.key, c.value)) }},
		{"RPush", writes, "RPUSH $key $value", func(db *database, c *call) error { return err2(db.RPush(c.key, c.value)) }},
		{"LPushX", writes, "LPUSHX $key $value", func(db *database, c *call) error { return err2(db.LPushX(c.key, c.value)) }},
		{"RPushX", writes, "RPUSHX $key $value", func(db *database, c *call) error { return err2(db.RPushX(c.key, c.value)) }},
		{"LPushCapped", writes, "LPUSH $key $value; LTRIM $key 0 1999999", func(db *database, c *call) error {
			return err2(db.LPushCapped(c.key, roomy, list.DropOldest, c.value))
		}},
		{"RPushCapped", writes, "LLEN $key; RPUSH $key $value", func(db *database, c *call) error {
			return err2(db.RPushCapped(c.key, roomy, list.Refuse, c.value))
		}},
		{"LTrim", writes, "LTRIM $key 1 -2", func(db *database, c *call) error { return db.LTrim(c.key, 1, -2) }},
		{"LPop", writes, "LPOP $key", func(db *database, c *call) error { return err3(db.LPop(c.key)) }},
		{"RPop", writes, "RPOP $key", func(db *database, c *call) error { return err3(db.RPop(c.key)) }},
		{"LPopCount", writes, "LPOP $key 3", func(db *database, c *call) error { return err2(db.LPopCount(c.key, 3)) }},
		{"RPopCount", writes, "RPOP $key 3", func(db *database, c *call) error { return err2(db.RPopCount(c.key, 3)) }},
		{"LMPop", writes, "LMPOP 1 $key LEFT COUNT 3", func(db *database, c *call) error { return err3(db.LMPop(list.Front, 3, c.key)) }},
		{"LMove", writes, "LMOVE $key dst LEFT RIGHT", func(db *database, c *call) error {
			return err3(db.LMove(c.key, "dst", list.Front, list.Back))
		}},
		{"BLPop", writes, "BLPOP $key 1", func(db *database, c *call) error { return err3(db.BLPop(ready, c.key)) }},
		{"BRPop", writes, "BRPOP $key 1", func(db *database, c *call) error { return err3(db.BRPop(ready, c.key)) }},
		{"BLMPop", writes, "BLMPOP 1 1 $key LEFT COUNT 3", func(db *database, c *call) error {
			return err3(db.BLMPop(ready, list.Front, 3, c.key))
		}},
		{"BLMove", writes, "BLMOVE $key dst LEFT RIGHT 1", func(db *database, c *call) error {
			return err2(db.BLMove(ready, c.key, "dst", list.Front, list.Back))
		}},
		{"Update, one RPush", writes, "MULTI; RPUSH $key $value; EXEC", func(db *database, c *call) error {
			return db.Update([]string{c.key}, func(tx *keyspace.Tx) error { return err2(tx.RPush(c.key, c.value)) })
		}},
	},
}

var setFamily = family{
	name: "set", shape: plainShape, line: "SADD $key $member",
	add: func(db *database, c *call) error { return err2(db.SAdd(c.key, c.member)) },
	specs: []spec{
		{"SCard", reads, "SCARD $key", func(db *database, c *call) error { return err2(db.SCard(c.key)) }},
		{"SIsMember", reads, "SISMEMBER $key $member", func(db *database, c *call) error { return err2(db.SIsMember(c.key, c.member)) }},
		{"SMIsMember", reads, "SMISMEMBER $key $member $fresh", func(db *database, c *call) error {
			return err2(db.SMIsMember(c.key, c.member, c.fresh))
		}},
		{"SRandMember", reads, "SRANDMEMBER $key", func(db *database, c *call) error { return err3(db.SRandMember(c.key)) }},
		{"SRandMemberCount", reads, "SRANDMEMBER $key 3", func(db *database, c *call) error { return err2(db.SRandMemberCount(c.key, 3)) }},
		{"SScan", reads, "SSCAN $key 0", func(db *database, c *call) error { return err3(db.SScan(c.key, 0, serversStep)) }},
		{"SScanSeq", linear, "SMEMBERS $key", func(db *database, c *call) error { return drain(db.SScanSeq(c.key, keyspace.ScanOptions{})) }},
		{"SMembers", linear, "SMEMBERS $key", func(db *database, c *call) error { return err2(db.SMembers(c.key)) }},
		{"SInter", linear, "SINTER $key other", func(db *database, c *call) error { return err2(db.SInter(c.key, "other")) }},
		{"SUnion", linear, "SUNION $key other", func(db *database, c *call) error { return err2(db.SUnion(c.key, "other")) }},
		{"SDiff", linear, "SDIFF $key other", func(db *database, c *call) error { return err2(db.SDiff(c.key, "other")) }},
		{"SInterStore", linear, "SINTERSTORE dst $key other", func(db *database, c *call) error {
			return err2(db.SInterStore("dst", c.key, "other"))
		}},
		{"SUnionStore", linear, "SUNIONSTORE dst $key other", func(db *database, c *call) error {
			return err2(db.SUnionStore("dst", c.key, "other"))
		}},
		{"SDiffStore", linear, "SDIFFSTORE dst $key other", func(db *database, c *call) error {
			return err2(db.SDiffStore("dst", c.key, "other"))
		}},
		{"SInterCard", linear, "SINTERCARD 2 $key other", func(db *database, c *call) error { return err2(db.SInterCard(0, c.key, "other")) }},
		{"SAdd", writes, "SADD $key $fresh", func(db *database, c *call) error { return err2(db.SAdd(c.key, c.fresh)) }},
		{"SRem", writes, "SREM $key $member", func(db *database, c *call) error { return err2(db.SRem(c.key, c.member)) }},
		{"SMove", writes, "SMOVE $key dst $member", func(db *database, c *call) error { return err2(db.SMove(c.key, "dst", c.member)) }},
		{"SPop", writes, "SPOP $key", func(db *database, c *call) error { return err3(db.SPop(c.key)) }},
		{"SPopCount", writes, "SPOP $key 3", func(db *database, c *call) error { return err2(db.SPopCount(c.key, 3)) }},
	},
}
