package queue

import (
	"errors"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// DeadLetter is a job that has been given up. The queue keeps the latest for
// each id, until it is requeued or discarded.
type DeadLetter[T any] struct {
	ID       string
	Payload  T      // zero if Encoded does not decode
	Encoded  []byte // the payload as it is stored
	Attempts int
	Died     time.Time
	Reason   string // such as the handler's last error
}

// DeadLetters returns the dead letters from start to stop, oldest first. As in
// [keyspace.Commands.LRange], 0 to -1 is all of them.
//
// Cost: O(log n + m).
func (q *Queue[T]) DeadLetters(start, stop int) ([]DeadLetter[T], error) {
	entries, err := q.store.ZRange(q.dead, start, stop)
	if err != nil {
		return nil, err
	}
	names := make([]string, 0, 2*len(entries))
	for _, entry := range entries {
		names = append(names, letterField+entry.Member, reasonField+entry.Member)
	}
	fields, err := q.store.HMGet(q.jobs, names...)
	if err != nil {
		return nil, err
	}
	var letters []DeadLetter[T]
	for i, entry := range entries {
		if !fields[2*i].OK {
			continue // it has just gone
		}
		t, data := decodeTicket(fields[2*i].Value)
		letter := DeadLetter[T]{ID: entry.Member, Encoded: []byte(data), Attempts: int(t.attempts), Died: entry.Due(), Reason: fields[2*i+1].Value}
		if payload, err := q.decode(data); err == nil {
			letter.Payload = payload
		}
		letters = append(letters, letter)
	}
	return letters, nil
}

// Requeue turns a dead letter into a job with all its attempts ahead of it, as
// [Queue.EnqueueWith] would with that id. It reports whether there was one.
//
// Cost: O(log n), in one write.
func (q *Queue[T]) Requeue(id string) (bool, error) { return q.exhume(id, true) }

// Discard deletes a dead letter, and reports whether there was one.
//
// Cost: O(log n), in one write.
func (q *Queue[T]) Discard(id string) (bool, error) { return q.exhume(id, false) }

var errNoLetter = errors.New("no such dead letter")

func (l *ledger) exhume(id string, requeue bool) (bool, error) {
	r := record{id: id}
	err := l.change(&r, func(b *keyspace.Batch) error {
		letter, ok, err := l.store.HGet(l.jobs, letterField+id)
		if err != nil {
			return err
		} else if !ok {
			return errNoLetter
		}
		b.IfFieldEqual(l.jobs, letterField+id, letter)
		b.HDel(l.jobs, letterField+id, reasonField+id)
		b.ZRem(l.dead, id)
		if requeue {
			_, payload := decodeTicket(letter)
			l.admit(b, &r, newTicket(dueIn(0)), payload)
		}
		return nil
	})
	if errors.Is(err, errNoLetter) {
		return false, nil
	}
	return err == nil, err
}
