package keyspace

import (
	"errors"

	"github.com/cinnabar/cinnabar/keyspace/internal/batch"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
)

// ErrConflict reports a [Batch] with a guard that does not hold, or a remote
// transaction that kept losing to other writers. Nothing has changed.
var ErrConflict = errors.New("conflict with another write")

// Apply makes all of b's writes in one atomic step. If a guard does not hold or
// a write fails, it makes none and returns that error.
//
// Cost: that of the commands, and one sync. Redis: a script.
func (db *DB) Apply(b *Batch) error {
	if b == nil {
		return invalidOptions("the batch is nil")
	}
	steps := batch.Of(b)
	if steps.Err != nil {
		return steps.Err
	}
	return db.Update(steps.AppendKeys(make([]string, 0, 2*fewKeys)), func(tx *Tx) error {
		for i := range steps.Guards {
			guard := &steps.Guards[i]
			if holds, err := tx.holds(guard); err != nil {
				return err
			} else if !holds {
				return engine.KeyError(guard.Key, ErrConflict)
			}
		}
		for i := range steps.Writes {
			if err := tx.perform(&steps.Writes[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx *Tx) holds(guard *batch.Step) (bool, error) {
	switch key, texts := guard.Key, guard.Texts; guard.Verb {
	case batch.IfEqual:
		val, ok, err := tx.Get(key)
		return ok && val == texts[0], err
	case batch.IfFieldEqual:
		val, ok, err := tx.HGet(key, texts[0])
		return ok && val == texts[1], err
	case batch.IfFieldMissing:
		ok, err := tx.HExists(key, texts[0])
		return !ok, err
	case batch.IfScore:
		score, ok, err := tx.ZScore(key, texts[0])
		return ok && score == guard.Scores[0], err
	default:
		t, err := tx.Type(key)
		return (t != TypeNone) == (guard.Verb == batch.IfExists), err
	}
}

func (tx *Tx) perform(write *batch.Step) (err error) {
	switch key, texts := write.Key, write.Texts; write.Verb {
	case batch.Set:
		err = tx.Set(key, texts[0], write.TTL)
	case batch.Del:
		_, err = tx.Del(key)
	case batch.Expire:
		_, err = tx.Expire(key, write.TTL)
	case batch.Persist:
		_, err = tx.Persist(key)
	case batch.IncrBy:
		_, err = tx.IncrBy(key, write.Numbers[0])
	case batch.HSet:
		fields := make([]Field, len(texts)/2)
		for i := range fields {
			fields[i] = Field{texts[2*i], texts[2*i+1]}
		}
		_, err = tx.HSet(key, fields...)
	case batch.HDel:
		_, err = tx.HDel(key, texts...)
	case batch.HIncrBy:
		_, err = tx.HIncrBy(key, texts[0], write.Numbers[0])
	case batch.LPush:
		_, err = tx.LPush(key, texts...)
	case batch.RPush:
		_, err = tx.RPush(key, texts...)
	case batch.LTrim:
		err = tx.LTrim(key, int(write.Numbers[0]), int(write.Numbers[1]))
	case batch.SAdd:
		_, err = tx.SAdd(key, texts...)
	case batch.SRem:
		_, err = tx.SRem(key, texts...)
	case batch.ZAdd:
		members := make([]Z, len(texts))
		for i := range members {
			members[i] = Z{texts[i], write.Scores[i]}
		}
		_, err = tx.ZAdd(key, members...)
	case batch.ZRem:
		_, err = tx.ZRem(key, texts...)
	case batch.ZIncrBy:
		_, err = tx.ZIncrBy(key, texts[0], write.Scores[0])
	}
	return err
}
