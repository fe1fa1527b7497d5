package snapshot

import (
	"io"
	"math"
	"math/bits"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// The tag that starts a record. These numbers are in users' files.
const (
	tagEnd     = 0
	tagString  = 1
	tagCounter = 2
	tagBitmap  = 3
	tagHash    = 4
	tagList    = 5
	tagSet     = 6
	tagZSet    = 7
)

// Save writes one instant of e to out.
func Save(e *engine.Engine, out io.Writer) error {
	var w *writer
	start := func() { // not before the instant is marked, since out may be slow
		if w == nil {
			w = newWriter(out)
		}
	}
	err := e.Snapshot(func(entry *engine.Entry, now int64) error {
		start()
		w.record(entry, now)
		return w.err
	})
	if err != nil {
		return err
	}
	start()
	w.uint(tagEnd)
	w.flush()
	return w.err
}

func (w *writer) deadline(deadline int64) {
	if deadline == value.Never {
		deadline = 0
	}
	w.uint(uint64(deadline))
}

func (w *writer) head(tag uint64, entry *engine.Entry) {
	w.uint(tag)
	w.string(entry.Key())
	w.deadline(entry.Deadline())
}

func (w *writer) record(entry *engine.Entry, now int64) {
	switch v := entry.Value().(type) {
	case *value.Counter:
		w.head(tagCounter, entry)
		w.uint(uint64(v.Int()))
	case *value.Bits:
		b := entry.AsString().Bitmap()
		var portable strings.Builder
		if err := b.WriteRoaring(&portable); err != nil {
			w.err = err
		}
		w.head(tagBitmap, entry)
		w.uint(uint64(b.ByteLen()))
		w.string(portable.String())
	case *value.Hash:
		w.head(tagHash, entry)
		w.uint(uint64(v.Len(now)))
		v.Each(now, func(name, text string) {
			w.string(name)
			w.string(text)
			w.deadline(v.Deadline(name))
		})
	case *value.List:
		w.head(tagList, entry)
		w.uint(uint64(v.Items().Len()))
		for item := range v.Items().All() {
			w.string(item)
		}
	case *value.Set:
		w.head(tagSet, entry)
		w.uint(uint64(v.Len()))
		for member := range v.All() {
			w.string(member)
		}
	case *value.ZSet:
		w.head(tagZSet, entry)
		w.uint(uint64(v.Members().Len()))
		for member, score := range v.Members().All() {
			w.string(member)
			w.uint(bits.ReverseBytes64(math.Float64bits(score))) // short for round numbers
		}
	default:
		w.head(tagString, entry)
		w.string(entry.Text())
		return
	}
	w.uint(uint64(entry.Value().Size()))
}
