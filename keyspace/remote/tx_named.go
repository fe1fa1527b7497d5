package remote

import (
	"slices"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
)

// A namedPart is a part of a hash, a set or a sorted set.
type namedPart struct {
	*replica
	kind     keyspace.Type
	original map[string]element // what the server has of the names that are known
	absent   map[string]bool    // the known names that it lacks
	onFetch  func(element)      // if set, it is told of each original
}

// toElements reads the result of a read of named elements.
func toElements(kind keyspace.Type, texts []string) (elements []element) {
	for three := range slices.Chunk(texts, 3) {
		e := element{name: three[0], value: three[1]}
		switch kind {
		case keyspace.TypeZSet:
			e.value, e.score = "", toScore(e.value)
		case keyspace.TypeHash:
			e.deadline = toDeadline(toInt(three[2])).Deadline
		}
		elements = append(elements, e)
	}
	return elements
}

func newNamedPart(k *replica, kind keyspace.Type) *namedPart {
	return &namedPart{replica: k, kind: kind, original: map[string]element{}, absent: map[string]bool{}}
}

func (p *namedPart) put(e element) {
	switch p.kind {
	case keyspace.TypeHash:
		opts := keyspace.HSetExOptions{Deadline: e.deadline}
		sure(p.tx.HSetExWith(p.key, opts, keyspace.Field{Name: e.name, Value: e.value}))
	case keyspace.TypeSet:
		sure(p.tx.SAdd(p.key, e.name))
	default:
		sure(p.tx.ZAdd(p.key, keyspace.Z{Member: e.name, Score: e.score}))
	}
}

// all returns the elements in the mirror.
func (p *namedPart) all() []element {
	switch p.kind {
	case keyspace.TypeHash:
		return convert(sure(p.tx.HGetAll(p.key)), func(f keyspace.Field) element {
			return element{name: f.Name, value: f.Value, deadline: sure(p.tx.HExpireTime(p.key, f.Name))[0].Deadline}
		})
	case keyspace.TypeSet:
		return convert(sure(p.tx.SMembers(p.key)), toElement)
	default:
		return convert(sure(p.tx.ZRange(p.key, 0, -1)), func(z keyspace.Z) element { return element{name: z.Member, score: z.Score} })
	}
}

func (p *namedPart) hold() { p.put(element{name: p.placeholder}) }

// release removes the placeholder.
func (p *namedPart) release() {
	switch p.kind {
	case keyspace.TypeHash:
		sure(p.tx.HDel(p.key, p.placeholder))
	case keyspace.TypeSet:
		sure(p.tx.SRem(p.key, p.placeholder))
	default:
		sure(p.tx.ZRem(p.key, p.placeholder))
	}
}

func (p *namedPart) holds() bool {
	switch p.kind {
	case keyspace.TypeHash:
		return sure(p.tx.HExists(p.key, p.placeholder))
	case keyspace.TypeSet:
		return sure(p.tx.SIsMember(p.key, p.placeholder))
	default:
		return sure(p.tx.ZMScore(p.key, p.placeholder))[0].OK
	}
}

func (p *namedPart) knows(name string) bool {
	_, ok := p.original[name]
	return ok || p.absent[name]
}

// load adds the elements that are news.
func (p *namedPart) load(elements []element) {
	for _, e := range elements {
		if !p.knows(e.name) {
			p.original[e.name] = e
			p.put(e)
			p.found(1, bytesOf(e))
			if p.onFetch != nil {
				p.onFetch(e)
			}
		}
	}
	if p.rest == 0 {
		p.release()
	}
}

func (p *namedPart) fill(texts []string) {
	p.rest = 0 // size may count fields that have expired
	p.load(toElements(p.kind, texts))
}

func (p *namedPart) fetch(need partial.Need) error {
	if unknown := slices.DeleteFunc(slices.Clone(need.Names), p.knows); len(unknown) > 0 {
		texts, err := p.read(step{"named", p.key, unknown}, 0)
		if err != nil {
			return err
		}
		elements := toElements(p.kind, texts)
		if err := p.afford(p.key, len(elements)); err != nil {
			return err
		}
		p.load(elements)
		for _, name := range unknown {
			p.absent[name] = true // which counts only if it has no original
		}
	}
	p.unseen = max(p.rest-1, 0)
	return nil
}

// changes adds before it removes, so that the key is never empty on the way.
func (p *namedPart) changes(w *changes) {
	var added, removed []string
	var deadlines []step
	for _, e := range p.all() {
		old, existed := p.original[e.name]
		delete(p.original, e.name)
		if existed && e == old || e.name == p.placeholder {
			continue
		}
		w.growth += bytesOf(e) - choose(existed, bytesOf(old), -elementOverhead)
		switch p.kind {
		case keyspace.TypeHash:
			added = append(added, e.name, e.value) // which clears its deadline
		case keyspace.TypeSet:
			added = append(added, e.name)
		default:
			added = append(added, formatScore(e.score), e.name)
		}
		if !e.deadline.IsZero() {
			deadlines = append(deadlines, step{"hpexpireat", p.key, []string{formatInt(e.deadline.UnixMilli()), "fields", "1", e.name}})
		}
	}
	for name, old := range p.original {
		removed, w.growth = append(removed, name), w.growth-bytesOf(old)-elementOverhead
	}
	verbs := map[keyspace.Type][2]string{keyspace.TypeHash: {"hset", "hdel"}, keyspace.TypeSet: {"sadd", "srem"}, keyspace.TypeZSet: {"zadd", "zrem"}}[p.kind]
	w.addEach(verbs[0], p.key, added)
	w.addEach(verbs[1], p.key, removed)
	// A deadline that has passed by the commit can empty the key.
	w.steps, w.returns = append(w.steps, deadlines...), w.returns || len(deadlines) > 0 && !p.currentDeadline().Equal(p.deadline)
}
