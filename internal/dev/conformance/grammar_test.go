package conformance

import "strings"

// The generator's commands, by theme. In a form, (a | b) is a choice, [a | b] is
// one that may be left out, {a} comes one or more times, #{a} has that number
// before it, and $name is a word from [generator.word]. A form that starts with
// + tends to grow its key, and one that starts with - to shrink it.
var themes = []struct{ name, forms string }{
	{"string", `
		SET $key $value [NX | XX | IFEQ $value] [` + expiry + ` | KEEPTTL] [GET]
		SET $key ($value | $int | $decimal | $blob)
		(SETEX $key $sec | PSETEX $key $msec | SETNX $key | GETSET $key) $value
		(GET | GETDEL | STRLEN) $key
		GETEX $key [` + expiry + ` | PERSIST]
		DELEX $key [IFEQ $value]
		MGET {$key}
		(MSET | MSETNX) $key $value [$key $value]
		GETRANGE $key $index $index
		+ APPEND $key ($value | $blob)
		+ SETRANGE $key ($offset | $offset | $offset | -1 | 536870912) ($value | $blob)
		(INCR | DECR) $key
		(INCRBY | DECRBY) $key $int
		INCRBYFLOAT $key $decimal
		INCRBYWITH $key $int $future
		EXPIREIFEQUAL $key $value $future`},
	{"bitmap", `
		+ SETBIT $key $bit 1
		- SETBIT $key $bit 0
		GETBIT $key $bit
		(GET | STRLEN) $key
		GETRANGE $key $index $index
		+ (SET $key | APPEND $key | SETRANGE $key $offset) $blob
		- SETRANGE $key $offset $zeros
		BITCOUNT $key [$index $index [BYTE] | $bitindex $bitindex BIT]
		BITPOS $key (0 | 1) [$index | $index $index [BYTE] | $bitindex $bitindex BIT]
		(BITOP $bitop $key | BITOPCOUNT $bitop) $key [$key [$key [$key]]]
		BITFIELD $key {[OVERFLOW (WRAP | SAT | FAIL)] (GET $field | SET $field $int | INCRBY $field $int)}
		BITFIELD_RO $key {GET $field}`},
	{"hash", `
		+ (HSET | HMSET) $key {$member $value}
		HSETNX $key $member $value
		(HGET | HEXISTS | HSTRLEN) $key $member
		HMGET $key {$member}
		(HLEN | HGETALL | HKEYS | HVALS) $key
		- (HDEL $key {$member} | HGETDEL $key FIELDS #{$member})
		HINCRBY $key $member $int
		HINCRBYFLOAT $key $member $decimal
		HRANDFIELD $key [$count [WITHVALUES]]
		HSCAN $key 0 [MATCH $glob] [COUNT $positive] [NOVALUES]
		(HEXPIRE $key $sec | HPEXPIRE $key $msec | HEXPIREAT $key $at | HPEXPIREAT $key $pat) [NX | XX | GT | LT] FIELDS #{$member}
		(HPERSIST | HTTL | HPTTL | HEXPIRETIME | HPEXPIRETIME) $key FIELDS #{$member}
		HGETEX $key [` + fieldExpiry + ` | PERSIST] FIELDS #{$member}
		+ HSETEX $key [FNX | FXX] [` + fieldExpiry + ` | KEEPTTL] FIELDS #{$member $value}`},
	{"list", `
		+ (LPUSH | RPUSH | LPUSHX | RPUSHX) $key {$member}
		+ (LPUSHCAPPED | RPUSHCAPPED) $key $positive (REFUSE | DROPOLDEST) {$member}
		LLEN $key
		LINDEX $key $index
		LRANGE $key $index $index
		LSET $key $index $member
		LINSERT $key (BEFORE | AFTER) $member $member
		LREM $key $count $member
		- LTRIM $key $index $index
		LPOS $key $member [RANK (1 | 2 | -1 | -2)] [COUNT (0 | 1 | 3)] [MAXLEN $size]
		- (LPOP | RPOP) $key [$size]
		- (LMPOP | BLMPOP 1) (1 $key | 2 $key $key) (LEFT | RIGHT) [COUNT $positive]
		(BLPOP | BRPOP) $key [$key] 1
		(LMOVE $key $key (LEFT | RIGHT) (LEFT | RIGHT) | RPOPLPUSH $key $key)
		(BLMOVE $key $key (LEFT | RIGHT) (LEFT | RIGHT) | BRPOPLPUSH $key $key) 1`},
	{"set", `
		+ SADD $key {$member}
		- SREM $key {$member}
		(SCARD | SMEMBERS) $key
		(SISMEMBER $key $member | SMISMEMBER $key {$member})
		SRANDMEMBER $key [$count]
		- SPOP $key [$size]
		SMOVE $key $key $member
		(SINTER | SUNION | SDIFF) $key [$key [$key]]
		(SINTERSTORE | SUNIONSTORE | SDIFFSTORE) $key $key [$key [$key]]
		SINTERCARD ` + someKeys + ` [LIMIT $size]
		SSCAN $key 0 [MATCH $glob] [COUNT $positive]`},
	{"zset", `
		+ ZADD $key [NX | XX] [GT | LT] [CH] {$score $member}
		+ ZADD $key {$score $member}
		(ZADD $key [NX | XX] [GT | LT] [CH] INCR | ZINCRBY $key) ($score | $decimal) $member
		- ZREM $key {$member}
		(ZCARD $key | ZSCORE $key $member | ZMSCORE $key {$member})
		(ZRANK | ZREVRANK) $key $member [WITHSCORE]
		(ZAROUND | ZREVAROUND) $key $member $size
		ZRANDMEMBER $key [$count [WITHSCORES]]
		- (ZPOPMIN | ZPOPMAX) $key [$size]
		- (ZMPOP | BZMPOP 1) (1 $key | 2 $key $key) (MIN | MAX) [COUNT $positive]
		(BZPOPMIN | BZPOPMAX) $key [$key] 1
		(ZRANGE $key $index $index [REV] | ZREVRANGE $key $index $index) [WITHSCORES]
		ZRANGE $key $bound $bound BYSCORE [REV] ` + limit + ` [WITHSCORES]
		(ZRANGEBYSCORE | ZREVRANGEBYSCORE) $key $bound $bound ` + limit + ` [WITHSCORES]
		ZCOUNT $key $bound $bound
		- (ZREMRANGEBYRANK $key $index $index | ZREMRANGEBYSCORE $key $bound $bound)
		ZRANGESTORE $key $key ($index $index [REV] | $bound $bound BYSCORE [REV] ` + limit + `)
		(ZUNION | ZINTER) ` + weighted + ` [WITHSCORES]
		(ZUNIONSTORE | ZINTERSTORE) $key ` + weighted + `
		(ZDIFF ` + someKeys + ` [WITHSCORES] | ZDIFFSTORE $key ` + someKeys + `)
		ZINTERCARD ` + someKeys + ` [LIMIT $size]
		SADD $other {$member}
		ZSCAN $key 0 [MATCH $glob] [COUNT $positive]`},
	{"lex", `
		+ ZADD $key {0 $member}
		- (ZREM $key {$member} | ZREMRANGEBYLEX $key $lex $lex)
		ZRANGE $key $lex $lex BYLEX [REV] ` + limit + `
		(ZRANGEBYLEX | ZREVRANGEBYLEX) $key $lex $lex ` + limit + `
		ZLEXCOUNT $key $lex $lex
		ZRANK $key $member
		ZRANGESTORE $key $key $lex $lex BYLEX [REV] ` + limit},
	{"geo", `
		+ GEOADD $key [NX | XX] [CH] {$point $member}
		- ZREM $key {$member}
		(GEOPOS | GEOHASH) $key {$member}
		GEODIST $key $member $member [m | km | mi | ft]
		GEOSEARCH $key ` + area + ` [COUNT $positive] [WITHDIST] [WITHHASH] [WITHCOORD]
		GEOSEARCH $key ` + area + ` COUNT $positive ANY
		GEOSEARCHSTORE $key $key ` + area + ` [COUNT $positive]
		GEOSEARCHSTORE ` + distancesKey + ` $key ` + area + ` [COUNT $positive] STOREDIST`},
}

// resizeForms add and remove members in bulk. A list is trimmed instead.
var resizeForms = map[string]struct{ fill, drain string }{
	"hash": {"HSET $next $value", "HDEL $next"},
	"list": {fill: "RPUSH $next"},
	"set":  {"SADD $next", "SREM $next"},
	"zset": {"ZADD $score $next", "ZREM $next"},
	"lex":  {"ZADD 0 $next", "ZREM $next"},
	"geo":  {"GEOADD $point $next", "ZREM $next"},
}

// keyForms go with every theme.
const keyForms = `
	(TYPE | PERSIST | TTL | PTTL | EXPIRETIME | PEXPIRETIME) $key
	(EXISTS $key [$key $key] | (DEL | UNLINK) $other [$key])
	(RENAME $key $key | RENAMENX $key $key | COPY $key $key [REPLACE])
	(EXPIRE $key $sec | PEXPIRE $key $msec | EXPIREAT $key $at | PEXPIREAT $key $pat) [NX | XX] [GT | LT]
	(KEYS $glob | RANDOMKEY | DBSIZE | SCAN 0 [MATCH $glob] [COUNT $positive] [TYPE (string | hash | list | set | zset)])`

const (
	expiry      = `EX $sec | PX $msec | EXAT $at | PXAT $pat`
	fieldExpiry = `EX $future | PX $futurems | EXAT $at | PXAT $pat`
	limit       = `[LIMIT $count $count]`
	someKeys    = `(1 $key | 2 $key $key | 3 $key $key $key)`
	weighted    = `(1 $key [WEIGHTS $weight] | 2 $key $key [WEIGHTS $weight $weight] | ` +
		`3 $key $key $key [WEIGHTS $weight $weight $weight]) [AGGREGATE (SUM | MIN | MAX)]`
	area = `(FROMMEMBER $member | FROMLONLAT $point) (BYRADIUS $length | BYBOX $length $length) $unit [ASC | DESC]`

	// distancesKey alone holds scores that depend on the maths library.
	distancesKey = "distances"
)

// A form is a part of the grammar: a word, or a bracket and its alternatives.
type form struct {
	word         string
	alternatives [][]form
}

var spaced = strings.NewReplacer("(", " ( ", ")", " ) ", "[", " [ ", "]", " ] ", "#{", " #{ ", "{", " { ", "}", " } ")

func parseForms(text string) (forms [][]form) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		forms = append(forms, parseAlternatives(&args{strings.Fields(spaced.Replace(line))})[0])
	}
	return forms
}

func parseAlternatives(a *args) [][]form {
	alternatives := [][]form{nil}
	for a.more() {
		f := form{word: a.str()}
		switch f.word {
		case ")", "]", "}":
			return alternatives
		case "|":
			alternatives = append(alternatives, nil)
			continue
		case "(", "[", "{", "#{":
			f.alternatives = parseAlternatives(a)
		}
		last := &alternatives[len(alternatives)-1]
		*last = append(*last, f)
	}
	return alternatives
}
