package remote

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/batch"
)

var applyBatch = newPerformer("batch")

// Apply is [keyspace.DB.Apply], as one script, which other writers cannot make
// it repeat. A server at maxmemory takes a batch only if it removes at least as
// much as it adds.
//
// Cost: one round trip.
func (c *Client) Apply(b *keyspace.Batch) error {
	if b == nil {
		return dry.Apply(b)
	}
	steps := batch.Of(b)
	if steps.Err != nil {
		return steps.Err
	}
	guards, writes := toSteps(steps.Guards), toSteps(steps.Writes)
	return c.perform(applyBatch, steps.AppendKeys(nil), func(r *request) *request { return r.steps(guards).steps(writes) })
}

func toSteps(from []batch.Step) (steps []step) {
	for _, s := range from {
		var args []string
		for i, text := range s.Texts {
			if s.Scores != nil {
				args = append(args, formatScore(s.Scores[i]))
			}
			args = append(args, text)
		}
		args = append(args, convert(s.Numbers, formatInt)...)
		if s.TTL > 0 && s.Verb == batch.Set {
			args = append(args, "px")
		}
		if s.TTL > 0 {
			args = append(args, formatInt(roundUp(s.TTL, time.Millisecond)))
		}
		if len(args) == 0 {
			steps = append(steps, step{verb: string(s.Verb), key: s.Key})
		}
		steps = append(steps, stepsOver(string(s.Verb), s.Key, args)...)
	}
	return steps
}
