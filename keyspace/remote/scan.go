package remote

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/cursor"
)

// On a cluster, Scan's cursor has the node's index above this many bits. A
// node's own cursor takes 14 for the slot, and the rest grow with its keys.
const nodeShift = 52

// Scan is [keyspace.Commands.Scan]. On a cluster it covers every node, but may
// miss keys while slots move or masters change.
func (c *Client) Scan(cursor uint64, opts keyspace.ScanOptions) (keys []string, next uint64, err error) {
	if _, _, err := dry.Scan(cursor, opts); refusal(err) != nil {
		return nil, 0, err
	}
	if c.cluster == nil {
		return c.resume("", cursor, func(c *Client, cursor uint64) ([]string, uint64, error) { return c.read("scan").scan(cursor, opts) })
	}
	nodes, err := c.nodes()
	index := cursor >> nodeShift
	if index >= uint64(len(nodes)) {
		return nil, 0, err
	}
	keys, next, err = nodes[index].read("scan").scan(cursor&(1<<nodeShift-1), opts)
	if err != nil {
		return nil, 0, err
	}
	if next == 0 {
		index = (index + 1) % uint64(len(nodes))
	}
	return keys, index<<nodeShift | next, nil
}

// glob makes a run of stars one star, since on a server only that matches "".
func glob(pattern string) string {
	return choose(len(pattern) > 1 && strings.Trim(pattern, "*") == "", "*", pattern)
}

func (r *request) scan(cursor uint64, opts keyspace.ScanOptions) ([]string, uint64, error) {
	r.arg(cursor, "count", cmp.Or(opts.Count, 100)).argIf(opts.Match != "", "match", glob(opts.Match)).
		argIf(opts.Type != keyspace.TypeNone, "type", opts.Type.String())
	cmd, _, err := send(r, func(ctx context.Context, args ...any) *redis.ScanCmd { return redis.NewScanCmd(ctx, nil, args...) })
	page, next := cmd.Val()
	return page, next, err
}

// scanKey runs a step of HSCAN, SSCAN or ZSCAN, which take the same options.
func (c *Client) scanKey(name, key string, cursor uint64, opts keyspace.ScanOptions) ([]string, uint64, error) {
	if _, _, err := dry.SScan(key, cursor, opts); refusal(err) != nil {
		return nil, 0, err
	}
	return c.resume(key, cursor, func(c *Client, cursor uint64) ([]string, uint64, error) { return c.read(name, key).scan(cursor, opts) })
}

// HScan is [keyspace.Commands.HScan].
func (c *Client) HScan(key string, cursor uint64, opts keyspace.ScanOptions) (fields []keyspace.Field, next uint64, err error) {
	flat, next, err := c.scanKey("hscan", key, cursor, opts)
	return pairs(flat, toField), next, err
}

// SScan is [keyspace.Commands.SScan].
func (c *Client) SScan(key string, cursor uint64, opts keyspace.ScanOptions) (members []string, next uint64, err error) {
	return c.scanKey("sscan", key, cursor, opts)
}

// ZScan is [keyspace.Commands.ZScan].
func (c *Client) ZScan(key string, cursor uint64, opts keyspace.ScanOptions) (members []keyspace.Z, next uint64, err error) {
	flat, next, err := c.scanKey("zscan", key, cursor, opts)
	return toMembers(flat), next, err
}

// ScanSeq is [keyspace.Commands.ScanSeq].
func (c *Client) ScanSeq(opts keyspace.ScanOptions) iter.Seq2[string, error] {
	return cursor.Seq(func(at uint64) ([]string, uint64, error) { return c.Scan(at, opts) })
}

// HScanSeq is [keyspace.Commands.HScanSeq].
func (c *Client) HScanSeq(key string, opts keyspace.ScanOptions) iter.Seq2[keyspace.Field, error] {
	return cursor.Seq(func(at uint64) ([]keyspace.Field, uint64, error) { return c.HScan(key, at, opts) })
}

// SScanSeq is [keyspace.Commands.SScanSeq].
func (c *Client) SScanSeq(key string, opts keyspace.ScanOptions) iter.Seq2[string, error] {
	return cursor.Seq(func(at uint64) ([]string, uint64, error) { return c.SScan(key, at, opts) })
}

// ZScanSeq is [keyspace.Commands.ZScanSeq].
func (c *Client) ZScanSeq(key string, opts keyspace.ScanOptions) iter.Seq2[keyspace.Z, error] {
	return cursor.Seq(func(at uint64) ([]keyspace.Z, uint64, error) { return c.ZScan(key, at, opts) })
}
