package keyspace

import (
	"context"
	"iter"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
	"github.com/cinnabar/cinnabar/list"
)

// Store is what a [DB] shares with the Client of package remote, which runs the
// same commands on Redis or Valkey. Code that takes a Store moves between them
// by changing one constructor. The methods are documented on [Commands] and [DB].
//
// Only those two implement it, so that it can gain commands. To decorate one,
// embed a Store; as a test double, use a DB.
type Store interface {
	seal.Sealed

	// Update and View are [DB.Update] and [DB.View], except that fn may run
	// again when another client gets in first. It should have no effect
	// outside tx that it cannot repeat.
	Update(keys []string, fn func(tx *Tx) error) error
	View(keys []string, fn func(tx *Tx) error) error

	// Keys.

	Type(key string) (t Type, err error)
	Exists(keys ...string) (int, error)
	Del(keys ...string) (int, error)
	Rename(src, dst string) error
	RenameNX(src, dst string) (bool, error)
	Copy(src, dst string) (bool, error)
	CopyWith(src, dst string, opts CopyOptions) (bool, error)
	MemoryUsage(key string) (bytes int64, ok bool, err error)
	Keys(pattern string) (keys []string, err error)
	RandomKey() (key string, ok bool, err error)
	DBSize() (n int, err error)
	FlushDB() error
	Expire(key string, ttl time.Duration) (bool, error)
	ExpireWith(key string, ttl time.Duration, opts ExpireOptions) (bool, error)
	ExpireAt(key string, deadline time.Time) (bool, error)
	ExpireAtWith(key string, deadline time.Time, opts ExpireOptions) (bool, error)
	Persist(key string) (bool, error)
	TTL(key string) (ttl time.Duration, state TTLState, err error)
	ExpireTime(key string) (deadline time.Time, state TTLState, err error)
	Scan(cursor uint64, opts ScanOptions) (keys []string, next uint64, err error)
	HScan(key string, cursor uint64, opts ScanOptions) (fields []Field, next uint64, err error)
	SScan(key string, cursor uint64, opts ScanOptions) (members []string, next uint64, err error)
	ZScan(key string, cursor uint64, opts ScanOptions) (members []Z, next uint64, err error)
	ScanSeq(opts ScanOptions) iter.Seq2[string, error]
	HScanSeq(key string, opts ScanOptions) iter.Seq2[Field, error]
	SScanSeq(key string, opts ScanOptions) iter.Seq2[string, error]
	ZScanSeq(key string, opts ScanOptions) iter.Seq2[Z, error]

	// Strings and bitmaps.

	Get(key string) (val string, ok bool, err error)
	Set(key, val string, ttl time.Duration) error
	SetNX(key, val string, ttl time.Duration) (bool, error)
	GetSet(key, val string) (old string, ok bool, err error)
	SetWith(key, val string, opts SetOptions) (SetResult, error)
	GetDel(key string) (val string, ok bool, err error)
	GetEx(key string, ttl time.Duration) (val string, ok bool, err error)
	GetExWith(key string, opts GetExOptions) (val string, ok bool, err error)
	DelIfEqual(key, val string) (bool, error)
	ExpireIfEqual(key, val string, ttl time.Duration) (bool, error)
	MGet(keys ...string) ([]Maybe[string], error)
	MSet(pairs ...KeyValue) error
	MSetNX(pairs ...KeyValue) (bool, error)
	StrLen(key string) (n int, err error)
	GetRange(key string, start, stop int) (part string, err error)
	Append(key, val string) (length int, err error)
	SetRange(key string, offset int, val string) (length int, err error)
	IncrBy(key string, n int64) (int64, error)
	Incr(key string) (int64, error)
	Decr(key string) (int64, error)
	DecrBy(key string, n int64) (int64, error)
	IncrByWith(key string, n int64, opts IncrOptions) (int64, error)
	IncrByFloat(key string, delta float64) (float64, error)
	SetBit(key string, offset uint32, on bool) (was bool, err error)
	GetBit(key string, offset uint32) (on bool, err error)
	BitCount(key string) (int64, error)
	BitCountWith(key string, r BitRange) (n int64, err error)
	BitPos(key string, on bool) (offset int64, ok bool, err error)
	BitPosWith(key string, on bool, r BitRange) (offset int64, ok bool, err error)
	BitOp(op bitmap.Op, dst string, keys ...string) (length int, err error)
	BitOpCount(op bitmap.Op, keys ...string) (int64, error)
	BitField(key string, ops ...BitFieldOp) ([]Maybe[int64], error)

	// Hashes.

	HSet(key string, fields ...Field) (added int, err error)
	HSetNX(key, name, val string) (bool, error)
	HGet(key, name string) (val string, ok bool, err error)
	HMGet(key string, names ...string) ([]Maybe[string], error)
	HExists(key, name string) (ok bool, err error)
	HStrLen(key, name string) (int, error)
	HLen(key string) (n int, err error)
	HGetAll(key string) ([]Field, error)
	HKeys(key string) ([]string, error)
	HVals(key string) ([]string, error)
	HDel(key string, names ...string) (removed int, err error)
	HGetDel(key string, names ...string) ([]Maybe[string], error)
	HIncrBy(key, name string, n int64) (int64, error)
	HIncrByFloat(key, name string, delta float64) (float64, error)
	HRandField(key string) (field Field, ok bool, err error)
	HRandFieldCount(key string, count int) (fields []Field, err error)
	HExpire(key string, ttl time.Duration, names ...string) ([]FieldOutcome, error)
	HExpireWith(key string, ttl time.Duration, opts ExpireOptions, names ...string) ([]FieldOutcome, error)
	HExpireAt(key string, deadline time.Time, names ...string) ([]FieldOutcome, error)
	HExpireAtWith(key string, deadline time.Time, opts ExpireOptions, names ...string) ([]FieldOutcome, error)
	HPersist(key string, names ...string) ([]FieldOutcome, error)
	HTTL(key string, names ...string) ([]FieldTTL, error)
	HExpireTime(key string, names ...string) ([]FieldDeadline, error)
	HGetEx(key string, ttl time.Duration, names ...string) ([]Maybe[string], error)
	HGetExWith(key string, opts GetExOptions, names ...string) ([]Maybe[string], error)
	HSetEx(key string, ttl time.Duration, fields ...Field) error
	HSetExWith(key string, opts HSetExOptions, fields ...Field) (bool, error)

	// Lists.

	LPush(key string, values ...string) (length int, err error)
	RPush(key string, values ...string) (length int, err error)
	LPushX(key string, values ...string) (length int, err error)
	RPushX(key string, values ...string) (length int, err error)
	LPushCapped(key string, limit int, overflow list.Overflow, values ...string) (length int, err error)
	RPushCapped(key string, limit int, overflow list.Overflow, values ...string) (length int, err error)
	LLen(key string) (n int, err error)
	LIndex(key string, index int) (val string, ok bool, err error)
	LRange(key string, start, stop int) (values []string, err error)
	LSet(key string, index int, val string) error
	LInsert(key string, side Side, pivot, val string) (length int, inserted bool, err error)
	LRem(key string, count int, val string) (removed int, err error)
	LTrim(key string, start, stop int) error
	LPos(key, val string) (index int, ok bool, err error)
	LPosWith(key, val string, opts LPosOptions) (indexes []int, err error)
	LPop(key string) (val string, ok bool, err error)
	RPop(key string) (val string, ok bool, err error)
	LPopCount(key string, count int) ([]string, error)
	RPopCount(key string, count int) ([]string, error)
	LMPop(end list.End, count int, keys ...string) (key string, values []string, err error)
	LMove(src, dst string, from, to list.End) (val string, ok bool, err error)

	// Sets.

	SAdd(key string, members ...string) (added int, err error)
	SRem(key string, members ...string) (removed int, err error)
	SCard(key string) (n int, err error)
	SIsMember(key, member string) (ok bool, err error)
	SMIsMember(key string, members ...string) ([]bool, error)
	SMembers(key string) (members []string, err error)
	SRandMember(key string) (member string, ok bool, err error)
	SRandMemberCount(key string, count int) (members []string, err error)
	SPop(key string) (member string, ok bool, err error)
	SPopCount(key string, count int) ([]string, error)
	SMove(src, dst, member string) (bool, error)
	SInter(keys ...string) ([]string, error)
	SUnion(keys ...string) ([]string, error)
	SDiff(keys ...string) ([]string, error)
	SInterStore(dst string, keys ...string) (int, error)
	SUnionStore(dst string, keys ...string) (int, error)
	SDiffStore(dst string, keys ...string) (int, error)
	SInterCard(limit int, keys ...string) (int, error)

	// Sorted sets.

	ZAdd(key string, members ...Z) (added int, err error)
	ZAddWith(key string, opts ZAddOptions, members ...Z) (counted int, err error)
	ZIncrBy(key, member string, delta float64) (float64, error)
	ZIncrByWith(key, member string, delta float64, opts ZAddOptions) (score float64, ok bool, err error)
	ZRem(key string, members ...string) (removed int, err error)
	ZCard(key string) (n int, err error)
	ZScore(key, member string) (score float64, ok bool, err error)
	ZMScore(key string, members ...string) ([]Maybe[float64], error)
	ZRank(key, member string) (rank int, ok bool, err error)
	ZRevRank(key, member string) (rank int, ok bool, err error)
	ZAround(key, member string, n int) ([]RankedZ, error)
	ZRevAround(key, member string, n int) ([]RankedZ, error)
	ZRandMember(key string) (member Z, ok bool, err error)
	ZRandMemberCount(key string, count int) (members []Z, err error)
	ZPopMin(key string) (member Z, ok bool, err error)
	ZPopMax(key string) (member Z, ok bool, err error)
	ZPopMinCount(key string, count int) ([]Z, error)
	ZPopMaxCount(key string, count int) ([]Z, error)
	ZMPop(end ZEnd, count int, keys ...string) (key string, members []Z, err error)
	ZRange(key string, start, stop int) ([]Z, error)
	ZRevRange(key string, start, stop int) ([]Z, error)
	ZRangeByScore(key string, in ScoreRange) ([]Z, error)
	ZRangeByScoreWith(key string, in ScoreRange, opts ZRangeOptions) ([]Z, error)
	ZRangeByLex(key string, in LexRange) ([]Z, error)
	ZRangeByLexWith(key string, in LexRange, opts ZRangeOptions) ([]Z, error)
	ZCount(key string, in ScoreRange) (int, error)
	ZLexCount(key string, in LexRange) (int, error)
	ZRemRangeByRank(key string, start, stop int) (removed int, err error)
	ZRemRangeByScore(key string, in ScoreRange) (removed int, err error)
	ZRemRangeByLex(key string, in LexRange) (removed int, err error)
	ZRangeStore(dst, src string, start, stop int) (int, error)
	ZRevRangeStore(dst, src string, start, stop int) (int, error)
	ZRangeStoreByScore(dst, src string, in ScoreRange, opts ZRangeOptions) (int, error)
	ZRangeStoreByLex(dst, src string, in LexRange, opts ZRangeOptions) (int, error)
	ZUnion(keys ...string) ([]Z, error)
	ZUnionWith(opts ZCombineOptions, keys ...string) ([]Z, error)
	ZUnionStore(dst string, keys ...string) (int, error)
	ZUnionStoreWith(dst string, opts ZCombineOptions, keys ...string) (int, error)
	ZInter(keys ...string) ([]Z, error)
	ZInterWith(opts ZCombineOptions, keys ...string) ([]Z, error)
	ZInterStore(dst string, keys ...string) (int, error)
	ZInterStoreWith(dst string, opts ZCombineOptions, keys ...string) (int, error)
	ZInterCard(limit int, keys ...string) (int, error)
	ZDiff(keys ...string) ([]Z, error)
	ZDiffStore(dst string, keys ...string) (int, error)

	// Geo.

	GeoAdd(key string, places ...Place) (added int, err error)
	GeoAddWith(key string, opts GeoAddOptions, places ...Place) (counted int, err error)
	GeoPos(key string, members ...string) ([]Maybe[geo.Point], error)
	GeoHash(key string, members ...string) ([]Maybe[string], error)
	GeoDist(key, a, b string) (distance geo.Distance, ok bool, err error)
	GeoSearch(key string, shape geo.Shape) ([]GeoHit, error)
	GeoSearchWith(key string, shape geo.Shape, opts GeoSearchOptions) ([]GeoHit, error)
	GeoSearchStore(dst, src string, shape geo.Shape) (int, error)
	GeoSearchStoreWith(dst, src string, shape geo.Shape, opts GeoSearchStoreOptions) (int, error)

	// Waiting, delay queues and rate limits.

	BLPop(ctx context.Context, keys ...string) (key, val string, err error)
	BRPop(ctx context.Context, keys ...string) (key, val string, err error)
	BLMPop(ctx context.Context, end list.End, count int, keys ...string) (key string, values []string, err error)
	BLMove(ctx context.Context, src, dst string, from, to list.End) (string, error)
	BZPopMin(ctx context.Context, keys ...string) (key string, member Z, err error)
	BZPopMax(ctx context.Context, keys ...string) (key string, member Z, err error)
	BZMPop(ctx context.Context, end ZEnd, count int, keys ...string) (key string, members []Z, err error)
	ZPopDue(key string, count int) ([]Z, error)
	ZClaimDue(key string, lease time.Duration, count int) ([]Z, error)
	BZPopDue(ctx context.Context, key string) (Z, error)
	BZClaimDue(ctx context.Context, key string, lease time.Duration, count int) ([]Z, error)
	SlidingWindow(key string, limit int, window time.Duration) (Allowance, error)
	LeakyBucket(key string, burst int, interval time.Duration) (Allowance, error)
}

var _ Store = (*DB)(nil)
