package remote_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// A proxy stands between a go-redis client and each of its servers.
type proxy struct {
	trigger atomic.Pointer[[]byte]
}

// dropReplyTo makes the proxy pass on the next request that contains word, wait
// for the server's reply, and hang up instead of delivering it.
func (p *proxy) dropReplyTo(word string) { p.trigger.Store(new([]byte("\n" + word + "\r"))) }

func (p *proxy) dropped() bool { return p.trigger.Load() == nil }

// install routes a client's connections through p.
func (p *proxy) install(opts *redis.UniversalOptions) {
	opts.Dialer = func(_ context.Context, network, addr string) (net.Conn, error) {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer l.Close()
		conn, err := net.Dial("tcp", l.Addr().String())
		if err != nil {
			return nil, err
		}
		client, err := l.Accept()
		if err != nil {
			return nil, err
		}
		server, err := net.Dial(network, addr)
		if err != nil {
			client.Close()
			return nil, err
		}
		go p.relay(client, server)
		return conn, nil
	}
}

func (p *proxy) relay(client, server net.Conn) {
	defer server.Close()
	var drop atomic.Bool
	go func() {
		defer client.Close()
		_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
			if drop.Load() {
				return 0, io.EOF
			}
			return client.Write(reply)
		}), server)
	}()
	_, _ = io.Copy(writerFunc(func(request []byte) (int, error) {
		if word := p.trigger.Load(); word != nil && bytes.Contains(request, *word) && p.trigger.CompareAndSwap(word, nil) {
			drop.Store(true)
		}
		return server.Write(request)
	}), client)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
