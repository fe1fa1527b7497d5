package conformance

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
)

var _ = register(family{
	commands: map[string]command{
		"PFADD":   func(s keyspace.Store, a *args) reply { return value(s.PFAdd(a.str(), a.rest()...)) },
		"PFCOUNT": func(s keyspace.Store, a *args) reply { return value(s.PFCount(a.rest()...)) },
		"PFMERGE": func(s keyspace.Store, a *args) reply { return status(s.PFMerge(a.str(), a.rest()...)) },
	},
	errors: []sentinel{{"INVALIDOBJ", keyspace.ErrCorruptHyperLogLog}},
	themes: []theme{{name: "hyperloglog", forms: `
		+ PFADD $sketch {$member}
		+ PFADD $sketch {$visitor}
		PFADD $sketch [$visitor]
		PFADD $key $member
		PFCOUNT $sketch
		PFCOUNT ($sketch | $key) $sketch [$sketch]
		PFMERGE $sketch [$sketch [$sketch | $key]]
		(GET $sketch | COPY $sketch $sketch REPLACE | PEXPIREAT $sketch $pat)
		- DEL $sketch`}},
	words: map[string]func(*generator) string{
		// Other themes leave these keys alone, since they would see the count that a server keeps in them.
		"$sketch":  func(g *generator) string { return pick(g, "sketch1", "sketch1", "sketch2", "sketch3") },
		"$visitor": func(g *generator) string { return strings.Repeat("v", g.IntN(20)) + strconv.Itoa(g.IntN(1e9)) },
	},
	// Redis notices damage only where it reads, and not at all if it has kept the count.
	undefined: func(s keyspace.Store, line []string) bool {
		if line[0] == "PFADD" {
			line = line[:2]
		}
		return slices.ContainsFunc(line[1:], func(key string) bool {
			_, err := s.PFCount(key)
			return errors.Is(err, keyspace.ErrCorruptHyperLogLog)
		})
	},
	fillers: map[string]func(keyspace.Store, string, int) error{
		"sketch": func(s keyspace.Store, key string, i int) error {
			_, err := s.PFAdd(key, strconv.Itoa(i))
			return err
		},
	},
})

// withoutCachedCount blanks the bytes of a HyperLogLog that PFCOUNT changes on a server.
func withoutCachedCount(text string) string {
	if len(text) < 16 || !strings.HasPrefix(text, "HYLL") {
		return text
	}
	return text[:8] + text[16:]
}
