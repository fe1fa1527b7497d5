package keyspace

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/pubsub"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
	"github.com/cinnabar/cinnabar/keyspace/internal/wal"
)

// DB is a database in this process's memory, safe for concurrent use. Besides
// the methods of [Commands], it has the blocking commands, transactions and
// snapshots. [Open] returns a durable one, and [New] and [Load] one that ends
// with the process.
type DB struct {
	Commands
	sealed
	engine     *engine.Engine
	log        *wal.Log // nil unless it is from Open
	savingFile sync.Mutex
}

type sealed = seal.Seal

// Options configure a [DB]. The zero value is a DB with no bound.
type Options struct {
	// MaxMemory bounds the heap bytes that keys and values take, by an
	// estimate. Zero means no bound.
	MaxMemory int64
	// Eviction says what happens at MaxMemory.
	Eviction Eviction
	// OnRemove, if set, is called once for each key that expires or is evicted.
	// It runs on a goroutine of the DB's, one call at a time and in order, and may
	// call the DB. No write waits for it, but its backlog counts towards MaxMemory.
	// A panic in it is logged with log/slog.
	OnRemove func(key string, reason Reason)
	// CheckSlots refuses with [ErrCrossSlot] the calls that a Redis cluster
	// would, so that a program can be tested before it moves to one.
	CheckSlots bool
	// Sync says when writes reach the disk. Only [Open] takes it.
	Sync SyncMode
}

// Eviction is a policy for making room at [Options.MaxMemory]. A write that no
// eviction could make room for fails with [ErrOutOfMemory] and evicts nothing.
type Eviction uint8

// The policies, named as in Redis's maxmemory-policy. Each compares a sample.
const (
	NoEviction  Eviction = iota // drop nothing; refuse writes that grow
	AllKeysLRU                  // drop the least recently used key
	AllKeysLFU                  // drop the least frequently used key
	VolatileLRU                 // AllKeysLRU among the keys with a deadline
	VolatileLFU                 // AllKeysLFU among the keys with a deadline
)

// Reason says why [Options.OnRemove] is called.
type Reason uint8

// The reasons. A hash whose last field expires is Expired too.
const (
	Expired Reason = iota
	Evicted
)

// String returns "expired" or "evicted".
func (r Reason) String() string {
	if r == Evicted {
		return "evicted"
	}
	return "expired"
}

// New returns an empty DB. It runs nothing while no deadline is due, and is
// collected like any other value if it is dropped without [DB.Close].
func New(opts Options) (*DB, error) {
	return build(opts, func(*DB) error { return nil })
}

// build returns a DB that fill has given its keys, and perhaps a log.
func build(opts Options, fill func(*DB) error) (*DB, error) {
	db, err := recovering(opts)
	if err != nil {
		return nil, err
	}
	if err = fill(db); err == nil {
		err = db.start(opts)
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

func recovering(opts Options) (*DB, error) {
	switch {
	case opts.MaxMemory < 0:
		return nil, invalidOptions("MaxMemory is negative")
	case opts.Eviction > VolatileLFU:
		return nil, invalidOptions(fmt.Sprintf("unknown Eviction %d", opts.Eviction))
	case opts.Eviction != NoEviction && opts.MaxMemory == 0:
		return nil, invalidOptions("Eviction needs a MaxMemory")
	case opts.Sync != SyncAlways:
		return nil, invalidOptions("Sync needs a DB from Open")
	}
	db := &DB{engine: engine.New(engine.Config{
		MaxMemory:  opts.MaxMemory,
		CheckSlots: opts.CheckSlots,
		Policy: engine.Policy{
			Evict:       opts.Eviction != NoEviction,
			OnlyTTL:     opts.Eviction == VolatileLRU || opts.Eviction == VolatileLFU,
			ByFrequency: opts.Eviction == AllKeysLFU || opts.Eviction == VolatileLFU,
		},
	})}
	db.sealed = seal.Around(db.engine)
	db.broker = pubsub.New()
	db.access.Direct(db.engine)
	return db, nil
}

func (db *DB) start(opts Options) error {
	var log engine.Log
	if db.log != nil {
		log = db.log
	}
	if opts.OnRemove != nil {
		db.engine.OnRemove(func(key string, evicted bool) {
			if evicted {
				opts.OnRemove(key, Evicted)
			} else {
				opts.OnRemove(key, Expired)
			}
		})
	}
	return db.engine.Start(log)
}

// Close waits for running commands, frees every key and releases blocked
// callers. They and all later commands get [ErrClosed]. OnRemove is not
// called again, though a call in progress may finish. Closing twice is fine.
//
// A DB from [Open] first finishes any compaction, and then syncs its log and
// releases its directory, even if it returns an error.
func (db *DB) Close() error {
	if db.engine == nil {
		return nil
	}
	if db.log != nil {
		if err := db.outsideTransactions(); err != nil && !errors.Is(err, ErrClosed) {
			return err
		}
		db.log.StopCompacting()
	}
	return db.close()
}

func (db *DB) close() error {
	if err := db.engine.Close(); err != nil {
		return err
	}
	if db.broker.Close(); db.log == nil {
		return nil
	}
	return db.log.Close()
}

// Stats are a DB's totals. They marshal to JSON, so expvar can publish them:
//
//	expvar.Publish("cache", expvar.Func(func() any { return db.Stats() }))
type Stats struct {
	Keys      int   `json:"keys"`      // live keys
	Bytes     int64 `json:"bytes"`     // the estimate that MaxMemory bounds
	Hits      int64 `json:"hits"`      // reads of a value that found its key
	Misses    int64 `json:"misses"`    // and those that did not
	Expiries  int64 `json:"expiries"`  // expired keys reclaimed
	Evictions int64 `json:"evictions"` // keys dropped to make room

	// The rest are zero unless the DB is from [Open]. Only LogBytes outlasts it.
	LogBytes        int64     `json:"log_bytes,omitzero"` // logged since the last compaction
	LastSync        time.Time `json:"last_sync,omitzero"`
	LastCompaction  time.Time `json:"last_compaction,omitzero"`  // that succeeded
	CompactionError string    `json:"compaction_error,omitzero"` // if the last attempt failed
	RefusedWrites   int64     `json:"refused_writes,omitzero"`   // that could not be logged
}

// Stats returns the totals, or zeros after Close. Commands go on while it adds
// them up, so they are not those of one instant. It waits for none, and Bytes
// may be 1 KiB out for each key that a command is writing meanwhile.
//
// Cost: O(1). Redis: INFO.
func (db *DB) Stats() Stats {
	if db.engine == nil {
		return Stats{}
	}
	e := db.engine.Stats()
	stats := Stats{Keys: e.Keys, Bytes: e.Bytes, Hits: e.Hits, Misses: e.Misses, Expiries: e.Expiries, Evictions: e.Evictions}
	if db.log != nil {
		log := db.log.Stats()
		stats.LogBytes, stats.RefusedWrites = log.Bytes, log.Refused
		stats.LastSync, stats.LastCompaction = log.LastSync, log.LastCompaction
		if log.CompactionError != nil {
			stats.CompactionError = log.CompactionError.Error()
		}
	}
	return stats
}
