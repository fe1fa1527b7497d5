package remote

import (
	"crypto/rand"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
)

// A key up to this size comes whole with the first fetch.
const (
	smallElements = 128
	smallBytes    = 16 << 10
)

// firstRun is the least that is fetched from an end. Each fetch then doubles it.
const firstRun = 8

// A mirror is the scratch DB on which a transaction's callback runs. It holds
// what the commands have needed of each key, and remembers what that was at
// first. The difference at the end is what the transaction writes.
//
// One element of a random name, the placeholder, stands for all that have not
// been fetched. So the key has the right type, keeps its deadline, and outlives
// the elements that are known. If the placeholder goes, the key has been replaced.
type mirror struct {
	*reads
	tx          *keyspace.Commands // whose commands fetch nothing
	writable    bool
	placeholder string
	replicas    map[string]*replica
	messages    []step
}

// A replica is one key of a mirror.
type replica struct {
	*mirror
	key  string
	part part

	// What the server has.
	of       keyspace.Type
	size     int       // in elements, or the bytes of a string
	deadline time.Time // zero if there is none

	rest   int // how much of size has not been fetched
	text   int // the bytes of the elements that have
	unseen int // for the command that is running

	written  bool // whether a command may have changed it
	suspect  bool // whether the last command may have replaced it
	replaced bool // whether one did while there was a rest
}

// A part is what has been fetched of a value. Only changes is called once there
// is no rest.
type part interface {
	// hold makes the key, with just a placeholder, and holds looks for that.
	hold()
	holds() bool
	// fetch meets a need for less than the whole.
	fetch(need partial.Need) error
	// fill takes the result of a read of the whole value.
	fill(texts []string)
	// changes adds the writes that turn the server's value into the mirror's.
	changes(w *changes)
}

// newPart returns nil for a type that a mirror cannot hold.
func (k *replica) newPart(of keyspace.Type) part {
	switch of {
	case keyspace.TypeString:
		return &stringPart{replica: k, pages: map[int]string{}}
	case keyspace.TypeList:
		return &listPart{replica: k}
	case keyspace.TypeHash, keyspace.TypeSet:
		return newNamedPart(k, of)
	case keyspace.TypeZSet:
		return newSortedPart(k)
	case keyspace.TypeStream:
		return &streamPart{replica: k, server: newStreamState()}
	}
	return nil
}

// rehearse runs fn on a mirror, and returns what it changed.
func rehearse(r *reads, guesses []step, writable bool, fn func(*keyspace.Tx) error) (w changes, err error) {
	var first []step
	for _, key := range r.keys {
		first = append(first, step{"outline", key, nil}, step{"small", key, []string{formatInt(smallElements), formatInt(smallBytes), formatInt(firstRun)}})
	}
	results, now, err := r.begin(first, guesses)
	if err != nil {
		return w, err
	}
	db := newScratch()
	defer db.Close()
	seal.EngineOf(db).SetClock(now)
	m := &mirror{reads: r, writable: writable, placeholder: rand.Text(), replicas: make(map[string]*replica, len(r.keys))}
	err = db.Update(r.keys, func(tx *keyspace.Tx) (err error) {
		m.tx = partial.Attach(tx, m).(*keyspace.Commands)
		for i := 0; i < len(results) && err == nil; i += 2 {
			err = m.open(results[i], results[i+1])
		}
		if err == nil {
			err = fn(tx)
		}
		for i := 0; i < len(r.keys) && err == nil; i++ {
			err = m.replicas[r.keys[i]].changes(&w)
		}
		return err
	})
	w.steps = append(w.steps, m.messages...)
	return w, err
}

// open adds a key, from the results of its first reads.
func (m *mirror) open(outline, small fetched) error {
	texts := m.keep(outline)
	k := &replica{mirror: m, key: outline.key, size: int(toInt(texts[1])), deadline: toDeadline(toInt(texts[2])).Deadline, suspect: true}
	m.replicas[k.key] = k
	if texts[0] == "none" {
		return nil
	}
	if k.of, _ = typeNamed(texts[0]); k.of == keyspace.TypeStream {
		m.sentry.wait = math.MaxInt // WATCH does not see what happens to a stream's groups
	}
	if k.part = k.newPart(k.of); k.part == nil {
		return engine.KeyError(k.key, errOtherType)
	}
	if k.rest = k.size; len(small.texts) > 0 {
		k.part.fill(m.keep(small))
	} else {
		k.part.hold()
	}
	k.setDeadline(k.deadline)
	return nil
}

// Fetch implements [partial.Source].
func (m *mirror) Fetch(keys []string, writing bool, need partial.Need) error {
	switch {
	case m.failure != nil:
		return m.failure
	case writing && !m.writable:
		return keyspace.ErrReadOnly
	}
	for i, key := range keys {
		k := m.replicas[key]
		if k == nil {
			return nil // the command fails for it
		}
		own := need
		if need.Kind == partial.Sources {
			own.Kind = choose(i == 0, partial.Outline, partial.Whole)
		}
		k.written = k.written || writing
		if err := k.prepare(own); err != nil {
			return err
		}
	}
	return nil
}

// Unseen implements [partial.Source].
func (m *mirror) Unseen(key string) int {
	if k := m.replicas[key]; k != nil {
		return k.unseen
	}
	return 0
}

// Publish implements [partial.Source].
func (m *mirror) Publish(channel, payload string) error {
	err := m.Fetch(nil, true, partial.Need{})
	if err == nil {
		_, err = m.tx.Exists() // which fails once the transaction is over
	}
	if err == nil {
		m.messages = append(m.messages, step{"publish", channel, []string{payload}})
	}
	return err
}

func (k *replica) prepare(need partial.Need) error {
	if k.settle(); k.rest == 0 {
		return nil
	}
	switch need.Kind {
	case partial.Outline:
		k.suspect = true
		return nil
	case partial.Whole:
		if k.of == keyspace.TypeString && k.size > maxTxBytes {
			return engine.KeyError(k.key, errTxTooLarge)
		}
		texts, err := k.read(step{"whole", k.key, nil}, choose(k.of == keyspace.TypeString, 0, k.rest))
		if err == nil {
			k.part.fill(texts)
		}
		return err
	}
	return k.part.fetch(need)
}

// settle catches up with the last command.
func (k *replica) settle() {
	if sorted, ok := k.part.(*sortedPart); ok {
		sorted.restore()
	}
	if k.rest > 0 && k.suspect && (sure(k.tx.Type(k.key)) != k.of || !k.part.holds()) {
		k.replaced, k.rest = true, 0
	}
	k.suspect, k.unseen = false, 0
}

// found notes that n more elements have been fetched, with so many bytes of text.
func (k *replica) found(n, bytes int) {
	k.rest, k.text, k.elements = max(k.rest-n, 0), k.text+bytes, k.elements+n
}

func (k *replica) currentDeadline() time.Time {
	deadline, _, err := k.tx.ExpireTime(k.key)
	return sure(deadline, err)
}

func (k *replica) setDeadline(deadline time.Time) {
	if !deadline.IsZero() {
		sure(k.tx.ExpireAt(k.key, deadline))
	}
}

// changes adds the writes that turn the server's key into the mirror's.
func (k *replica) changes(w *changes) error {
	if !k.written {
		return nil
	}
	k.settle()
	now := sure(k.tx.Type(k.key))
	if k.replaced || now != k.of {
		w.growth -= k.text + k.size*choose(k.of == keyspace.TypeString, 1, elementOverhead)
		if k.of != keyspace.TypeNone && now != keyspace.TypeString { // which SET replaces
			w.add("del", k.key)
			w.returns = w.returns || now != keyspace.TypeNone
		}
		k.size, k.deadline, k.replaced, k.part = 0, time.Time{}, true, k.newPart(now)
	}
	if now == keyspace.TypeNone {
		return nil
	} else if k.part == nil {
		return engine.KeyError(k.key, errOtherType)
	}
	k.part.changes(w)
	// The deadline comes last, since it may have passed by now.
	switch deadline := k.currentDeadline(); {
	case deadline.Equal(k.deadline):
	case deadline.IsZero():
		w.add("persist", k.key)
	default:
		w.add("pexpireat", k.key, formatInt(deadline.UnixMilli()))
	}
	return nil
}

// sure unwraps the result of a command on a mirror, which has no bound, and whose
// types are known.
func sure[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Errorf("remote: a transaction's scratch DB: %w", err))
	}
	return v
}

// toInt reads a number from a script.
func toInt(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
