package remote

// PFAdd is [keyspace.Commands.PFAdd].
func (c *Client) PFAdd(key string, elements ...string) (changed bool, err error) {
	return c.write("pfadd", key).each(elements).bool()
}

// PFCount is [keyspace.Commands.PFCount], but a server keeps the count of one key
// in its value, which changes eight bytes of the string.
func (c *Client) PFCount(keys ...string) (int64, error) {
	return c.read("pfcount", keys...).check1(dry.PFCount(keys...)).int64()
}

// PFMerge is [keyspace.Commands.PFMerge].
func (c *Client) PFMerge(dst string, keys ...string) error {
	if len(keys) == 0 {
		keys = []string{dst} // which is the same, but go-redis can route it
	}
	return c.write("pfmerge", dst).key(keys...).done()
}
