package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	maxIdleLines = 64

	// unblockTimeout is how long a cancelled wait goes on hoping for its reply.
	unblockTimeout = 5 * time.Second
)

// lines keeps the connections for blocking commands. They stay out of go-redis's
// pool, which enough waiters would fill, leaving no way to push or to cancel.
type lines struct {
	open    context.Context // ends at Close
	shut    context.CancelFunc
	mu      sync.Mutex
	idle    []*line // the longest idle first
	inUse   int
	visited map[string]*redis.Client // by address
	settled sync.Cond                // signals that inUse has fallen
}

func newLines() *lines {
	ls := &lines{visited: map[string]*redis.Client{}}
	ls.open, ls.shut = context.WithCancel(context.Background())
	ls.settled.L = &ls.mu
	return ls
}

// take returns a line to node's server, which must be given back with put.
func (ls *lines) take(node *redis.Client) *line {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.inUse++
	for i, l := range slices.Backward(ls.idle) {
		if l.node == node {
			ls.idle = slices.Delete(ls.idle, i, i+1)
			return l
		}
	}
	return newLine(ls, node)
}

func (ls *lines) put(l *line) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.inUse--
	ls.settled.Broadcast()
	if l.hungUp.Load() || ls.open.Err() != nil {
		l.conn.Close()
		return
	}
	if ls.idle = append(ls.idle, l); len(ls.idle) > maxIdleLines {
		ls.idle[0].conn.Close()
		ls.idle = slices.Delete(ls.idle, 0, 1)
	}
}

// close waits for the lines in use, which need the user's client to be interrupted.
func (ls *lines) close() {
	ls.shut()
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.idle {
		l.conn.Close()
	}
	for ls.idle = nil; ls.inUse > 0; {
		ls.settled.Wait()
	}
	for _, node := range ls.visited {
		node.Close()
	}
}

// visit returns a client like from for the node at addr. go-redis has no way to
// ask for its own, and a node that is importing its first slot is on no map.
func (ls *lines) visit(cluster *redis.ClusterClient, from *redis.Client, addr string) *redis.Client {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.visited[addr] == nil {
		o := connectingAs(from.Options())
		o.Addr, o.MaxIdleConns = addr, 2
		ls.visited[addr] = cluster.Options().NewClient(o)
	}
	return ls.visited[addr]
}

// connectingAs returns options for a client that connects and logs in as one with
// o does. o itself has been filled in by go-redis, and cannot be used twice.
func connectingAs(o *redis.Options) *redis.Options {
	const none = -1
	return &redis.Options{
		Network: o.Network, Addr: o.Addr, Dialer: o.Dialer, TLSConfig: o.TLSConfig, OnConnect: o.OnConnect,
		Protocol: o.Protocol, DB: o.DB, ClientName: o.ClientName, DisableIdentity: true,
		Username: o.Username, Password: o.Password, AuthEmptyPassword: o.AuthEmptyPassword,
		CredentialsProvider:          o.CredentialsProvider,
		CredentialsProviderContext:   o.CredentialsProviderContext,
		StreamingCredentialsProvider: o.StreamingCredentialsProvider,

		DialTimeout: o.DialTimeout, DialerRetries: o.DialerRetries, DialerRetryTimeout: o.DialerRetryTimeout,
		ReadTimeout: cmp.Or(o.ReadTimeout, none), WriteTimeout: cmp.Or(o.WriteTimeout, none),
		ContextTimeoutEnabled: o.ContextTimeoutEnabled, MaxRetries: none, PoolSize: o.PoolSize, PoolTimeout: o.PoolTimeout,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}

// A line is one connection with no read timeout.
type line struct {
	owner  *lines
	node   *redis.Client // the user's client for the same server
	conn   *redis.Client // with a pool of one
	id     atomic.Int64  // the server's name for the connection
	hungUp atomic.Bool
}

func newLine(owner *lines, node *redis.Client) *line {
	l, o := &line{owner: owner, node: node}, node.Options()
	l.conn = redis.NewClient(&redis.Options{
		Network: o.Network, Addr: o.Addr, DialTimeout: o.DialTimeout, TLSConfig: o.TLSConfig,
		Protocol: o.Protocol, DB: o.DB, ClientName: o.ClientName, DisableIdentity: true,
		Username: o.Username, Password: o.Password,
		CredentialsProvider:          o.CredentialsProvider,
		CredentialsProviderContext:   o.CredentialsProviderContext,
		StreamingCredentialsProvider: o.StreamingCredentialsProvider,

		PoolSize: 1, ReadTimeout: -1, ReadBufferSize: 4096, WriteBufferSize: 4096,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			l.id.Store(0) // after a restart, the old id may be another client's
			return o.Dialer(ctx, network, addr)
		},
		OnConnect: func(ctx context.Context, conn *redis.Conn) error {
			if o.OnConnect != nil {
				if err := o.OnConnect(ctx, conn); err != nil {
					return err
				}
			}
			l.id.Store(conn.ClientID(ctx).Val()) // if that is refused, interrupt hangs up
			return nil
		},
	})
	return l
}

// Process runs a blocking command, whose reply is nil if ctx ends or the Client
// closes first. go-redis would either ignore ctx or abandon the reply.
func (l *line) Process(ctx context.Context, cmd redis.Cmder) error {
	pending, answered := context.WithCancel(context.Background())
	interrupt := sync.OnceFunc(func() { l.interrupt(pending) })
	stopCancel, stopClose := context.AfterFunc(ctx, interrupt), context.AfterFunc(l.owner.open, interrupt)
	err := l.conn.Process(context.WithoutCancel(ctx), cmd)
	answered()
	if a, b := stopCancel(), stopClose(); !a || !b {
		interrupt() // waits, so that it cannot hit the line's next command
	}
	switch _, replied := errors.AsType[redis.Error](err); {
	case err == nil || replied || !l.hungUp.Load():
		return err
	case errors.Is(err, redis.ErrClosed): // before it was sent
		return redis.Nil
	}
	return fmt.Errorf("%w: %w", cmp.Or(ctx.Err(), keyspace.ErrClosed), err)
}

// interrupt makes the server answer the line's command, or else hangs up.
func (l *line) interrupt(pending context.Context) {
	hangUp := func() {
		l.hungUp.Store(true)
		l.conn.Close()
	}
	giveUp := time.AfterFunc(unblockTimeout, hangUp)
	defer giveUp.Stop()
	// The command may not have reached the server yet, so keep asking.
	for pause := time.Millisecond; pending.Err() == nil; pause *= 2 {
		if err := l.node.ClientUnblock(pending, l.id.Load()).Err(); err != nil && pending.Err() == nil {
			hangUp()
			return
		}
		sleep(pending, pause)
	}
}
