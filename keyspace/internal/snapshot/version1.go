package snapshot

import (
	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

// The tag that starts a record of format 1.
const (
	tagEnd = iota
	tagString
	tagCounter
	tagBitmap
	tagHash
	tagList
	tagSet
	tagZSet
)

// loadVersion1 turns the records of format 1 into effects.
func (r *reader) loadVersion1(e *engine.Engine) {
	apply := func(effect value.Effect) {
		if r.err == nil {
			r.refuse(e.Apply(&effect))
		}
	}
	for tag := r.uint(); tag != tagEnd; tag = r.uint() {
		key, deadline := r.string(), int64(r.uint())
		collection := func(form value.Form, element func() value.Effect) {
			apply(value.Effect{Verb: value.Create, Name: key, N: deadline, M: int64(form)})
			for left := r.uint(); left > 0 && r.err == nil; left-- {
				apply(element())
			}
		}
		switch tag {
		case tagString:
			apply(value.Effect{Verb: value.PutText, Name: key, Text: r.string(), N: deadline})
			continue
		case tagCounter:
			apply(value.Effect{Verb: value.PutCounter, Name: key, N: deadline, M: int64(r.uint())})
		case tagBitmap:
			apply(value.Effect{Verb: value.Create, Name: key, N: deadline, M: int64(value.BitsForm)})
			value.EncodeAll(value.BitsOf(r.bitmap()), apply)
		case tagHash:
			collection(value.HashForm, func() value.Effect {
				return value.Effect{Verb: value.Put, Name: r.string(), Text: r.string(), N: int64(r.uint())}
			})
		case tagList:
			collection(value.ListForm, func() value.Effect {
				return value.Effect{Verb: value.Push, Text: r.string(), N: int64(list.Back)}
			})
		case tagSet:
			collection(value.SetForm, func() value.Effect { return value.Effect{Verb: value.Put, Name: r.string()} })
		case tagZSet:
			collection(value.ZSetForm, func() value.Effect {
				return value.Effect{Verb: value.Put, Name: r.string(), M: int64(r.uint())}
			})
		default:
			r.corrupt("a record has an unknown type")
		}
		r.uint() // the memory that the value was charged
	}
}

func (r *reader) bitmap() *bitmap.Bitmap {
	length := r.uint()
	b, err := bitmap.FromRoaring([]byte(r.string()))
	if err != nil || length > bitmap.MaxBytes || int(length) < b.ByteLen() || b.Resize(int(length)) != nil {
		r.corrupt("a bitmap is malformed")
		return new(bitmap.Bitmap)
	}
	return b
}
