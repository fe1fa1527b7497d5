package remote

import (
	"slices"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
)

// A listPart is the two ends of a list, with the placeholder between them.
type listPart struct {
	*replica
	front, back []string // as the server has them
}

func (p *listPart) hold() { sure(p.tx.RPush(p.key, p.placeholder)) }

func (p *listPart) holds() bool {
	_, ok, err := p.tx.LPos(p.key, p.placeholder)
	return sure(ok, err)
}

// fill also takes the two ends of a long list, which come with the first fetch.
func (p *listPart) fill(texts []string) {
	if len(texts) < p.size {
		p.load(texts[:firstRun], false)
		p.load(texts[firstRun:], true)
	} else {
		p.load(texts[len(p.front):len(texts)-len(p.back)], false)
	}
}

// load puts the next elements of one end beside the placeholder, if any. It
// rewrites the mirror's list, which stays cheap because the ends double.
func (p *listPart) load(items []string, last bool) {
	if last {
		p.back = slices.Concat(items, p.back)
	} else {
		p.front = append(p.front, items...)
	}
	p.found(len(items), listBytes(items)-len(items)*elementOverhead)
	if p.rest > 0 {
		items = slices.Insert(slices.Clone(items), choose(last, 0, len(items)), p.placeholder)
	}
	old := sure(p.tx.LRange(p.key, 0, -1))
	if i := slices.Index(old, p.placeholder); i >= 0 {
		items = slices.Concat(old[:i], items, old[i+1:])
	}
	sure(p.tx.RPush(p.key, items...))
	sure(0, p.tx.LTrim(p.key, len(old), -1))
}

func (p *listPart) fetch(need partial.Need) error {
	if need.Kind == partial.Run && need.Count > 0 {
		if err := p.fetchEnd(need.Rev, need.Count); err != nil {
			return err
		}
	}
	p.unseen = max(p.rest-1, 0)
	return nil
}

func (p *listPart) fetchEnd(last bool, count int) error {
	found := sure(p.tx.LPosWith(p.key, p.placeholder, keyspace.LPosOptions{Rank: choose(last, -1, 1), Count: 1, MaxLen: count}))
	if len(found) == 0 {
		return nil
	}
	lacking := min(count-choose(last, sure(p.tx.LLen(p.key))-1-found[0], found[0]), p.rest)
	had := len(choose(last, p.back, p.front))
	more := min(max(lacking, min(max(had, firstRun), maxTxElements-p.elements)), p.rest)
	start := choose(last, -had-more, had)
	items, err := p.read(step{"lrange", p.key, []string{formatInt(start), formatInt(start + more - 1)}}, more)
	if err == nil {
		p.load(items, last)
	}
	return err
}

// changes keeps as much of the server's list in place as it readily can.
func (p *listPart) changes(w *changes) {
	old := slices.Concat(p.front, choose(p.rest > 0, []string{p.placeholder}, nil), p.back)
	now := sure(p.tx.LRange(p.key, 0, -1))
	w.growth += listBytes(now) - listBytes(old)

	// How far the old elements may have moved. The placeholder leaves no doubt.
	middle := slices.Index(now, p.placeholder)
	shifts := []int{middle - len(p.front)}
	if p.rest == 0 && len(old) > 0 {
		shifts = []int{0, len(now) - len(old), -slices.Index(old, now[0]), slices.Index(now, old[0])}
	}
	var kept overlap
	for _, shift := range shifts {
		if o := overlapOf(old, now, shift); o.equal > kept.equal {
			kept = o
		}
	}
	if kept.equal == 0 {
		if w.addEach("rpush", p.key, now); len(old) > 0 {
			w.add("ltrim", p.key, formatInt(len(old)), "-1")
		}
		return
	}
	if kept.to-kept.from < len(old) {
		w.add("ltrim", p.key, formatInt(kept.from-kept.shift), formatInt(kept.to-kept.shift-len(old)-1))
	}
	pushed := slices.Clone(now[:kept.from])
	slices.Reverse(pushed)
	w.addEach("lpush", p.key, pushed)
	w.addEach("rpush", p.key, now[kept.to:])
	for i := kept.from; i < kept.to; i++ {
		if now[i] != old[i-kept.shift] {
			w.add("lset", p.key, formatInt(choose(i < middle, i, i-len(now))), now[i])
		}
	}
}

// An overlap is where a list agrees with an older one, moved along by shift.
type overlap struct {
	shift    int
	from, to int // in the newer list, from the first element that agrees to past the last
	equal    int // how many agree
}

func overlapOf(old, now []string, shift int) overlap {
	o := overlap{shift: shift}
	for i := max(shift, 0); i < min(len(now), len(old)+shift); i++ {
		if now[i] == old[i-shift] {
			o.from, o.to, o.equal = choose(o.equal == 0, i, o.from), i+1, o.equal+1
		}
	}
	return o
}

func listBytes(items []string) (bytes int) {
	for _, item := range items {
		bytes += elementOverhead + len(item)
	}
	return bytes
}
