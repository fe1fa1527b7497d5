package engine

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

const (
	captureBatch = 1024 // entries taken under one hold of a shard's lock
	cloneBelow   = 256  // bytes; a smaller value is cheaper to copy than to pin
)

// A capture is one snapshot's view of a shard, as it was when the snapshot
// began. The shard's lock guards it.
type capture struct {
	unsaved *bitset.BitSet // the ids of the entries that are neither changed nor kept
	next    int            // none of those is this high
	kept    []Entry        // copies of entries, waiting to be saved
	// pinned has the values that kept entries share with the shard. A write
	// clones such a value instead of changing it.
	pinned map[*value.Box]struct{}
	older  *capture // of another snapshot in progress
}

// preserve lets every snapshot keep an entry that is about to change.
func (s *shard) preserve(id int) {
	for c := s.captures; c != nil; c = c.older {
		c.keep(s, id)
	}
}

func (s *shard) pinned(box *value.Box) bool {
	for c := s.captures; c != nil; c = c.older {
		if _, pinned := c.pinned[box]; pinned {
			return true
		}
	}
	return false
}

func (c *capture) keep(s *shard, id int) {
	if !c.unsaved.Test(uint(id)) {
		return
	}
	c.unsaved.Clear(uint(id))
	entry := *s.entries.At(id)
	if v := entry.Value(); v != nil && v.Size() < cloneBelow {
		entry.box = v.Clone().Boxed()
	} else if v != nil {
		if c.pinned == nil {
			c.pinned = make(map[*value.Box]struct{})
		}
		c.pinned[entry.box] = struct{}{}
	}
	c.kept = append(c.kept, entry)
}

// renumber follows an entry into the place of one that has been preserved.
func (c *capture) renumber(from, to int) {
	if c.unsaved.Test(uint(from)) {
		c.unsaved.Clear(uint(from)).Set(uint(to))
	}
}

// Snapshot passes save every entry that was alive at one instant, and that
// instant. It holds no lock while save runs.
func (e *Engine) Snapshot(save func(entry *Entry, now int64) error) error {
	captures := make([]capture, shardCount)
	op := e.newOp(writing)
	if err := op.lockAll(); err != nil {
		return err
	}
	now := op.Now()
	for i := range e.shards {
		s := &e.shards[i]
		captures[i] = capture{unsaved: bitset.New(uint(s.entries.Len())).SetAll(), next: s.entries.Len(), older: s.captures}
		s.captures = &captures[i]
	}
	op.release()

	done := 0
	defer func() {
		for i := done; i < shardCount; i++ {
			e.shards[i].endCapture(&captures[i])
		}
	}()
	var batch []Entry
	for done < shardCount {
		var err error
		s, c := &e.shards[done], &captures[done]
		if batch, err = s.nextBatch(e, c, batch); err != nil {
			return err
		}
		if len(batch) == 0 {
			s.endCapture(c)
			done++
		}
		for i := range batch {
			if entry := &batch[i]; !entry.expired(now) {
				if err := save(entry, now); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// nextBatch lets go of the batch that has been saved and returns another, which
// is empty at the end.
func (s *shard) nextBatch(e *Engine, c *capture, saved []Entry) ([]Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.closed.Load() {
		return nil, ErrClosed
	}
	for i := range saved {
		if saved[i].box != nil {
			delete(c.pinned, saved[i].box)
		}
	}
	clear(saved)
	for c.next > 0 && len(c.kept) < captureBatch {
		c.next--
		c.keep(s, c.next)
	}
	batch := c.kept
	c.kept = saved[:0]
	return batch, nil
}

func (s *shard) endCapture(c *capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for link := &s.captures; *link != nil; link = &(*link).older {
		if *link == c {
			*link = c.older
			break
		}
	}
	*c = capture{}
}
