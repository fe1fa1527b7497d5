package main

import (
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/zset"
)

var (
	firstTen    = keyspace.ZRangeOptions{Limit: &keyspace.Limit{Count: 10}}
	weighted    = keyspace.ZCombineOptions{Weights: []float64{2, 3}, Aggregate: zset.Max}
	nearestFive = keyspace.GeoSearchOptions{Order: keyspace.NearestFirst, Count: 5}

	tiedShape = shape{key, func(int) float64 { return 0 }, value}
)

func entry(member string, score float64) keyspace.Z { return keyspace.Z{Member: member, Score: score} }

func (c *call) atScore() keyspace.ScoreRange   { return keyspace.ScoreRange{Min: c.score, Max: c.score} }
func (c *call) fromScore() keyspace.ScoreRange { return keyspace.ScoreRange{Min: c.score, NoMax: true} }
func (c *call) atMember() keyspace.LexRange    { return keyspace.LexRange{Min: c.member, Max: c.member} }
func (c *call) fromMember() keyspace.LexRange  { return keyspace.LexRange{Min: c.member, NoMax: true} }
func (c *call) circle() geo.Circle             { return geo.Circle{Center: c.point, Radius: searchRadius} }
func (c *call) box() geo.Box {
	return geo.Box{Center: c.point, Width: 2 * searchRadius, Height: searchRadius}
}
func (c *call) placed(member string) keyspace.Place {
	return keyspace.Place{Member: member, Point: c.point}
}

var zsetFamily = family{
	name: "zset", shape: plainShape, line: "ZADD $key $score $member",
	add: func(db *database, c *call) error { return err2(db.ZAdd(c.key, entry(c.member, c.score))) },
	specs: []spec{
		{"ZCard", reads, "ZCARD $key", func(db *database, c *call) error { return err2(db.ZCard(c.key)) }},
		{"ZScore", reads, "ZSCORE $key $member", func(db *database, c *call) error { return err3(db.ZScore(c.key, c.member)) }},
		{"ZMScore", reads, "ZMSCORE $key $member $another", func(db *database, c *call) error {
			return err2(db.ZMScore(c.key, c.member, c.another))
		}},
		{"ZRank", reads, "ZRANK $key $member", func(db *database, c *call) error { return err3(db.ZRank(c.key, c.member)) }},
		{"ZRevRank", reads, "ZREVRANK $key $member", func(db *database, c *call) error { return err3(db.ZRevRank(c.key, c.member)) }},
		{"ZAround", reads, "ZRANK $key $member; ZRANGE $key $index $index+2 WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZAround(c.key, c.member, 1))
		}},
		{"ZRevAround", reads, "ZREVRANK $key $member; ZRANGE $key $index $index+2 REV WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZRevAround(c.key, c.member, 1))
		}},
		{"ZRandMember", reads, "ZRANDMEMBER $key", func(db *database, c *call) error { return err3(db.ZRandMember(c.key)) }},
		{"ZRandMemberCount", reads, "ZRANDMEMBER $key 3 WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZRandMemberCount(c.key, 3))
		}},
		{"ZRange", reads, "ZRANGE $key $index $index+9 WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZRange(c.key, c.index, c.index+9))
		}},
		{"ZRevRange", reads, "ZRANGE $key $index $index+9 REV WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZRevRange(c.key, c.index, c.index+9))
		}},
		{"ZRangeByScore", reads, "ZRANGE $key $score $score BYSCORE WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZRangeByScore(c.key, c.atScore()))
		}},
		{"ZRangeByScoreWith", reads, "ZRANGE $key $score +inf BYSCORE LIMIT 0 10 WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZRangeByScoreWith(c.key, c.fromScore(), firstTen))
		}},
		{"ZCount", reads, "ZCOUNT $key $score +inf", func(db *database, c *call) error { return err2(db.ZCount(c.key, c.fromScore())) }},
		{"ZRangeStore", reads, "ZRANGESTORE dst $key $index $index+9", func(db *database, c *call) error {
			return err2(db.ZRangeStore("dst", c.key, c.index, c.index+9))
		}},
		{"ZRevRangeStore", reads, "ZRANGESTORE dst $key $index $index+9 REV", func(db *database, c *call) error {
			return err2(db.ZRevRangeStore("dst", c.key, c.index, c.index+9))
		}},
		{"ZRangeStoreByScore", reads, "ZRANGESTORE dst $key $score +inf BYSCORE LIMIT 0 10", func(db *database, c *call) error {
			return err2(db.ZRangeStoreByScore("dst", c.key, c.fromScore(), firstTen))
		}},
		{"ZScan", reads, "ZSCAN $key 0", func(db *database, c *call) error { return err3(db.ZScan(c.key, 0, serversStep)) }},
		{"ZScanSeq", linear, "ZRANGE $key 0 -1 WITHSCORES", func(db *database, c *call) error {
			return drain(db.ZScanSeq(c.key, keyspace.ScanOptions{}))
		}},
		{"ZUnion", linear, "ZUNION 2 $key other WITHSCORES", func(db *database, c *call) error { return err2(db.ZUnion(c.key, "other")) }},
		{"ZUnionWith", linear, "ZUNION 2 $key other WEIGHTS 2 3 AGGREGATE MAX WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZUnionWith(weighted, c.key, "other"))
		}},
		{"ZUnionStore", linear, "ZUNIONSTORE dst 2 $key other", func(db *database, c *call) error {
			return err2(db.ZUnionStore("dst", c.key, "other"))
		}},
		{"ZUnionStoreWith", linear, "ZUNIONSTORE dst 2 $key other WEIGHTS 2 3 AGGREGATE MAX", func(db *database, c *call) error {
			return err2(db.ZUnionStoreWith("dst", weighted, c.key, "other"))
		}},
		{"ZInter", linear, "ZINTER 2 $key other WITHSCORES", func(db *database, c *call) error { return err2(db.ZInter(c.key, "other")) }},
		{"ZInterWith", linear, "ZINTER 2 $key other WEIGHTS 2 3 AGGREGATE MAX WITHSCORES", func(db *database, c *call) error {
			return err2(db.ZInterWith(weighted, c.key, "other"))
		}},
		{"ZInterStore", linear, "ZINTERSTORE dst 2 $key other", func(db *database, c *call) error {
			return err2(db.ZInterStore("dst", c.key, "other"))
		}},
		{"ZInterStoreWith", linear, "ZINTERSTORE dst 2 $key other WEIGHTS 2 3 AGGREGATE MAX", func(db *database, c *call) error {
			return err2(db.ZInterStoreWith("dst", weighted, c.key, "other"))
		}},
		{"ZInterCard", linear, "ZINTERCARD 2 $key other", func(db *database, c *call) error { return err2(db.ZInterCard(0, c.key, "other")) }},
		{"ZDiff", linear, "ZDIFF 2 $key other WITHSCORES", func(db *database, c *call) error { return err2(db.ZDiff(c.key, "other")) }},
		{"ZDiffStore", linear, "ZDIFFSTORE dst 2 $key other", func(db *database, c *call) error {
			return err2(db.ZDiffStore("dst", c.key, "other"))
		}},
		{"ZAdd", writes, "ZADD $key $newScore $fresh", func(db *database, c *call) error {
			return err2(db.ZAdd(c.key, entry(c.fresh, c.newScore)))
		}},
		{"ZAddWith", writes, "ZADD $key XX CH $newScore $member", func(db *database, c *call) error {
			return err2(db.ZAddWith(c.key, keyspace.ZAddOptions{XX: true, CH: true}, entry(c.member, c.newScore)))
		}},
		{"ZIncrBy", writes, "ZINCRBY $key 5 $member", func(db *database, c *call) error { return err2(db.ZIncrBy(c.key, c.member, 5)) }},
		{"ZIncrByWith", writes, "ZADD $key XX INCR 5 $member", func(db *database, c *call) error {
			return err3(db.ZIncrByWith(c.key, c.member, 5, keyspace.ZAddOptions{XX: true}))
		}},
		{"Update, one ZIncrBy", writes, "MULTI; ZINCRBY $key 5 $member; EXEC", func(db *database, c *call) error {
			return db.Update([]string{c.key}, func(tx *keyspace.Tx) error { return err2(tx.ZIncrBy(c.key, c.member, 5)) })
		}},
		{"ZRem", writes, "ZREM $key $member", func(db *database, c *call) error { return err2(db.ZRem(c.key, c.member)) }},
		{"ZRemRangeByScore", writes, "ZREMRANGEBYSCORE $key $score $score", func(db *database, c *call) error {
			return err2(db.ZRemRangeByScore(c.key, c.atScore()))
		}},
		{"ZRemRangeByRank", writes, "ZREMRANGEBYRANK $key $index $index+2", func(db *database, c *call) error {
			return err2(db.ZRemRangeByRank(c.key, c.index, c.index+2))
		}},
		{"ZPopMin", writes, "ZPOPMIN $key", func(db *database, c *call) error { return err3(db.ZPopMin(c.key)) }},
		{"ZPopMax", writes, "ZPOPMAX $key", func(db *database, c *call) error { return err3(db.ZPopMax(c.key)) }},
		{"ZPopMinCount", writes, "ZPOPMIN $key 3", func(db *database, c *call) error { return err2(db.ZPopMinCount(c.key, 3)) }},
		{"ZPopMaxCount", writes, "ZPOPMAX $key 3", func(db *database, c *call) error { return err2(db.ZPopMaxCount(c.key, 3)) }},
		{"ZMPop", writes, "ZMPOP 1 $key MIN COUNT 3", func(db *database, c *call) error { return err3(db.ZMPop(keyspace.Lowest, 3, c.key)) }},
		{"BZPopMin", writes, "BZPOPMIN $key 1", func(db *database, c *call) error { return err3(db.BZPopMin(ready, c.key)) }},
		{"BZPopMax", writes, "BZPOPMAX $key 1", func(db *database, c *call) error { return err3(db.BZPopMax(ready, c.key)) }},
		{"BZMPop", writes, "BZMPOP 1 1 $key MIN COUNT 3", func(db *database, c *call) error {
			return err3(db.BZMPop(ready, keyspace.Lowest, 3, c.key))
		}},
		{"ZPopDue", writes, "ZPOPMIN $key 3", func(db *database, c *call) error { return err2(db.ZPopDue(c.key, 3)) }},
		{"BZPopDue", writes, "BZPOPMIN $key 1", func(db *database, c *call) error { return err2(db.BZPopDue(ready, c.key)) }},
		{"ZClaimDue", writes, "ZPOPMIN $key; ZADD $key $later $fresh", func(db *database, c *call) error {
			return err2(db.ZClaimDue(c.key, ttl, 1))
		}},
		{"BZClaimDue", writes, "BZPOPMIN $key 1; ZADD $key $later $fresh", func(db *database, c *call) error {
			return err2(db.BZClaimDue(ready, c.key, ttl, 1))
		}},
	},
}

var tiedFamily = family{
	name: "zset of equal scores", shape: tiedShape, line: zsetFamily.line, add: zsetFamily.add,
	specs: []spec{
		{"ZRank", reads, "ZRANK $key $member", func(db *database, c *call) error { return err3(db.ZRank(c.key, c.member)) }},
		{"ZRangeByLex", reads, "ZRANGE $key [$member [$member BYLEX", func(db *database, c *call) error {
			return err2(db.ZRangeByLex(c.key, c.atMember()))
		}},
		{"ZRangeByLexWith", reads, "ZRANGE $key [$member + BYLEX LIMIT 0 10", func(db *database, c *call) error {
			return err2(db.ZRangeByLexWith(c.key, c.fromMember(), firstTen))
		}},
		{"ZLexCount", reads, "ZLEXCOUNT $key [$member +", func(db *database, c *call) error { return err2(db.ZLexCount(c.key, c.fromMember())) }},
		{"ZRangeStoreByLex", reads, "ZRANGESTORE dst $key [$member + BYLEX LIMIT 0 10", func(db *database, c *call) error {
			return err2(db.ZRangeStoreByLex("dst", c.key, c.fromMember(), firstTen))
		}},
		{"ZAdd", writes, "ZADD $key 0 $fresh", func(db *database, c *call) error { return err2(db.ZAdd(c.key, entry(c.fresh, 0))) }},
		{"ZRemRangeByLex", writes, "ZREMRANGEBYLEX $key [$member [$member", func(db *database, c *call) error {
			return err2(db.ZRemRangeByLex(c.key, c.atMember()))
		}},
	},
}

var geoFamily = family{
	name: "geo", shape: plainShape, line: "GEOADD $key $lng $lat $member",
	add: func(db *database, c *call) error { return err2(db.GeoAdd(c.key, c.placed(c.member))) },
	specs: []spec{
		{"GeoPos", reads, "GEOPOS $key $member", func(db *database, c *call) error { return err2(db.GeoPos(c.key, c.member)) }},
		{"GeoHash", reads, "GEOHASH $key $member", func(db *database, c *call) error { return err2(db.GeoHash(c.key, c.member)) }},
		{"GeoDist", reads, "GEODIST $key $member $another", func(db *database, c *call) error {
			return err3(db.GeoDist(c.key, c.member, c.another))
		}},
		{"GeoSearch", reads, "GEOSEARCH $key FROMLONLAT $lng $lat BYRADIUS 2 km", func(db *database, c *call) error {
			return err2(db.GeoSearch(c.key, c.circle()))
		}},
		{"GeoSearch, a box", reads, "GEOSEARCH $key FROMLONLAT $lng $lat BYBOX 4 2 km", func(db *database, c *call) error {
			return err2(db.GeoSearch(c.key, c.box()))
		}},
		{"GeoSearchWith", reads, "GEOSEARCH $key FROMLONLAT $lng $lat BYRADIUS 2 km ASC COUNT 5", func(db *database, c *call) error {
			return err2(db.GeoSearchWith(c.key, c.circle(), nearestFive))
		}},
		{"GeoSearchStore", reads, "GEOSEARCHSTORE dst $key FROMLONLAT $lng $lat BYRADIUS 2 km", func(db *database, c *call) error {
			return err2(db.GeoSearchStore("dst", c.key, c.circle()))
		}},
		{"GeoSearchStoreWith", reads, "GEOSEARCHSTORE dst $key FROMLONLAT $lng $lat BYRADIUS 2 km ASC COUNT 5", func(db *database, c *call) error {
			return err2(db.GeoSearchStoreWith("dst", c.key, c.circle(), keyspace.GeoSearchStoreOptions{GeoSearchOptions: nearestFive}))
		}},
		{"GeoAdd", writes, "GEOADD $key $lng $lat $fresh", func(db *database, c *call) error { return err2(db.GeoAdd(c.key, c.placed(c.fresh))) }},
		{"GeoAddWith", writes, "GEOADD $key XX $lng $lat $member", func(db *database, c *call) error {
			return err2(db.GeoAddWith(c.key, keyspace.GeoAddOptions{XX: true}, c.placed(c.member)))
		}},
	},
}
