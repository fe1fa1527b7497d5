package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// CopyOptions are the options of [Copy].
type CopyOptions struct {
	Match   string // a Redis glob that keys must match; "" for all
	Replace bool   // overwrite the keys that dst has already

	// Progress, if set, is called with the totals after each key and each part of
	// a large one, by one goroutine at a time.
	Progress func(CopyStats)
}

// CopyStats are the totals of a [Copy].
type CopyStats struct {
	Copied  int   // keys
	Skipped int   // keys that dst had already, that went meanwhile, or that it cannot hold
	Bytes   int64 // of the strings, elements and fields read
}

const copyWorkers = 16 // keys under way at once, to overlap their round trips

// Copy copies the keys of src to dst, with their deadlines and those of fields
// and members. Either may be a [keyspace.DB] or a [Client].
//
// Each key appears in dst whole or not at all: a value is streamed into a
// scratch key named "KEY:cinnabar:scratch:...", which is then renamed. After an
// error, the keys that were copied stay, and another Copy skips them.
//
// It is no snapshot. A key that changes meanwhile may be copied as a mixture of
// its states, so stop the writers first.
//
// A key that dst cannot hold is skipped: one of a module's type, or one whose
// members have deadlines if dst is a server. Once the rest are done, the error is
// [errors.ErrUnsupported] and names the first.
func Copy(ctx context.Context, dst, src keyspace.Store, opts CopyOptions) (CopyStats, error) {
	if ctx == nil {
		return CopyStats{}, errNilContext
	}
	if isNil(dst) || isNil(src) {
		return CopyStats{}, fmt.Errorf("%w: a Store is nil", keyspace.ErrInvalidOptions)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// Writes outlast ctx, so that each has a known outcome and can be cleaned up.
	job := &copier{dst: bind(context.WithoutCancel(ctx), dst), src: bind(ctx, src), CopyOptions: opts}

	keys := make(chan string)
	var workers sync.WaitGroup
	for range copyWorkers {
		workers.Go(func() {
			for key := range keys {
				if err := job.copyAndCount(ctx, key); err != nil {
					fail(err)
				}
			}
		})
	}
	for key, err := range job.src.ScanSeq(keyspace.ScanOptions{Match: opts.Match, Count: partElements}) {
		if err != nil {
			fail(err)
		}
		if ctx.Err() != nil {
			break
		}
		if !isScratchKey(key) {
			keys <- key
		}
	}
	close(keys)
	workers.Wait()
	return job.stats, cmp.Or(context.Cause(ctx), job.unsupported)
}

func isNil(s keyspace.Store) bool { return s == nil || s == (*Client)(nil) || s == (*keyspace.DB)(nil) }

func bind(ctx context.Context, s keyspace.Store) keyspace.Store {
	if c, ok := s.(*Client); ok {
		c = c.WithContext(ctx)
		c.noReplicas = true // which may lag, and each by its own amount
		return c
	}
	return s
}

type copier struct {
	dst, src keyspace.Store
	CopyOptions

	mu          sync.Mutex // guards the rest, and calls of Progress
	stats       CopyStats
	unsupported error // about the first key that dst cannot hold
}

func (j *copier) record(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
	if j.Progress != nil {
		j.Progress(j.stats)
	}
}

func (j *copier) copyAndCount(ctx context.Context, key string) error {
	copied, err := j.copy(ctx, key)
	if errors.Is(err, errScratchLost) { // perhaps only because its fields expired
		copied, err = j.copy(ctx, key)
	}
	if err != nil {
		if err = fmt.Errorf("copying %.100q: %w", key, err); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	j.record(func() {
		j.unsupported = cmp.Or(j.unsupported, err)
		*choose(copied, &j.stats.Copied, &j.stats.Skipped)++
	})
	return nil
}

func (j *copier) copy(ctx context.Context, key string) (copied bool, err error) {
	t, err := j.src.Type(key)
	if t == keyspace.TypeNone {
		return false, err
	}
	if !j.Replace {
		if n, err := j.dst.Exists(key); n > 0 || err != nil {
			return false, err
		}
	}
	progress := func(bytes int) error {
		j.record(func() { j.stats.Bytes += int64(bytes) })
		return ctx.Err()
	}
	if t == keyspace.TypeString {
		text, err := j.src.GetRange(key, 0, partBytes)
		if err != nil {
			return false, err
		}
		if len(text) <= partBytes { // one command writes it whole, so it needs no stage
			if err := progress(len(text)); err != nil {
				return false, err
			}
			return j.finish(key, func(deadline time.Time) (bool, error) {
				r, err := j.dst.SetWith(key, text, keyspace.SetOptions{NX: !j.Replace, Deadline: deadline})
				return r.Written, err
			})
		}
	}
	s := stage{dst: j.dst, name: scratchKey(key)}
	defer s.discard()
	if l, ok := layouts[t]; ok {
		err = s.fill(l, l.parts(j.src, key), progress)
	} else if err = (streamCopy{&s, j.src, key, progress}).run(); isGone(err) {
		return false, errScratchLost // the next try finds what is left
	}
	if err != nil {
		return false, err
	}
	return j.finish(key, func(deadline time.Time) (bool, error) { return s.publish(key, deadline, j.Replace) })
}

// finish calls publish with key's deadline, unless key has gone, which would
// have cut its value short.
func (j *copier) finish(key string, publish func(deadline time.Time) (bool, error)) (bool, error) {
	deadline, state, err := j.src.ExpireTime(key)
	if state == keyspace.Missing {
		return false, err
	}
	return publish(deadline)
}
