package remote

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const maxIdleLines = 64

// lines keeps the connections that a Client makes for itself. Those for blocking
// commands stay out of go-redis's pool, which enough waiters would fill, leaving
// no way to push or to cancel.
type lines struct {
	open    context.Context // ends at Close
	shut    context.CancelFunc
	mu      sync.Mutex
	idle    []*line // the longest idle first
	inUse   int
	settled sync.Cond                // signals that inUse has fallen
	visited map[string]*redis.Client // by address
	recheck context.Context
}

func newLines() *lines {
	ls := &lines{visited: map[string]*redis.Client{}}
	ls.open, ls.shut = context.WithCancel(context.Background())
	ls.settled.L = &ls.mu
	return ls
}

// take returns an idle line from node to server, or else a new one to wherever
// node dials. It must be given back with put.
func (ls *lines) take(node *redis.Client, server serverID) *line {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.inUse++
	for i, l := range slices.Backward(ls.idle) {
		if l.node == node && l.server.Load() == server {
			ls.idle = slices.Delete(ls.idle, i, i+1)
			return l
		}
	}
	return newLine(node)
}

func (ls *lines) put(l *line) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.inUse--
	ls.settled.Broadcast()
	if l.hungUp.Load() || l.leaving.Load() || ls.open.Err() != nil {
		l.conn.Close()
		return
	}
	if ls.idle = append(ls.idle, l); len(ls.idle) > maxIdleLines {
		ls.idle[0].conn.Close()
		ls.idle = slices.Delete(ls.idle, 0, 1)
	}
}

// nextRecheck returns a context that ends within recheckInterval. Waits share it,
// since a timer for each would add a fifth to a pop that is answered at once.
func (ls *lines) nextRecheck() context.Context {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.recheck == nil || ls.recheck.Err() != nil {
		recheck, due := context.WithCancel(context.Background())
		time.AfterFunc(recheckInterval, due)
		ls.recheck = recheck
	}
	return ls.recheck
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
		o.Addr, o.MaxIdleConns, o.MaxRetries = addr, 2, none
		ls.visited[addr] = cluster.Options().NewClient(o)
	}
	if ls.open.Err() != nil {
		ls.visited[addr].Close()
	}
	return ls.visited[addr]
}

const none = -1 // in go-redis's options, where 0 is the default

// connectingAs returns options for a client that connects and logs in as one with
// o does. o itself has been filled in by go-redis, and cannot be used twice.
func connectingAs(o *redis.Options) *redis.Options {
	return &redis.Options{
		Network: o.Network, Addr: o.Addr, Dialer: o.Dialer, TLSConfig: o.TLSConfig, OnConnect: o.OnConnect,
		Protocol: o.Protocol, DB: o.DB, ClientName: o.ClientName, DisableIdentity: true,
		Username: o.Username, Password: o.Password, AuthEmptyPassword: o.AuthEmptyPassword,
		CredentialsProvider:          o.CredentialsProvider,
		CredentialsProviderContext:   o.CredentialsProviderContext,
		StreamingCredentialsProvider: o.StreamingCredentialsProvider,

		DialTimeout: o.DialTimeout, DialerRetries: o.DialerRetries, DialerRetryTimeout: o.DialerRetryTimeout,
		ReadTimeout: cmp.Or(o.ReadTimeout, none), WriteTimeout: cmp.Or(o.WriteTimeout, none),
		ContextTimeoutEnabled: o.ContextTimeoutEnabled, PoolSize: o.PoolSize, PoolTimeout: o.PoolTimeout,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}
