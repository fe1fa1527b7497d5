package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
)

// The most that a transaction may fetch.
const (
	maxTxElements = 100_000
	maxTxBytes    = 16 << 20
)

var errTxTooLarge = txTooLarge{}

// txTooLarge is an ErrTooLarge with a message of its own.
type txTooLarge struct{}

func (txTooLarge) Unwrap() error { return keyspace.ErrTooLarge }
func (txTooLarge) Error() string {
	return fmt.Sprintf("a remote transaction may fetch at most %d elements and %d MiB", maxTxElements, maxTxBytes>>20)
}

var (
	fetchScript  = readScript(lua("reads", "stream", "fetch"))
	commitScript = newPerformer("reads", "stream", "commit")
)

// reads are what one run of a transaction has learnt from the server. Each
// fetch, and the commit, repeats the earlier reads and compares their digests,
// so all of them hold at one instant. Unlike WATCH, that ties the transaction to
// no connection and no node, and works at maxmemory.
type reads struct {
	client *Client
	keys   []string // sorted

	done    []step // the reads that the run depends on
	digests []byte // of their results
	asked   []step // the reads since the first fetch, with any that met a conflict
	guessed []fetched

	elements, bytes int // fetched so far
	sentry          sentry
	failure         error // once set, the run is over
}

// fetched is the result of a read.
type fetched struct {
	step
	digest string
	texts  []string
}

// begin returns the results of the first reads, and the server's time. It also
// makes the reads that the run before asked for: this run will probably ask for
// them too, and then has them from the same instant, however busy the keys are.
func (r *reads) begin(first, guesses []step) (results []fetched, now time.Time, err error) {
	if results, now, err = r.fetch(r.client, false, first, guesses); err != nil {
		return nil, now, r.fail(err)
	}
	r.guessed = results[len(first):]
	return results[:len(first)], now, nil
}

// afford returns an error if so many more elements of key would be too many.
func (r *reads) afford(key string, elements int) error {
	if elements > maxTxElements-r.elements {
		return engine.KeyError(key, errTxTooLarge)
	}
	return nil
}

// read returns the result of s, which is known to bring at least so many elements.
func (r *reads) read(s step, elements int) ([]string, error) {
	if err := r.afford(s.key, elements); err != nil {
		return nil, err
	}
	r.asked = append(r.asked, s)
	if len(r.guessed) > 0 && r.guessed[0].is(s) {
		f := r.guessed[0]
		r.guessed = r.guessed[1:]
		return r.keep(f), nil
	}
	r.guessed = nil // they may not hold at the instant of the next fetch
	results, ok := r.fetchWatched(s)
	if !ok {
		var err error
		if results, _, err = r.fetch(r.client, true, []step{s}, nil); err != nil {
			return nil, r.fail(err)
		}
	}
	return r.keep(results[0]), nil
}

func (s step) is(other step) bool {
	return s.verb == other.verb && s.key == other.key && slices.Equal(s.args, other.args)
}

// keep makes the run depend on f.
func (r *reads) keep(f fetched) []string {
	r.done, r.digests = append(r.done, f.step), append(r.digests, f.digest...)
	for _, text := range f.texts {
		r.bytes += len(text)
	}
	r.sentry.work += 1 + len(f.args) + len(f.texts)
	return f.texts
}

// fail ends the run, unless err only says that one command asked for too much.
func (r *reads) fail(err error) error {
	if !errors.Is(err, errTxTooLarge) {
		r.failure = err
	}
	return err
}

// checks adds the arguments of the scripts' changedKey.
func (r *reads) checks(req *request, wanted bool) *request {
	return req.arg(maxTxElements).steps(choose(wanted, r.done, nil)).arg(choose(wanted, r.digests, nil))
}

func (r *reads) fetch(c *Client, check bool, needed, guesses []step) (results []fetched, now time.Time, err error) {
	req := r.checks(c.eval(fetchScript, r.keys...), check)
	reply, err := req.arg(maxTxBytes-r.bytes).steps(needed).steps(guesses).needs(len(r.keys), "ping").array()
	if err = cmp.Or(err, failureOf(reply, r.keys)); err != nil || len(reply) == 0 {
		return nil, time.Now(), err
	}
	for i, s := range slices.Concat(needed, guesses)[:len(reply)-2] {
		result := at[[]any](reply, 2+i)
		results = append(results, fetched{s, at[string](result, 0), convert(at[[]any](result, 1), as[string])})
	}
	return results, time.UnixMicro(at[int64](reply, 1)), nil
}

// changes are the writes of a transaction.
type changes struct {
	steps   []step
	growth  int  // in bytes, roughly
	returns bool // whether a step may come after its key has been deleted
}

// elementOverhead stands for the bytes that an element takes besides its text.
const elementOverhead = 16

func (w *changes) add(verb, key string, args ...string) {
	w.steps = append(w.steps, step{verb, key, args})
}

// addEach applies verb to any number of args, or to none.
func (w *changes) addEach(verb, key string, args []string) {
	w.steps = append(w.steps, stepsOver(verb, key, args)...)
}

func (r *reads) commit(w changes) error {
	r.sentry.dismiss() // its connection may be the pool's last
	return r.client.perform(commitScript, r.keys, func(req *request) *request {
		return r.checks(req, true).arg(w.growth > 0, w.returns).steps(w.steps)
	})
}
