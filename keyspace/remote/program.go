package remote

import (
	"cmp"
	"embed"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
)

// Batches and transactions reach a server as programs: lists of steps, which a
// script takes as its arguments.

//go:embed lua
var luaFiles embed.FS

// lua joins the files that make up a script which runs a program.
func lua(names ...string) string {
	var source strings.Builder
	for _, name := range append([]string{"program"}, names...) {
		text, err := luaFiles.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err) // the files are compiled in
		}
		source.Write(text)
	}
	return source.String()
}

// A step is a command, or a verb of a script's own. If the first argument is not
// a key, as with PUBLISH, it goes in key all the same.
type step struct {
	verb, key string
	args      []string
}

// maxStepArgs is well within what Lua can pass to a command, and even, so that
// pairs stay together.
const maxStepArgs = 1000

// stepsOver returns as many steps as it takes to apply verb to all of args.
func stepsOver(verb, key string, args []string) (steps []step) {
	for some := range slices.Chunk(args, maxStepArgs) {
		steps = append(steps, step{verb, key, some})
	}
	return steps
}

// steps adds a list for the script's nextSteps. r's keys must be sorted.
func (r *request) steps(steps []step) *request {
	r.arg(len(steps))
	for _, s := range steps {
		index, isKey := slices.BinarySearch(r.keys, s.key)
		r.arg(s.verb, choose(isKey, index+1, 0), len(s.args)).argIf(!isKey, s.key).each(s.args)
	}
	return r
}

func formatInt[I int | int64](n I) string { return strconv.FormatInt(int64(n), 10) }
func formatScore(score float64) string    { return strconv.FormatFloat(score, 'g', -1, 64) }

// A performer is a script that makes all of a program's writes or none. A server
// at maxmemory refuses the usual form before it starts. The other then makes the
// writes if they do not grow the data, so that a queue can drain.
type performer struct{ usual, whenFull *script }

func newPerformer(files ...string) performer {
	source := lua(append([]string{"perform"}, files...)...)
	return performer{
		usual:    writeScript("#!lua\nlocal full = false\n" + source),
		whenFull: freeingScript("local full = true\n" + source),
	}
}

// failures gives the sentinel for each reason that a script gives for stopping.
var failures = map[string]error{
	"conflict":   keyspace.ErrConflict,
	"wrongtype":  keyspace.ErrWrongType,
	"notinteger": keyspace.ErrNotInteger,
	"overflow":   keyspace.ErrOverflow,
	"nan":        keyspace.ErrNaN,
	"toolarge":   errTxTooLarge,
}

// failureOf returns the error in a reply that starts with a reason and a key's index.
func failureOf(reply []any, keys []string) error {
	if err := failures[at[string](reply, 0)]; err != nil {
		return engine.KeyError(keys[at[int64](reply, 1)-1], err)
	}
	return nil
}

// perform runs p on sorted keys, with the arguments that program adds.
func (c *Client) perform(p performer, keys []string, program func(*request) *request) error {
	absentKey := ""
	if c.cluster != nil && len(keys) > 0 {
		absentKey = scratchKey(keys[0])
	}
	reply, err := program(c.eval(p.usual, keys...).arg(absentKey)).array()
	if errors.Is(err, keyspace.ErrOutOfMemory) {
		reply, err = program(c.eval(p.whenFull, keys...).arg(absentKey)).array()
	}
	return cmp.Or(err, failureOf(reply, keys))
}
