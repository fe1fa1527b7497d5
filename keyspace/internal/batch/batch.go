// Package batch is the inside of a keyspace.Batch, which both stores read.
package batch

import (
	"slices"
	"time"
)

// A Verb says what a step does. Those of writes are Redis's commands.
type Verb string

// The guards.
const (
	IfExists       Verb = "ifexists"
	IfMissing      Verb = "ifmissing"
	IfEqual        Verb = "ifequal"
	IfFieldEqual   Verb = "iffieldequal"
	IfFieldMissing Verb = "iffieldmissing"
	IfScore        Verb = "ifscore"
)

// The writes.
const (
	Set     Verb = "set"
	Del     Verb = "del"
	Expire  Verb = "pexpire"
	Persist Verb = "persist"
	IncrBy  Verb = "incrby"
	HSet    Verb = "hset"
	HDel    Verb = "hdel"
	HIncrBy Verb = "hincrby"
	LPush   Verb = "lpush"
	RPush   Verb = "rpush"
	LTrim   Verb = "ltrim"
	SAdd    Verb = "sadd"
	SRem    Verb = "srem"
	ZAdd    Verb = "zadd"
	ZRem    Verb = "zrem"
	ZIncrBy Verb = "zincrby"
)

// A Step is a guard or a write. It fills the fields that its verb uses.
type Step struct {
	Verb    Verb
	Key     string
	Texts   []string  // values, members, or names and values in turn
	Scores  []float64 // one for each member
	Numbers []int64   // an increment, or the ends of a range
	TTL     time.Duration
}

// Steps are the contents of a batch.
type Steps struct {
	Guards, Writes []Step
	Err            error // about the first bad argument
}

// AppendKeys fills an empty slice with the keys of the steps, sorted and each once.
func (s *Steps) AppendKeys(keys []string) []string {
	for _, steps := range [][]Step{s.Guards, s.Writes} {
		for i := range steps {
			keys = append(keys, steps[i].Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Holder gives Steps to a type that embeds it, and keeps them out of its API.
type Holder struct{ steps Steps }

func (h *Holder) held() *Steps { return &h.steps }

// Of returns the steps of a type that embeds a [Holder].
func Of(b interface{ held() *Steps }) *Steps { return b.held() }
