// Command bench measures cinnabar beside other Go libraries, Redis and Valkey,
// and prints Markdown tables of the figures and their targets.
//
//	go run . [-suite NAMES] [-run REGEXP] [-out FILE] [-data DIR]
//
// These suites make up a full run:
//   - speed: each structure beside its strongest peers
//   - bounded: a DB at its MaxMemory
//   - durable: writes, reopening and queues on disk
//   - memory: bytes by shape, what deleting gives back, and allocations
//   - commands: every command on 10, 100, 1k and 1M elements, beside the servers
//   - layers: the same work through a DB, a log, a Tx, a Batch and a server
//   - pauses: the longest waits at 10M elements and in snapshots, and the collector
//   - packed: point commands on each packed shape, beside the servers
//   - untuned: unusual inputs
//
// These run only when named:
//   - structures: every method of the standalone types, and their pauses at 10M elements
//   - hits: the hit rates of the eviction policies
//
// It starts redis-server and valkey-server on loopback if they are on the PATH.
// A missed target is only reported. The exit status is 1 if a row fails to run,
// or if a peer's answers differ from ours.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/pprof"
	"strings"
)

const defaultDataDir = "../../../../shared/data"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{out: os.Stdout}
	suite := flag.String("suite", "full", "comma-separated `names` among "+strings.Join(suiteNames(), ", ")+", or full")
	saved := flag.String("out", "", "also write the tables to `file`")
	pattern := flag.String("run", "", "run only the rows whose name matches this `regexp`")
	profile := flag.String("cpuprofile", "", "write a CPU profile to `file`; timed loops carry the label entrant=NAME")
	flag.StringVar(&b.dataDir, "data", defaultDataDir, "`folder` of the real cities and bitmaps")
	flag.IntVar(&b.rounds, "rounds", 5, "timed rounds in a row")
	flag.IntVar(&b.shrink, "shrink", 1, "divide sizes by `n`, to check that the rows run")
	flag.BoolVar(&b.alone, "alone", false, "start no server")
	flag.BoolVar(&b.patient, "patient", false, "give a row every round, however long that takes")
	flag.BoolVar(&b.noPrefetch, "noprefetch", false, "stop the servers fetching pipelined keys before they start to time a command")
	flag.Parse()

	var err error
	if b.filter, err = regexp.Compile(*pattern); err != nil {
		return err
	}
	if b.rounds < 1 || b.shrink < 1 {
		return fmt.Errorf("-rounds %d and -shrink %d must both be positive", b.rounds, b.shrink)
	}
	if *saved != "" {
		f, err := os.Create(*saved)
		if err != nil {
			return err
		}
		defer f.Close()
		b.out = io.MultiWriter(os.Stdout, f)
	}
	if *profile != "" {
		f, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if *suite == "full" {
		return b.runSuites(fullRun)
	}
	return b.runSuites(strings.Split(*suite, ","))
}
