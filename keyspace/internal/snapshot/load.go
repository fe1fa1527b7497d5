package snapshot

import (
	"fmt"
	"io"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/zset"
)

// Load adds the keys in a snapshot to an empty database, leaving out what has
// expired. After an error the database is of no use.
func Load(db *engine.Access, in io.Reader) error {
	r, err := newReader(in)
	if err != nil {
		return err
	}
	now := time.Now().UnixMilli()
	var pending batch
	for tag := r.uint(); tag != tagEnd; tag = r.uint() {
		rec := record{key: r.string(), deadline: r.deadline()}
		size := 0
		if tag == tagString {
			rec.text = r.string()
		} else if rec.value = r.value(tag, now); rec.value != nil {
			// Rebuilt, a value may come out a little larger. It is charged no more
			// than it was, so that a full DB loads under the bound that it had.
			size = value.Weigh(nil, rec.value, math.MaxInt)
			value.Weigh(nil, rec.value, int(min(r.uint(), math.MaxInt)))
		}
		if r.err == nil && rec.deadline >= now {
			shard := &pending.byShard[db.ShardOf(rec.key)]
			*shard = append(*shard, rec)
			pending.bytes += recordBytes + len(rec.key) + len(rec.text) + size
		}
		if pending.bytes > batchBytes || r.frames-pending.firstFrame > batchBytes/maxFrame {
			pending.store(db, r)
		}
	}
	pending.store(db, r)
	return r.end()
}

type record struct {
	key, text string
	value     value.Value // if not text
	deadline  int64
}

// A batch gathers records, so that each shard takes many while it is in cache.
type batch struct {
	byShard    [256][]record
	bytes      int
	firstFrame int // its records keep the frames from this one on in memory
}

const (
	batchBytes  = 8 << 20
	recordBytes = 56
)

func (b *batch) store(db *engine.Access, r *reader) {
	for i, records := range b.byShard {
		prefetch(records)
		for j := 0; j < len(records) && r.err == nil; j++ {
			r.fail(db.Write(records[j].key, records[j].put))
		}
		clear(records)
		b.byShard[i] = records[:0]
	}
	b.bytes, b.firstFrame = 0, r.frames
}

// prefetch brings the records' keys into the cache, with the misses overlapping.
// Inlined, its loads would be dropped.
//
//go:noinline
func prefetch(records []record) (sum byte) {
	for i := range records {
		if key := records[i].key; key != "" {
			sum += key[0] + key[len(key)-1]
		}
	}
	return sum
}

func (rec *record) put(k *engine.Key) error {
	switch {
	case k.Entry() != nil:
		return fmt.Errorf("%w: a key comes twice", ErrCorrupt)
	case rec.value != nil:
		return k.PutWeighed(rec.value, rec.deadline)
	}
	return k.PutText(rec.text, rec.deadline)
}

func (r *reader) deadline() int64 {
	n := r.uint()
	if n >= value.Never {
		r.corrupt("a deadline is out of range")
	}
	if n == 0 {
		return value.Never
	}
	return int64(n)
}

// elements yields once for each element of a collection, until an error.
func (r *reader) elements(yield func() bool) {
	for left := r.uint(); left > 0 && r.err == nil && yield(); {
		left--
	}
}

func (r *reader) value(tag uint64, now int64) value.Value {
	switch tag {
	case tagCounter:
		return value.CounterOf(int64(r.uint()))
	case tagBitmap:
		return r.bitmap()
	case tagHash:
		return r.hash(now)
	case tagList:
		l := value.New[value.List]()
		for range r.elements {
			l.Push(nil, list.Back, r.string())
		}
		return l
	case tagSet:
		s := value.New[value.Set]()
		for range r.elements {
			s.Add(nil, r.string())
		}
		return s
	case tagZSet:
		return r.zset()
	}
	r.corrupt("a record has an unknown type")
	return nil
}

func (r *reader) bitmap() value.Value {
	length := r.uint()
	b, err := bitmap.FromRoaring([]byte(r.string()))
	if err != nil || length > bitmap.MaxBytes || int(length) < b.ByteLen() || b.Resize(int(length)) != nil {
		r.corrupt("a bitmap is malformed")
		return nil
	}
	return value.BitsOf(b)
}

func (r *reader) hash(now int64) value.Value {
	h := value.New[value.Hash]()
	for range r.elements {
		name, text, deadline := r.string(), r.string(), r.deadline()
		if deadline < now {
			continue
		}
		h.Set(nil, name, text, now)
		h.SetDeadline(nil, name, deadline)
	}
	return h
}

func (r *reader) zset() value.Value {
	members, err := zset.Collect(func(yield func(string, float64) bool) {
		for range r.elements {
			if !yield(strings.Clone(r.string()), math.Float64frombits(bits.ReverseBytes64(r.uint()))) {
				return
			}
		}
	})
	if err != nil {
		r.corrupt("a score is NaN")
		return nil
	}
	return value.ZSetOf(members)
}
