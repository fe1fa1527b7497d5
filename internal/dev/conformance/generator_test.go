package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

const roundLen = 250

// scales are how many members a round draws from. A collection takes in two
// thirds of them and then shrinks, so it crosses both ways every size at which
// it changes form: 32 elements (packed), 124 (a page), about 1,500 (a
// table's segment), 2,000 (a tree of pages) and 4,096 (a list's blocks).
var scales = []int{4, 4, 4, 4, 12, 12, 12, 60, 60, 60, 60, 60, 400, 400, 12000}

var keyNames = []string{"a", "b", "c", "key:1", "", "k\xff\x00"}

// A generator makes a round of random commands on one theme.
type generator struct {
	*rand.Rand
	scale    int
	kinds    int     // of member, the later ones being longer
	lng, lat float64 // the middle of the points
	spread   float64 // of the points, in degrees
	next     int     // the member that forMembers has reached
	ttls     int     // how many it has made

	counters map[string]int // for a family's words to keep state in
}

var parsedKeyForms = parseForms(keyForms)

// setting returns what a round is about. Every theme meets every scale in turn.
func setting(round int) (_ theme, scale int) {
	lap, i := round/len(themes), round%len(themes)
	return themes[i], scales[(lap+2*i)%len(scales)]
}

// generate returns the commands of a round.
func generate(seed uint64, round int) (lines [][]string) {
	subject, scale := setting(round)
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(round))), scale: scale, counters: map[string]int{}}
	g.kinds, g.spread = 1+g.IntN(4), pick(g, 0.01, 1, 20)
	g.lng, g.lat = pick(g, 0, 179.9, g.Float64()*360-180), pick(g, 0, g.Float64()*100-50)
	for i := range roundLen {
		lines = append(lines, g.resize(subject, i)...)
		forms := subject.parsed
		switch n := g.IntN(100); {
		case n < 6:
			forms = parsedKeyForms
		case n < 12 && g.scale < 100:
			forms = pick(g, themes...).parsed
		}
		f := pick(g, forms...)
		if trend := [...]string{"+", "-", "+"}[i*5/roundLen/2]; g.IntN(3) == 0 {
			for try := 0; try < 50 && f[0].word != trend; try++ {
				f = pick(g, forms...)
			}
		}
		lines = append(lines, g.expand(nil, f))
	}
	if g.IntN(20) == 0 {
		lines = slices.Insert(lines, g.IntN(roundLen), []string{"FLUSHDB"})
	}
	return lines
}

// resize returns the commands that fill the busiest key early in a round, and
// that drain it in stages later, whatever the random ones have done.
func (g *generator) resize(how theme, step int) [][]string {
	ok := how.fill != ""
	left, drains := map[int]int{150: g.scale / 4, 160: g.scale / 30, 170: 3}[step]
	switch {
	case ok && (step == 20 || step == 145):
		return [][]string{{"DEL", "a"}, g.forMembers(how.fill, 0, g.scale*2/3)}
	case ok && drains && how.name == "list":
		return [][]string{{"LTRIM", "a", "1", strconv.Itoa(left)}}
	case how.drain != "" && drains:
		return [][]string{g.forMembers(how.drain, left, g.scale)}
	}
	return nil
}

// forMembers repeats the arguments of a form for a run of members.
func (g *generator) forMembers(text string, from, to int) []string {
	f := parseForms(text)[0]
	line := []string{f[0].word, "a"}
	for g.next = from; g.next < to; g.next++ {
		line = g.expand(line, f[1:])
	}
	return line
}

func pick[T any](g interface{ IntN(int) int }, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) expand(line []string, forms []form) []string {
	for _, f := range forms {
		switch f.word {
		case "+", "-":
		case "(", "[":
			if f.word == "(" || g.IntN(2) == 0 {
				line = g.expand(line, pick(g, f.alternatives...))
			}
		case "{", "#{":
			n := 1 + g.IntN(3)
			if bulk := forms[0].word == "+" || forms[0].word == "-" || strings.HasPrefix(line[0], "HEXPIRE") ||
				line[0] == "HDEL" || line[0] == "ZREM"; bulk && g.IntN(2) == 0 {
				n += g.IntN(1 + g.scale/4)
			}
			if f.word == "#{" {
				line = append(line, strconv.Itoa(n))
			}
			for range n {
				line = g.expand(line, f.alternatives[0])
			}
		case "$point":
			line = append(line, g.point()...)
		case "$field":
			kind := pick(g, "i1", "u1", "i5", "u8", "i8", "i16", "u31", "i33", "u63", "i64")
			line = append(line, kind, pick(g, g.word("$bit"), strconv.Itoa(g.IntN(20)), "#"+strconv.Itoa(g.IntN(9))))
		default:
			line = append(line, g.word(f.word))
		}
	}
	return line
}

// rarely returns one of odd once in n times, and otherwise usual.
func (g *generator) rarely(n int, usual any, odd ...any) string {
	if g.IntN(n) == 0 {
		usual = pick(g, odd...)
	}
	return fmt.Sprint(usual)
}

// signed returns a number from -n to n, more often near the middle.
func (g *generator) signed(n int) int {
	n = pick(g, 3, n/8, n)
	return g.IntN(2*n+1) - n
}

func (g *generator) word(name string) string {
	const minInt, maxInt = int64(math.MinInt64), int64(math.MaxInt64)
	switch name {
	case "$key":
		if g.IntN(10) > 0 {
			return pick(g, "a", "a", "a", "b", "b", "c")
		}
		return pick(g, keyNames...)
	case "$other":
		return pick(g, keyNames[2:]...)
	case "$member":
		return g.member(g.IntN(g.scale))
	case "$next":
		return g.member(g.next)
	case "$value":
		if g.IntN(2) == 0 {
			return g.word(pick(g, "$int", "$decimal"))
		}
		return g.rarely(10, g.member(g.IntN(4)), "+1", "01", "-0", " 1", "1 ", ".5", "5.", "1E2", "0x1F", "1_0", "-", "1e", "Infinity")
	case "$int":
		return g.rarely(6, g.signed(300), minInt, maxInt, minInt+1, maxInt-1, int64(g.Uint64()), int64(g.Uint64())>>32)
	case "$decimal":
		return g.rarely(20, float64(g.signed(100000))/pick(g, 1.0, 4, 10, 100, 1000), "inf", "-inf", "nan", 1e-18, 1e17, g.NormFloat64())
	case "$score":
		return g.rarely(12, float64(g.signed(g.scale))/2, "inf", "-inf", "-0", 0.1, 1e300, float64(1<<53), g.NormFloat64())
	case "$weight":
		return g.rarely(10, pick(g, 1, 2, -1, 0, 0.5, 0.1), "inf", "-inf", 1e300)
	case "$bound":
		return pick(g, "", "(") + g.rarely(4, g.word("$score"), "-inf", "+inf")
	case "$lex":
		return g.rarely(4, pick(g, "[", "(")+g.word("$member"), "-", "+")
	case "$index":
		return g.rarely(6, g.signed(g.scale*pick(g, 1, 1, 3)), 0, -1, 0, -1, minInt, maxInt)
	case "$bitindex":
		return g.rarely(6, g.signed(g.scale*24), 0, -1, maxInt)
	case "$offset":
		return strconv.Itoa(g.IntN(2 * g.scale))
	case "$bit":
		return strconv.Itoa(g.IntN(pick(g, 16, g.scale*16, g.scale*16, g.scale*100)))
	case "$count":
		return strconv.Itoa(g.signed(g.scale))
	case "$size":
		return strconv.Itoa(g.IntN(pick(g, 4, 1+g.scale/3)))
	case "$positive":
		return strconv.Itoa(1 + g.IntN(pick(g, 4, 1+g.scale/2)))
	case "$blob":
		return g.blob(pick(g, 0, 0.002, 0.02, 0.5, 1))
	case "$zeros":
		return g.blob(0)
	case "$bitop":
		return pick(g, "AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE")
	case "$glob":
		return g.glob()
	case "$length":
		return strconv.FormatFloat(g.Float64()*g.spread*pick(g, 0, 5.0, 30, 30, 90), 'f', 4, 64)
	case "$unit":
		return pick(g, "km", "km", "km", "mi", "m", "ft")
	}
	return g.timeWord(name)
}

// timeWord never returns a deadline that passes during the test. TTLs lie far
// apart, so that GT and LT do not depend on when each side runs a command.
func (g *generator) timeWord(name string) string {
	switch name {
	case "$future":
		g.ttls++
		return strconv.Itoa((1 + g.ttls*7919%10007) * 3600)
	case "$futurems":
		return g.timeWord("$future") + "123"
	case "$sec":
		return g.rarely(15, g.timeWord("$future"), 0, -1)
	case "$msec":
		return g.rarely(15, g.timeWord("$futurems"), 0, -1)
	case "$at":
		return g.rarely(15, exactFrom.Unix()+g.Int64N(3), 1)
	case "$pat":
		return g.rarely(15, exactFrom.UnixMilli()+pick[int64](g, 0, 1, 499, 500, 1000), 1)
	}
	if word := words[name]; word != nil {
		return word(g)
	}
	if strings.HasPrefix(name, "$") {
		panic("the grammar has no " + name)
	}
	return name
}

// member returns the same string for the same i throughout a round.
func (g *generator) member(i int) string {
	switch kind := i % g.kinds; {
	case kind == 0:
		return strconv.Itoa(i - 2)
	case i == 1:
		return ""
	case kind == 1:
		return "m" + strconv.Itoa(i)
	case kind == 2:
		return "0" + strconv.Itoa(i) + "\x00\xfe"
	}
	return strings.Repeat("long", i%37) + strconv.Itoa(i)
}

// blob returns bytes in which about this share of the bits is set.
func (g *generator) blob(density float64) string {
	p := make([]byte, g.IntN(pick(g, 8, 2*g.scale)))
	for i := range p {
		switch {
		case density == 1:
			p[i] = 0xff
		case density == 0.5:
			p[i] = byte(g.Uint32())
		case g.Float64() < 8*density:
			p[i] = 1 << g.IntN(8)
		}
	}
	return string(p)
}

func (g *generator) glob() string {
	var pattern string
	for range 1 + g.IntN(4) {
		pattern += pick(g, "*", "*", "*", "?", "m", "1", "a", "k", "[", "]", "^", "-", `\`, "[a-c]", "[^1]", "[9-2]")
	}
	if strings.Trim(pattern, "*") == "" { // in Redis, two stars do not match ""
		return "*"
	}
	return pattern
}

const badLatitude = "86.0"

// point stays clear of the poles and of the grid's upper edge, where Redis's
// searches miss members.
func (g *generator) point() []string {
	lng := math.Remainder(g.lng+(g.Float64()-0.5)*g.spread, 360)
	lat := strconv.FormatFloat(g.lat+(g.Float64()-0.5)*g.spread, 'f', 7, 64)
	if g.IntN(20*g.scale+200) == 0 {
		lat = badLatitude
	}
	return []string{strconv.FormatFloat(min(lng, 179.9999999), 'f', 7, 64), lat}
}
