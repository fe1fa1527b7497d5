package remote

import "github.com/cinnabar/cinnabar/keyspace"

// LCS is [keyspace.Commands.LCS].
func (c *Client) LCS(a, b string) (string, error) {
	common, _, err := c.read("lcs", a, b).text()
	return common, err
}

// LCSLen is [keyspace.Commands.LCSLen].
func (c *Client) LCSLen(a, b string) (int, error) { return c.read("lcs", a, b).arg("len").int() }

// lcsIdx gives the reply the same form in RESP2 and RESP3.
var lcsIdx = readScript(`
local reply = redis.call('lcs', KEYS[1], KEYS[2], 'idx', 'minmatchlen', ARGV[1], 'withmatchlen')
return {reply[2], reply[4]}`)

// LCSIdx is [keyspace.Commands.LCSIdx].
func (c *Client) LCSIdx(a, b string, minLen int) (matches []keyspace.LCSMatch, length int, err error) {
	reply, err := c.eval(lcsIdx, a, b).arg(minLen).array()
	for _, match := range convert(at[[]any](reply, 0), as[[]any]) {
		start := func(i int) int { return int(at[int64](at[[]any](match, i), 0)) }
		matches = append(matches, keyspace.LCSMatch{A: start(0), B: start(1), Len: int(at[int64](match, 2))})
	}
	return matches, int(at[int64](reply, 1)), err
}
