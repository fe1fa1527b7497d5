package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// How long a call that was certainly not applied goes on being sent again.
const (
	migrationPatience = time.Minute
	failoverPatience  = 5 * time.Second
	serverPatience    = 500 * time.Millisecond // a lone server has no successor, though its name may

	longestPause = 50 * time.Millisecond
)

// patience returns for how long to repeat a call that gave err. It is zero unless
// the call was certainly not applied, and the cause is one that passes.
func (c *Client) patience(err error) time.Duration {
	failsOver := c.cluster != nil || c.sentinel
	switch {
	case errors.Is(err, keyspace.ErrUnknownOutcome):
		return 0
	case c.cluster != nil && (repliedWith(err, "MOVED ", "ASK ", "TRYAGAIN ") || cutShortByMigration(err)):
		return migrationPatience
	case repliedWith(err, "CLUSTERDOWN ", "READONLY ", "LOADING ", "MASTERDOWN ", "UNBLOCKED force unblock"):
		return choose(failsOver, failoverPatience, serverPatience)
	case failsOver && unreachable(err):
		return failoverPatience
	}
	return 0
}

// retry calls attempt until it succeeds, fails for good, or has used up its patience.
func (c *Client) retry(attempt func() error) error {
	var firstFailure time.Time
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, longestPause) {
		err := attempt()
		if err == nil {
			return nil
		}
		patience := c.patience(err)
		if patience > 0 || disconnected(err) {
			c.reloadSlots()
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		if time.Since(firstFailure) >= patience {
			return err
		}
		sleep(c.ctx, pause/2+rand.N(pause/2))
		if err := c.usable(); err != nil {
			return err
		}
	}
}

// reloadSlots has go-redis ask in the background where the slots are. By itself
// it does not when a command that it may not resend fails.
func (c *Client) reloadSlots() {
	if c.cluster != nil {
		c.cluster.ReloadState(c.ctx)
	}
}

// A site is the master that has a key just now.
type site struct {
	node   *redis.Client
	asking bool // it is importing the slot, and wants ASKING before each command
}

// follow is retry for work that needs one server: it calls attempt with key's
// master, and again wherever attempt's error redirects it.
func (c *Client) follow(key string, attempt func(at site) error) error {
	var next site
	return c.retry(func() (err error) {
		at := next
		if next = (site{}); at.node == nil {
			if at.node, err = c.nodeFor(key); err != nil {
				return translate(err, false)
			}
		}
		if err = attempt(at); err != nil && c.cluster != nil {
			next = c.redirect(at, err)
		}
		return err
	})
}

// redirect returns the site that err names, if it is a MOVED or an ASK.
func (c *Client) redirect(from site, err error) site {
	addr, asking := redis.IsAskError(err)
	if !asking {
		addr, _ = redis.IsMovedError(err)
	}
	colon := strings.LastIndexByte(addr, ':')
	if colon < 0 {
		return site{}
	}
	host := strings.Trim(addr[:colon], "[]")
	if host == "" { // the same host as before
		host, _, _ = net.SplitHostPort(from.node.Options().Addr)
	}
	return site{node: c.lines.visit(c.cluster, from.node, net.JoinHostPort(host, addr[colon+1:])), asking: asking}
}

// Process runs one command at s, on any connection of its pool. It repeats a read
// whose connection broke, which a cluster's client does and its nodes' do not.
func (s site) Process(ctx context.Context, cmd redis.Cmder) error {
	err := s.processOnce(ctx, cmd)
	if !cmd.NoRetry() && disconnected(err) {
		err = s.processOnce(ctx, cmd)
	}
	return err
}

func (s site) processOnce(ctx context.Context, cmd redis.Cmder) error {
	if !s.asking {
		return s.node.Process(ctx, cmd)
	}
	conn := borrow(s.node)
	defer conn.Close()
	return s.over(conn).Process(ctx, cmd)
}

// borrow returns one connection of node's pool, which must be closed. WithTimeout
// copies the options, to which Conn would otherwise write without node's lock.
func borrow(node *redis.Client) *redis.Conn {
	return node.WithTimeout(node.Options().ReadTimeout).Conn()
}

// over returns a route through conn, which is a single connection to s.
func (s site) over(conn processor) processor {
	if s.asking {
		return asking{conn}
	}
	return conn
}

// asking is a connection to a node that is importing a slot.
type asking struct{ conn processor }

func (a asking) Process(ctx context.Context, cmd redis.Cmder) error {
	if err := ask(ctx, a.conn); err != nil {
		return err
	}
	return a.conn.Process(ctx, cmd)
}

// ask admits conn's next command, or MULTI, to a slot that is being imported.
func ask(ctx context.Context, conn processor) error {
	if err := conn.Process(ctx, redis.NewStatusCmd(ctx, "asking")); err != nil {
		return unsent{err}
	}
	return nil
}

// sleep returns after d, or when ctx ends.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
