package remote

import (
	"math"

	"github.com/cinnabar/cinnabar/keyspace"
)

// Sort is [keyspace.Commands.Sort].
func (c *Client) Sort(key string) ([]string, error) { return c.SortWith(key, keyspace.SortOptions{}) }

// SortWith is [keyspace.Commands.SortWith], but with Alpha a server follows its
// locale-collate setting, and compares only up to a zero byte.
func (c *Client) SortWith(key string, opts keyspace.SortOptions) ([]string, error) {
	return c.read("sort_ro", key).sortOptions(opts).texts()
}

// SortStore is [keyspace.Commands.SortStore].
func (c *Client) SortStore(dst, src string) (int, error) {
	return c.SortStoreWith(dst, src, keyspace.SortOptions{})
}

// SortStoreWith is [keyspace.Commands.SortStoreWith].
func (c *Client) SortStoreWith(dst, src string, opts keyspace.SortOptions) (int, error) {
	return c.write("sort", src).sortOptions(opts).arg("store").key(dst).int()
}

func (r *request) sortOptions(opts keyspace.SortOptions) *request {
	if page := opts.Limit; page != nil { // within what no server's arithmetic overflows on
		r.arg("limit", min(max(page.Offset, 0), math.MaxInt32), min(max(page.Count, -1), math.MaxInt32))
	}
	return r.argIf(opts.Alpha, "alpha").argIf(opts.Desc, "desc")
}
