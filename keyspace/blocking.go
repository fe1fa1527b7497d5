package keyspace

import (
	"context"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

// BLPop pops the first element of the first of keys that exists, and waits for
// one if none does. Waiters are served in order of arrival. When ctx ends it
// returns ctx.Err() and has taken nothing; after Close, [ErrClosed].
//
// Cost: O(1) for each key. Redis: BLPOP.
func (db *DB) BLPop(ctx context.Context, keys ...string) (key, val string, err error) {
	return only(db.BLMPop(ctx, list.Front, 1, keys...))
}

// BRPop is [DB.BLPop] for the last element.
//
// Cost: O(1) for each key. Redis: BRPOP.
func (db *DB) BRPop(ctx context.Context, keys ...string) (key, val string, err error) {
	return only(db.BLMPop(ctx, list.Back, 1, keys...))
}

// BLMPop is [Commands.LMPop], waiting as [DB.BLPop] does.
//
// Cost: O(m). Redis: BLMPOP.
func (db *DB) BLMPop(ctx context.Context, end list.End, count int, keys ...string) (key string, values []string, err error) {
	if err := checkMultiPop(end, count, keys); err != nil {
		return "", nil, err
	}
	return awaitFirst(ctx, db, keys, popItems(end, count))
}

// BLMove is [Commands.LMove], waiting as [DB.BLPop] does. A worker that moves
// its job to a list of its own does not lose it by failing.
//
// Cost: O(1). Redis: BLMOVE, BRPOPLPUSH.
func (db *DB) BLMove(ctx context.Context, src, dst string, from, to list.End) (string, error) {
	if err := badArgument(src, checkEnd(from), checkEnd(to)); err != nil {
		return "", err
	}
	var moved Maybe[string]
	keys := []string{src, dst}
	err := db.wait(ctx, engine.Wait{Kind: value.ListKind, Line: popLine(value.ListKind), Sources: keys[:1], Keys: keys},
		func(op *engine.Op, _ []string) (done bool, retryAt int64, err error) {
			moved, err = moveItem(op, src, dst, from, to)
			return moved.OK, value.Never, err
		})
	return result(moved.Value, err)
}

// BZPopMin is [DB.BLPop] for the lowest member of a sorted set.
//
// Cost: O(log n). Redis: BZPOPMIN.
func (db *DB) BZPopMin(ctx context.Context, keys ...string) (key string, member Z, err error) {
	return only(db.BZMPop(ctx, Lowest, 1, keys...))
}

// BZPopMax is [DB.BLPop] for the highest member of a sorted set.
//
// Cost: O(log n). Redis: BZPOPMAX.
func (db *DB) BZPopMax(ctx context.Context, keys ...string) (key string, member Z, err error) {
	return only(db.BZMPop(ctx, Highest, 1, keys...))
}

// BZMPop is [Commands.ZMPop], waiting as [DB.BLPop] does.
//
// Cost: O(m log n). Redis: BZMPOP.
func (db *DB) BZMPop(ctx context.Context, end ZEnd, count int, keys ...string) (key string, members []Z, err error) {
	if err := checkMultiPop(end, count, keys); err != nil {
		return "", nil, err
	}
	return awaitFirst(ctx, db, keys, popMembers(end, count))
}

// popLine names the line in which the pops of a kind wait.
func popLine(kind value.Kind) string { return Type(kind).String() }

func (db *DB) wait(ctx context.Context, wait engine.Wait, try engine.Try) error {
	if ctx == nil {
		return invalidOptions("the context is nil")
	}
	return db.access.Wait(ctx, wait, try)
}

func awaitFirst[T any, V editable[T], E any](ctx context.Context, db *DB, keys []string, pop popper[V, E]) (string, []E, error) {
	var p popped[E]
	kind := V(nil).Form().Kind()
	err := db.wait(ctx, engine.Wait{Kind: kind, Line: popLine(kind), Sources: keys, Keys: keys},
		func(op *engine.Op, sources []string) (done bool, retryAt int64, err error) {
			p, err = popFirst(op, sources, pop)
			return len(p.elements) > 0, value.Never, err
		})
	p, err = result(p, err)
	return p.key, p.elements, err
}

// only unwraps the result of a blocking pop with a count of 1.
func only[E any](key string, elements []E, err error) (_ string, element E, _ error) {
	if err == nil {
		element = elements[0]
	}
	return key, element, err
}
