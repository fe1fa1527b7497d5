package remote

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A request is a command being built. The methods in reply.go send it.
type request struct {
	client  *Client
	args    []any
	keys    []string
	writes  bool
	patient bool // whether to wait for the reply even if the context ends
	script  *script
	probe   string // if set, this command runs on the key instead, and its reply is dropped
	err     error  // if set, nothing is sent

	// Most requests need no more room than this.
	fewArgs [8]any
	fewKeys [2]string
}

// read starts a command that is safe to send again.
func (c *Client) read(name string, keys ...string) *request {
	r := &request{client: c}
	r.args, r.keys = append(r.fewArgs[:0], name), r.fewKeys[:0]
	return r.key(keys...)
}

// write starts a command that is sent at most once.
func (c *Client) write(name string, keys ...string) *request {
	r := c.read(name, keys...)
	r.writes = true
	return r
}

// A script is Lua that runs atomically on the server. Its numbers are floats,
// so it must pass on as text any integer that may exceed 2^53. It must not touch
// a key that it has removed: while the slot migrates, that would stop it halfway.
type script struct {
	source, digest string
	writes         bool
}

// readScript returns a script that a server will not let write, so that it runs
// for a read-only user, on a replica and at maxmemory.
func readScript(source string) *script {
	return &script{source: source, digest: fmt.Sprintf("%x", sha1.Sum([]byte(source)))}
}

func writeScript(source string) *script {
	s := readScript(source)
	s.writes = true
	return s
}

// freeingScript is writeScript for one that needs no more memory than it frees,
// and so runs at maxmemory.
func freeingScript(source string) *script { return writeScript("#!lua flags=allow-oom\n" + source) }

// eval starts a call of s.
func (c *Client) eval(s *script, keys ...string) *request {
	r := c.read(choose(s.writes, "evalsha", "evalsha_ro")).arg(s.digest).countedKeys(keys)
	r.script, r.writes = s, s.writes
	return r
}

// patiently makes r wait for its reply, once it is sent, even if the context ends.
func (r *request) patiently() *request {
	r.patient = true
	return r
}

func (r *request) arg(args ...any) *request {
	r.args = append(r.args, args...)
	return r
}

func (r *request) argIf(wanted bool, args ...any) *request {
	if wanted {
		r.arg(args...)
	}
	return r
}

func (r *request) each(args []string) *request {
	for _, arg := range args {
		r.args = append(r.args, arg)
	}
	return r
}

func (r *request) key(keys ...string) *request {
	r.keys = append(r.keys, keys...)
	return r.each(keys)
}

func (r *request) countedKeys(keys []string) *request { return r.arg(len(keys)).key(keys...) }

// needs covers a call with n = 0 elements, which a DB accepts and a server does
// not: probe then checks the key's type, and the results are zero.
func (r *request) needs(n int, probe string) *request {
	if n == 0 {
		r.probe = probe
	}
	return r
}

// expiry adds the option for a TTL or a deadline, if either is set.
func (r *request) expiry(ttl time.Duration, deadline time.Time) *request {
	switch {
	case ttl != 0:
		r.arg("px", roundUp(ttl, time.Millisecond))
	case !deadline.IsZero():
		r.arg("pxat", unixMillis(deadline))
	}
	return r
}

func (r *request) conditions(opts keyspace.ExpireOptions) *request {
	return r.argIf(opts.NX, "nx").argIf(opts.XX, "xx").argIf(opts.GT, "gt").argIf(opts.LT, "lt")
}

// roundUp returns d in whole units.
func roundUp(d, unit time.Duration) int64 {
	if d%unit > 0 {
		return int64(d/unit) + 1
	}
	return int64(d / unit)
}

// unixMillis rounds up, and to at least 1, below which SET takes no deadline.
func unixMillis(t time.Time) int64 {
	if t.Unix() < 0 {
		return 1
	}
	return max(t.Add(time.Millisecond-1).UnixMilli(), 1)
}

// negatable keeps n from the one value that servers refuse, or misread as an index.
func negatable(n int) int { return max(n, -math.MaxInt) }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// dry is a closed DB. A command checks its arguments before it finds that out,
// so calling it here applies the same rules as in process.
var dry = func() *keyspace.DB {
	db := newScratch()
	db.Close()
	return db
}()

// refusal returns what a call on dry found wrong with its arguments.
func refusal(err error) error {
	if errors.Is(err, keyspace.ErrClosed) {
		return nil
	}
	return err
}

// check, check1 and check2 take the results of the same call on dry.
func (r *request) check(err error) *request {
	if r.err == nil {
		r.err = refusal(err)
	}
	return r
}

func (r *request) check1(_ any, err error) *request    { return r.check(err) }
func (r *request) check2(_, _ any, err error) *request { return r.check(err) }
