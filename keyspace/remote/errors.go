package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// replyErrors gives the sentinel for each start of a server's error reply.
var replyErrors = []struct {
	prefix   string
	sentinel error
}{
	{"WRONGTYPE", keyspace.ErrWrongType},
	{"OOM", keyspace.ErrOutOfMemory},
	{"CROSSSLOT", keyspace.ErrCrossSlot},
	{"value is not an integer", keyspace.ErrNotInteger},
	{"hash value is not an integer", keyspace.ErrNotInteger},
	{"value is not a valid float", keyspace.ErrNotFloat},
	{"hash value is not a float", keyspace.ErrNotFloat},
	{"increment or decrement would overflow", keyspace.ErrOverflow},
	{"increment would produce NaN or Infinity", keyspace.ErrOverflow},
	{"resulting score is not a number", keyspace.ErrNaN},
	{"no such key", keyspace.ErrNoSuchKey},
	{"index out of range", keyspace.ErrOutOfRange},
	{"string exceeds maximum allowed size", keyspace.ErrTooLarge},
	{"invalid expire time", keyspace.ErrInvalidTTL},
	{"INVALIDOBJ", keyspace.ErrCorruptHyperLogLog},
	{"The specified keys must contain string values", keyspace.ErrWrongType},
	{"Key should be of string type", keyspace.ErrWrongType},
	{"Insufficient memory, transient memory for LCS", keyspace.ErrOutOfRange},
	{"One or more scores can't be converted", keyspace.ErrNotFloat},
	{"applied increment would overflow", keyspace.ErrOverflow},
	{"value cannot be Infinity", keyspace.ErrOverflow},
	{"NOGROUP", keyspace.ErrNoSuchGroup},
	{"UNBLOCKED the stream key no longer exists", keyspace.ErrNoSuchGroup},
	{"BUSYGROUP", keyspace.ErrGroupExists},
	{"The XGROUP subcommand requires the key to exist", keyspace.ErrNoSuchKey},
	{"The ID specified in X", keyspace.ErrIDTooSmall},
	{"The entries_added specified in XSETID", keyspace.ErrOutOfRange},
	{"The stream has exhausted", keyspace.ErrOverflow},
	// The scripts' own.
	{"FULL", keyspace.ErrFull},
	{"NOMEMBER", keyspace.ErrNoSuchMember},
}

var errOtherType = fmt.Errorf("%w: the key is not a string, hash, list, set, sorted set or stream", errors.ErrUnsupported)

// translate turns an error from go-redis into the keyspace's.
func translate(err error, wrote bool) error {
	if reply, ok := errors.AsType[redis.Error](err); ok {
		text := strings.TrimPrefix(reply.Error(), "ERR ")
		for _, known := range replyErrors {
			if strings.HasPrefix(text, known.prefix) {
				return known.sentinel
			}
		}
		if wrote && cutShortByMigration(err) {
			return fmt.Errorf("%w: %w", keyspace.ErrUnknownOutcome, err)
		}
		// The arguments have been checked, so the server lacks a command or an option.
		if strings.HasPrefix(strings.ToLower(text), "unknown ") || strings.HasPrefix(text, "syntax error") {
			return fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
		}
		return err
	}
	if errors.Is(err, redis.ErrClosed) {
		return keyspace.ErrClosed
	}
	if wrote && !neverSent(err) {
		return fmt.Errorf("%w: %w", keyspace.ErrUnknownOutcome, err)
	}
	return err
}

// nilReply reports whether err is a command's own nil reply. Sentinels that do not
// know the master's name also reply nil, and go-redis joins those into its error.
func nilReply(err error) bool {
	for err != nil && err != redis.Nil { //nolint:errorlint // errors.Is would look inside the join
		err = errors.Unwrap(err)
	}
	return err != nil
}

// cutShortByMigration reports whether a script was stopped at a key that it did
// not find in a slot that is moving.
func cutShortByMigration(err error) bool {
	return repliedWith(err, "Script attempted to access a non local key", "Unable to execute multiple keys command")
}

// repliedWith reports whether err is a server's reply that starts with one of prefixes.
func repliedWith(err error, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}

// unsent marks the failure of a step that comes before a command is sent.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// neverSent reports whether err means that there was no connection to write to.
func neverSent(err error) bool {
	_, marked := errors.AsType[unsent](err)
	// go-redis gives a context's own error only while it waits for a connection.
	// A deadline that cuts a write or a read short comes wrapped.
	waiting := err == context.DeadlineExceeded || err == context.Canceled //nolint:errorlint // see above
	return marked || waiting || unreachable(err) || errors.Is(err, redis.ErrPoolTimeout) || errors.Is(err, redis.ErrPoolExhausted)
}

// unreachable reports whether err means that the server is down, or known to be.
func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.Is(err, redis.ErrClusterTopologyUnhealthy)
}

// disconnected reports whether err means that a connection broke or fell silent.
func disconnected(err error) bool {
	_, ok := errors.AsType[net.Error](err)
	return ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
