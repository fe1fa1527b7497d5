package remote

import (
	"iter"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/cursor"
)

// The most that one chunk holds, roughly.
const (
	chunkElements = 1000
	chunkBytes    = 1 << 20
)

// A chunk is a value or a part of one. It fills the field that its type uses.
type chunk struct {
	of      keyspace.Type
	text    string
	items   []string                       // of a list or a set
	fields  map[time.Time][]keyspace.Field // by deadline, or the zero Time
	members []keyspace.Z
	last    bool
}

// A source is a Store or a Tx, to read chunks from.
type source interface {
	GetRange(key string, start, stop int) (string, error)
	LRange(key string, start, stop int) ([]string, error)
	SScan(key string, cursor uint64, opts keyspace.ScanOptions) ([]string, uint64, error)
	ZScan(key string, cursor uint64, opts keyspace.ScanOptions) ([]keyspace.Z, uint64, error)
	HScan(key string, cursor uint64, opts keyspace.ScanOptions) ([]keyspace.Field, uint64, error)
	HExpireTime(key string, names ...string) ([]keyspace.FieldDeadline, error)
}

// chunks yields the value at key, which is of type t.
func chunks(src source, key string, t keyspace.Type) iter.Seq2[chunk, error] {
	return cursor.Seq(func(at uint64) (_ []chunk, next uint64, err error) {
		c, step := chunk{of: t}, keyspace.ScanOptions{Count: chunkElements}
		switch t {
		case keyspace.TypeString:
			if c.text, err = src.GetRange(key, int(at), int(at)+chunkBytes-1); len(c.text) == chunkBytes {
				next = at + chunkBytes
			}
		case keyspace.TypeList:
			if c.items, err = src.LRange(key, int(at), int(at)+chunkElements-1); len(c.items) == chunkElements {
				next = at + chunkElements
			}
		case keyspace.TypeSet:
			c.items, next, err = src.SScan(key, at, step)
		case keyspace.TypeZSet:
			c.members, next, err = src.ZScan(key, at, step)
		case keyspace.TypeHash:
			var fields []keyspace.Field
			var deadlines []keyspace.FieldDeadline
			if fields, next, err = src.HScan(key, at, step); len(fields) > 0 {
				deadlines, err = src.HExpireTime(key, convert(fields, func(f keyspace.Field) string { return f.Name })...)
				c.fields = byDeadline(fields, deadlines)
			}
		}
		c.last = next == 0
		return []chunk{c}, next, err
	})
}

func byDeadline(fields []keyspace.Field, deadlines []keyspace.FieldDeadline) map[time.Time][]keyspace.Field {
	groups := make(map[time.Time][]keyspace.Field)
	for i, d := range deadlines[:min(len(deadlines), len(fields))] {
		if d.State != keyspace.Missing {
			groups[d.Deadline] = append(groups[d.Deadline], fields[i])
		}
	}
	return groups
}

// addTo adds c to the value at key, which it creates if need be.
func (c chunk) addTo(dst keyspace.Store, key string) (err error) {
	switch {
	case c.of == keyspace.TypeString:
		_, err = dst.Append(key, c.text)
	case c.of == keyspace.TypeList && len(c.items) > 0:
		_, err = dst.RPush(key, c.items...)
	case len(c.items) > 0:
		_, err = dst.SAdd(key, c.items...)
	case len(c.members) > 0:
		_, err = dst.ZAdd(key, c.members...)
	}
	for deadline, fields := range c.fields {
		if _, err := dst.HSetExWith(key, keyspace.HSetExOptions{Deadline: deadline}, fields...); err != nil {
			return err
		}
	}
	return err
}

// size returns how many elements c has, and their bytes.
func (c chunk) size() (elements, bytes int) {
	elements, bytes = len(c.items)+len(c.members), len(c.text)
	for _, item := range c.items {
		bytes += len(item)
	}
	for _, m := range c.members {
		bytes += len(m.Member)
	}
	for _, fields := range c.fields {
		elements += len(fields)
		for _, f := range fields {
			bytes += len(f.Name) + len(f.Value)
		}
	}
	return elements, bytes
}

// content is all that a key holds. The zero value is a missing key.
type content struct {
	chunks   []chunk
	deadline time.Time // zero if there is none
}

// writeTo replaces key with c.
func (c content) writeTo(dst keyspace.Store, key string) error {
	_, err := dst.Del(key)
	for i := 0; err == nil && i < len(c.chunks); i++ {
		err = c.chunks[i].addTo(dst, key)
	}
	if err == nil && !c.deadline.IsZero() {
		_, err = dst.ExpireAt(key, c.deadline)
	}
	return err
}
