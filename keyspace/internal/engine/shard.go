package engine

import (
	"sync/atomic"

	"github.com/cinnabar/cinnabar/internal/table"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

const shardCount = 256

// A shard is a hash table of entries. It fills three cache lines, of which
// readers write only to the first.
type shard struct {
	mu           rwLock
	misses       atomic.Int64 // mu counts the hits
	earliest     atomic.Int64 // no later than anything in due
	bytes        int64        // the sum of the entries' sizes
	transactions atomic.Int32 // those that hold mu or wait for it
	version      uint32       // changes whenever an entry comes or goes
	usage        *usage       // nil without an eviction policy

	entries  table.Array[Entry]
	waiters  map[queueID]*queue
	index    table.Index
	due      []int64 // see deadlines.go
	captures *capture
}

// reset empties s.
func (s *shard) reset(e *Engine) {
	s.entries, s.index, s.due, s.bytes = table.Array[Entry]{}, table.Index{}, nil, 0
	s.earliest.Store(value.Never)
	s.version++
	if e.bound != nil && e.bound.Evict {
		s.usage = new(usage)
	}
}

// find returns key's entry and id, expired or not, or nil and -1.
func (s *shard) find(key string, hash uint64) (*Entry, int) {
	if s.entries.Len() == 0 {
		return nil, -1
	}
	if id := s.index.Home(hash).Likeliest(hash); id >= 0 { // nearly always, and with no loop
		if entry := s.entries.At(id); entry.hasShortKey(key) {
			return entry, id
		}
	}
	return s.probe(key, hash)
}

func (s *shard) probe(key string, hash uint64) (*Entry, int) {
	for id := range s.index.Candidates(hash) {
		if entry := s.entries.At(id); entry.Key() == key {
			return entry, id
		}
	}
	return nil, -1
}

func (s *shard) hashOf(e *Engine) table.HashOf {
	return func(ids [table.BatchLen]uint32, n int) (hashes [table.BatchLen]uint64) {
		if s.entries.Len() > table.BatchLen { // so all the shards together outgrow the cache
			table.Expect(&s.entries, ids[:n], func(entry *Entry) *string { return &entry.data })
		}
		for i, id := range ids[:n] {
			hashes[i] = e.hash(s.entries.At(int(id)).Key())
		}
		return hashes
	}
}

// insert adds the entry of a key that is absent, and returns its id.
func (s *shard) insert(e *Engine, hash uint64, entry Entry) int {
	id := s.entries.Len()
	if id == 0 {
		e.occupied.mark(shardIndex(hash))
	}
	*s.entries.Append() = entry
	s.index.Insert(hash, id, s.hashOf(e))
	if s.usage != nil {
		s.usage.stamps.Append()
	}
	s.version++
	for widest := e.widest.Load(); widest <= int64(id); widest = e.widest.Load() {
		e.widest.CompareAndSwap(widest, int64(id)+1)
	}
	return id
}

// remove deletes an entry. The last one takes its id.
func (s *shard) remove(e *Engine, hash uint64, id int) {
	s.index.Remove(hash, id, s.hashOf(e))
	if lastID := s.entries.Len() - 1; id != lastID {
		last := s.entries.At(lastID)
		s.index.Renumber(e.hash(last.Key()), lastID, id)
		*s.entries.At(id) = *last
		s.watchDeadlines(e, id, last)
		for c := s.captures; c != nil; c = c.older {
			c.renumber(lastID, id)
		}
	}
	s.entries.Pop()
	if s.usage != nil {
		s.usage.remove(id)
	}
	s.version++
}

// countRead notes a read that found the entry with that id, or missed.
func (s *shard) countRead(e *Engine, hit bool, id int) {
	if !hit {
		s.misses.Add(1)
		return
	}
	s.use(e, id)
	s.drainHits(e, s.mu.state.Add(oneHit))
}

// drainHits keeps the hits in a lock, which is in that state, from overflowing.
func (s *shard) drainHits(e *Engine, state uint64) {
	if state >= 1<<63 {
		e.hits.Add(s.mu.takeHits())
	}
}
