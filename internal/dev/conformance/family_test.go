package conformance

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A family is all that the tests need to know about some related commands. Each
// has a file, which starts with
//
//	var _ = register(family{...})
//
// Most need only commands and themes.
type family struct {
	commands map[string]command
	// scripts do on Redis the commands that it lacks. ARGV is the command line.
	scripts map[string]string
	// errors are ours for Redis's, and come before those of [sentinels].
	errors []sentinel

	themes []theme
	// words are more $names for forms.
	words map[string]func(g *generator) string
	// ungenerated are the commands that no theme has, since no two stores answer alike.
	ungenerated []string
	// adjust may change a trial that has run: what Redis is asked, and how it is compared.
	adjust func(s keyspace.Store, t *trial)
	// undefined does the work of [undefined] for these commands.
	undefined func(s keyspace.Store, line []string) bool

	// contents has, for a new type, the commands that read all of a key.
	contents map[keyspace.Type]func(s keyspace.Store, key string) [][]string
	// fillers add element i to a key, for the tests that call every method. Each
	// is one more of [kinds].
	fillers map[string]func(s keyspace.Store, key string, i int) error
	// arguments make up values for those tests, where random fields would not do.
	arguments map[reflect.Type]func(c *caller) any
}

// A theme is the grammar of a round of random commands.
type theme struct {
	name string
	// forms has a command on each line. (a | b) is a choice, [a | b] is one that
	// may be left out, {a} comes one or more times, #{a} has that number before
	// it, and $name is a word from [generator.word]. A form that starts with +
	// tends to grow its key, and one that starts with - to shrink it.
	forms string
	// fill and drain, if set, add and remove members in bulk.
	fill, drain string

	parsed [][]form
}

// What the families have registered.
var (
	familyOf  = map[string]family{}
	commands  = map[string]command{}
	scripts   = map[string]string{}
	themes    []theme
	words     = map[string]func(*generator) string{}
	contents  = map[keyspace.Type]func(keyspace.Store, string) [][]string{}
	fillers   = map[string]func(keyspace.Store, string, int) error{}
	arguments = map[reflect.Type]func(*caller) any{}
)

func register(f family) family {
	for name, run := range f.commands {
		if commands[name] != nil {
			panic(name + " is in two families")
		}
		commands[name], familyOf[name] = run, f
	}
	for _, t := range f.themes {
		t.parsed = parseForms(t.forms)
		themes = append(themes, t)
	}
	sentinels = slices.Concat(f.errors, sentinels)
	kinds = append(kinds, slices.Sorted(maps.Keys(f.fillers))...)
	maps.Copy(scripts, f.scripts)
	maps.Copy(words, f.words)
	maps.Copy(contents, f.contents)
	maps.Copy(fillers, f.fillers)
	maps.Copy(arguments, f.arguments)
	return f
}
