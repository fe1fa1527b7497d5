package remote

import (
	"errors"
	"iter"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A scratch key that a crash leaves behind lasts this long.
const scratchTTL = 10 * time.Minute

var errScratchLost = errors.New("the unfinished copy was evicted or deleted")

// A stage is the scratch key in which a copy is built. Eviction may take it
// between any two commands, and the next write would make it afresh.
type stage struct {
	dst    keyspace.Store
	name   string
	exists bool // with a TTL, which a key made afresh would lack
	dirty  bool // whether there may be something to delete
}

// write runs command, which must be a single one that leaves the stage in
// existence, and makes sure that it added to what was there.
func (s *stage) write(command func() error) error {
	s.dirty = true
	if err := command(); err != nil {
		return err
	}
	renewed, err := s.dst.ExpireWith(s.name, scratchTTL, keyspace.ExpireOptions{XX: s.exists})
	if err == nil && !renewed {
		return errScratchLost
	}
	s.exists = true
	return err
}

// fill copies parts to the stage, and calls progress before each.
func (s *stage) fill(l layout, parts iter.Seq2[[]element, error], progress func(bytes int) error) error {
	held, expiring := 0, 0
	for part, err := range parts {
		if err == nil {
			err = progress(bytesOf(part...))
		}
		if err == nil {
			err = s.write(func() error {
				added, err := l.add(s.dst, s.name, part)
				held += added
				return err
			})
		}
		if err != nil {
			return err
		}
		timed, deleted, err := s.setDeadlines(l, part)
		if err != nil {
			return err
		}
		held, expiring = held-deleted, expiring+timed
		s.exists = held > 0
	}
	// A failover can lose some of the writes, and leave the TTL.
	n, err := l.length(s.dst, s.name)
	if err == nil && n < held-expiring {
		return errScratchLost
	}
	return err
}

// setDeadlines returns how many elements of part are to expire, and how many did at once.
func (s *stage) setDeadlines(l layout, part []element) (timed, deleted int, err error) {
	groups := map[time.Time][]string{}
	for _, e := range part {
		if !e.deadline.IsZero() {
			groups[e.deadline] = append(groups[e.deadline], e.name)
		}
	}
	for deadline, names := range groups {
		outcomes, err := l.expireAt(s.dst, s.name, deadline, names...)
		if err != nil {
			return 0, 0, err
		}
		for _, outcome := range outcomes {
			*choose(outcome == keyspace.FieldDeleted, &deleted, &timed)++
		}
	}
	return timed, deleted, nil
}

// publish renames the stage to key and gives it deadline, in one step, and
// reports whether it did.
func (s *stage) publish(key string, deadline time.Time, replace bool) (done bool, err error) {
	if !s.exists {
		return false, nil // every element had expired
	}
	if c, ok := s.dst.(*Client); ok {
		done, err = c.eval(renameWithDeadline, s.name, key).arg(choose(replace, "rename", "renamenx")).
			argIf(!deadline.IsZero(), unixMillis(deadline)).bool()
	} else {
		done, err = emulate(s.dst.Update, []string{s.name, key}, func(tx *keyspace.Tx) (bool, error) {
			return s.rename(tx, key, deadline, replace)
		})
	}
	if errors.Is(err, keyspace.ErrNoSuchKey) {
		return false, errScratchLost
	}
	s.dirty = !done
	return done, err
}

var renameWithDeadline = freeingScript(`
if redis.call(ARGV[1], KEYS[1], KEYS[2]) == 0 then return 0 end
if ARGV[2] then redis.call('pexpireat', KEYS[2], ARGV[2]) else redis.call('persist', KEYS[2]) end
return 1`)

// rename is renameWithDeadline on a DB.
func (s *stage) rename(tx *keyspace.Tx, key string, deadline time.Time, replace bool) (done bool, err error) {
	if replace {
		done, err = true, tx.Rename(s.name, key)
	} else {
		done, err = tx.RenameNX(s.name, key)
	}
	switch {
	case err != nil || !done:
	case deadline.IsZero():
		_, err = tx.Persist(key)
	default:
		_, err = tx.ExpireAt(key, deadline)
	}
	return done, err
}

func (s *stage) discard() {
	if s.dirty {
		_, _ = s.dst.Del(s.name) // failing that, its TTL removes it
	}
}
