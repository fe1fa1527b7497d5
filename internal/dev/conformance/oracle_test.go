package conformance

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
)

const (
	// In a script, a blocking command times out at once.
	noWaitScript = `return redis.pcall(unpack(ARGV))`
	// popScript takes from Redis what we popped, and returns what there was.
	popScript = `
		local members = redis.call('SMEMBERS', ARGV[1])
		for i = 2, #ARGV do redis.call('SREM', ARGV[1], ARGV[i]) end
		return members`
)

func eval(script string, words ...string) []string {
	return append([]string{"EVAL", script, "0"}, words...)
}

// A trial is a step that we have run, and what to ask Redis in order to judge it.
type trial struct {
	step
	got reply
	ask []string
	// count, for a random step, is how many elements it draws from those that
	// Redis returns. They may repeat if it is negative.
	count int
	// tidy, if set, rewrites the server's answer before it is compared.
	tidy func(answer reply) reply
}

// unordered has the size of the groups in a reply that has no order.
var unordered = map[string]int{
	"KEYS": 1, "HGETALL": 2, "HKEYS": 1, "HVALS": 1, "SMEMBERS": 1, "SINTER": 1, "SUNION": 1, "SDIFF": 1,
	"SCAN": 1, "HSCAN": 2, "SSCAN": 1, "ZSCAN": 2,
}

// try runs line on s.
func try(s keyspace.Store, line []string) trial {
	name := line[0]
	t := trial{step: step{line: line, group: unordered[name]}, ask: line}
	if strings.HasSuffix(name, "SCAN") {
		t.scan(s)
		return t
	}
	t.got = do(s, line...)
	switch name {
	case "BLPOP", "BRPOP", "BLMPOP", "BLMOVE", "BRPOPLPUSH", "BZPOPMIN", "BZPOPMAX", "BZMPOP":
		t.ask = eval(noWaitScript, line...)
	case "RANDOMKEY":
		t.draws(nil, 1, "KEYS", "*")
	case "SRANDMEMBER":
		t.draws(line[2:], 1, "SMEMBERS", line[1])
	case "SPOP":
		t.draws(line[2:], 1, eval(popScript, line[1])...)
		for _, member := range elements(t.got) {
			t.ask = append(t.ask, leading(member))
		}
	case "HRANDFIELD":
		if t.draws(line[2:], 1, "HKEYS", line[1]); len(line) == 4 {
			t.draws(line[2:], 2, "HGETALL", line[1])
		}
	case "ZRANDMEMBER":
		t.draws(line[2:], max(len(line)-2, 1), append([]string{"ZRANGE", line[1], "0", "-1"}, line[min(3, len(line)):]...)...)
	case "GEOSEARCH":
		if n := len(line); line[n-1] == "ANY" {
			t.draws(line[n-2:], 1, line[:n-3]...)
		} else if !isOrdered(line) {
			t.group = 1
		}
	case "ZRANGE":
		if line[1] == distancesKey {
			t.group = 2
		}
	}
	if script, own := scripts[name]; own {
		t.ask = eval(script, line...)
	}
	if f := familyOf[name]; f.adjust != nil {
		f.adjust(s, &t)
	}
	return t
}

func (t *trial) draws(count []string, group int, ask ...string) {
	t.random, t.count, t.group, t.ask = true, 1, group, ask
	if len(count) > 0 {
		t.count = (&args{count}).int()
	}
}

// scan follows our cursor to its end, and has Redis return everything at once.
func (t *trial) scan(s keyspace.Store) {
	line, at := slices.Clone(t.line), min(len(t.line[0])-len("SCAN")+1, 2)
	if line[len(line)-1] == "NOVALUES" {
		t.group = 1
	}
	t.ask = append(slices.Clone(line), "COUNT", "1000000")
	items, seen := []reply{}, map[reply]bool{}
	for {
		t.got = do(s, line...)
		page, ok := t.got.([]reply)
		if !ok {
			return
		}
		for item := range slices.Chunk(elements(page[1]), t.group) {
			if !seen[item[0]] {
				items, seen[item[0]] = append(items, item...), true
			}
		}
		if line[at] = leading(page); line[at] == "0" {
			t.got = items
			return
		}
	}
}

func elements(r reply) []reply {
	switch r := r.(type) {
	case []reply:
		return r
	case string:
		return []reply{r}
	}
	return nil
}

// judge takes Redis's answer to t.ask, and reports whether ours agrees.
func (t *trial) judge(answer reply, l leeway) bool {
	t.want = answer
	if _, failed := answer.(error); failed {
		return l.accepts(t.step, t.got)
	}
	switch name := t.line[0]; {
	case t.tidy != nil:
		t.want = t.tidy(answer)
	case strings.HasSuffix(name, "SCAN"):
		t.want = elements(answer)[1]
	case name == "INCRBYWITH": // as text, since a script's numbers are floats
		t.want = (&args{[]string{leading(answer)}}).int64()
	case name == "ZRANGE" && t.line[1] == distancesKey:
		l.scores = 1e-9
	}
	return l.accepts(t.step, t.got) && (!t.random || t.isDrawnFrom(elements(answer)))
}

func (t *trial) isDrawnFrom(all []reply) bool {
	left := map[reply][]reply{}
	for item := range slices.Chunk(all, t.group) {
		left[item[0]] = item
	}
	n := min(t.count, len(left))
	if t.count < 0 && len(left) > 0 {
		n = -t.count
	}
	for item := range slices.Chunk(elements(t.got), t.group) {
		if !(leeway{}).equal(item, left[item[0]]) {
			return false
		}
		if t.count > 0 {
			delete(left, item[0])
		}
	}
	return len(elements(t.got)) == max(n, 0)*t.group
}

func isOrdered(search []string) bool {
	return slices.ContainsFunc(search, func(word string) bool { return word == "ASC" || word == "DESC" || word == "COUNT" })
}

// undefined reports whether line, on the contents of s, meets a difference that
// docs/commands.md lists, or has no one right answer.
func undefined(s keyspace.Store, line []string) bool {
	switch name := line[0]; {
	case familyOf[name].undefined != nil:
		return familyOf[name].undefined(s, line)
	case name == "GETRANGE", name == "BITCOUNT" && len(line) > 3:
		return endsBeforeStart(s, line[1], line[3:])
	case name == "BITPOS" && len(line) > 4:
		return endsBeforeStart(s, line[1], line[4:])
	case name == "BITFIELD":
		return saturatesUpwards(line)
	case name == "LSET":
		index := (&args{line[2:]}).int64()
		return index != int64(int32(index))
	case name == "HEXPIRE", name == "HPEXPIRE": // Redis looks at the key before the TTL
		kind, _ := s.Type(line[1])
		return line[2] == "-1" && kind != keyspace.TypeHash && kind != keyspace.TypeNone
	case name == "GETEX" && len(line) == 4: // likewise
		kind, _ := s.Type(line[1])
		return parseFloat(line[3]) <= 0 && kind != keyspace.TypeString
	case name == "INCRBYFLOAT":
		text, _, _ := s.Get(line[1])
		return isBeyondFloat64(text)
	case (name == "ZINTER" || name == "ZINTERSTORE") && slices.Contains(line, "WEIGHTS"):
		return multipliesInfinityByZero(s, line)
	case name == "ZRANGESTORE" && slices.Contains(line, "BYLEX"):
		return !hasOneScore(s, line[2])
	case strings.Contains(name, "LEX") && name != "DELEX", name == "ZRANGE" && slices.Contains(line, "BYLEX"):
		return !hasOneScore(s, line[1])
	case strings.HasPrefix(name, "GEOSEARCH"):
		search := line[1+strings.Count(name, "STORE"):]
		_, wrongType := s.ZCard(search[0]) // Redis looks at the key before the center
		return wrongType != nil && slices.Contains(search, badLatitude) || !isGeoKey(s, search[0]) || hasTies(s, search)
	case strings.HasPrefix(name, "GEO") && name != "GEOADD":
		return !isGeoKey(s, line[1])
	}
	return false
}

func endsBeforeStart(s keyspace.Store, key string, stop []string) bool {
	n, _ := s.StrLen(key)
	if slices.Contains(stop, "BIT") {
		n *= 8
	}
	return n > 0 && (&args{stop}).int() < -n
}

func saturatesUpwards(line []string) bool {
	var overflow string
	for i, word := range line {
		if word == "OVERFLOW" {
			overflow = line[i+1]
		} else if word == "SET" && overflow == "SAT" {
			if n := (&args{line[i+3:]}).int64(); n < 0 && line[i+1][0] == 'u' || n < math.MinInt64/2 {
				return true
			}
		}
	}
	return false
}

func isBeyondFloat64(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return errors.Is(err, strconv.ErrRange)
}

func multipliesInfinityByZero(s keyspace.Store, line []string) bool {
	keys := (&args{line[1+strings.Count(line[0], "STORE"):]}).counted()
	weights := line[slices.Index(line, "WEIGHTS")+1:]
	for i, key := range keys {
		members, _ := s.ZRange(key, 0, -1)
		weight := parseFloat(weights[i])
		if slices.ContainsFunc(members, func(z keyspace.Z) bool { return math.IsNaN(z.Score * weight) }) {
			return true
		}
	}
	return false
}

func scoreBounds(s keyspace.Store, key string) (lowest, highest float64) {
	low, _ := s.ZRange(key, 0, 0)
	high, _ := s.ZRevRange(key, 0, 0)
	if len(low) == 0 {
		return 1 << 40, 1 << 40
	}
	return low[0].Score, high[0].Score
}

func hasOneScore(s keyspace.Store, key string) bool {
	lowest, highest := scoreBounds(s, key)
	return lowest == highest
}

// isGeoKey rules out scores that no generated point has: the small ones are
// beside the pole, and the rest off the grid.
func isGeoKey(s keyspace.Store, key string) bool {
	lowest, highest := scoreBounds(s, key)
	return lowest >= 1<<40 && highest < 1<<52
}

// hasTies reports whether the result of a search depends on the order of equal distances.
func hasTies(s keyspace.Store, search []string) bool {
	if !isOrdered(search) {
		return false
	}
	q := (&args{search[1:]}).search()
	hits, _ := s.GeoSearchWith(search[0], q.shape, keyspace.GeoSearchOptions{FromMember: q.FromMember, Order: keyspace.NearestFirst})
	for i := 1; i < len(hits); i++ {
		if hits[i].Distance-hits[i-1].Distance < 1e-7 {
			return true
		}
	}
	return false
}
