package keyspace

import (
	"math"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/batch"
)

// Batch is a list of writes whose results are not needed, and of guards on
// them. [DB.Apply] makes all of the writes or none. The zero value is empty.
//
// The guards, whose names start with If, all look at the keys as they are before
// the first write. One that does not hold gives [ErrConflict], and one on a key
// of another type [ErrWrongType]. The writes run in order, and are the [Commands]
// of the same names. A bad argument is reported by Apply.
//
// A Batch may be applied many times, and by several goroutines at once.
type Batch struct {
	batchSteps //nolint:unused // batch.Of reaches it
}

type batchSteps = batch.Holder //nolint:unused // Batch embeds it

func (b *Batch) guard(s batch.Step) { batch.Of(b).Guards = b.add(batch.Of(b).Guards, s) }
func (b *Batch) write(s batch.Step) { batch.Of(b).Writes = b.add(batch.Of(b).Writes, s) }

func (b *Batch) add(to []batch.Step, s batch.Step) []batch.Step {
	switch steps := batch.Of(b); {
	case steps.Err != nil:
	case slices.ContainsFunc(s.Scores, math.IsNaN):
		steps.Err = badArgument(s.Key, ErrNaN)
	case s.TTL < 0:
		steps.Err = badArgument(s.Key, positive(s.TTL))
	}
	return append(to, s)
}

// writeEach copies texts, which the caller may go on to change.
func (b *Batch) writeEach(verb batch.Verb, key string, texts []string) {
	b.write(batch.Step{Verb: verb, Key: key, Texts: slices.Clone(texts)})
}

// IfExists requires that key exists.
func (b *Batch) IfExists(key string) { b.guard(batch.Step{Verb: batch.IfExists, Key: key}) }

// IfMissing requires that key does not exist.
func (b *Batch) IfMissing(key string) { b.guard(batch.Step{Verb: batch.IfMissing, Key: key}) }

// IfEqual requires that key holds the string val.
func (b *Batch) IfEqual(key, val string) {
	b.guard(batch.Step{Verb: batch.IfEqual, Key: key, Texts: []string{val}})
}

// IfFieldEqual requires that a field of the hash at key holds val.
func (b *Batch) IfFieldEqual(key, name, val string) {
	b.guard(batch.Step{Verb: batch.IfFieldEqual, Key: key, Texts: []string{name, val}})
}

// IfFieldMissing requires that key is missing, or is a hash without the field.
func (b *Batch) IfFieldMissing(key, name string) {
	b.guard(batch.Step{Verb: batch.IfFieldMissing, Key: key, Texts: []string{name}})
}

// IfScore requires that member has score in the sorted set at key.
func (b *Batch) IfScore(key, member string, score float64) {
	b.guard(batch.Step{Verb: batch.IfScore, Key: key, Texts: []string{member}, Scores: []float64{score}})
}

// Set adds a [Commands.Set].
func (b *Batch) Set(key, val string, ttl time.Duration) {
	b.write(batch.Step{Verb: batch.Set, Key: key, Texts: []string{val}, TTL: ttl})
}

// Del adds a [Commands.Del].
func (b *Batch) Del(keys ...string) {
	for _, key := range keys {
		b.write(batch.Step{Verb: batch.Del, Key: key})
	}
}

// Expire adds a [Commands.Expire].
func (b *Batch) Expire(key string, ttl time.Duration) {
	if ttl <= 0 {
		b.Del(key)
		return
	}
	b.write(batch.Step{Verb: batch.Expire, Key: key, TTL: ttl})
}

// Persist adds a [Commands.Persist].
func (b *Batch) Persist(key string) { b.write(batch.Step{Verb: batch.Persist, Key: key}) }

// IncrBy adds a [Commands.IncrBy].
func (b *Batch) IncrBy(key string, n int64) {
	b.write(batch.Step{Verb: batch.IncrBy, Key: key, Numbers: []int64{n}})
}

// HSet adds a [Commands.HSet].
func (b *Batch) HSet(key string, fields ...Field) {
	texts := make([]string, 0, 2*len(fields))
	for _, f := range fields {
		texts = append(texts, f.Name, f.Value)
	}
	b.write(batch.Step{Verb: batch.HSet, Key: key, Texts: texts})
}

// HDel adds a [Commands.HDel].
func (b *Batch) HDel(key string, names ...string) { b.writeEach(batch.HDel, key, names) }

// HIncrBy adds a [Commands.HIncrBy].
func (b *Batch) HIncrBy(key, name string, n int64) {
	b.write(batch.Step{Verb: batch.HIncrBy, Key: key, Texts: []string{name}, Numbers: []int64{n}})
}

// LPush adds a [Commands.LPush].
func (b *Batch) LPush(key string, values ...string) { b.writeEach(batch.LPush, key, values) }

// RPush adds a [Commands.RPush].
func (b *Batch) RPush(key string, values ...string) { b.writeEach(batch.RPush, key, values) }

// LTrim adds a [Commands.LTrim].
func (b *Batch) LTrim(key string, start, stop int) {
	b.write(batch.Step{Verb: batch.LTrim, Key: key, Numbers: []int64{int64(start), int64(stop)}})
}

// SAdd adds a [Commands.SAdd].
func (b *Batch) SAdd(key string, members ...string) { b.writeEach(batch.SAdd, key, members) }

// SRem adds a [Commands.SRem].
func (b *Batch) SRem(key string, members ...string) { b.writeEach(batch.SRem, key, members) }

// ZAdd adds a [Commands.ZAdd].
func (b *Batch) ZAdd(key string, members ...Z) {
	s := batch.Step{Verb: batch.ZAdd, Key: key, Texts: make([]string, len(members)), Scores: make([]float64, len(members))}
	for i, m := range members {
		s.Texts[i], s.Scores[i] = m.Member, m.Score
	}
	b.write(s)
}

// ZRem adds a [Commands.ZRem].
func (b *Batch) ZRem(key string, members ...string) { b.writeEach(batch.ZRem, key, members) }

// ZIncrBy adds a [Commands.ZIncrBy].
func (b *Batch) ZIncrBy(key, member string, delta float64) {
	b.write(batch.Step{Verb: batch.ZIncrBy, Key: key, Texts: []string{member}, Scores: []float64{delta}})
}
