package remote

import (
	"context"
	"errors"
	"hash/crc32"
	"net"

	"github.com/redis/go-redis/v9"
)

// A Sentinel client keeps one address whichever server it reaches, and tells
// nobody when that changes. So work that is tied to a server asks it who it is.

// usesSentinel relies on a placeholder address, which is go-redis's only sign.
func usesSentinel(node *redis.Client) bool { return node.Options().Addr == "FailoverClient" }

// A serverID tells servers apart. It is never 0, and fits in a cursor.
type serverID = uint64

const serverIDBits = 24

func idOf(addr string) serverID {
	return max(serverID(crc32.ChecksumIEEE([]byte(addr))>>(32-serverIDBits)), 1)
}

// identify returns the server that conn reaches, by the address that the server
// gives itself, or by peer's if the user may not ask.
func identify(ctx context.Context, conn processor, peer func() (net.Addr, error)) (serverID, error) {
	info := redis.NewClientInfoCmd(ctx, "client", "info")
	err := conn.Process(ctx, info)
	if err == nil {
		return idOf(info.Val().LAddr), nil
	}
	if _, refused := errors.AsType[redis.Error](err); !refused {
		return 0, err
	}
	addr, err := peer()
	if err != nil {
		return 0, err
	}
	return idOf(addr.String()), nil
}

// dialAddress returns a function that finds where node's next connection would go.
func dialAddress(ctx context.Context, node *redis.Client) func() (net.Addr, error) {
	return func() (net.Addr, error) {
		o := node.Options()
		socket, err := o.Dialer(ctx, o.Network, o.Addr)
		if err != nil {
			return nil, err
		}
		defer socket.Close()
		return socket.RemoteAddr(), nil
	}
}

// currentServer returns where commands go under Sentinel, and otherwise 0.
func (c *Client) currentServer() (serverID, error) {
	if !c.sentinel {
		return 0, nil
	}
	server, err := identify(c.ctx, c.server, dialAddress(c.ctx, c.server))
	if err != nil {
		return 0, translate(err, false)
	}
	return server, nil
}
