package remote

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// unblockTimeout is how long an interrupted wait goes on hoping for its reply.
const unblockTimeout = 5 * time.Second

// A line is one connection with no read timeout.
type line struct {
	node *redis.Client // the user's client, as whose connections it is made
	conn *redis.Client // with a pool of one

	// These are set at each dial.
	socket atomic.Pointer[net.Conn]
	id     atomic.Int64  // the server's name for the connection
	server atomic.Uint64 // a serverID under Sentinel, and otherwise 0

	leaving atomic.Bool // it has stopped sending
	hungUp  atomic.Bool
}

func newLine(node *redis.Client) *line {
	l, users, o := &line{node: node}, node.Options(), connectingAs(node.Options())
	o.PoolSize, o.ReadTimeout, o.ReadBufferSize, o.WriteBufferSize = 1, none, 4096, 4096
	o.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		l.id.Store(0) // after a restart, the old id may be another client's
		socket, err := users.Dialer(ctx, network, addr)
		if err == nil {
			l.socket.Store(&socket)
		}
		return socket, err
	}
	o.OnConnect = func(ctx context.Context, conn *redis.Conn) error {
		if users.OnConnect != nil {
			if err := users.OnConnect(ctx, conn); err != nil {
				return err
			}
		}
		if usesSentinel(node) {
			server, err := identify(ctx, conn, func() (net.Addr, error) { return (*l.socket.Load()).RemoteAddr(), nil })
			if err != nil {
				return err
			}
			l.server.Store(server)
		}
		l.id.Store(conn.ClientID(ctx).Val()) // if that is refused, interrupt hangs up
		return nil
	}
	l.conn = redis.NewClient(o)
	return l
}

// interrupt makes the server answer the line's command, or else hangs up.
func (l *line) interrupt(pending context.Context) {
	giveUp := time.AfterFunc(unblockTimeout, l.hangUp)
	defer giveUp.Stop()
	// The command may not have reached the server yet, so keep asking.
	for pause := time.Millisecond; pending.Err() == nil; pause *= 2 {
		err := l.unblock(pending)
		if _, refused := errors.AsType[redis.Error](err); (refused || errors.Is(err, redis.ErrClosed)) && pending.Err() == nil {
			l.hangUp()
			return
		}
		sleep(pending, pause)
	}
}

func (l *line) unblock(ctx context.Context) error {
	conn := borrow(l.node)
	defer conn.Close()
	if server := l.server.Load(); usesSentinel(l.node) {
		reached, err := identify(ctx, conn, dialAddress(ctx, l.node))
		if err != nil || server == 0 {
			return err
		}
		if reached != server { // where the line's id would be some other client's
			l.leave()
			return nil
		}
	}
	// Without ERROR, Redis 7.2 aborts if the command is held by a pause, as in a handover.
	return conn.ClientUnblockWithError(ctx, l.id.Load()).Err()
}

// leave ends a wait on a former master, which Sentinel's client no longer dials.
// The server closes its side in turn, after any reply that it has sent. What it
// pops at this last moment is not popped on the new master.
func (l *line) leave() {
	if l.leaving.Swap(true) {
		return
	}
	if socket, ok := (*l.socket.Load()).(interface{ CloseWrite() error }); !ok || socket.CloseWrite() != nil {
		l.hangUp()
	}
}

func (l *line) hangUp() {
	l.hungUp.Store(true)
	l.conn.Close()
}
