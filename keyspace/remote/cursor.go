package remote

import (
	"errors"
	"fmt"
)

// A cursor means nothing to any server but the one that gave it, not even to its
// replica. Where there are several, ours carry that server's id in their high bits.
const serverShift = 64 - serverIDBits

// maxRedials is how often a scan dials to find its server among Sentinel's replicas.
const maxRedials = 16

var errWideCursor = fmt.Errorf("%w: the server's cursors are wider than %d bits", errors.ErrUnsupported, serverShift)

// A scanStep runs one step of a scan through c.
type scanStep func(c *Client, cursor uint64) (page []string, next uint64, err error)

// resume runs step on the server that gave cursor. If key is no longer to be
// found there, the scan starts again, so that it repeats elements but misses none.
func (c *Client) resume(key string, cursor uint64, step scanStep) (page []string, next uint64, err error) {
	if c.cluster == nil && !c.sentinel {
		return step(c, cursor)
	}
	if err := c.usable(); err != nil {
		return nil, 0, err
	}
	server, position := cursor>>serverShift, cursor&(1<<serverShift-1)
	err = c.follow(key, func(at site) (err error) {
		if c.sentinel {
			page, next, server, err = c.resumeOnLine(cursor>>serverShift, position, step)
			return err
		}
		server = idOf(at.node.Options().Addr)
		page, next, err = step(c.via(at), choose(server == cursor>>serverShift, position, 0))
		return err
	})
	switch {
	case err != nil:
		return nil, 0, err
	case next>>serverShift != 0:
		return nil, 0, errWideCursor
	case next == 0:
		return page, 0, nil
	}
	return page, server<<serverShift | next, nil
}

// resumeOnLine is resume under Sentinel, whose pool may hold connections to
// several replicas. It also returns the server that answered.
func (c *Client) resumeOnLine(server serverID, position uint64, step scanStep) (page []string, next uint64, _ serverID, err error) {
	for dials := 0; ; dials++ {
		if server == 0 || dials == maxRedials {
			position = 0
			if server, err = c.currentServer(); err != nil {
				return nil, 0, 0, err
			}
		}
		l := c.lines.take(c.server, server)
		page, next, err = step(c.via(l.conn.WithTimeout(c.server.Options().ReadTimeout)), position)
		reached := l.server.Load()
		c.lines.put(l)
		if err != nil || position == 0 || reached == server {
			return page, next, reached, err
		}
	}
}
