package conformance

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

var _ = register(family{commands: hashCommands, themes: []theme{
	{name: "hash", fill: "HSET $next $value", drain: "HDEL $next", forms: `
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
}})

var hashCommands = map[string]command{
	"HSET": func(s keyspace.Store, a *args) reply { return value(s.HSet(a.str(), repeated(a, a.field)...)) },
	"HMSET": func(s keyspace.Store, a *args) reply {
		_, err := s.HSet(a.str(), repeated(a, a.field)...)
		return status(err)
	},
	"HSETNX":  func(s keyspace.Store, a *args) reply { return value(s.HSetNX(a.str(), a.str(), a.str())) },
	"HGET":    func(s keyspace.Store, a *args) reply { return optional(s.HGet(a.str(), a.str())) },
	"HMGET":   func(s keyspace.Store, a *args) reply { return maybes(s.HMGet(a.str(), a.rest()...)) },
	"HEXISTS": func(s keyspace.Store, a *args) reply { return value(s.HExists(a.str(), a.str())) },
	"HSTRLEN": func(s keyspace.Store, a *args) reply { return value(s.HStrLen(a.str(), a.str())) },
	"HLEN":    func(s keyspace.Store, a *args) reply { return value(s.HLen(a.str())) },
	"HGETALL": func(s keyspace.Store, a *args) reply {
		fields, err := s.HGetAll(a.str())
		return unless(err, flatten(fields, true, fieldParts))
	},
	"HKEYS":        func(s keyspace.Store, a *args) reply { return array(s.HKeys(a.str())) },
	"HVALS":        func(s keyspace.Store, a *args) reply { return array(s.HVals(a.str())) },
	"HDEL":         func(s keyspace.Store, a *args) reply { return value(s.HDel(a.str(), a.rest()...)) },
	"HGETDEL":      func(s keyspace.Store, a *args) reply { return maybes(s.HGetDel(a.str(), a.names()...)) },
	"HINCRBY":      func(s keyspace.Store, a *args) reply { return value(s.HIncrBy(a.str(), a.str(), a.int64())) },
	"HINCRBYFLOAT": func(s keyspace.Store, a *args) reply { return value(s.HIncrByFloat(a.str(), a.str(), a.float())) },
	"HRANDFIELD": func(s keyspace.Store, a *args) reply {
		key := a.str()
		if a.more() {
			fields, err := s.HRandFieldCount(key, a.int())
			return unless(err, flatten(fields, a.flag("WITHVALUES"), fieldParts))
		}
		field, ok, err := s.HRandField(key)
		return optional(field.Name, ok, err)
	},

	"HEXPIRE":      expireFields(sec),
	"HPEXPIRE":     expireFields(msec),
	"HEXPIREAT":    expireFieldsAt(sec),
	"HPEXPIREAT":   expireFieldsAt(msec),
	"HPERSIST":     func(s keyspace.Store, a *args) reply { return outcomes(-1)(s.HPersist(a.str(), a.names()...)) },
	"HTTL":         fieldTimeLeft(sec),
	"HPTTL":        fieldTimeLeft(msec),
	"HEXPIRETIME":  fieldExpireTime(sec),
	"HPEXPIRETIME": fieldExpireTime(msec),
	"HGETEX": func(s keyspace.Store, a *args) reply {
		key, o := a.str(), a.getExOptions()
		if o.TTL != 0 && o == (keyspace.GetExOptions{TTL: o.TTL}) {
			return maybes(s.HGetEx(key, o.TTL, a.names()...))
		}
		return maybes(s.HGetExWith(key, o, a.names()...))
	},
	"HSETEX": func(s keyspace.Store, a *args) reply {
		key := a.str()
		var o keyspace.HSetExOptions
		a.options(a.expiryOptions(&o.TTL, &o.Deadline), options{"FNX": on(&o.NX), "FXX": on(&o.XX), "KEEPTTL": on(&o.KeepTTL)})
		a.expect("FIELDS")
		pairs := &args{a.take(2 * a.int())}
		fields := repeated(pairs, pairs.field)
		if o.TTL != 0 && o == (keyspace.HSetExOptions{TTL: o.TTL}) {
			return value(true, s.HSetEx(key, o.TTL, fields...))
		}
		return value(s.HSetExWith(key, o, fields...))
	},
}

func (a *args) field() keyspace.Field { return keyspace.Field{Name: a.str(), Value: a.str()} }

func (a *args) names() []string {
	a.expect("FIELDS")
	return a.counted()
}

func fieldParts(f keyspace.Field) (reply, reply) { return f.Name, f.Value }

// outcomes returns Redis's codes. That of a skipped field depends on the command.
func outcomes(skipped int64) func([]keyspace.FieldOutcome, error) reply {
	codes := map[keyspace.FieldOutcome]int64{
		keyspace.FieldMissing: -2, keyspace.FieldSkipped: skipped, keyspace.FieldUpdated: 1, keyspace.FieldDeleted: 2,
	}
	return func(all []keyspace.FieldOutcome, err error) reply {
		return unless(err, each(all, func(o keyspace.FieldOutcome) reply { return codes[o] }))
	}
}

func expireFields(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		key, ttl := a.str(), a.duration(unit)
		if o, given := a.expireOptions(); given {
			return outcomes(0)(s.HExpireWith(key, ttl, o, a.names()...))
		}
		return outcomes(0)(s.HExpire(key, ttl, a.names()...))
	}
}

func expireFieldsAt(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		key, deadline := a.str(), a.time(unit)
		if o, given := a.expireOptions(); given {
			return outcomes(0)(s.HExpireAtWith(key, deadline, o, a.names()...))
		}
		return outcomes(0)(s.HExpireAt(key, deadline, a.names()...))
	}
}

func fieldTimeLeft(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		all, err := s.HTTL(a.str(), a.names()...)
		return unless(err, each(all, func(f keyspace.FieldTTL) reply {
			return momentOf(f.State, (f.TTL + unit - 1).Milliseconds(), unit, false)
		}))
	}
}

func fieldExpireTime(unit time.Duration) command {
	return func(s keyspace.Store, a *args) reply {
		all, err := s.HExpireTime(a.str(), a.names()...)
		return unless(err, each(all, func(f keyspace.FieldDeadline) reply {
			return momentOf(f.State, f.Deadline.Add(unit-1).UnixMilli(), unit, true)
		}))
	}
}
