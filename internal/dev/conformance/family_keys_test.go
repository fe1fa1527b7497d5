package conformance

import (
	"strconv"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	sec  = time.Second
	msec = time.Millisecond
)

var _ = register(family{commands: keyCommands})

var keyCommands = map[string]command{
	"TYPE": func(s keyspace.Store, a *args) reply {
		t, err := s.Type(a.str())
		return value(t.String(), err)
	},
	"EXISTS":   func(s keyspace.Store, a *args) reply { return value(s.Exists(a.rest()...)) },
	"DEL":      func(s keyspace.Store, a *args) reply { return value(s.Del(a.rest()...)) },
	"UNLINK":   func(s keyspace.Store, a *args) reply { return value(s.Del(a.rest()...)) },
	"RENAME":   func(s keyspace.Store, a *args) reply { return status(s.Rename(a.str(), a.str())) },
	"RENAMENX": func(s keyspace.Store, a *args) reply { return value(s.RenameNX(a.str(), a.str())) },
	"COPY": func(s keyspace.Store, a *args) reply {
		src, dst := a.str(), a.str()
		if a.flag("REPLACE") {
			return value(s.CopyWith(src, dst, keyspace.CopyOptions{Replace: true}))
		}
		return value(s.Copy(src, dst))
	},
	"MEMORY": func(s keyspace.Store, a *args) reply {
		a.expect("USAGE")
		return optional(s.MemoryUsage(a.str()))
	},
	"KEYS":      func(s keyspace.Store, a *args) reply { return array(s.Keys(a.str())) },
	"RANDOMKEY": func(s keyspace.Store, _ *args) reply { return optional(s.RandomKey()) },
	"DBSIZE":    func(s keyspace.Store, _ *args) reply { return value(s.DBSize()) },
	"FLUSHDB":   func(s keyspace.Store, _ *args) reply { return status(s.FlushDB()) },

	"EXPIRE":      expire(sec),
	"PEXPIRE":     expire(msec),
	"EXPIREAT":    expireAt(sec),
	"PEXPIREAT":   expireAt(msec),
	"PERSIST":     func(s keyspace.Store, a *args) reply { return value(s.Persist(a.str())) },
	"TTL":         timeLeft(sec),
	"PTTL":        timeLeft(msec),
	"EXPIRETIME":  expireTime(sec),
	"PEXPIRETIME": expireTime(msec),

	"SCAN": func(s keyspace.Store, a *args) reply {
		keys, next, err := s.Scan(a.cursor(), a.scanOptions())
		return page(next, each(keys, plain), err)
	},
	"HSCAN": func(s keyspace.Store, a *args) reply {
		fields, next, err := s.HScan(a.str(), a.cursor(), a.scanOptions())
		return page(next, flatten(fields, !a.flag("NOVALUES"), fieldParts), err)
	},
	"SSCAN": func(s keyspace.Store, a *args) reply {
		members, next, err := s.SScan(a.str(), a.cursor(), a.scanOptions())
		return page(next, each(members, plain), err)
	},
	"ZSCAN": func(s keyspace.Store, a *args) reply {
		members, next, err := s.ZScan(a.str(), a.cursor(), a.scanOptions())
		return page(next, flatten(members, true, memberParts), err)
	},
}

func (a *args) expect(word string) {
	if !a.flag(word) {
		refuse("%s is missing", word)
	}
}

func (a *args) expireOptions() (o keyspace.ExpireOptions, given bool) {
	a.options(options{"NX": on(&o.NX), "XX": on(&o.XX), "GT": on(&o.GT), "LT": on(&o.LT)})
	return o, o != keyspace.ExpireOptions{}
}

// expiryOptions are the four ways in which SET and its kin take a deadline.
func (a *args) expiryOptions(ttl *time.Duration, deadline *time.Time) options {
	return options{
		"EX":   func() { *ttl = a.ttl(sec) },
		"PX":   func() { *ttl = a.ttl(msec) },
		"EXAT": func() { *deadline = a.time(sec) },
		"PXAT": func() { *deadline = a.time(msec) },
	}
}

func expire(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		key, ttl := a.str(), a.duration(unit)
		if o, given := a.expireOptions(); given {
			return value(s.ExpireWith(key, ttl, o))
		}
		return value(s.Expire(key, ttl))
	}
}

func expireAt(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		key, deadline := a.str(), a.time(unit)
		if o, given := a.expireOptions(); given {
			return value(s.ExpireAtWith(key, deadline, o))
		}
		return value(s.ExpireAt(key, deadline))
	}
}

// Redis rounds a key's time to the nearest unit, and a field's upwards.

func timeLeft(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		ttl, state, err := s.TTL(a.str())
		return unless(err, momentOf(state, (ttl+unit/2).Milliseconds(), unit, false))
	}
}

func expireTime(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		deadline, state, err := s.ExpireTime(a.str())
		return unless(err, momentOf(state, deadline.Add(unit/2).UnixMilli(), unit, true))
	}
}

func momentOf(state keyspace.TTLState, millis int64, unit time.Duration, absolute bool) reply {
	switch state {
	case keyspace.Missing:
		return int64(-2)
	case keyspace.Persistent:
		return int64(-1)
	}
	return moment{millis / unit.Milliseconds(), unit, absolute}
}

func (a *args) cursor() uint64 {
	cursor, err := strconv.ParseUint(a.str(), 10, 64)
	if err != nil {
		refuse("%v", err)
	}
	return cursor
}

var types = map[string]keyspace.Type{
	"STRING": keyspace.TypeString, "HASH": keyspace.TypeHash, "LIST": keyspace.TypeList,
	"SET": keyspace.TypeSet, "ZSET": keyspace.TypeZSet,
}

func (a *args) scanOptions() (o keyspace.ScanOptions) {
	a.options(options{
		"MATCH": read(&o.Match, a.str),
		"COUNT": read(&o.Count, a.int),
		"TYPE":  func() { o.Type = oneOf(a, types) },
	})
	return o
}

func page(next uint64, items []reply, err error) reply {
	return unless(err, []reply{strconv.FormatUint(next, 10), items})
}
