package main

import (
	"context"
	"iter"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
)

type database = keyspace.DB

// ready is the context of blocking commands, which all find an element.
var ready = context.Background()

func drain[T any](seq iter.Seq2[T, error]) error {
	for _, err := range seq {
		if err != nil {
			return err
		}
	}
	return nil
}

func pairs(a, b, val string) []keyspace.KeyValue {
	return []keyspace.KeyValue{{Key: a, Value: val}, {Key: b, Value: val}}
}

// keySpecs has the reads first, while the DB holds just its n keys.
var keySpecs = []spec{
	{"Type", reads, "TYPE $key", func(db *database, c *call) error { return err2(db.Type(c.key)) }},
	{"Exists", reads, "EXISTS $key", func(db *database, c *call) error { return err2(db.Exists(c.key)) }},
	{"MemoryUsage", reads, "MEMORY USAGE $key", func(db *database, c *call) error { return err3(db.MemoryUsage(c.key)) }},
	{"TTL", reads, "PTTL $key", func(db *database, c *call) error { return err3(db.TTL(c.key)) }},
	{"ExpireTime", reads, "PEXPIRETIME $key", func(db *database, c *call) error { return err3(db.ExpireTime(c.key)) }},
	{"Get", reads, "GET $key", func(db *database, c *call) error { return err3(db.Get(c.key)) }},
	{"MGet", reads, "MGET $key $another", func(db *database, c *call) error { return err2(db.MGet(c.key, c.another)) }},
	{"Digest", reads, "DIGEST $key", func(db *database, c *call) error { return err3(db.Digest(c.key)) }},
	{"LCS", reads, "LCS $key $another", func(db *database, c *call) error { return err2(db.LCS(c.key, c.another)) }},
	{"LCSLen", reads, "LCS $key $another LEN", func(db *database, c *call) error { return err2(db.LCSLen(c.key, c.another)) }},
	{"LCSIdx", reads, "LCS $key $another IDX", func(db *database, c *call) error { return err3(db.LCSIdx(c.key, c.another, 0)) }},
	{"Publish, to nobody", reads, "PUBLISH $key $value", func(db *database, c *call) error { return err2(db.Publish(c.key, c.value)) }},
	{"RandomKey", reads, "RANDOMKEY", func(db *database, _ *call) error { return err3(db.RandomKey()) }},
	{"DBSize", reads, "DBSIZE", func(db *database, _ *call) error { return err2(db.DBSize()) }},
	{"Scan", reads, "SCAN 0", func(db *database, _ *call) error { return err3(db.Scan(0, serversStep)) }},
	{"Keys", linear, "KEYS user:*7", func(db *database, _ *call) error { return err2(db.Keys("user:*7")) }},
	{"ScanSeq", linear, "KEYS *", func(db *database, _ *call) error { return drain(db.ScanSeq(keyspace.ScanOptions{})) }},
	{"View, one Get", reads, "MULTI; GET $key; EXEC", func(db *database, c *call) error {
		return db.View([]string{c.key}, func(tx *keyspace.Tx) error { return err3(tx.Get(c.key)) })
	}},
	{"Update, one Set", writes, "MULTI; SET $key $fresh; EXEC", func(db *database, c *call) error {
		return db.Update([]string{c.key}, func(tx *keyspace.Tx) error { return tx.Set(c.key, c.fresh, 0) })
	}},
	{"Update, a transfer", writes, "MULTI; DECRBY $counter 5; INCRBY $dst 5; EXEC", transfer},
	{"Apply, a guard and a Set", writes, "MULTI; GET $key; SET $key $fresh; EXEC", func(db *database, c *call) error {
		var b keyspace.Batch
		b.IfEqual(c.key, c.value)
		b.Set(c.key, c.fresh, 0)
		return db.Apply(&b)
	}},
	{"Set", writes, "SET $key $fresh EX 3600", func(db *database, c *call) error { return db.Set(c.key, c.fresh, ttl) }},
	{"SetNX", writes, "SET $dst $value NX", func(db *database, c *call) error { return err2(db.SetNX(c.dst, c.value, 0)) }},
	{"SetWith", writes, "SET $key $fresh XX KEEPTTL", func(db *database, c *call) error {
		return err2(db.SetWith(c.key, c.fresh, keyspace.SetOptions{XX: true, KeepTTL: true}))
	}},
	{"GetSet", writes, "GETSET $key $fresh", func(db *database, c *call) error { return err3(db.GetSet(c.key, c.fresh)) }},
	{"GetEx", writes, "GETEX $key EX 3600", func(db *database, c *call) error { return err3(db.GetEx(c.key, ttl)) }},
	{"GetExWith", writes, "GETEX $key PERSIST", func(db *database, c *call) error {
		return err3(db.GetExWith(c.key, keyspace.GetExOptions{Persist: true}))
	}},
	{"MSet", writes, "MSET $key $value $dst $value", func(db *database, c *call) error { return db.MSet(pairs(c.key, c.dst, c.value)...) }},
	{"MSetNX", writes, "MSETNX $dst $value", func(db *database, c *call) error {
		return err2(db.MSetNX(keyspace.KeyValue{Key: c.dst, Value: c.value}))
	}},
	{"MSetEx", writes, "MSETEX 2 $key $value $dst $value EX 3600", func(db *database, c *call) error {
		return db.MSetEx(ttl, pairs(c.key, c.dst, c.value)...)
	}},
	{"MSetExWith", writes, "MSETEX 1 $key $fresh XX KEEPTTL", func(db *database, c *call) error {
		return err2(db.MSetExWith(keyspace.MSetExOptions{XX: true, KeepTTL: true}, keyspace.KeyValue{Key: c.key, Value: c.fresh}))
	}},
	{"IncrEx", writes, "INCREX $counter BYINT 5 UBOUND 2000", func(db *database, c *call) error {
		return err3(db.IncrEx(c.counter, 5, keyspace.IncrExOptions[int64]{Max: new(int64(2000))}))
	}},
	{"IncrExFloat", writes, "INCREX $counter BYFLOAT 0.5 UBOUND 2000", func(db *database, c *call) error {
		return err3(db.IncrExFloat(c.counter, 0.5, keyspace.IncrExOptions[float64]{Max: new(2000.0)}))
	}},
	{"Incr", writes, "INCR $counter", func(db *database, c *call) error { return err2(db.Incr(c.counter)) }},
	{"Incr, of a new key", writes, "INCR $dst", func(db *database, c *call) error { return err2(db.Incr(c.dst)) }},
	{"SetBit, the first on a string", writes, "SETBIT $key 7 1", func(db *database, c *call) error { return err2(db.SetBit(c.key, 7, true)) }},
	{"Decr", writes, "DECR $counter", func(db *database, c *call) error { return err2(db.Decr(c.counter)) }},
	{"IncrBy", writes, "INCRBY $counter 5", func(db *database, c *call) error { return err2(db.IncrBy(c.counter, 5)) }},
	{"DecrBy", writes, "DECRBY $counter 5", func(db *database, c *call) error { return err2(db.DecrBy(c.counter, 5)) }},
	{"IncrByWith", writes, "INCRBY $counter 5; EXPIRE $counter 3600 NX", func(db *database, c *call) error {
		return err2(db.IncrByWith(c.counter, 5, keyspace.IncrOptions{TTLIfNew: ttl}))
	}},
	{"IncrByFloat", writes, "INCRBYFLOAT $counter 0.5", func(db *database, c *call) error { return err2(db.IncrByFloat(c.counter, 0.5)) }},
	{"Expire", writes, "EXPIRE $key 3600", func(db *database, c *call) error { return err2(db.Expire(c.key, ttl)) }},
	{"ExpireWith", writes, "EXPIRE $key 7200 GT", func(db *database, c *call) error {
		return err2(db.ExpireWith(c.key, 2*ttl, keyspace.ExpireOptions{GT: true}))
	}},
	{"ExpireAt", writes, "PEXPIREAT $key $later", func(db *database, c *call) error { return err2(db.ExpireAt(c.key, later)) }},
	{"ExpireAtWith", writes, "PEXPIREAT $key $later XX", func(db *database, c *call) error {
		return err2(db.ExpireAtWith(c.key, later, keyspace.ExpireOptions{XX: true}))
	}},
	{"ExpireIfEqual", writes, "SET $key $value IFEQ $value EX 3600", func(db *database, c *call) error {
		return err2(db.ExpireIfEqual(c.key, c.value, ttl))
	}},
	{"Persist", writes, "PERSIST $key", func(db *database, c *call) error { return err2(db.Persist(c.key)) }},
	{"Copy", writes, "COPY $key $dst", func(db *database, c *call) error { return err2(db.Copy(c.key, c.dst)) }},
	{"CopyWith", writes, "COPY $key $counter REPLACE", func(db *database, c *call) error {
		return err2(db.CopyWith(c.key, c.counter, keyspace.CopyOptions{Replace: true}))
	}},
	{"Rename", writes, "RENAME $key $dst", func(db *database, c *call) error { return db.Rename(c.key, c.dst) }},
	{"RenameNX", writes, "RENAMENX $key $dst", func(db *database, c *call) error { return err2(db.RenameNX(c.key, c.dst)) }},
	{"Del", writes, "DEL $key", func(db *database, c *call) error { return err2(db.Del(c.key)) }},
	{"GetDel", writes, "GETDEL $key", func(db *database, c *call) error { return err3(db.GetDel(c.key)) }},
	{"DelIfEqual", writes, "DELEX $key IFEQ $value | DELIFEQ $key $value", func(db *database, c *call) error {
		return err2(db.DelIfEqual(c.key, c.value))
	}},
	{"DelEx", writes, "DELEX $key IFNE $fresh", func(db *database, c *call) error {
		return err2(db.DelEx(c.key, keyspace.DelExOptions{IfNotEqual: &c.fresh}))
	}},
	{"LeakyBucketWith", writes, "GET $dst; SET $dst $later PX 60000", func(db *database, c *call) error {
		return err2(db.LeakyBucketWith(c.dst, 10, time.Minute, keyspace.RateOptions{Cost: 2}))
	}},
	{"SlidingWindowWith", writes, "ZREMRANGEBYSCORE $dst 0 1; ZCARD $dst; ZADD $dst $later $fresh $later $key; EXPIRE $dst 60", func(db *database, c *call) error {
		return err2(db.SlidingWindowWith(c.dst, 10, time.Minute, keyspace.RateOptions{Cost: 2}))
	}},
	{"LeakyBucket", writes, "GET $dst; SET $dst $later PX 60000", func(db *database, c *call) error {
		return err2(db.LeakyBucket(c.dst, 10, time.Minute))
	}},
	{"SlidingWindow", writes, "ZREMRANGEBYSCORE $dst 0 1; ZCARD $dst; ZADD $dst $later $fresh; EXPIRE $dst 60", func(db *database, c *call) error {
		return err2(db.SlidingWindow(c.dst, 10, time.Minute))
	}},
	{"FlushDB", empties, "FLUSHDB SYNC", func(db *database, _ *call) error { return db.FlushDB() }},
}

func transfer(db *database, c *call) error {
	return db.Update([]string{c.counter, c.dst}, func(tx *keyspace.Tx) error {
		if _, err := tx.DecrBy(c.counter, 5); err != nil {
			return err
		}
		return err2(tx.IncrBy(c.dst, 5))
	})
}

var shortBitmap = must(bitmap.FromBytes(value(0)))

// The elements of a string are 16 bytes each.
var stringFamily = family{
	name: "string", shape: plainShape, line: "APPEND $key $value",
	add: func(db *database, c *call) error { return err2(db.Append(c.key, c.value)) },
	specs: []spec{
		{"StrLen", reads, "STRLEN $key", func(db *database, c *call) error { return err2(db.StrLen(c.key)) }},
		{"GetRange", reads, "GETRANGE $key $index $index+9", func(db *database, c *call) error {
			return err2(db.GetRange(c.key, c.index, c.index+9))
		}},
		{"GetBit", reads, "GETBIT $key $index", func(db *database, c *call) error { return err2(db.GetBit(c.key, uint32(c.index))) }},
		{"GetBitmap", linear, "GET $key", func(db *database, c *call) error { return err3(db.GetBitmap(c.key)) }},
		{"SetBitmap, 16 bytes", reads, "SET dst $value", func(db *database, _ *call) error { return db.SetBitmap("dst", shortBitmap, 0) }},
		{"Digest", linear, "DIGEST $key", func(db *database, c *call) error { return err3(db.Digest(c.key)) }},
		{"BitCount", linear, "BITCOUNT $key", func(db *database, c *call) error { return err2(db.BitCount(c.key)) }},
		{"BitCountWith", linear, "BITCOUNT $key $index -1 BIT", func(db *database, c *call) error {
			return err2(db.BitCountWith(c.key, keyspace.BitRange{Start: int64(c.index), Stop: -1, InBits: true}))
		}},
		{"BitPos", reads, "BITPOS $key 1", func(db *database, c *call) error { return err3(db.BitPos(c.key, true)) }},
		{"BitPosWith", reads, "BITPOS $key 0 $index -1", func(db *database, c *call) error {
			return err3(db.BitPosWith(c.key, false, keyspace.BitRange{Start: int64(c.index), Stop: -1}))
		}},
		{"BitOp", linear, "BITOP XOR dst $key other", func(db *database, c *call) error {
			return err2(db.BitOp(bitmap.OpXor, "dst", c.key, "other"))
		}},
		{"BitOpCount", linear, "BITOP AND dst $key other; BITCOUNT dst", func(db *database, c *call) error {
			return err2(db.BitOpCount(bitmap.OpAnd, c.key, "other"))
		}},
		{"Append", writes, "APPEND $key $value", func(db *database, c *call) error { return err2(db.Append(c.key, c.value)) }},
		{"SetRange", writes, "SETRANGE $key $index $value", func(db *database, c *call) error {
			return err2(db.SetRange(c.key, c.index, c.value))
		}},
		{"SetBit", writes, "SETBIT $key $index 1", func(db *database, c *call) error { return err2(db.SetBit(c.key, uint32(c.index), true)) }},
		{"BitField", writes, "BITFIELD $key INCRBY u8 $index 1", func(db *database, c *call) error {
			return err2(db.BitField(c.key, keyspace.BitFieldOp{Action: keyspace.BitFieldIncrBy, Width: 8, Offset: uint32(c.index), Value: 1}))
		}},
	},
}
