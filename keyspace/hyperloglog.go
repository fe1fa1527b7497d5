package keyspace

import (
	"errors"
	"fmt"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/hll"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// ErrCorruptHyperLogLog reports a string that starts as a HyperLogLog does, but is damaged.
var ErrCorruptHyperLogLog = hll.ErrCorrupt

// sketchError is the error of a command for what package hll finds at key.
func sketchError(key string, err error) error {
	if err != nil && errors.Is(err, hll.ErrForeign) {
		err = fmt.Errorf("%w: %w", ErrWrongType, err)
	}
	return engine.KeyError(key, err)
}

// PFAdd adds elements to the HyperLogLog at key, which it creates if need be, and
// reports whether that changed it. A HyperLogLog is a string of at most 12 KB in
// Redis's own encoding. Any other string is [ErrWrongType].
//
// Cost: O(m). Redis: PFADD.
func (c *Commands) PFAdd(key string, elements ...string) (changed bool, err error) {
	return write(c, key, func(k *engine.Key) (bool, error) {
		e, err := k.Lookup(value.StringKind)
		if e != nil && e.Form != value.SketchForm {
			err = sketchError(key, hll.Check(value.SketchBytes(&e.Stored)))
		}
		if err != nil {
			return false, err
		}
		return editKey(k, create, func(s *value.Sketch, j *value.Journal) (changed bool, _ error) {
			if changed = e == nil; changed {
				s.Start(j)
			}
			for _, element := range elements {
				raised, err := s.Add(j, element)
				if err != nil {
					return false, sketchError(key, err)
				}
				changed = changed || raised
			}
			return changed, nil
		})
	})
}

// PFCount estimates how many distinct elements the HyperLogLogs at keys have seen
// between them, with a standard error of 0.81%. It is Redis's estimate to the digit.
//
// Cost: O(1) for each key. Redis: PFCOUNT.
func (c *Commands) PFCount(keys ...string) (n int64, err error) {
	switch len(keys) {
	case 0:
		return 0, errNoKeys
	case 1:
		var r engine.Reading
		if found, err := c.access.Read(&r, keys[0], value.StringKind); !found {
			return 0, err
		}
		n, err = value.CountSketch(&r.Stored)
		r.Close()
		return n, sketchError(keys[0], err)
	}
	return readKeys(c, keys, func(op *engine.Op) (int64, error) {
		var union hll.Union
		if err := unite(&union, op, keys); err != nil {
			return 0, err
		}
		return union.Count()
	})
}

// PFMerge makes the HyperLogLog at dst, which it creates if need be, count all that
// those at keys have seen too. Its deadline stays.
//
// Cost: O(1) for each key. Redis: PFMERGE.
func (c *Commands) PFMerge(dst string, keys ...string) error {
	all := append([]string{dst}, keys...)
	_, err := writeKeys(c, all, func(op *engine.Op) (none struct{}, _ error) {
		var union hll.Union
		if err := unite(&union, op, all); err != nil {
			return none, err
		}
		k, old := op.Handle(dst), []byte(hll.Empty)
		if e := k.Entry(); e != nil {
			old = value.SketchBytes(&e.Stored)
		}
		return none, k.Put(value.SketchOf(union.Store(old)), k.Entry().Deadline())
	})
	return err
}

func unite(union *hll.Union, op *engine.Op, keys []string) error {
	for _, key := range keys {
		s, err := lookup(op, key, value.StringKind)
		if s.Form != value.NoForm {
			err = sketchError(key, union.Add(value.SketchBytes(s)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
