package remote

import (
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
)

// A watch is a connection that is watching keys. Its Client sends commands on
// that connection, and repeats none.
type watch struct {
	*Client
	conn *redis.Tx
	at   site
}

// watching calls attempt with a watch on keys, and again with a new one if its
// error says that the keys have moved or their master is changing.
//
// go-redis's own Watch for clusters sends no ASKING, and returns nil when it has
// used up its redirections.
func (c *Client) watching(keys []string, attempt func(w watch) error) error {
	return c.follow(keys[0], func(at site) error {
		return at.node.Watch(c.ctx, func(conn *redis.Tx) error {
			w := watch{Client: c.via(at.over(conn)), conn: conn, at: at}
			err := w.admit()
			if err == nil {
				err = conn.Watch(c.ctx, keys...).Err()
			}
			if err != nil {
				return engine.KeyError(keys[0], translate(err, false))
			}
			return attempt(w)
		})
	})
}

// admit prepares for a command or a pipeline that does not go through w.Client.
func (w watch) admit() error {
	if w.at.asking {
		return ask(w.ctx, w.conn)
	}
	return nil
}

// exec runs in one MULTI the commands that queue gives to its Client. committed
// is true only on EXEC's own word. With no error, false means a conflict.
func (w watch) exec(queue func(multi *Client) error) (committed bool, err error) {
	multi := w.conn.TxPipeline()
	if err := queue(w.via(multi)); err != nil {
		return false, err
	}
	if err := w.admit(); err != nil {
		return false, translate(err, false)
	}
	cmds, err := multi.Exec(w.ctx)
	if err == nil || errors.Is(err, redis.TxFailedErr) {
		return err == nil, nil
	}
	for _, cmd := range cmds { // EXECABORT does not say why, but the refused command does
		if redis.IsExecAbortError(err) && cmd.Err() != nil {
			err = cmd.Err()
		}
	}
	return false, translate(err, true)
}
