package remote

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// A sentry is a connection that watches the keys of a long transaction. While it
// has seen no write, a fetch need not repeat the earlier reads, which would make
// the time grow with their square. It is only a short cut: if anything goes
// wrong with it, the fetch is made in the usual way.
type sentry struct {
	conn *redis.Conn // nil unless it is on watch
	work int         // the size of the reads so far
	wait int         // the work before which it does not try again
}

// sentryWork is where repeating the reads comes to cost more than a round trip.
const sentryWork = 300

// fetchWatched makes a read through the sentry, and reports whether it could.
func (r *reads) fetchWatched(read step) ([]fetched, bool) {
	if read.verb == "stream" || read.verb == "whole" { // WATCH misses a change to a stream's groups
		return nil, false
	}
	s, c := &r.sentry, r.client
	fresh := s.conn == nil
	if fresh {
		if s.work < max(s.wait, sentryWork) {
			return nil, false
		}
		s.wait = 2 * s.work
		node, err := c.nodeFor(r.keys[0])
		if err != nil {
			return nil, false
		}
		s.conn = borrow(node)
	}
	// The earlier reads are repeated once, after the watch has begun.
	if c = c.via(s.conn); !fresh || c.read("watch", r.keys...).done() == nil {
		results, _, err := r.fetch(c, fresh, []step{read}, nil)
		if err == nil && (fresh || undisturbed(c)) {
			return results, true
		}
	}
	s.dismiss()
	return nil, false
}

// undisturbed reports whether c's connection is watching keys that nobody has written.
func undisturbed(c *Client) bool {
	info, _, _ := c.read("client").arg("info").text()
	_, flags, found := strings.Cut(info, " flags=")
	flags, _, _ = strings.Cut(flags, " ")
	return found && !strings.Contains(flags, "d") && !strings.Contains(info, " watch=0 ")
}

func (s *sentry) dismiss() {
	if s.conn != nil {
		// If this fails the connection is broken, and go-redis does not use it again.
		_ = s.conn.Do(context.Background(), "unwatch").Err()
		_ = s.conn.Close()
		s.conn = nil
	}
}
