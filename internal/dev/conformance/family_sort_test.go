package conformance

import (
	"os"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
)

// The servers inherit this, so that ALPHA compares bytes.
var _ = os.Setenv("LC_ALL", "C")

var _ = register(family{
	commands: map[string]command{"SORT": sortCommand, "SORT_RO": sortCommand},
	errors:   []sentinel{{"can't be converted into double", keyspace.ErrNotFloat}},
	themes: []theme{{name: "sort", forms: `
		+ (RPUSH a | SADD b) {$sortable}
		+ ZADD c {$score $sortable}
		(SORT | SORT_RO) $key ` + limit + ` [ASC | DESC] [ALPHA]
		SORT $key ` + limit + ` [ASC | DESC] [ALPHA] STORE ($other | a)
		- DEL $key`}},
	words: map[string]func(*generator) string{
		"$sortable": func(g *generator) string {
			return g.rarely(30*g.scale, g.word(pick(g, "$int", "$score")), g.word("$value"), "1e999", "1e-999", "nan")
		},
	},
	// A server compares only up to a zero byte, and only Redis reads hexadecimal.
	undefined: func(s keyspace.Store, line []string) bool {
		elements, _ := s.SortWith(line[1], keyspace.SortOptions{Alpha: true})
		return slices.ContainsFunc(elements, func(e string) bool { return strings.ContainsAny(e, "\x00x") })
	},
})

func sortCommand(s keyspace.Store, a *args) reply {
	key := a.str()
	var o keyspace.SortOptions
	var dst *string
	a.options(options{
		"ASC": assign(&o.Desc, false), "DESC": on(&o.Desc), "ALPHA": on(&o.Alpha), "STORE": point(&dst, a.str),
		"LIMIT": func() { o.Limit = &keyspace.Limit{Offset: a.int(), Count: a.int()} },
	})
	switch plain := o == (keyspace.SortOptions{}); {
	case dst != nil && plain:
		return value(s.SortStore(*dst, key))
	case dst != nil:
		return value(s.SortStoreWith(*dst, key, o))
	case plain:
		return array(s.Sort(key))
	}
	return array(s.SortWith(key, o))
}
