package remote

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/cinnabar/cinnabar/keyspace"
)

// Digest is [keyspace.Commands.Digest]. From a server that lacks the command, it
// fetches the string.
func (c *Client) Digest(key string) (digest uint64, ok bool, err error) {
	text, ok, err := c.read("digest", key).text()
	if errors.Is(err, errors.ErrUnsupported) {
		if text, ok, err = c.Get(key); ok {
			return xxh3.HashString(text), true, nil
		}
	}
	if !ok {
		return 0, false, err
	}
	digest, err = strconv.ParseUint(text, 16, 64)
	return digest, err == nil, err
}

func (r *request) comparison(opts keyspace.DelExOptions) *request {
	switch {
	case opts.IfEqual != nil:
		r.arg("ifeq", *opts.IfEqual)
	case opts.IfNotEqual != nil:
		r.arg("ifne", *opts.IfNotEqual)
	case opts.IfDigest != nil:
		r.arg("ifdeq", fmt.Sprintf("%016x", *opts.IfDigest))
	case opts.IfNotDigest != nil:
		r.arg("ifdne", fmt.Sprintf("%016x", *opts.IfNotDigest))
	}
	return r
}

// holds reports whether a key that held text, or was missing, met the comparison.
func holds(opts keyspace.DelExOptions, text string, existed bool) bool {
	switch {
	case opts.IfEqual != nil:
		return existed && text == *opts.IfEqual
	case opts.IfNotEqual != nil:
		return !existed || text != *opts.IfNotEqual
	case opts.IfDigest != nil:
		return existed && xxh3.HashString(text) == *opts.IfDigest
	case opts.IfNotDigest != nil:
		return !existed || xxh3.HashString(text) != *opts.IfNotDigest
	}
	return true
}

// DelEx is [keyspace.Commands.DelEx]. On a server that lacks the command, it runs
// as a [Client.Update].
func (c *Client) DelEx(key string, opts keyspace.DelExOptions) (bool, error) {
	deleted, err := c.write("delex", key).comparison(opts).check1(dry.DelEx(key, opts)).bool()
	if !errors.Is(err, errors.ErrUnsupported) {
		return deleted, err
	}
	return emulate(c.Update, []string{key}, func(tx *keyspace.Tx) (bool, error) { return tx.DelEx(key, opts) })
}
