package remote

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
	"github.com/cinnabar/cinnabar/zset"
)

// A sortedPart is a part of a sorted set. No score is right for its placeholder,
// so that is lifted out for a command that goes by order.
type sortedPart struct {
	*namedPart
	ordered zset.Set[string, float64] // the originals
	runs    map[string]*run           // by their arguments

	lifted       bool
	keptDeadline time.Time // while lifted, since the key may then be empty
}

// A run is the start of a range of the server's members, in one direction.
type run struct {
	length int
	last   keyspace.Z
	ended  bool // whether it is the whole range
}

func newSortedPart(k *replica) *sortedPart {
	p := &sortedPart{namedPart: newNamedPart(k, keyspace.TypeZSet), runs: map[string]*run{}}
	p.onFetch = func(e element) { sure(p.ordered.Add(e.name, e.score)) }
	return p
}

func (p *sortedPart) lift() {
	if p.rest > 0 {
		p.lifted, p.keptDeadline = true, p.currentDeadline()
		p.release()
	}
}

func (p *sortedPart) restore() {
	if p.lifted {
		p.lifted = false
		p.hold()
		p.setDeadline(p.keptDeadline)
	}
}

func (p *sortedPart) fetch(need partial.Need) error {
	if need.Scores == nil {
		need.Scores = &keyspace.ScoreRange{NoMin: true, NoMax: true}
	}
	switch need.Kind {
	case partial.Run:
		return p.fetchRun(need)
	case partial.Total:
		return p.fetchTotal(need)
	case partial.Rank:
		return p.fetchRank(need)
	default:
		return p.namedPart.fetch(need)
	}
}

// limits returns the arguments for the ends of need's range, as ZRANGE and ZCOUNT take them.
func (p *sortedPart) limits(need partial.Need) []string {
	r := p.client.read("zrange", p.key)
	if need.Members != nil {
		r.lexRange(*need.Members, need.Rev)
	} else {
		r.scoreRange(*need.Scores, need.Rev)
	}
	return convert(r.args[2:], as[string])
}

func compareZ(a, b keyspace.Z) int {
	return cmp.Or(cmp.Compare(a.Score, b.Score), strings.Compare(a.Member, b.Member))
}

// fetchRun lengthens a run until no member beyond it can be among those needed.
func (p *sortedPart) fetchRun(need partial.Need) error {
	args := append(p.limits(need), choose(need.Members != nil, "bylex", "byscore"), "limit")
	name, count := fmt.Sprintf("%q", args), max(need.Count, 1)
	r := cmp.Or(p.runs[name], new(run))
	for p.runs[name] = r; ; {
		if p.lift(); p.rest == 0 || r.ended || r.length > 0 && p.reaches(r, need, count) {
			return nil
		}
		p.restore()
		// One more than can be afforded shows whether the range has that many.
		more := min(max(count-r.length, r.length, firstRun), max(maxTxElements-p.elements, 0)+len(p.original)+1)
		texts, err := p.read(step{"scored", p.key, append(slices.Clip(args), formatInt(r.length), formatInt(more))}, 0)
		if err != nil {
			return err
		}
		elements, fresh := toElements(p.kind, texts), 0
		for _, e := range elements {
			fresh += choose(p.knows(e.name), 0, 1)
		}
		if err := p.afford(p.key, fresh); err != nil {
			return err
		}
		p.load(elements)
		if r.length, r.ended = r.length+len(elements), len(elements) < more; !r.ended {
			r.last = keyspace.Z{Member: elements[more-1].name, Score: elements[more-1].score}
		}
	}
}

// reaches reports whether the mirror has count members in the range up to the end of r.
func (p *sortedPart) reaches(r *run, need partial.Need, count int) bool {
	opts := keyspace.ZRangeOptions{Rev: need.Rev, Limit: &keyspace.Limit{Offset: count - 1, Count: 1}}
	var nth []keyspace.Z
	if need.Members != nil {
		nth = sure(p.tx.ZRangeByLexWith(p.key, *need.Members, opts))
	} else {
		nth = sure(p.tx.ZRangeByScoreWith(p.key, *need.Scores, opts))
	}
	return len(nth) > 0 && compareZ(nth[0], r.last)*choose(need.Rev, -1, 1) <= 0
}

func (p *sortedPart) fetchTotal(need partial.Need) error {
	texts, err := p.read(step{choose(need.Members != nil, "zlexcount", "zcount"), p.key, p.limits(need)}, 0)
	if err != nil {
		return err
	}
	if p.unseen = int(toInt(texts[0])); need.Members != nil {
		p.unseen -= p.ordered.CountByMember(*need.Members)
	} else {
		p.unseen -= p.ordered.CountByScore(*need.Scores)
	}
	p.lift()
	return nil
}

func (p *sortedPart) fetchRank(need partial.Need) error {
	if err := p.namedPart.fetch(need); err != nil || p.rest == 0 {
		return err
	}
	score := sure(p.tx.ZMScore(p.key, need.Names[0]))[0]
	if !score.OK {
		return nil
	}
	z := keyspace.Z{Member: need.Names[0], Score: score.Value}
	texts, err := p.read(step{"before", p.key, []string{formatScore(z.Score), z.Member}}, 0)
	if err != nil {
		return err
	}
	before := int(toInt(texts[0])) - sort.Search(p.ordered.Len(), func(rank int) bool {
		member, score, _ := p.ordered.At(rank)
		return compareZ(keyspace.Z{Member: member, Score: score}, z) >= 0
	})
	p.unseen = choose(need.Rev, p.rest-before, before)
	p.lift()
	return nil
}
