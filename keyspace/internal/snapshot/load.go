package snapshot

import (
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
	for tag := r.uint(); tag != tagEnd; tag = r.uint() {
		key, deadline := r.string(), r.deadline()
		var text string
		var v value.Value
		if tag == tagString {
			text = r.string()
		} else {
			v = r.value(tag, now)
			// Rebuilt, a value may come out a little larger. It is charged no more
			// than it was, so that a full DB loads under the bound that it had.
			value.Weigh(nil, v, int(min(r.uint(), math.MaxInt)))
		}
		if r.err != nil || deadline < now {
			continue
		}
		r.fail(db.Write(key, func(k *engine.Key) error {
			switch {
			case k.Entry() != nil:
				r.corrupt("a key comes twice")
				return nil
			case v != nil:
				return k.PutWeighed(v, deadline)
			}
			return k.PutText(text, deadline)
		}))
	}
	return r.end()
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
