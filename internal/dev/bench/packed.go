package main

import "github.com/cinnabar/cinnabar/keyspace"

// The rows here time point commands on the shapes of the memory table, and on
// other kinds of element either side of the sizes at which a form changes.

const halfMillion = 500 * thousand

func packedSuite() []group {
	return []group{
		packedRows(packedList, shortIDs, 10, 200, 2*thousand),
		packedRows(packedList, accountNames, halfMillion),
		packedRows(packedList, logLines, 100, 2*thousand, untunedSize),
		packedRows(packedZSet, accountNames, 10, 100, 240, 300),
		packedRows(packedZSet, shortIDs, halfMillion),
		packedRows(packedZSet, tokens(100), 10, 100, 240, 300),
		packedRows(packedSet, shortIDs, 10, 400),
		packedRows(packedSet, accountNames, 100, halfMillion),
		packedRows(packedSet, uuids, 100, 240),
		packedRows(packedSet, tokens(200), 10, 100),
		packedRows(packedHash, shortIDs, 10, 100, halfMillion),
		packedRows(packedHash, addresses, 100, 600),
		packedRows(packedHash, logLines, 10, 100),
		compressedListRows,
	}
}

func packedRows(of func(wording) family, w wording, sizes ...size) group {
	return func(b *bench) {
		for _, s := range sizes {
			of(w).rows(b, s)
			b.flushServers()
		}
	}
}

// compressedListRows has the servers compress, as they do for the memory row of the same lines.
func compressedListRows(b *bench) {
	setDepth := func(depth int) {
		b.sendAll(1, func(int) command { return command{"CONFIG", "SET", "list-compress-depth", depth} })
	}
	setDepth(1)
	defer setDepth(0)
	f := packedList(logLines)
	f.name += ", which the servers compress,"
	f.rows(b, untunedSize)
}

func (w wording) shape() shape { return shape{w.text, score, w.text} }

func packedList(w wording) family {
	return listFamily.with("packed list of "+w.name, w.shape(), "LIndex", "LRange", "LSet", "LPush", "RPush", "LPop", "RPop")
}

func packedZSet(w wording) family {
	return zsetFamily.with("packed zset of "+w.name, w.shape(), "ZScore", "ZRank", "ZCount", "ZRange", "ZAdd", "ZAddWith", "ZIncrBy", "ZRem", "ZPopMin")
}

func packedSet(w wording) family {
	return setFamily.with("packed set of "+w.name, w.shape(), "SIsMember", "SAdd", "SRem")
}

// packedHash has short names, and texts of the given wording.
func packedHash(w wording) family {
	f := hashFamily.with("packed hash of "+w.name, shape{fieldName, score, w.text}, "HGet", "HSetNX", "HDel")
	f.specs = append(f.specs, spec{"HSet", writes, "HSET $key $another $value", func(db *keyspace.DB, c *call) error {
		return err2(db.HSet(c.key, field(c.another, c.value)))
	}})
	return f
}
