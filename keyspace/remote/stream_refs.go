package remote

import (
	"cmp"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// Valkey, and Redis before 8.2, have no policies. There a script stands in.
var (
	refsScript       = freeingScript(lua("stream_refs"))
	addingRefsScript = writeScript("#!lua\n" + lua("stream_refs"))
)

// lacksPolicies reports whether a server did not know a command or its policy. XADD takes one for its id.
func lacksPolicies(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || repliedWith(err, "Invalid stream ID")
}

func (r *request) refs(policy keyspace.RefPolicy) *request {
	return r.argIf(policy != keyspace.KeepRefs, policy.String())
}

// deleteEach runs XDELEX, or XACKDEL with its group.
func (c *Client) deleteEach(verb, key string, policy keyspace.RefPolicy, ids []keyspace.StreamID, group ...string) ([]keyspace.EntryOutcome, error) {
	outcomes := func(r *request) ([]keyspace.EntryOutcome, error) {
		return values(r.ids(ids), redis.NewIntSliceCmd, func(code int64) keyspace.EntryOutcome { return keyspace.EntryOutcome(max(code, 0)) })
	}
	found, err := outcomes(c.write(verb, key).check1(dry.XDelEx(key, policy)).each(group).refs(policy).arg("ids", len(ids)).needs(len(ids), "xlen"))
	if lacksPolicies(err) {
		return outcomes(c.eval(refsScript, key).arg(verb, policy.String()).each(group))
	}
	return found, err
}

// scriptedTrim starts a call of the script's xtrim or xadd.
func (c *Client) scriptedTrim(s *script, verb, key string, opts keyspace.XTrimOptions) *request {
	const defaultLimit = 10_000
	maxLen, last := 0, opts.MinID.Prev()
	if opts.MaxLen != nil {
		maxLen, last = *opts.MaxLen, keyspace.MaxStreamID
	}
	return c.eval(s, key).arg(verb, opts.Refs.String(), maxLen, last.String(), choose(opts.Approx, cmp.Or(opts.Limit, defaultLimit), everything))
}
