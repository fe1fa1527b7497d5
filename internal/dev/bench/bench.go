package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"runtime"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// bench is one run of the program.
type bench struct {
	out        io.Writer
	filter     *regexp.Regexp
	dataDir    string
	rounds     int
	shrink     int
	alone      bool
	patient    bool
	noPrefetch bool

	rand     *rand.Rand
	servers  []*server
	cleanups []func() // of the current group
	notes    []string
	failures []error

	rows, met int
	misses    []standing // by how many times each falls short
	commands  []standing // of the current suite, by their ratio to the faster server
	collector collectorCost
}

func (b *bench) runSuites(names []string) error {
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("no suite %q among %v", name, suiteNames())
		}
	}
	defer b.stopServers()
	if err := b.startServers(); err != nil {
		return err
	}
	b.printHeader()
	for _, name := range names {
		b.runSuite(name)
	}
	b.printFooter()
	if b.rows == 0 {
		return fmt.Errorf("no row of %v matches %q", names, b.filter)
	}
	return errors.Join(b.failures...)
}

func (b *bench) runSuite(name string) {
	start := time.Now()
	b.printHeading(name)
	b.commands = nil
	for _, g := range suites[name] {
		b.runGroup(g)
	}
	b.printCommandSummary()
	fmt.Fprintf(b.out, "\nThe %s suite took %v.\n", name, time.Since(start).Round(time.Second))
}

func (b *bench) runGroup(g group) {
	b.rand = rand.New(rand.NewPCG(1, 2))
	b.collector = collectorCost{}
	before := b.rows
	g(b)
	for _, clean := range b.cleanups {
		clean()
	}
	b.cleanups = nil
	if b.rows > before {
		b.flushServers()
		runtime.GC()
	}
}

// row measures and prints one line of the table, if the filter wants it.
func (b *bench) row(name string, measure func() result) {
	if !b.filter.MatchString(name) {
		return
	}
	b.rows++
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			b.failures = append(b.failures, fmt.Errorf("%s: %w", name, cause.error))
			b.printCells(name, "", "", "", "", "**failed**")
		default:
			panic(cause)
		}
	}()
	b.printResult(name, measure())
}

// A failure is the panic that abandons a row.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// err2 and err3 keep only the error among a call's results.
func err2[A any](_ A, err error) error         { return err }
func err3[A, B any](_ A, _ B, err error) error { return err }

// newDB returns a DB that lasts as long as the current group.
func (b *bench) newDB(opts keyspace.Options) *keyspace.DB {
	db := must(keyspace.New(opts))
	b.cleanups = append(b.cleanups, func() { db.Close() })
	return db
}
