package main

import (
	"io"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
	"github.com/cinnabar/cinnabar/zset"
)

type zsetSubject = subject[sortedSet]

var zsetStructure = structureOf("zset", building(addToZSet), []method[sortedSet]{
	{"Len", reads, func(x *zsetSubject, _ *call) int { return x.it.Len() }},
	{"Contains", reads, func(x *zsetSubject, c *call) int { return count(x.it.Contains(c.member)) }},
	{"Score", reads, func(x *zsetSubject, c *call) int { return readNumber(x.it.Score(c.member)) }},
	{"Rank", reads, func(x *zsetSubject, c *call) int { return readNumber(x.it.Rank(c.member)) }},
	{"RevRank", reads, func(x *zsetSubject, c *call) int { return readNumber(x.it.RevRank(c.member)) }},
	{"At", reads, func(x *zsetSubject, c *call) int { return readKey(x.it.At(c.index)) }},
	{"Random", reads, func(x *zsetSubject, _ *call) int { return readKey(x.it.Random()) }},
	{"Sample", reads, func(x *zsetSubject, _ *call) int { return walk2(x.it.Sample(3), unlimited) }},
	{"SampleWithRepeats", reads, func(x *zsetSubject, _ *call) int { return walk2(x.it.SampleWithRepeats(3), unlimited) }},
	{"Scan", reads, func(x *zsetSubject, _ *call) int { return int(x.it.Scan(0, 10, func(string, float64) {})) }},
	{"Range", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.Range(c.index, -1), 10) }},
	{"RevRange", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.RevRange(c.index, -1), 10) }},
	{"Around", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.Around(c.member, 5), unlimited) }},
	{"RevAround", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.RevAround(c.member, 5), unlimited) }},
	{"RangeByScore", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.RangeByScore(c.fromScore(), 0), 10) }},
	{"RevRangeByScore", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.RevRangeByScore(c.fromScore(), 0), 10) }},
	{"CountByScore", reads, func(x *zsetSubject, c *call) int { return x.it.CountByScore(c.fromScore()) }},
	{"RanksByScore", reads, func(x *zsetSubject, c *call) int {
		from, to := x.it.RanksByScore(c.fromScore())
		return from + to
	}},
	{"All", linear, func(x *zsetSubject, _ *call) int { return walk2(x.it.All(), unlimited) }},
	{"Backward", linear, func(x *zsetSubject, _ *call) int { return walk2(x.it.Backward(), unlimited) }},
	{"Collect", linear, func(x *zsetSubject, _ *call) int { return must(zset.Collect(x.it.All())).Len() }},
	{"Union", linear, func(x *zsetSubject, _ *call) int { return must(zset.Union(x.it, x.other)).Len() }},
	{"UnionWith", linear, func(x *zsetSubject, _ *call) int { return must(zset.UnionWith(weighted, x.it, x.other)).Len() }},
	{"Inter", linear, func(x *zsetSubject, _ *call) int { return must(zset.Inter(x.it, x.other)).Len() }},
	{"InterWith", linear, func(x *zsetSubject, _ *call) int { return must(zset.InterWith(weighted, x.it, x.other)).Len() }},
	{"InterCount", linear, func(x *zsetSubject, _ *call) int { return zset.InterCount(x.it, x.other) }},
	{"Diff", linear, func(x *zsetSubject, _ *call) int { return zset.Diff(x.it, x.other).Len() }},
	{"Add", writes, func(x *zsetSubject, c *call) int { return count(must(x.it.Add(c.fresh, c.newScore))) }},
	{"AddWith", writes, func(x *zsetSubject, c *call) int {
		return int(must(x.it.AddWith(c.member, c.newScore, zset.AddOptions{XX: true})))
	}},
	{"IncrBy", writes, func(x *zsetSubject, c *call) int { return int(must(x.it.IncrBy(c.member, 5))) }},
	{"IncrByWith", writes, func(x *zsetSubject, c *call) int {
		check(err3(x.it.IncrByWith(c.member, 5, zset.AddOptions{XX: true})))
		return 0
	}},
	{"Remove", writes, func(x *zsetSubject, c *call) int { return count(x.it.Remove(c.member)) }},
	{"RemoveRangeByScore", writes, func(x *zsetSubject, c *call) int { return x.it.RemoveRangeByScore(c.atScore()) }},
	{"RemoveRange", writes, func(x *zsetSubject, c *call) int { return x.it.RemoveRange(c.index, c.index+2) }},
	{"PopMin", writes, func(x *zsetSubject, _ *call) int { return readKey(x.it.PopMin()) }},
	{"PopMax", writes, func(x *zsetSubject, _ *call) int { return readKey(x.it.PopMax()) }},
})

func addTied(z *sortedSet, i int) { must(z.Add(key(i), 0)) }

var tiedStructure = structureOf("zset of equal scores", building(addTied), []method[sortedSet]{
	{"RangeByMember", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.RangeByMember(c.fromMember(), 0), 10) }},
	{"RevRangeByMember", reads, func(x *zsetSubject, c *call) int { return walk2(x.it.RevRangeByMember(c.fromMember(), 0), 10) }},
	{"CountByMember", reads, func(x *zsetSubject, c *call) int { return x.it.CountByMember(c.fromMember()) }},
	{"RanksByMember", reads, func(x *zsetSubject, c *call) int {
		from, to := x.it.RanksByMember(c.fromMember())
		return from + to
	}},
	{"RemoveRangeByMember", writes, func(x *zsetSubject, c *call) int { return x.it.RemoveRangeByMember(c.atMember()) }},
})

type setSubject = subject[set.Set[string]]

var setStructure = structureOf("set", building(addToSet), []method[set.Set[string]]{
	{"Len", reads, func(x *setSubject, _ *call) int { return x.it.Len() }},
	{"Contains", reads, func(x *setSubject, c *call) int { return count(x.it.Contains(c.member)) }},
	{"At", reads, func(x *setSubject, c *call) int { return readFound(x.it.At(c.index)) }},
	{"Random", reads, func(x *setSubject, _ *call) int { return readFound(x.it.Random()) }},
	{"Sample", reads, func(x *setSubject, _ *call) int { return walk(x.it.Sample(3), unlimited) }},
	{"SampleWithRepeats", reads, func(x *setSubject, _ *call) int { return walk(x.it.SampleWithRepeats(3), unlimited) }},
	{"Scan", reads, func(x *setSubject, _ *call) int { return int(x.it.Scan(0, 10, func(string) {})) }},
	{"All", linear, func(x *setSubject, _ *call) int { return walk(x.it.All(), unlimited) }},
	{"Collect", linear, func(x *setSubject, _ *call) int { return set.Collect(x.it.All()).Len() }},
	{"Equal", linear, func(x *setSubject, _ *call) int { return count(x.it.Equal(x.twin)) }},
	{"IsSubset", linear, func(x *setSubject, _ *call) int { return count(x.it.IsSubset(x.twin)) }},
	{"Inter", linear, func(x *setSubject, _ *call) int { return set.Inter(x.it, x.other).Len() }},
	{"Union", linear, func(x *setSubject, _ *call) int { return set.Union(x.it, x.other).Len() }},
	{"Diff", linear, func(x *setSubject, _ *call) int { return set.Diff(x.it, x.other).Len() }},
	{"InterCount", linear, func(x *setSubject, _ *call) int { return set.InterCount(x.it, x.other) }},
	{"UnionCount", linear, func(x *setSubject, _ *call) int { return set.UnionCount(x.it, x.other) }},
	{"DiffCount", linear, func(x *setSubject, _ *call) int { return set.DiffCount(x.it, x.other) }},
	{"InterSeq", linear, func(x *setSubject, _ *call) int { return walk(set.InterSeq(x.it, x.other), unlimited) }},
	{"UnionSeq", linear, func(x *setSubject, _ *call) int { return walk(set.UnionSeq(x.it, x.other), unlimited) }},
	{"DiffSeq", linear, func(x *setSubject, _ *call) int { return walk(set.DiffSeq(x.it, x.other), unlimited) }},
	{"Add", writes, func(x *setSubject, c *call) int { return count(x.it.Add(c.fresh)) }},
	{"Remove", writes, func(x *setSubject, c *call) int { return count(x.it.Remove(c.member)) }},
	{"Move", writes, func(x *setSubject, c *call) int { return count(set.Move(x.it, x.spare, c.member)) }},
	{"Pop", writes, func(x *setSubject, _ *call) int { return readFound(x.it.Pop()) }},
})

type hashmapSubject = subject[hashmap.Map[string, int]]

var hashmapStructure = structureOf("hashmap", building(addCounter), []method[hashmap.Map[string, int]]{
	{"Len", reads, func(x *hashmapSubject, _ *call) int { return x.it.Len() }},
	{"Contains", reads, func(x *hashmapSubject, c *call) int { return count(x.it.Contains(c.member)) }},
	{"Get", reads, func(x *hashmapSubject, c *call) int { return readNumber(x.it.Get(c.member)) }},
	{"At", reads, func(x *hashmapSubject, c *call) int { return readKey(x.it.At(c.index)) }},
	{"Random", reads, func(x *hashmapSubject, _ *call) int { return readKey(x.it.Random()) }},
	{"Sample", reads, func(x *hashmapSubject, _ *call) int { return walk2(x.it.Sample(3), unlimited) }},
	{"SampleWithRepeats", reads, func(x *hashmapSubject, _ *call) int { return walk2(x.it.SampleWithRepeats(3), unlimited) }},
	{"Scan", reads, func(x *hashmapSubject, _ *call) int { return int(x.it.Scan(0, 10, func(string, int) {})) }},
	{"All", linear, func(x *hashmapSubject, _ *call) int { return walk2(x.it.All(), unlimited) }},
	{"Keys", linear, func(x *hashmapSubject, _ *call) int { return walk(x.it.Keys(), unlimited) }},
	{"Values", linear, func(x *hashmapSubject, _ *call) int { return total(x.it.Values()) }},
	{"Set", writes, func(x *hashmapSubject, c *call) int { return count(x.it.Set(c.member, c.index)) }},
	{"SetIfAbsent", writes, func(x *hashmapSubject, c *call) int { return count(x.it.SetIfAbsent(c.fresh, c.index)) }},
	{"Replace", writes, func(x *hashmapSubject, c *call) int { return readNumber(x.it.Replace(c.member, c.index)) }},
	{"IncrBy", writes, func(x *hashmapSubject, c *call) int { return must(hashmap.IncrBy(x.it, c.member, 5)) }},
	{"Remove", writes, func(x *hashmapSubject, c *call) int { return count(x.it.Remove(c.member)) }},
})

func addCounter(m *hashmap.Map[string, int], i int) { m.Set(key(i), i) }

type listSubject = subject[list.List[string]]

var listStructure = structureOf("list", building(addToList), []method[list.List[string]]{
	{"Len", reads, func(x *listSubject, _ *call) int { return x.it.Len() }},
	{"At", reads, func(x *listSubject, c *call) int { return readFound(x.it.At(c.index)) }},
	{"Range", reads, func(x *listSubject, c *call) int { return walk(x.it.Range(c.index, c.index+9), unlimited) }},
	{"AppendRange", reads, func(x *listSubject, c *call) int { return len(x.it.AppendRange(nil, c.index, c.index+9)) }},
	{"All", linear, func(x *listSubject, _ *call) int { return walk(x.it.All(), unlimited) }},
	{"Backward", linear, func(x *listSubject, _ *call) int { return walk(x.it.Backward(), unlimited) }},
	{"Index", linear, func(x *listSubject, c *call) int { return readNumber(list.Index(x.it, c.value)) }},
	{"Find", linear, func(x *listSubject, c *call) int { return total(list.Find(x.it, c.value, list.FindOptions{})) }},
	{"Remove", rewrites, func(x *listSubject, c *call) int { return list.Remove(x.it, c.value, 1) }},
	{"Insert", rewrites, func(x *listSubject, c *call) int { return count(x.it.Insert(c.index, c.value)) }},
	{"RemoveAt", rewrites, func(x *listSubject, c *call) int { return readFound(x.it.RemoveAt(c.index)) }},
	{"Set", writes, func(x *listSubject, c *call) int { return count(x.it.Set(c.index, c.value)) }},
	{"Push", writes, func(x *listSubject, c *call) int { x.it.Push(list.Back, c.value); return 0 }},
	{"PushBack", writes, func(x *listSubject, c *call) int { x.it.PushBack(c.value); return 0 }},
	{"PushFront", writes, func(x *listSubject, c *call) int { x.it.PushFront(c.value); return 0 }},
	{"PushCapped", writes, func(x *listSubject, c *call) int {
		return must(x.it.PushCapped(list.Back, x.it.Len(), list.DropOldest, c.value))
	}},
	{"Pop", writes, func(x *listSubject, _ *call) int { return readFound(x.it.Pop(list.Front)) }},
	{"PopBack", writes, func(x *listSubject, _ *call) int { return readFound(x.it.PopBack()) }},
	{"PopFront", writes, func(x *listSubject, _ *call) int { return readFound(x.it.PopFront()) }},
	{"Move", writes, func(x *listSubject, _ *call) int { return readFound(list.Move(x.it, x.spare, list.Front, list.Back)) }},
	{"Trim", writes, func(x *listSubject, _ *call) int { x.it.Trim(1, -2); return 0 }},
})

// randomBitmap has a byte for each element.
func randomBitmap(b *bench, _, n int) *bitmap.Bitmap {
	return must(bitmap.FromBytes(b.randomBytes(n, 1)))
}

func (c *call) offset() uint32 { return 8 * uint32(c.index) }

type bitmapSubject = subject[bitmap.Bitmap]

var bitmapStructure = structureOf("bitmap", randomBitmap, []method[bitmap.Bitmap]{
	{"ByteLen", reads, func(x *bitmapSubject, _ *call) int { return x.it.ByteLen() }},
	{"GetBit", reads, func(x *bitmapSubject, c *call) int { return count(x.it.GetBit(c.offset())) }},
	{"Count", reads, func(x *bitmapSubject, _ *call) int { return int(x.it.Count()) }},
	{"CountRange", reads, func(x *bitmapSubject, c *call) int { return int(x.it.CountRange(int64(c.offset()), -9)) }},
	{"CountByteRange", reads, func(x *bitmapSubject, c *call) int { return int(x.it.CountByteRange(int64(c.index), -2)) }},
	{"Pos", reads, func(x *bitmapSubject, c *call) int { return readNumber(x.it.Pos(true, int64(c.offset()), -1)) }},
	{"BytePos", reads, func(x *bitmapSubject, c *call) int { return readNumber(x.it.BytePos(false, int64(c.index), -1)) }},
	{"NextSet", reads, func(x *bitmapSubject, c *call) int { return readNumber(x.it.NextSet(c.offset())) }},
	{"NextClear", reads, func(x *bitmapSubject, c *call) int { return readNumber(x.it.NextClear(c.offset())) }},
	{"PrevSet", reads, func(x *bitmapSubject, c *call) int { return readNumber(x.it.PrevSet(c.offset())) }},
	{"PrevClear", reads, func(x *bitmapSubject, c *call) int { return readNumber(x.it.PrevClear(c.offset())) }},
	{"ReadAt", reads, func(x *bitmapSubject, c *call) int { return must(x.it.ReadAt(make([]byte, 4), int64(c.index))) }},
	{"All", linear, func(x *bitmapSubject, _ *call) int { return total(x.it.All()) }},
	{"Bytes", linear, func(x *bitmapSubject, _ *call) int { return len(x.it.Bytes()) }},
	{"FromBytes", linear, func(x *bitmapSubject, _ *call) int {
		return must(bitmap.FromBytes(x.json[:min(len(x.json), x.it.ByteLen())])).ByteLen()
	}},
	{"WriteRoaring", linear, func(x *bitmapSubject, _ *call) int { check(x.it.WriteRoaring(io.Discard)); return 0 }},
	{"And", linear, func(x *bitmapSubject, _ *call) int { return bitmap.And(x.it, x.other).ByteLen() }},
	{"Or", linear, func(x *bitmapSubject, _ *call) int { return bitmap.Or(x.it, x.other).ByteLen() }},
	{"Xor", linear, func(x *bitmapSubject, _ *call) int { return bitmap.Xor(x.it, x.other).ByteLen() }},
	{"Not", linear, func(x *bitmapSubject, _ *call) int { return bitmap.Not(x.it).ByteLen() }},
	{"Combine", linear, func(x *bitmapSubject, _ *call) int {
		return must(bitmap.Combine(bitmap.OpDiff, x.it, x.other)).ByteLen()
	}},
	{"AndCount", linear, func(x *bitmapSubject, _ *call) int { return int(bitmap.AndCount(x.it, x.other)) }},
	{"OrCount", linear, func(x *bitmapSubject, _ *call) int { return int(bitmap.OrCount(x.it, x.other)) }},
	{"XorCount", linear, func(x *bitmapSubject, _ *call) int { return int(bitmap.XorCount(x.it, x.other)) }},
	{"NotCount", linear, func(x *bitmapSubject, _ *call) int { return int(bitmap.NotCount(x.it)) }},
	{"CombineCount", linear, func(x *bitmapSubject, _ *call) int {
		return int(must(bitmap.CombineCount(bitmap.OpDiff, x.it, x.other)))
	}},
	{"SetBit", writes, func(x *bitmapSubject, c *call) int { return count(x.it.SetBit(c.offset(), true)) }},
	{"WriteAt", writes, func(x *bitmapSubject, c *call) int { return must(x.it.WriteAt([]byte("four"), int64(c.index))) }},
	{"Resize", writes, func(x *bitmapSubject, _ *call) int { check(x.it.Resize(x.it.ByteLen() + 1)); return 0 }},
})

func placedIndex(_ *bench, from, n int) *geo.Index[string] {
	return fill(new(geo.Index[string]), n, func(g *geo.Index[string], i int) { must(g.Add(key(from+i), place(from+i, n))) })
}

type geoSubject = subject[geo.Index[string]]

var geoStructure = structureOf("geo", placedIndex, []method[geo.Index[string]]{
	{"Len", reads, func(x *geoSubject, _ *call) int { return x.it.Len() }},
	{"Contains", reads, func(x *geoSubject, c *call) int { return count(x.it.Contains(c.member)) }},
	{"Position", reads, func(x *geoSubject, c *call) int { p, _ := x.it.Position(c.member); return int(p.Lng) }},
	{"Distance", reads, func(x *geoSubject, c *call) int { return readNumber(x.it.Distance(c.member, c.another)) }},
	{"Within", reads, func(x *geoSubject, c *call) int { return readHits(must(x.it.Within(c.circle()))) }},
	{"Within, a box", reads, func(x *geoSubject, c *call) int { return readHits(must(x.it.Within(c.box()))) }},
	{"Within, a triangle", reads, func(x *geoSubject, c *call) int { return readHits(must(x.it.Within(c.triangle()))) }},
	{"Nearby", reads, func(x *geoSubject, c *call) int { return length(must(x.it.Nearby(c.point, searchRadius))) }},
	{"All", linear, func(x *geoSubject, _ *call) int { return walk2(x.it.All(), unlimited) }},
	{"Add", writes, func(x *geoSubject, c *call) int { return count(must(x.it.Add(c.fresh, c.point))) }},
	{"Remove", writes, func(x *geoSubject, c *call) int { return count(x.it.Remove(c.member)) }},
})

func (c *call) triangle() geo.Polygon {
	p := c.point
	return geo.Polygon{p, {Lng: p.Lng + 0.04, Lat: p.Lat}, {Lng: p.Lng, Lat: p.Lat + 0.04}}
}
