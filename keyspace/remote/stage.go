package remote

import (
	"errors"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A stage is the scratch key in which a copy is built.
type stage struct {
	dst    keyspace.Store
	name   string
	exists bool // with a TTL, which a key made afresh would lack
	dirty  bool // whether there may be something to delete
}

func (s *stage) add(part chunk) error {
	s.dirty = true
	if err := part.addTo(s.dst, s.name); err != nil {
		return err
	}
	exists, err := s.dst.ExpireWith(s.name, scratchTTL, keyspace.ExpireOptions{XX: s.exists})
	if err == nil && s.exists && !exists {
		return errScratchLost
	}
	s.exists = exists
	return err
}

// publish renames the stage to key, and reports whether it did.
func (s *stage) publish(key string, deadline time.Time, replace bool) (done bool, err error) {
	if !s.exists {
		return false, nil // every field had expired
	}
	if c, ok := s.dst.(*Client); ok && deadline.IsZero() {
		return s.publishForEver(c, key, replace)
	}
	if deadline.IsZero() {
		done, err = s.dst.Persist(s.name)
	} else {
		done, err = s.dst.ExpireAt(s.name, deadline)
	}
	switch {
	case err != nil:
		return false, err
	case !done:
		return false, errScratchLost
	case replace:
		err = s.dst.Rename(s.name, key)
	default:
		done, err = s.dst.RenameNX(s.name, key)
	}
	if errors.Is(err, keyspace.ErrNoSuchKey) && !deadline.IsZero() {
		return false, nil // the deadline has passed
	}
	s.dirty = !done || err != nil
	return !s.dirty, err
}

var renameAndPersist = writeScript(`
if redis.call('exists', KEYS[1]) == 0 then return -1 end
if redis.call(ARGV[1], KEYS[1], KEYS[2]) == 0 then return 0 end
return redis.call('persist', KEYS[2])`)

// publishForEver is publish in one step, so that a crash cannot leave the stage
// on a server with no TTL.
func (s *stage) publishForEver(c *Client, key string, replace bool) (done bool, err error) {
	outcome, err := c.eval(renameAndPersist, s.name, key).arg(choose(replace, "rename", "renamenx")).int64()
	if outcome < 0 {
		return false, errScratchLost
	}
	s.dirty = outcome == 0
	return !s.dirty, err
}

func (s *stage) discard() {
	if s.dirty {
		_, _ = s.dst.Del(s.name) // failing that, its TTL removes it
	}
}
